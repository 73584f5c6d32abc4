"""An inverted index of short texts, which batches of documents are streamed against."""

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of, read_only
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.kernels import kernel, prefetch, unsigned

_POSTING = np.dtype([("row", np.int32), ("weight", np.float32)])


class InvertedIndex:
    """Text `t` owns the terms `offsets[t]:offsets[t + 1]` of `keys` and `weights`. All weights are positive."""

    def __init__(
        self, offsets: Array, keys: Array, weights: Array, tie_breaks: Array | None = None, groups: Array | None = None
    ) -> None:
        """Of two texts with equal scores, the one with the lower `tie_breaks`, or else the earlier, comes first."""
        self._groups = _or_one_group(groups, offsets)
        self._tie_breaks = np.arange(len(offsets) - 1) if tie_breaks is None else tie_breaks.astype(np.int64)
        self._terms = KeyIndex(len(keys) // 2)
        terms, _ = self._terms.add(keys)
        # Term 0 stands for the terms that the index lacks.
        self._offsets = offsets_of(np.bincount(terms + 1, minlength=self._terms.size + 1))
        self._postings = np.empty(len(keys), _POSTING)
        _invert(offsets, terms, weights.astype(np.float32), self._offsets[1:].copy(), self._postings)

    def search(
        self, offsets: Array, keys: Array, weights: Array, limit: int, groups: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """Each query's `limit` best texts by the sum of weight × weight over shared terms: query, text and score.

        Those are of the query's own group. As many from the other groups follow.
        """
        terms = self._terms.find(keys) + 1
        shape, texts = (2 * (len(offsets) - 1), limit + 1), len(self._tie_breaks)
        best_rows, best_scores = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        _search(
            (offsets, self._offsets.take(terms), self._offsets.take(terms + 1), weights.astype(np.float32)),
            self._postings,
            self._tie_breaks,
            (_or_one_group(groups, offsets), self._groups),
            (np.zeros(texts, np.float32), np.empty(texts + 1, np.int32)),
            (best_rows, best_scores),
        )
        lists, places = np.nonzero(best_scores[:, :limit])
        return lists // 2, best_rows[lists, places], best_scores[lists, places]


def _or_one_group(groups: Array | None, offsets: Array) -> Array:
    return read_only(np.zeros(len(offsets) - 1, np.uint64) if groups is None else groups)


@kernel
def _invert(offsets: Array, terms: Array, weights: Array, next_free: Array, postings: Array) -> None:
    for row in range(len(offsets) - 1):
        for entry in range(offsets[row], offsets[row + 1]):
            posting = postings[next_free[terms[entry]]]
            posting["row"], posting["weight"] = row, weights[entry]
            next_free[terms[entry]] += 1


@kernel
def _search(
    queries: tuple[Array, ...],
    postings: Array,
    tie_breaks: Array,
    groups: tuple[Array, ...],
    scratch: tuple[Array, ...],
    best: tuple[Array, ...],
) -> None:
    offsets, starts, ends, weights = queries
    sums, touched = scratch
    best_rows, best_scores = best
    limit = best_rows.shape[1] - 1
    for query in range(len(offsets) - 1):
        count = unsigned(0)
        for term in range(offsets[query], offsets[query + 1]):
            prefetch(postings, starts[min(term + 8, len(starts) - 1)])
            for posting in range(unsigned(starts[term]), unsigned(ends[term])):
                row = unsigned(postings[posting]["row"])
                touched[count] = row
                count += unsigned(sums[row] == 0)
                sums[row] += weights[term] * postings[posting]["weight"]
        for position in range(count):
            text = touched[position]
            score, place, own = sums[text], limit, 2 * query + (groups[0][query] != groups[1][text])
            sums[text] = 0
            while place > 0 and score >= best_scores[own, place - 1]:
                above = best_rows[own, place - 1]
                if score == best_scores[own, place - 1] and tie_breaks[text] > tie_breaks[above]:
                    break
                best_rows[own, place], best_scores[own, place] = above, best_scores[own, place - 1]
                place -= 1
            best_rows[own, place], best_scores[own, place] = text, score
