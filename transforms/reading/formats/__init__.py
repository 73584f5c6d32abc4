"""One reader per file format. A table's has `read`, and `cut` if large files can be split."""
