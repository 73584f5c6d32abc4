"""The distinct candidates that are worth scoring, and what their occurrences have in common."""

import dataclasses

import numpy as np

from keymatch.algorithms.arrays import Array, ranges
from keymatch.algorithms.concepts.analysis import Analysis
from keymatch.algorithms.concepts.roles import LINK, MODIFIER
from keymatch.algorithms.concepts.traits import Trait
from keymatch.algorithms.kernels import kernel, signed, single, unsigned
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.terms import Bags, Phrases, count_terms
from keymatch.schemas.settings.concepts import ConceptSettings

# After a text's first so many candidates, a phrase must occur twice; in a text with very many, three times.
_OPENING, _MANY = 200, 800
# Occurrences within one block of this many tokens are one mention. A power of two.
_BLOCK = 64
# An occurrence this many tokens into the text has half the weight of one at its start.
_START = 20
# That weight at the start.
ONE = 4096
# Running text, unlike tables and headings, has two function words within this many tokens.
_REACH = 5

# Sums over a phrase's occurrences.
SUMS = (
    "alone",  # as a whole noun phrase
    "closing",
    "inner",  # not after punctuation
    "capitalized",
    "after determiner",
    "after preposition",
    "before link",
    "in running text",
    "near start",
    "blocks",
    "before number",
)


@dataclasses.dataclass(frozen=True)
class Shortlist:
    """Text `t` owns `offsets[t]:offsets[t + 1]`; the other arrays have a value for each phrase."""

    offsets: Array
    first_tokens: Array  # of the occurrence that stands for it
    lengths: Array
    counts: Array
    is_required: Array
    first_positions: Array  # in tokens from the text's start
    last_positions: Array
    sums: dict[str, Array]


def shortlist_of(text: Analysis, candidates: Phrases, required: Array, settings: ConceptSettings) -> Shortlist:
    """`required` are occurrences whose phrases are listed in any case.

    Unless the user gives a pattern, the list has no empty noun, and no phrase that always goes on with the same
    word or with a number.
    """
    words, tokens, bags = text.words, text.words.tokens, count_terms(candidates)
    is_required = np.zeros(len(bags.keys), np.bool_)
    is_required[bags.entry_of[required]] = True
    entries, places = _worth_counting(bags, is_required)
    shown, sums = bags.firsts[entries], np.zeros((len(entries), len(SUMS)), np.int32)
    # Each phrase's last position, the stem that has always come next, and how awkward its shown form is.
    states = np.full((len(entries), 3), -_BLOCK, np.int32)
    _add_occurrences(
        (tokens.offsets, tokens.words, text.breaks, text.roles, text.tags, text.usage.entry_of),
        (text.usage.function_words, words.have(Trait.CAPITALIZED), words.awkwardness()),
        (candidates.offsets, candidates.first_tokens, candidates.lengths, bags.entry_of, places),
        (shown, states, sums, np.empty(np.diff(candidates.offsets).max(initial=0) + 1, np.int32)),
    )
    first_tokens, lengths, is_required = candidates.first_tokens[shown], candidates.lengths[shown], is_required[entries]
    is_kept = lengths >= settings.min_words
    if settings.pattern is None:
        last_words, counts = tokens.words[first_tokens + lengths - 1], bags.counts[entries]
        is_stray = (counts == 1) & (sums[:, 0] == 0) & (settings.max_words > 1)
        is_empty = (lengths == 1) & (is_stray | words.have(Trait.EMPTY, last_words))
        # As in "figure supplement 2".
        is_pointer = (sums[:, 10] > 3) & (sums[:, 10] > 0.8 * counts) & words.have(Trait.LOWER_CASE, last_words)
        is_kept &= (states[:, 1] < 0) & ~is_empty & ~is_pointer
    kept = np.flatnonzero(is_kept | is_required)
    entries = entries[kept]
    offsets = np.searchsorted(entries, bags.offsets)
    starts = np.repeat(tokens.offsets[:-1].astype(np.int32), np.diff(offsets))
    return Shortlist(
        offsets,
        first_tokens[kept],
        lengths[kept],
        bags.counts[entries],
        is_required[kept],
        candidates.first_tokens[bags.firsts[entries]] - starts,
        states[kept, 0],
        dict(zip(SUMS, sums.take(kept, axis=0).T.astype(np.float32, order="C"), strict=True)),
    )


