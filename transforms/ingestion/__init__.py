"""The stages of `ingest`, and its store."""
