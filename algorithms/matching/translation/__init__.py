"""Evidence between texts in different languages."""
