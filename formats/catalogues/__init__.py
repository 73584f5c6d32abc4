"""What reference managers and literature databases export, other than tables and JSON."""
