"""A batch of texts → their key-concepts."""

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, owners, ranges
from keymatch.algorithms.concepts.acronyms import fold_acronyms
from keymatch.algorithms.concepts.candidates import find_candidates
from keymatch.algorithms.concepts.features import Shortlist, describe
from keymatch.algorithms.concepts.lists import WordLists, find_entries, with_entries, without_entries
from keymatch.algorithms.concepts.patterns import find_by_pattern
from keymatch.algorithms.concepts.roles import NONE, Words, roles_of
from keymatch.algorithms.concepts.table import concept_table
from keymatch.algorithms.concepts.weights import MODEL
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.tagging import tag_tokens
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.top_k import top_per_row
from keymatch.schemas.settings.concepts import ConceptSettings

_NO_LISTS = WordLists()


def extract_concepts(
    ids: pa.Array,
    tokens: Tokens,
    settings: ConceptSettings,
    frequencies: Frequencies | None = None,
    lists: WordLists = _NO_LISTS,
) -> pa.Table:
    """The table `concepts`. `frequencies` are those of stems; without them, each text is judged on its own."""
    shortlist = shortlist_candidates(tokens, settings, frequencies, lists)
    return choose_concepts(ids, tokens, shortlist, MODEL.score(shortlist.features), settings.top)


def shortlist_candidates(
    tokens: Tokens, settings: ConceptSettings, frequencies: Frequencies | None, lists: WordLists = _NO_LISTS
) -> Shortlist:
    words, tags = Words(tokens), tag_tokens(tokens)
    roles, is_barred = roles_of(words, tags), np.zeros(len(tags), np.bool_)
    stopped = ranges(*find_entries(tokens, lists.stop_words)[1:])
    roles[stopped], is_barred[stopped] = NONE, True
    if settings.pattern is None:
        candidates = find_candidates(words, roles, settings.max_words)
    else:
        candidates = find_by_pattern(words, tags, is_barred, settings.pattern, settings.max_words)
    candidates, required = with_entries(tokens, without_entries(tokens, candidates, lists.black_list), lists.white_list)
    shortlist = describe(words, roles, fold_acronyms(words, candidates), frequencies, required)
    return shortlist.where((shortlist.lengths >= settings.min_words) | shortlist.is_required)


def choose_concepts(ids: pa.Array, tokens: Tokens, shortlist: Shortlist, log_odds: Array, top: int) -> pa.Table:
    rows = owners(shortlist.offsets)
    best = np.full(len(tokens), -np.inf, np.float32)
    np.maximum.at(best, rows, log_odds)
    scores = np.exp(log_odds - best[rows]) + shortlist.is_required
    # Most of the spare ones are needed only where a text is full of repeats.
    ranked, ranked_offsets = top_per_row(scores, shortlist.offsets, max(80, 3 * top))
    firsts = shortlist.first_tokens[ranked]
    starts, ends = tokens.starts[firsts], tokens.ends[firsts + shortlist.lengths[ranked] - 1]
    kept, offsets = np.empty(len(ranked), np.int64), np.zeros(len(ranked_offsets), np.int64)
    listing = ranked_offsets, starts, ends, shortlist.counts[ranked], shortlist.is_required[ranked]
    _drop_repeats(tokens.texts.data, listing, top, np.empty(top, np.uint64), offsets, kept)
    kept = kept[: offsets[-1]]
    return concept_table(ids, tokens.texts, offsets, starts[kept], ends[kept], scores[ranked[kept]])


@kernel
def _drop_repeats(
    data: Array, listing: tuple[Array, ...], top: int, spellings: Array, offsets: Array, kept: Array
) -> None:
    """Keeps each text's best phrases, but not another spelling of a better one, nor a part that occurs only in one.

    A part that recurs, and always within one phrase, hands its rank to that phrase: `starts` and `ends` change.
    """
    ranked_offsets, starts, ends, counts, is_required = listing
    for row in range(len(offsets) - 1):
        size = 0
        for phrase in range(ranked_offsets[row], ranked_offsets[row + 1]):
            is_new = True
            for other in range(ranked_offsets[row], ranked_offsets[row + 1]):
                is_part = starts[other] <= starts[phrase] and ends[phrase] <= ends[other]
                if is_part and counts[phrase] <= counts[other] and not is_required[phrase]:
                    is_new &= other >= phrase
                    if counts[phrase] > 1:
                        starts[phrase], ends[phrase] = starts[other], ends[other]
            spellings[size] = _spelling(data, starts[phrase], ends[phrase])
            for rank in range(size):
                is_new &= spellings[rank] != spellings[size]
            kept[offsets[row] + size] = phrase
            size += is_new
            if size == top:
                break
        offsets[row + 1] = offsets[row] + size


@kernel
def _spelling(data: Array, start: int, end: int) -> np.uint64:
    """The same for "data set", "Data-sets" and "dataset"."""
    key = unsigned(0)
    for position in range(start, end - (data[end - 1] == ord("s"))):
        byte = unsigned(data[position])
        if byte > ord(" ") and byte != ord("-"):
            key = key * unsigned(0x100000001B3) + (byte | unsigned(32) if byte < 128 else byte)
    return key
