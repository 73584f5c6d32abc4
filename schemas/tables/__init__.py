"""Arrow schemas of the output tables. Each column's metadata holds its meaning."""
