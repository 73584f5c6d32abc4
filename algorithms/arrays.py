"""Ragged arrays: flat values, cut into rows by `offsets`, as in Arrow's lists and strings."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from keymatch.algorithms.kernels import kernel, load_eight_bytes, signed, store_eight_bytes, unsigned

Array = npt.NDArray[Any]

# Kernels read up to this many bytes past the end of a word.
_PADDING = 40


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


def rows_by_part(part_of_row: Array, parts: int) -> list[Array]:
    order = np.argsort(part_of_row.astype(np.min_scalar_type(parts)), kind="stable")
    return np.split(order, offsets_of(np.bincount(part_of_row, minlength=parts))[1:-1])


def read_only(array: Array) -> Array:
    """Arrow's arrays are read-only; treating all alike compiles each kernel once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def one_chunk(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def lists_in(lists: pa.Array | pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """The offsets of Arrow lists, from 0, and their values."""
    lists = one_chunk(lists)
    offsets = lists.offsets.to_numpy().astype(np.int64)
    return offsets - offsets[0], lists.flatten()


def bytes_of(strings: pa.Array | pa.ChunkedArray) -> tuple[Array, Array]:
    """The bytes of strings end to end, without a copy, and their offsets."""
    array = one_chunk(strings).cast(pa.large_binary())
    _, offset_buffer, data_buffer = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[array.offset : array.offset + len(array) + 1]
    return np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def views_of(strings: pa.Array | pa.ChunkedArray) -> list[memoryview]:
    data, offsets = bytes_of(strings)
    view = data.data
    return [view[start:end] for start, end in itertools.pairwise(offsets.tolist())]


@dataclass(frozen=True)
class Utf8:
    """Strings as kernels read them."""

    data: Array
    offsets: Array

    @classmethod
    def of(cls, strings: pa.Array | pa.ChunkedArray) -> "Utf8":
        data, offsets = bytes_of(strings)
        return cls(np.concatenate([data, np.zeros(_PADDING, np.uint8)]), offsets)

    def slices(self, starts: Array, ends: Array) -> pa.StringArray:
        """The strings between byte positions."""
        offsets = offsets_of(np.subtract(ends, starts, dtype=np.int64))
        data = np.empty(offsets[-1] + 8, np.uint8)
        _copy_spans(self.data, starts.astype(np.int64), data, offsets)
        return pa.LargeStringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(data[:-8])).cast(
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
def _copy_spans(source: Array, starts: Array, target: Array, offsets: Array) -> None:
    """Eight bytes at a time. What is too much is written over by the next span."""
    for span in range(len(starts)):
        for step in range(0, offsets[span + 1] - offsets[span], 8):
            store_eight_bytes(target, offsets[span] + step, load_eight_bytes(source, starts[span] + step))
