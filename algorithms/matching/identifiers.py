"""Finds ids as people and databases respell them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk

_BEFORE_DOI = r"^((https?://)?(dx\.|www\.)?doi\.org/|(urn:|info:)?doi[:/ ]\s*)+(10\.)"
_ESCAPES = {"%2f": "/", "%28": "(", "%29": ")", "%3a": ":", "%3b": ";", "%3c": "<", "%3e": ">", "%5b": "[", "%5d": "]"}


def plain_spelling(ids: pa.Array | pa.ChunkedArray) -> pa.Array:
    """In lower case, without outer spaces, and for a DOI without a resolver's address or escapes."""
    plain = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_trim_whitespace(one_chunk(ids))), _BEFORE_DOI, "10.")
    is_escaped = pc.match_substring_regex(plain, r"^10\..*%").fill_null(False)
    dois = plain.filter(is_escaped)
    for escape, character in _ESCAPES.items():
        dois = pc.replace_substring(dois, escape, character)
    return pc.replace_with_mask(plain, is_escaped, dois)


def find_ids(wanted: pa.Array | pa.ChunkedArray, ids: pa.Array) -> Array:
    """Each wanted id's place among `ids`, or -1. Another spelling counts, unless several ids share it."""
    places = exact_places(wanted, ids).copy()
    missing = np.flatnonzero(places < 0)
    if len(missing) and len(ids):
        plain, respelt = plain_spelling(ids), plain_spelling(wanted.take(missing))
        first, last = exact_places(respelt, plain), len(ids) - 1 - exact_places(respelt, plain[::-1])
        places[missing] = np.where(first == last, first, -1)
    return places


def exact_places(wanted: pa.Array | pa.ChunkedArray, ids: pa.Array) -> Array:
    """-1 for an id that is not there."""
    return one_chunk(pc.index_in(wanted, ids, skip_nulls=True)).fill_null(-1).to_numpy()
