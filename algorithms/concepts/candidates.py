"""The phrases that could be key-concepts: noun phrases and their parts, with variants under one key."""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts.roles import CAN_END, CANNOT_START, MODIFIER, NONE
from keymatch.algorithms.concepts.traits import Trait
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.terms import Phrases, phrases_at
from keymatch.algorithms.text.tokens import Tokens

# A phrase's key is a polynomial in its stems' keys, so that its parts can be swapped without a second pass.
BASE = np.uint64(0x9E3779B97F4A7C15)


def find_candidates(words: Words, roles: Array, max_words: int, breaks: Array | None = None) -> Phrases:
    """Every run of tokens whose roles fit, and that crosses none of `breaks` (by default the tokens' own).

    In English, "separation of data" has the key of "data separation".
    """
    tokens = words.tokens
    swaps = words.have(Trait.LINK) & words.in_language("en")
    offsets = np.zeros(len(tokens.offsets), np.int64)
    room = max_words * np.count_nonzero(roles >= MODIFIER) + 1
    keys, firsts, lengths = np.empty(room, np.uint64), np.empty(room, np.int32), np.empty(room, np.uint8)
    starts = np.empty(np.diff(tokens.offsets).max(initial=0) + 1, np.int32)
    text = tokens.offsets, tokens.words, tokens.breaks if breaks is None else breaks, roles
    _find(text, tokens.vocabulary.stem_keys, swaps, max_words, (offsets, keys, firsts, lengths, starts))
    size = offsets[-1]
    return phrases_at(tokens, offsets, keys[:size], firsts[:size], lengths[:size])


@kernel
def _find(text: tuple[Array, ...], stem_keys: Array, swaps: Array, max_words: int, found: tuple[Array, ...]) -> None:
    token_offsets, words, breaks, roles = text
    offsets, keys, firsts, lengths, starts = found
    size = unsigned(0)
    for row in range(len(offsets) - 1):
        # Listed first, since no processor could guess which token starts a phrase.
        listed = unsigned(0)
        for token in range(unsigned(token_offsets[row]), unsigned(token_offsets[row + 1])):
            starts[listed] = token
            listed += unsigned(roles[token] & (MODIFIER | CANNOT_START) == MODIFIER)
        for first in starts[:listed]:
            key, power, tail, tail_power = unsigned(0), unsigned(1), unsigned(0), unsigned(1)
            for last in range(unsigned(first), unsigned(min(first + max_words, token_offsets[row + 1]))):
                if roles[last] == NONE or (breaks[last] and last > unsigned(first)):
                    break
                word = unsigned(words[last])
                if swaps[word]:
                    key, power, tail, tail_power = unsigned(0), unsigned(1), key * tail_power + tail, power * tail_power
                    continue
                key, power = key * BASE + stem_keys[word], power * BASE
                keys[size] = (key * tail_power + tail) | unsigned(1)
                firsts[size], lengths[size] = first, last - unsigned(first) + unsigned(1)
                size += unsigned((roles[last] >= MODIFIER) & roles[last] & CAN_END)
        offsets[row + 1] = size


def keep_candidates(tokens: Tokens, candidates: Phrases, is_kept: Array) -> Phrases:
    kept = np.flatnonzero(is_kept)
    columns = (column.take(kept) for column in (candidates.keys, candidates.first_tokens, candidates.lengths))
    return phrases_at(tokens, np.searchsorted(kept, candidates.offsets), *columns)
