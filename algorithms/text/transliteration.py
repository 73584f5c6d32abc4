"""Text of any script in plain Latin letters, so that spellings can be compared across scripts and keyboards."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from keymatch.algorithms.arrays import bytes_of, lists_in, one_chunk

_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_LOWER_CASE_OR_SPACE = np.array(
    [ord(letter.lower() if letter.isascii() and letter.isalnum() else " ") for letter in map(chr, range(256))], np.uint8
)


def in_ascii(strings: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Each ideograph becomes a word of its own, and a null becomes the empty string."""
    strings = one_chunk(strings).cast(pa.large_string()).fill_null("")
    is_foreign = pc.invert(pc.string_is_ascii(strings))
    if not is_foreign.true_count:
        return strings
    lists = pc.ascii_split_whitespace(strings.filter(is_foreign))
    words = lists.flatten().dictionary_encode()
    needs_work = pc.invert(pc.string_is_ascii(words.dictionary))
    spelt = [anyascii(_IDEOGRAPH.sub(r" \g<0> ", word)) for word in words.dictionary.filter(needs_work).to_pylist()]
    distinct = pc.replace_with_mask(words.dictionary, needs_work, pa.array(spelt, strings.type))
    lists = pa.ListArray.from_arrays(lists.offsets, distinct.take(words.indices))
    return pc.replace_with_mask(strings, is_foreign, pc.binary_join(lists, pa.scalar(" ", strings.type)))


def plain_words(strings: pa.Array | pa.ChunkedArray) -> pa.ListArray:
    """Each string's runs of letters and digits, in lower-case ASCII."""
    data, offsets = bytes_of(in_ascii(strings))
    plain = pa.LargeStringArray.from_buffers(len(strings), *map(pa.py_buffer, (offsets, _LOWER_CASE_OR_SPACE[data])))
    offsets, words = lists_in(pc.ascii_split_whitespace(plain))
    kept = np.flatnonzero(pc.binary_length(words))
    return pa.ListArray.from_arrays(np.searchsorted(kept, offsets).astype(np.int32), words.take(kept))