def _worth_counting(bags: Bags, is_required: Array) -> tuple[Array, Array]:
    """Some entries of the bags, and each entry's place among those, or -1."""
    sizes = np.diff(bags.offsets)
    is_kept = (bags.counts > np.repeat(np.where(sizes > _MANY, 2, 1).astype(np.int8), sizes)) | is_required
    is_kept[ranges(bags.offsets[:-1], np.minimum(sizes, _OPENING))] = True
    entries, places = np.flatnonzero(is_kept), np.full(len(bags.keys), -1, np.int32)
    places[entries] = np.arange(len(entries))
    return entries, places


@kernel
def _add_occurrences(
    text: tuple[Array, ...], kinds: tuple[Array, ...], occurrences: tuple[Array, ...], results: tuple[Array, ...]
) -> None:
    token_offsets, words, breaks, roles, tags, stems = text
    function_words, is_capitalized, awkwardness = kinds
    offsets, firsts, lengths, entry_of, places = occurrences
    shown, states, sums, listed = results
    for row in range(len(offsets) - 1):
        start, stop, size = token_offsets[row], token_offsets[row + 1], unsigned(0)
        # No processor could guess these tests, so both loops do without branches.
        for occurrence in range(unsigned(offsets[row]), unsigned(offsets[row + 1])):
            listed[size] = occurrence
            size += unsigned(places[unsigned(entry_of[occurrence])] >= 0)
        for number in range(size):
            occurrence = unsigned(listed[number])
            place, first = unsigned(places[unsigned(entry_of[occurrence])]), signed(firsts[occurrence])
            length, position = signed(lengths[occurrence]), first - start
            before, after = unsigned(max(first - 1, 0)), unsigned(min(first + length, stop - 1))
            first_word, last_word = unsigned(words[unsigned(first)]), unsigned(words[unsigned(first + length - 1)])
            is_inner, goes_on = 1 - breaks[unsigned(first)], (first + length < stop) & (1 - breaks[after])
            opens, closes = 1 - (is_inner & (roles[before] >= MODIFIER)), 1 - (goes_on & (roles[after] >= MODIFIER))
            far, near = unsigned(min(first + _REACH, stop - 1)), unsigned(max(first - _REACH - 1, start))
            last_position, last_following, last_cost = states[place, 0], states[place, 1], states[place, 2]
            sums[place, 0] += opens & closes
            sums[place, 1] += closes
            sums[place, 2] += is_inner
            sums[place, 3] += is_inner & is_capitalized[first_word] & is_capitalized[last_word]
            sums[place, 4] += is_inner & (tags[before] == Tag.DETERMINER)
            sums[place, 5] += is_inner & (tags[before] == Tag.ADPOSITION)
            sums[place, 6] += goes_on & (roles[after] == LINK)
            sums[place, 7] += (function_words[far] - function_words[near]) & 0xFF >= 2
            sums[place, 8] += signed(single(ONE * _START) / single(_START + position))
            sums[place, 9] += (position ^ last_position) & -_BLOCK != 0
            sums[place, 10] += goes_on & (tags[after] == Tag.NUMERAL)
            is_first, following = last_position < 0, stems[after] | -closes
            # An expansion is shown for its acronym, and "data separation" for "separation of data".
            cost = 64 * ((length - 2) & 127) + awkwardness[first_word] + awkwardness[last_word]
            is_better = is_first | (cost < last_cost)
            states[place, 0], states[place, 1] = position, following | (is_first | (following == last_following)) - 1
            states[place, 2] += is_better * (cost - last_cost)
            shown[place] += is_better * (signed(occurrence) - shown[place])
