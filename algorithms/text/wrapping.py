"""Phrases that span a line break, as a reader would write them."""

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import bytes_of


def unwrapped(phrases: pa.Array) -> pa.Array:
    """A line break becomes a space; after a hyphen, the word goes on."""
    if not (bytes_of(phrases)[0] == ord("\n")).any():
        return phrases
    joined = pc.replace_substring_regex(phrases, r"(?:(\S[-‐])|\x{AD})[ \t\r]*\n\s*", r"\1")
    return pc.replace_substring_regex(joined, r"\s*\n\s*", " ")
