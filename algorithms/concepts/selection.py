"""Each text's best phrases, without those that only repeat a better one."""

import numpy as np

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.concepts.shortlist import Shortlist
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.scanning import APOSTROPHES
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.top_k import top_per_row

# A part gives way to a phrase that has this share of its occurrences.
_MOSTLY = 0.75
# A part is a concept beside its whole only if this share of its occurrences are whole noun phrases.
_ALONE = 0.15
_HAS_PART, _HAS_WHOLE = 1, 2
# The lowest and the highest bytes up to the first of a species' name.
_GENUS = np.frombuffer(b" A. a(Z. z", np.uint8).reshape(2, -1)


def select_phrases(tokens: Tokens, shortlist: Shortlist, log_odds: Array, top: int) -> tuple[Array, Array, Array]:
    """Offsets of each text's concepts, their positions in the shortlist, and their scores."""
    rows = owners(shortlist.offsets)
    best = np.full(len(tokens), -np.inf, np.float32)
    np.maximum.at(best, rows, log_odds)
    scores = np.exp(log_odds - best[rows]) + shortlist.is_required
    # Most of the spare ones are needed only where a text is full of repeats.
    ranked, ranked_offsets = top_per_row(scores, shortlist.offsets, max(60, 3 * top))
    firsts, lengths = shortlist.first_tokens[ranked], shortlist.lengths[ranked]
    text = tokens.words, tokens.vocabulary.stem_keys, tokens.texts.data, tokens.starts, tokens.ends
    phrases = firsts, lengths, np.zeros(len(ranked), np.uint64)
    use = shortlist.counts[ranked], shortlist.sums["alone"][ranked], shortlist.is_required[ranked]
    offsets, kept = np.zeros(len(ranked_offsets), np.int64), np.empty((len(ranked), 2), np.int64)
    _select(text, ranked_offsets, phrases, use, (np.empty(top, np.uint64), np.empty(top, np.uint8)), offsets, kept)
    shown, scored = ranked[kept[: offsets[-1]]].T
    return offsets, shown, scores[scored]


def spans_of(tokens: Tokens, firsts: Array, lengths: Array) -> tuple[Array, Array]:
    """Where these phrases start and end, in bytes. "C. elegans" keeps its genus, and "physician's" loses its end."""
    starts, ends, data = tokens.starts[firsts], tokens.ends[firsts + lengths - 1], tokens.texts.data
    has_room = starts - 4 >= tokens.texts.offsets[np.searchsorted(tokens.offsets, firsts, "right") - 1]
    before = data.take(starts[:, None] + np.arange(-4, 1), mode="clip")
    starts = starts - 3 * ((before >= _GENUS[0]) & (before <= _GENUS[1])).all(axis=1) * has_room
    has_s = (data[ends - 1] | 32 == ord("s")) & (ends - starts > 2)
    for ending in (apostrophe.encode() for apostrophe in APOSTROPHES):
        matches = [data.take(ends - 1 - len(ending) + step, mode="clip") == byte for step, byte in enumerate(ending)]
        is_possessive = has_s & np.all(matches, axis=0)
        ends, has_s = ends - is_possessive * (len(ending) + 1), has_s & ~is_possessive
    return starts, ends


@kernel
def _select(
    text: tuple[Array, ...],
    ranked_offsets: Array,
    phrases: tuple[Array, ...],
    use: tuple[Array, ...],
    room: tuple[Array, ...],
    offsets: Array,
    kept: Array,
) -> None:
    """Fills `kept` with each concept's phrase, and the phrase whose rank it has."""
    words, stem_keys, data, starts, ends = text
    firsts, lengths, masks = phrases
    counts, alone, is_required = use
    spellings, nesting = room
    for phrase in range(len(firsts)):
        for token in range(firsts[phrase], firsts[phrase] + lengths[phrase]):
            masks[phrase] |= unsigned(1) << (stem_keys[words[token]] >> unsigned(58))
    for row in range(len(offsets) - 1):
        own, size = offsets[row], 0
        for ranked in range(ranked_offsets[row], ranked_offsets[row + 1]):
            phrase = ranked
            for other in range(ranked_offsets[row], ranked_offsets[row + 1]):
                if counts[phrase] == 1 or is_required[phrase]:
                    break
                # A noun after "of" passes for a whole noun phrase, even if it never stands without its head.
                share = 1 if alone[phrase] > (1 - _MOSTLY) * counts[phrase] else _MOSTLY
                if counts[other] >= share * counts[phrase] and _is_part(text, phrases, phrase, other):
                    phrase = other
            spelling = _spelling(data, starts[firsts[phrase]], ends[firsts[phrase] + lengths[phrase] - 1])
            is_new, is_apt, relations = True, True, 0
            for rank in range(size):
                other = kept[own + rank, 0]
                is_new &= spellings[rank] != spelling
                if _is_part(text, phrases, phrase, other):
                    relations |= _HAS_WHOLE
                    is_apt &= alone[phrase] > _ALONE * counts[phrase] and not nesting[rank] & _HAS_WHOLE
                elif _is_part(text, phrases, other, phrase):
                    relations |= _HAS_PART
                    is_apt &= not nesting[rank] & _HAS_PART
            if not is_new or not (is_required[phrase] or (is_apt and relations != _HAS_PART | _HAS_WHOLE)):
                continue
            for rank in range(size if relations else 0):
                nesting[rank] |= _HAS_PART * _is_part(text, phrases, phrase, kept[own + rank, 0])
                nesting[rank] |= _HAS_WHOLE * _is_part(text, phrases, kept[own + rank, 0], phrase)
            kept[own + size, 0], kept[own + size, 1] = phrase, ranked
            spellings[size], nesting[size] = spelling, relations
            size += 1
            if size == len(spellings):
                break
        offsets[row + 1] = own + size


@kernel
def _is_part(text: tuple[Array, ...], phrases: tuple[Array, ...], part: int, whole: int) -> bool:
    """Whether the whole is longer, and has all of the part's stems. A mask has a bit for each stem."""
    firsts, lengths, masks = phrases
    if masks[unsigned(part)] & ~masks[unsigned(whole)] or lengths[part] >= lengths[whole]:
        return False
    words, stem_keys = text[0], text[1]
    for token in range(firsts[part], firsts[part] + lengths[part]):
        is_found = False
        for other in range(firsts[whole], firsts[whole] + lengths[whole]):
            is_found |= stem_keys[words[token]] == stem_keys[words[other]]
        if not is_found:
            return False
    return True


@kernel
def _spelling(data: Array, start: int, end: int) -> np.uint64:
    """The same for "data set", "Data-sets" and "dataset"."""
    key = unsigned(0)
    for position in range(start, end - (data[end - 1] == ord("s"))):
        byte = unsigned(data[position])
        if byte > ord(" ") and byte != ord("-"):
            key = key * unsigned(0x100000001B3) + (byte | unsigned(32) if byte < 128 else byte)
    return key
