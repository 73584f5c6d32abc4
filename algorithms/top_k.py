"""The best few of many. Of two with equal scores, the one with the lower number comes first."""

from typing import Any

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of, owners, read_only
from keymatch.algorithms.kernels import kernel, unsigned


def top_per_row(scores: Array, offsets: Array, limit: int) -> tuple[Array, Array]:
    """Positions of each row's highest positive scores, best first, and their offsets."""
    room = offsets_of(np.minimum(np.diff(offsets), limit))
    best = _top(owners(offsets), scores.astype(np.float32, copy=False), 0, room)
    kept = np.flatnonzero(best >= 0)
    return best.take(kept).astype(np.int64), np.searchsorted(kept, room)


def top_per_item(items: Array, count: int, scores: Array, limit: int) -> Array:
    """A row for each of `count` items, with the positions of its highest scores above -inf, best first, then -1."""
    return _top(items, scores, -np.inf, np.arange(count + 1) * limit).reshape(count, limit)


def _top(items: Array, scores: Array, floor: float, room: Array) -> Array:
    scores = scores if scores.dtype == np.float32 else scores.astype(np.float64, copy=False)
    heaps, sizes = (
        (np.full(room[-1], -1, np.int32), np.empty(room[-1], scores.dtype)),
        np.zeros(len(room) - 1, np.int64),
    )
    _fill(read_only(items.astype(np.int32, copy=False)), read_only(scores), float(floor), room, sizes, heaps)
    return heaps[0]


@kernel
def _fill(items: Array, scores: Array, floor: float, room: Array, sizes: Array, heaps: tuple[Array, Array]) -> None:
    for position in range(unsigned(len(items))):
        if scores[position] > floor:
            item = unsigned(items[position])
            start, limit = room[item], room[item + unsigned(1)] - room[item]
            if sizes[item] < limit or (limit and scores[position] > heaps[1][unsigned(start)]):
                sizes[item] = offer(heaps, start, sizes[item], limit, np.int32(position), scores[position])
    for item in range(len(sizes)):
        sort_heap(heaps, room[item], sizes[item])


@kernel
def offer(heaps: tuple[Array, Array], start: int, size: int, limit: int, number: Any, score: Any) -> int:
    """Keeps the best `limit` numbers and their scores from `start` on, as a heap with the worst on top once it is
    full. Returns how many there are."""
    numbers, scores = heaps
    if size < limit:
        numbers[start + size], scores[start + size] = number, score
        if size + 1 == limit:
            _make_heap(heaps, start, limit)
        return size + 1
    if _is_worse(numbers[start], scores[start], number, score):
        _sift(heaps, start, size, 0, number, score)
    return size


@kernel
def sort_heap(heaps: tuple[Array, Array], start: int, size: int) -> None:
    """Puts the best first."""
    numbers, scores = heaps
    _make_heap(heaps, start, size)
    for last in range(size - 1, 0, -1):
        number, score = numbers[start + last], scores[start + last]
        numbers[start + last], scores[start + last] = numbers[start], scores[start]
        _sift(heaps, start, last, 0, number, score)


@kernel
def _is_worse(number: Any, score: Any, other_number: Any, other_score: Any) -> bool:
    return (score < other_score) | ((score == other_score) & (number > other_number))


@kernel
def _make_heap(heaps: tuple[Array, Array], start: int, size: int) -> None:
    for place in range(size // 2 - 1, -1, -1):
        _sift(heaps, start, size, place, heaps[0][start + place], heaps[1][start + place])


@kernel
def _sift(heaps: tuple[Array, Array], start: int, size: int, place: int, number: Any, score: Any) -> None:
    numbers, scores = heaps
    while 2 * place + 1 < size:
        left, right = unsigned(start + 2 * place + 1), unsigned(start + min(2 * place + 2, size - 1))
        step = _is_worse(numbers[right], scores[right], numbers[left], scores[left])
        child = left + unsigned(step)
        if not _is_worse(numbers[child], scores[child], number, score):
            break
        numbers[unsigned(start + place)], scores[unsigned(start + place)] = numbers[child], scores[child]
        place = 2 * place + 1 + step
    numbers[unsigned(start + place)], scores[unsigned(start + place)] = number, score
