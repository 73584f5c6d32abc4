"""From users' files to records. A table format has `read`, and `cut` if its large files can be split."""
