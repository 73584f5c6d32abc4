"""The best few of many. Scores count in single precision; of two equal ones, the lower number comes first.

A score and its number are one integer, an entry, so that one comparison settles both.
"""

from typing import Any

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of, owners, read_only
from keymatch.algorithms.kernels import kernel, signed, unsigned

NO_ENTRY = np.iinfo(np.int64).min  # Its number is -1.


def top_per_row(scores: Array, offsets: Array, limit: int) -> tuple[Array, Array]:
    """Positions of each row's highest positive scores, best first, and their offsets."""
    room = offsets_of(np.minimum(np.diff(offsets), limit))
    best = _top(owners(offsets), scores, 0, room)
    kept = np.flatnonzero(best >= 0)
    return best.take(kept).astype(np.int64), np.searchsorted(kept, room)


def top_per_item(items: Array, count: int, scores: Array, limit: int) -> Array:
    """A row for each of `count` items, with the positions of its highest scores above -inf, best first, then -1."""
    return _top(items, scores, -np.inf, np.arange(count + 1) * limit).reshape(count, limit)


def numbers_in(entries: Array) -> Array:
    return ~entries.astype(np.int32)


def positive_scores_in(entries: Array) -> Array:
    return (entries >> 32).astype(np.int32).view(np.float32)


def _top(items: Array, scores: Array, floor: float, room: Array) -> Array:
    heaps, sizes = np.full(room[-1], NO_ENTRY), np.zeros(len(room) - 1, np.int32)
    items, scores = items.astype(np.int32, copy=False), scores.astype(np.float32, copy=False)
    _fill(read_only(items), read_only(scores), float(floor), room, sizes, heaps)
    return numbers_in(heaps)


@kernel
def _fill(items: Array, scores: Array, floor: float, room: Array, sizes: Array, heaps: Array) -> None:
    for position in range(unsigned(len(items))):
        item = unsigned(items[position])
        start, limit = room[item], room[item + unsigned(1)] - room[item]
        if scores[position] > floor and limit:
            sizes[item] = offer(heaps, start, sizes[item], limit, position, scores[position])
    for item in range(len(sizes)):
        sort_heap(heaps, room[item], sizes[item])


@kernel
def offer(heaps: Array, start: int, size: int, limit: int, number: Any, score: Any) -> int:
    """Keeps the best `limit` entries from `start` on; once there are that many, as a heap with the worst on top.

    Returns how many there are.
    """
    bits = signed(np.float32(score + np.float32(0)).view(np.int32))  # The sum makes -0 the same as 0.
    entry = (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | (0xFFFFFFFF - signed(number))
    if size < limit:
        heaps[unsigned(start + size)] = entry
        if size + 1 == limit:
            _make_heap(heaps, start, limit)
        return size + 1
    if entry > heaps[unsigned(start)]:
        _sift(heaps, start, size, 0, entry)
    return size


@kernel
def sort_heap(heaps: Array, start: int, size: int) -> None:
    """Puts the best first."""
    _make_heap(heaps, start, size)
    for last in range(size - 1, 0, -1):
        entry, heaps[unsigned(start + last)] = heaps[unsigned(start + last)], heaps[unsigned(start)]
        _sift(heaps, start, last, 0, entry)


@kernel
def _make_heap(heaps: Array, start: int, size: int) -> None:
    for place in range(size // 2 - 1, -1, -1):
        _sift(heaps, start, size, place, heaps[unsigned(start + place)])


@kernel
def _sift(heaps: Array, start: int, size: int, place: int, entry: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        left, right = heaps[unsigned(start + child)], heaps[unsigned(start + min(child + 1, size - 1))]
        if min(left, right) >= entry:
            break
        heaps[unsigned(start + place)], place = min(left, right), child + (right < left)
    heaps[unsigned(start + place)] = entry
