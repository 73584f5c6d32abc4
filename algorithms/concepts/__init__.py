"""Key-concept extraction."""
