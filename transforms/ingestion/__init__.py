"""The stages that `ingest` adds before and after those of `match`."""
