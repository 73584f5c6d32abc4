"""The user's own stop, black and white lists. An entry matches any letter case and inflection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.concepts.candidates import BASE, keep_candidates
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.text.terms import Phrases, phrases_at
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.schemas.errors import InputError

_LONGEST_ENTRY = 30


@dataclass(frozen=True)
class WordLists:
    stop_words: Sequence[str] = ()
    black_list: Sequence[str] = ()
    white_list: Sequence[str] = ()


def find_entries(tokens: Tokens, entries: Sequence[str]) -> tuple[Array, Array, Array]:
    """The key, first token and length of each occurrence of an entry, in no order."""
    found = [(np.zeros(0, np.uint64), np.zeros(0, np.int32), np.zeros(0, np.uint8))]
    tokens = tokens.by_language()
    for language in sorted(set(tokens.languages)) if entries else ():
        listed = tokenize(pa.array(entries, pa.string()), [language] * len(entries))
        sizes = np.diff(listed.offsets)
        if sizes.max() > _LONGEST_ENTRY:
            raise InputError(
                f"a list has one entry per line, but {entries[int(sizes.argmax())][:60]!r} is far too long"
            )
        rows = owners(tokens.offsets)
        firsts = np.flatnonzero((np.array(tokens.languages) == language)[rows]).astype(np.int32)
        keys, entry_keys = np.zeros(len(firsts), np.uint64), np.zeros(len(entries), np.uint64)
        # Runs of tokens grow by a word at a time, as long as some entry starts like them.
        for size in range(1, sizes.max() + 1):
            growing, fits = sizes >= size, firsts + size <= tokens.offsets[1:][rows[firsts]]
            entry_keys[growing] = _extend(entry_keys[growing], listed, listed.offsets[:-1][growing], size)
            keys = _extend(keys[fits], tokens, firsts[fits], size)
            goes_on = KeyIndex.of(entry_keys[growing]).find(keys) >= 0
            keys, firsts = keys[goes_on], firsts[fits][goes_on]
            is_whole = np.isin(keys, entry_keys[sizes == size])
            found.append((keys[is_whole], firsts[is_whole], np.full(is_whole.sum(), size, np.uint8)))
    keys, firsts, lengths = map(np.concatenate, zip(*found, strict=True))
    return keys, firsts, lengths


def _extend(keys: Array, tokens: Tokens, firsts: Array, size: int) -> Array:
    """Punctuation inside an entry, as in "St. Louis", is part of its key."""
    last = firsts + size - 1
    parts = tokens.vocabulary.stem_keys[tokens.words[last]] + (tokens.breaks[last] & (size > 1)) * np.uint64(2)
    return (keys * BASE + parts) | np.uint64(1)


def without_entries(tokens: Tokens, candidates: Phrases, entries: Sequence[str]) -> Phrases:
    """The candidates that contain no entry."""
    _, firsts, lengths = find_entries(tokens, entries)
    if not len(firsts):
        return candidates
    ends = np.full(len(tokens.words), len(tokens.words) + 1)
    np.minimum.at(ends, firsts, firsts + lengths)
    next_end = np.minimum.accumulate(ends[::-1])[::-1]
    is_clean = next_end[candidates.first_tokens] > candidates.first_tokens + candidates.lengths
    return keep_candidates(tokens, candidates, is_clean)


def with_entries(tokens: Tokens, candidates: Phrases, entries: Sequence[str]) -> tuple[Phrases, Array]:
    """The candidates and all occurrences of the entries; and the positions of the latter."""
    added = find_entries(tokens, entries)
    if not len(added[0]):
        return candidates, np.zeros(0, np.int64)
    own = candidates.keys, candidates.first_tokens, candidates.lengths
    keys, firsts, lengths = map(np.concatenate, zip(own, added, strict=True))
    _, kept, positions = np.unique(firsts.astype(np.int64) << 8 | lengths, return_index=True, return_inverse=True)
    merged = phrases_at(tokens, np.searchsorted(firsts[kept], tokens.offsets), keys[kept], firsts[kept], lengths[kept])
    return merged, positions[len(candidates.keys) :]
