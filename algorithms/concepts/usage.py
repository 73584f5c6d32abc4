"""How each text uses each of its stems."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts.traits import Trait
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.kernels import kernel, signed, unsigned
from keymatch.algorithms.text.lexicon import STOP


@dataclass(frozen=True)
class Usage:
    """An entry for each stem of each text; text `t` owns `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    entry_of: Array  # for each token
    function_words: Array  # for each token, how many there have been, modulo 256
    counts: Array
    in_lower_case: Array  # whether it is ever written so
    first_positions: Array  # in tokens from the text's start


def usage_of(words: Words) -> Usage:
    tokens, size = words.tokens, len(words.tokens.words)
    stems, firsts = KeyIndex(len(tokens.vocabulary.stem_keys)).add(tokens.vocabulary.stem_keys)
    offsets, per_token = np.zeros(len(tokens.offsets), np.int64), (np.empty(size, np.int32), np.empty(size, np.uint8))
    columns = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.bool_), np.empty(size + 1, np.int32)
    latest = np.full(len(firsts), -1, np.int32)
    is_lower = words.have(Trait.LOWER_CASE)
    kinds = stems, is_lower, is_lower & (tokens.vocabulary.kinds == STOP)
    _count(tokens.offsets, tokens.words, kinds, latest, offsets, per_token, columns)
    return Usage(offsets, *per_token, *(column[: offsets[-1]] for column in columns))


@kernel
def _count(
    token_offsets: Array,
    words: Array,
    kinds: tuple[Array, ...],
    latest: Array,
    offsets: Array,
    per_token: tuple[Array, ...],
    columns: tuple[Array, ...],
) -> None:
    stems, is_lower, is_function_word = kinds
    entry_of, function_words = per_token
    counts, in_lower_case, first_positions = columns
    size = so_far = 0
    for text in range(len(offsets) - 1):
        own = size
        for token in range(unsigned(token_offsets[text]), unsigned(token_offsets[text + 1])):
            word = unsigned(words[token])
            stem = unsigned(stems[word])
            is_new = latest[stem] < own
            entry_of[token] = latest[stem] = entry = size if is_new else latest[stem]
            first_positions[unsigned(size)] = signed(token) - token_offsets[text]
            so_far += is_function_word[word]
            function_words[token] = so_far
            size += is_new
            counts[unsigned(entry)] += 1
            in_lower_case[unsigned(entry)] |= is_lower[word]
        offsets[text + 1] = size
