"""Folds an acronym into its expansion, where a text defines it: "hidden Markov model (HMM)"."""

import dataclasses

import numpy as np

from keymatch.algorithms.arrays import Array, ranges
from keymatch.algorithms.concepts.candidates import BASE
from keymatch.algorithms.concepts.traits import Trait
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.text.terms import Phrases

_LONGEST_EXPANSION = 8


@dataclasses.dataclass(frozen=True)
class Acronyms:
    tokens: Array
    sizes: Array  # the words of the expansion before each; 0 where none stands there

    def inside_expansions(self) -> Array:
        """All tokens of the expansions but their first."""
        defining = self.sizes > 1
        return ranges(self.tokens[defining] - self.sizes[defining] + 1, self.sizes[defining] - 1)


def find_acronyms(words: Words) -> Acronyms:
    tokens = words.tokens
    found = words.tokens_with(Trait.ACRONYM)
    sizes = np.zeros(len(found), np.int64)
    _measure_expansions(tokens.texts.data, tokens.starts, tokens.ends, tokens.breaks, found, sizes)
    return Acronyms(found, sizes)


def fold_acronyms(acronyms: Acronyms, candidates: Phrases) -> Phrases:
    """Gives each defined acronym the key of its expansion, if that is a candidate. The first definition counts."""
    firsts, lengths = candidates.first_tokens, candidates.lengths
    if not len(firsts):
        return candidates
    # Candidates are in the order of their first tokens, and then of their lengths.
    singles = np.searchsorted(firsts, acronyms.tokens.astype(firsts.dtype)).clip(max=len(firsts) - 1)
    is_candidate = (firsts[singles] == acronyms.tokens) & (lengths[singles] == 1)
    singles, sizes = singles[is_candidate], acronyms.sizes[is_candidate]
    rows = np.searchsorted(candidates.offsets, singles, "right") - 1
    defining = np.flatnonzero(sizes > 1)
    starts = firsts[singles[defining]] - sizes[defining].astype(np.int32)
    low, high = (np.searchsorted(firsts, starts, side) for side in ("left", "right"))
    near, defining = ranges(low, high - low), np.repeat(defining, high - low)
    fits = lengths[near] == sizes[defining]
    in_text = (candidates.keys[singles] + rows.astype(np.uint64) * BASE * np.uint64(2)) | np.uint64(1)
    index = KeyIndex()
    _, first_definitions = index.add(in_text[defining[fits]])
    expansions, numbers = near[fits][first_definitions], index.find(in_text)
    keys = candidates.keys.copy()
    keys[singles[numbers >= 0]] = candidates.keys[expansions[numbers[numbers >= 0]]]
    return dataclasses.replace(candidates, keys=keys)


@kernel
def _measure_expansions(data: Array, starts: Array, ends: Array, breaks: Array, acronyms: Array, sizes: Array) -> None:
    """For each acronym in brackets, the fewest words before it that hold its letters in order and start with its first.

    This is the rule of Schwartz and Hearst (2003).
    """
    for number, token in enumerate(acronyms):
        start, letter = starts[token], ends[token] - 1
        if token == 0 or start - ends[token - 1] > 3 or (data[start - 1] != ord("(") and data[start - 2] != ord("(")):
            continue
        letter -= data[letter] == ord("s")
        for size in range(1, min(_LONGEST_EXPANSION, token) + 1):
            word = token - size
            for position in range(ends[word] - 1, starts[word] - 1, -1):
                letter -= data[letter] == ord("-") or data[letter] == ord("&")
                # Setting this bit lowers an ASCII letter.
                if data[position] | 32 == data[letter] | 32 and (letter > start or position == starts[word]):
                    letter -= 1
                    if letter < start:
                        sizes[number] = size
                        break
            if letter < start or breaks[word]:
                break
