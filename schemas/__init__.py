"""Every Arrow schema and settings class, each defined once."""
