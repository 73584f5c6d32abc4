"""A batch of texts → their key-concepts."""

import pyarrow as pa

from keymatch.algorithms.arrays import ranges
from keymatch.algorithms.concepts.acronyms import fold_acronyms
from keymatch.algorithms.concepts.analysis import Analysis, analyse_tokens
from keymatch.algorithms.concepts.candidates import find_candidates
from keymatch.algorithms.concepts.features import features_of
from keymatch.algorithms.concepts.lists import WordLists, find_entries, with_entries, without_entries
from keymatch.algorithms.concepts.patterns import find_by_pattern
from keymatch.algorithms.concepts.selection import select_phrases, spans_of
from keymatch.algorithms.concepts.shortlist import Shortlist, shortlist_of
from keymatch.algorithms.concepts.table import concept_table
from keymatch.algorithms.concepts.weights import MODEL
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.tokens import Tokens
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
    text, shortlist = shortlist_candidates(tokens, settings, lists)
    log_odds = MODEL.score(features_of(text, shortlist, frequencies))
    offsets, chosen, scores = select_phrases(tokens, shortlist, log_odds, settings.top)
    starts, ends = spans_of(tokens, shortlist.first_tokens[chosen], shortlist.lengths[chosen])
    return concept_table(ids, tokens.texts, offsets, starts, ends, scores)


def shortlist_candidates(
    tokens: Tokens, settings: ConceptSettings, lists: WordLists = _NO_LISTS
) -> tuple[Analysis, Shortlist]:
    stopped = ranges(*find_entries(tokens, lists.stop_words)[1:])
    text = analyse_tokens(tokens, stopped)
    if settings.pattern is None:
        candidates = find_candidates(text.words, text.roles, settings.max_words, text.breaks)
    else:
        candidates = find_by_pattern(text.words, text.tags, stopped, settings.pattern, settings.max_words)
    candidates, required = with_entries(tokens, without_entries(tokens, candidates, lists.black_list), lists.white_list)
    return text, shortlist_of(text, fold_acronyms(text.acronyms, candidates), required, settings)
