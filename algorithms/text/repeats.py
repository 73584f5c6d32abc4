"""Finds the passages that a large share of a collection repeats, from a sample of its texts."""

import functools
import math
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, Utf8, owners
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.text.passages import Passages, find_passages

_SAMPLED, _FEWEST_TEXTS = 500, 3
_FEWEST_LETTERS = 20  # Shorter passages are headings, or the pieces between abbreviations.
_MOST_OF_A_TEXT = 2 / 3
_SAMPLE = pa.schema([("text", pa.uint64()), ("passage", pa.uint64())])


def sample_passages(texts: pa.Array | pa.ChunkedArray) -> pa.Table:
    """The texts with the lowest hashes are the sample, however the collection is cut up. Copies count once."""
    keys, rows = (array[:_SAMPLED] for array in np.unique(string_keys(texts), return_index=True))
    passages = find_passages(Utf8.of(texts.take(rows)))
    return pa.table([keys[owners(passages.offsets)], passages.keys * _can_repeat(passages)], _SAMPLE)


def repeated_passages(samples: Iterable[pa.Table]) -> tuple[int, ...]:
    """Their keys. The share that counts as large falls from a half of 6 texts to a thirtieth of 500."""
    sample = functools.reduce(_merged, samples, _SAMPLE.empty_table())
    keys, counts = np.unique(sample["passage"].to_numpy(), return_counts=True)
    fewest = max(_FEWEST_TEXTS, math.sqrt(len(sample["text"].unique()) / 2))
    return tuple(keys[(counts >= fewest) & (keys > 0)].tolist())


def _merged(one: pa.Table, other: pa.Table) -> pa.Table:
    texts, passages = (column.to_numpy() for column in pa.concat_tables([one, other]).columns)
    low = np.flatnonzero(texts <= np.unique(texts)[:_SAMPLED].max(initial=0))
    kept = low[np.unique(texts[low] ^ passages[low], return_index=True)[1]]
    return pa.table([texts[kept], passages[kept]], _SAMPLE)


def _can_repeat(passages: Passages) -> Array:
    return (passages.letters >= _FEWEST_LETTERS) | (passages.is_label & (passages.letters > 2))


def is_repeated(passages: Passages, repeated: tuple[int, ...]) -> Array:
    rows, texts = owners(passages.offsets), len(passages.offsets) - 1
    found = np.isin(passages.keys, np.array(repeated, np.uint64)) & _can_repeat(passages)
    # One word before a colon may be a title's subject; sections come in sets.
    found &= ~passages.is_label | (np.bincount(rows, found & passages.is_label, texts) > 1)[rows]
    # A text that is mostly repeats is a version of the others.
    sizes = np.bincount(rows, passages.letters, texts)
    return found & (np.bincount(rows, passages.letters * found, texts) <= _MOST_OF_A_TEXT * sizes)[rows]
