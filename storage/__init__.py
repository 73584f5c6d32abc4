"""File systems, staged files, result folders and the ingestion store."""
