"""An inverted index of short texts, which batches of documents are streamed against."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array, owners, read_only
from keymatch.algorithms.kernels import kernel, prefetch, signed, unsigned
from keymatch.algorithms.top_k import NO_ENTRY, numbers_in, offer, positive_scores_in, sort_heap

POSTING = np.dtype([("key", np.uint64), ("text", np.int32), ("weight", np.float32)])
_LOOK_AHEAD = 12


class TermLists(NamedTuple):
    """Text `t` owns `offsets[t]:offsets[t + 1]` of the keys and their positive weights."""

    offsets: Array
    keys: Array
    weights: Array

    def where(self, is_kept: Array) -> "TermLists":
        kept = np.flatnonzero(is_kept)
        return TermLists(np.searchsorted(kept, self.offsets), self.keys.take(kept), self.weights.take(kept))

    @classmethod
    def side_by_side(cls, parts: Sequence["TermLists"]) -> "TermLists":
        """Of the same texts."""
        order = np.argsort(np.concatenate([owners(part.offsets) for part in parts]), kind="stable")
        offsets, keys, weights = zip(*parts, strict=True)
        return cls(np.sum(offsets, axis=0), np.concatenate(keys)[order], np.concatenate(weights)[order])


def postings_of(texts: Array, offsets: Array, keys: Array, weights: Array) -> Array:
    """Of TermLists, whose texts have these numbers."""
    postings = np.empty(len(keys), POSTING)
    postings["key"], postings["text"], postings["weight"] = keys, np.repeat(texts, np.diff(offsets)), weights
    return postings


class InvertedIndex:
    """Postings in buckets by their keys' highest bits, which needs no table of the terms."""

    def __init__(self, parts: Sequence[Array]) -> None:
        total = sum(map(len, parts))
        bits = max(total.bit_length() - 1, 1)
        self._shift, ends = unsigned(64 - bits), np.zeros((1 << bits) + 2, np.uint32)
        self._postings = np.empty(total, POSTING)
        for part in parts:
            _count(read_only(part), self._shift, ends[2:])
        np.cumsum(ends, out=ends)
        for part in parts:
            _place(read_only(part), self._shift, ends[1:], self._postings)
        self._offsets = ends

    def postings_for(self, keys: Array) -> Array:
        """Of distinct keys."""
        starts, ends = self._buckets(keys)
        found = np.empty((ends - starts).sum(dtype=np.int64) + 1, POSTING)
        return found[: _select(read_only(keys), starts, ends, self._postings, found)]

    def search(
        self, offsets: Array, keys: Array, weights: Array, limit: int, groups: tuple[Array, Array]
    ) -> tuple[Array, Array, Array]:
        """Each query's `limit` best texts by the sum of weight × weight over shared terms: query, text and score.

        Those are of the query's own group; as many from the other groups follow. `groups` has a value for each query,
        and one for each text's number.
        """
        room, texts = 2 * (len(offsets) - 1) * limit, len(groups[1])
        best = np.full(room, NO_ENTRY)
        _search(
            (read_only(offsets), read_only(keys), *self._buckets(keys), weights.astype(np.float32)),
            self._postings,
            (read_only(groups[0]), read_only(groups[1])),
            (np.zeros(texts, np.float32), np.empty(texts + 1, np.int32)),
            limit,
            best,
        )
        found = np.flatnonzero(best != NO_ENTRY)
        return found // (2 * limit), numbers_in(best[found]), positive_scores_in(best[found])

    def _buckets(self, keys: Array) -> tuple[Array, Array]:
        buckets = (keys >> self._shift).view(np.int64)
        return self._offsets.take(buckets), self._offsets[1:].take(buckets)


@kernel
def _count(postings: Array, shift: np.uint64, counts: Array) -> None:
    for posting in range(unsigned(len(postings))):
        counts[postings[posting]["key"] >> shift] += 1


@kernel
def _place(postings: Array, shift: np.uint64, next_free: Array, placed: Array) -> None:
    last = len(postings) - 1
    for posting in range(len(postings)):
        prefetch(next_free, postings[min(posting + 2 * _LOOK_AHEAD, last)]["key"] >> shift)
        prefetch(placed, next_free[postings[min(posting + _LOOK_AHEAD, last)]["key"] >> shift])
        bucket = postings[posting]["key"] >> shift
        placed[next_free[bucket]] = postings[posting]
        next_free[bucket] += 1


@kernel
def _select(keys: Array, starts: Array, ends: Array, postings: Array, found: Array) -> int:
    size = unsigned(0)
    for term in range(len(keys)):
        prefetch(postings, starts[min(term + _LOOK_AHEAD, len(keys) - 1)])
        for posting in range(unsigned(starts[term]), unsigned(ends[term])):
            found[size] = postings[posting]
            size += unsigned(postings[posting]["key"] == keys[term])
    return signed(size)


@kernel
def _search(
    queries: tuple[Array, ...],
    postings: Array,
    groups: tuple[Array, Array],
    scratch: tuple[Array, Array],
    limit: int,
    best: Array,
) -> None:
    offsets, keys, starts, ends, weights = queries
    sums, touched = scratch
    for query in range(len(offsets) - 1):
        count = unsigned(0)
        for term in range(offsets[query], offsets[query + 1]):
            prefetch(postings, starts[min(term + _LOOK_AHEAD, len(starts) - 1)])
            key, weight = keys[term], weights[term]
            for posting in range(unsigned(starts[term]), unsigned(ends[term])):
                if postings[posting]["key"] == key:
                    text = unsigned(postings[posting]["text"])
                    touched[count] = text
                    count += unsigned(sums[text] == 0)
                    sums[text] += weight * postings[posting]["weight"]
        own, other, inside, outside = 2 * query * limit, (2 * query + 1) * limit, 0, 0
        for position in range(count):
            text = touched[position]
            score, sums[unsigned(text)] = sums[unsigned(text)], 0
            if groups[0][query] != groups[1][unsigned(text)]:
                outside = offer(best, other, outside, limit, text, score)
            else:
                inside = offer(best, own, inside, limit, text, score)
        sort_heap(best, own, inside)
        sort_heap(best, other, outside)
