"""Ragged arrays: flat values, cut into rows by `offsets`, as in Arrow's lists and strings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from keymatch.algorithms.kernels import kernel, signed, unsigned

Array = npt.NDArray[Any]

# Kernels read up to this many bytes past the end of a word.
_PADDING = 16


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: Array) -> Array:
    """The row that each value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def ranks_within(offsets: Array) -> Array:
    """Each value's place in its row, from 0."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of `arange(start, start + length)` for each pair."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def one_chunk(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


@dataclass(frozen=True)
class Utf8:
    """Strings as kernels read them."""

    data: Array
    offsets: Array

    @classmethod
    def of(cls, strings: pa.Array | pa.ChunkedArray) -> "Utf8":
        array = one_chunk(strings).cast(pa.large_string())
        _, offset_buffer, data_buffer = array.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64)[array.offset : array.offset + len(array) + 1]
        data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
        return cls(np.concatenate([data, np.zeros(_PADDING, np.uint8)]), offsets - offsets[0])

    def slices(self, starts: Array, ends: Array) -> pa.StringArray:
        """The strings between byte positions."""
        offsets = offsets_of(ends - starts)
        data = np.empty(offsets[-1], np.uint8)
        _gather(self.data, starts.astype(np.int64), offsets, data)
        return pa.LargeStringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(data)).cast(
            pa.string()
        )


@kernel
def _gather(source: Array, starts: Array, offsets: Array, target: Array) -> None:
    for row in range(len(starts)):
        for step in range(offsets[row + 1] - offsets[row]):
            target[unsigned(offsets[row] + step)] = source[unsigned(starts[row] + step)]


def top_per_row(scores: Array, offsets: Array, limit: int) -> tuple[Array, Array]:
    """Positions of each row's highest positive scores, best first, and their offsets. Ties go to the earlier."""
    widest = min(limit, int(np.diff(offsets).max(initial=0)))
    # Positive floats order as their bits do, so one integer holds both the score and the tie-break.
    bits = scores.astype(np.float32, copy=False).view(np.int32)
    chosen = np.empty(np.minimum(np.diff(offsets), widest).sum(), np.int64)
    chosen_offsets = np.zeros(len(offsets), np.int64)
    _top_per_row(bits, offsets, np.empty(widest + 1, np.int64), chosen, chosen_offsets)
    return chosen[: chosen_offsets[-1]], chosen_offsets


@kernel
def _top_per_row(bits: Array, offsets: Array, heap: Array, chosen: Array, chosen_offsets: Array) -> None:
    last = (1 << 32) - 1
    for row in range(len(offsets) - 1):
        start = offsets[row]
        size = min(len(heap) - 1, offsets[row + 1] - start)
        for place in range(size + 1):
            heap[place] = last
        kept = 0
        for position in range(start, offsets[row + 1] if size else start):
            entry = (signed(bits[position]) << 32) | (last - (position - start))
            if entry > heap[0]:
                _replace_least(heap, size, entry)
                kept = min(kept + 1, size)
        for rank in range(size - 1, -1, -1):
            if rank < kept:
                chosen[chosen_offsets[row] + rank] = start + last - (heap[0] & last)
            _replace_least(heap, rank, heap[rank])
        chosen_offsets[row + 1] = chosen_offsets[row] + kept


@kernel
def _replace_least(heap: Array, size: int, entry: int) -> None:
    parent, child = 0, 1
    while child < size:
        child += (child + 1 < size) & (heap[unsigned(child + 1)] < heap[unsigned(child)])
        if heap[unsigned(child)] >= entry:
            break
        heap[unsigned(parent)] = heap[unsigned(child)]
        parent, child = child, 2 * child + 1
    heap[unsigned(parent)] = entry
