"""The stages of `match` and `audit`."""
