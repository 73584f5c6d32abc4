"""The text front end that every job shares."""
