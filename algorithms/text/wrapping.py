"""Phrases that span a line break, as a reader would write them."""

import pyarrow as pa
import pyarrow.compute as pc


def unwrapped(phrases: pa.Array) -> pa.Array:
    """A line break becomes a space; after a hyphen, the word goes on."""
    if not pc.any(pc.match_substring(phrases, "\n")).as_py():
        return phrases
    joined = pc.replace_substring_regex(phrases, r"(?:(\S[-‐])|\x{AD})[ \t\r]*\n\s*", r"\1")
    return pc.replace_substring_regex(joined, r"\s*\n\s*", " ")
