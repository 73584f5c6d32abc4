"""Chooses the sentences of a summary: the best that fit, without near-repeats or a dangling start."""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.relevance import SentenceTerms
from keymatch.algorithms.sentences.splitting import Sentences
from keymatch.schemas.settings.summarize import DEFAULT_SENTENCES, SummarySettings

# Each stem is compared with this many chosen sentences at most, which keeps a book's extract linear in time.
_MOST_POSTINGS = 512
# Once this share of `--words` is spent, a sentence that does not fit ends the summary: what would fit is filler.
_FULL = 0.8


def rank_order(scores: Array, sentences: Sentences) -> Array:
    """The sentences by document, then best first. Ties go to the earlier."""
    # Scores are not negative, so they order as their bits do.
    keys = (sentences.documents.astype(np.int64) << 32) - scores.astype(np.float32).view(np.int32)
    return np.argsort(keys, kind="stable")


def select(priorities: Array, form: Form, stems: SentenceTerms, settings: SummarySettings) -> Array:
    """Marks the chosen sentences. A summary is empty only if its text is, or if no sentence fits into `--words`."""
    sentences = stems.sentences
    sizes, costs = np.diff(sentences.offsets), np.ones(len(sentences), np.int64)
    if settings.words is not None:
        budgets, costs = np.full(len(sizes), settings.words), sentences.words
    elif settings.ratio is not None:
        budgets = np.maximum(np.floor(settings.ratio * sizes + 0.5), 1).astype(np.int64)
    else:
        budgets = np.full(len(sizes), settings.sentences or DEFAULT_SENTENCES)
    allowed = form.is_prose | settings.keep_fragments
    order = rank_order(priorities, sentences)
    chosen = _take(order, allowed, costs, budgets, stems, settings.max_overlap)
    if settings.keep_fragments:
        return chosen

    can_open = allowed & ~form.leans_back & (costs <= budgets[sentences.documents])
    numbers = np.arange(len(sentences))
    # The earliest of the chosen that can open a summary does so, or else the best of the others, if there is any.
    opening, best = _first(numbers, chosen & can_open, sentences), _first(order, can_open, sentences)
    opening = np.where(opening < 0, best, opening)
    dangles = (opening >= 0) & (opening != _first(numbers, chosen, sentences))
    if not dangles.any():
        return chosen
    allowed &= dangles & (can_open | (numbers > opening))
    # A stable sort moves each opening to the head of its document.
    order = order[np.argsort(2 * sentences.documents + (order != opening), kind="stable")]
    return np.where(dangles, _take(order, allowed, costs, budgets, stems, settings.max_overlap), chosen)


def _first(order: Array, marks: Array, sentences: Sentences) -> Array:
    """For each sentence, the first of its document in `order` that is marked, or -1."""
    marked, firsts = order[marks[order]], np.full(len(sentences.offsets), -1)
    documents, places = np.unique(sentences.documents[marked], return_index=True)
    firsts[documents] = marked[places]
    return firsts[sentences.documents]


def _take(
    order: Array, allowed: Array, costs: Array, budgets: Array, stems: SentenceTerms, max_overlap: float
) -> Array:
    sentences, matrix = stems.sentences, stems.counts
    chosen = np.zeros(len(sentences), np.bool_)
    postings = (np.full(matrix.shape[1], -1, np.int32), np.empty(matrix.nnz, np.int32), np.empty(matrix.nnz, np.int32))
    overlaps = np.full((len(sentences), 2), -1, np.int32)
    candidates = (sentences.offsets, order, allowed, costs)
    _select(candidates, budgets, matrix.indptr, matrix.indices, max_overlap, postings, overlaps, chosen)
    return chosen


@kernel
def _select(
    candidates: tuple[Array, ...],
    budgets: Array,
    stem_offsets: Array,
    stems: Array,
    max_overlap: float,
    postings: tuple[Array, ...],
    overlaps: Array,
    chosen: Array,
) -> None:
    offsets, order, allowed, costs = candidates
    # For each stem, a linked list of the chosen sentences that hold it.
    latest, earlier, sentences_at = postings
    for document in range(len(budgets)):
        left = budgets[document]
        for sentence in order[offsets[document] : offsets[document + 1]]:
            if not allowed[sentence]:
                continue
            if costs[sentence] > left:
                if left <= (1 - _FULL) * budgets[document]:
                    break
                continue
            start, end = stem_offsets[sentence], stem_offsets[sentence + 1]
            repeats = False
            for place in range(start, end):
                link, steps = latest[stems[place]], 0
                while link >= 0 and steps < _MOST_POSTINGS:
                    other = sentences_at[link]
                    shared = overlaps[other, 1] + 1 if overlaps[other, 0] == sentence else 1
                    overlaps[other, 0], overlaps[other, 1] = sentence, shared
                    repeats |= 2 * shared > max_overlap * (end - start + stem_offsets[other + 1] - stem_offsets[other])
                    link, steps = earlier[link], steps + 1
            if not repeats:
                chosen[sentence] = True
                left -= costs[sentence]
                for place in range(start, end):
                    earlier[place], sentences_at[place], latest[stems[place]] = latest[stems[place]], sentence, place
