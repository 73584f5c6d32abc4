"""Ragged arrays: flat values, cut into rows by `offsets`, as in Arrow's lists and strings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from keymatch.algorithms.kernels import kernel, load_eight_bytes, signed, unsigned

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


def read_only(array: Array) -> Array:
    """Arrow's arrays are read-only; treating all alike compiles each kernel once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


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

    def characters_before(self, positions: Array, rows: Array) -> Array:
        """Turns byte positions in the texts `rows` into Python's string offsets."""
        data = self.data
        before_block = np.empty(len(data) // 8, np.int32)
        counts = np.empty(len(positions), np.int32)
        _count_characters(data, before_block, self.offsets[rows], positions.astype(np.int64), counts)
        return counts


@kernel
def _characters_in(block: np.uint64, size: int) -> np.int64:
    continuations = (block >> unsigned(7)) & ~(block >> unsigned(6)) & unsigned(0x0101010101010101)
    kept = continuations << unsigned(64 - 8 * size) if size else unsigned(0)
    return size - signed(kept * unsigned(0x0101010101010101) >> unsigned(56))


@kernel
def _count_characters(data: Array, before_block: Array, starts: Array, ends: Array, counts: Array) -> None:
    total = signed(0)
    for block in range(len(before_block)):
        before_block[block] = total
        total += _characters_in(load_eight_bytes(data, 8 * block), 8)
    for span in range(len(counts)):
        counts[span] = 0
        for position, sign in ((ends[span], 1), (starts[span], -1)):
            rest = _characters_in(load_eight_bytes(data, position & ~7), position & 7)
            counts[span] += sign * (before_block[position >> 3] + rest)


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
