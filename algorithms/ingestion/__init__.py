"""What changes when a stored collection takes in new records."""
