"""Cuts delimited text into rows and cells.

Arrow's CSV reader cannot say at which byte or line a row ends, which splitting a file and naming a bad row need, and
it lets a stray quote swallow the rows after it. Here a cell is quoted only if its closing quote ends it,
and if what lies between the two does not look like more rows.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel, signed, unsigned
from keymatch.algorithms.reading.stray_quotes import Shape, swallows_cells, swallows_rows

MOST_CELLS = 100_000
_QUOTE, _SPACE, _LINE_FEED, _RETURN = b'" \n\r'
_UNKNOWN = Shape(0, 0, 0)


@dataclass(frozen=True)
class Rows:
    """The rows that are not blank. Row `r` owns `cells[offsets[r] : offsets[r + 1]]`."""

    cells: pa.LargeBinaryArray
    offsets: Array
    widths: Array  # cells up to the last that is not empty
    lines: Array  # line breaks before the row
    unclosed: Array  # whether a cell opens a quote that its line does not close, and no later line properly
    reaches: Array  # where such a quote would close, if that swallowed rows; else 0
    bytes_read: int
    lines_read: int

    def __len__(self) -> int:
        return len(self.widths)

    def row(self, row: int) -> list[str]:
        cells = self.cells.slice(self.offsets[row], self.widths[row])
        return [cell.decode(errors="replace") for cell in cells.to_pylist()]

    def column(self, place: int | Array) -> pa.LargeBinaryArray:
        """Null where a row is too short. The place may differ from row to row."""
        return self.cells.take(pa.array(self.offsets[:-1] + place, mask=np.diff(self.offsets) <= place))


def split_cells(data: bytes, separator: str, is_last: bool, shape: Shape = _UNKNOWN) -> Rows:
    """The whole rows at the start of `data`, up to `MOST_CELLS`. Unless it `is_last`, more bytes may follow."""
    source = np.frombuffer(data + b"\n\0" if is_last else data, np.uint8)
    room = min(len(source), MOST_CELLS) + 1
    text, ends = np.empty(len(source), np.uint8), np.zeros(room, np.int64)
    offsets, widths, lines, unclosed, reaches = by_row = np.zeros((5, room), np.int64)
    rows, size, line_count = _split(source, ord(separator), is_last, shape, text, ends, by_row)
    cells = pa.Array.from_buffers(pa.large_binary(), offsets[rows], [None, pa.py_buffer(ends), pa.py_buffer(text)])
    size = min(size, len(data))
    return Rows(
        cells, offsets[: rows + 1], widths[:rows], lines[:rows], unclosed[:rows] > 0, reaches[:rows], size, line_count
    )


@kernel
def _split(
    data: Array, separator: int, is_last: bool, shape: Shape, text: Array, ends: Array, by_row: Array
) -> tuple[int, int, int]:
    offsets, widths, lines, unclosed, reaches = by_row[0], by_row[1], by_row[2], by_row[3], by_row[4]
    stop = len(data) - 1  # The last byte is only looked ahead at.
    position = line = size = cell = row = bytes_read = lines_read = signed(0)
    while position < stop and cell < len(ends) - 1:
        while position < stop and data[position] == _SPACE:
            position += 1
        is_quoted = False
        if data[position] == _QUOTE:
            after, breaks = position + 1, 0
            while after < stop and not is_quoted:
                byte = data[unsigned(after)]
                after += 1
                text[unsigned(size)] = byte
                size += 1
                if (byte != _QUOTE) & (byte > _RETURN):
                    continue
                if byte == _QUOTE:
                    is_quoted = data[after] != _QUOTE
                    size -= is_quoted
                    after += not is_quoted
                else:
                    breaks += byte == _LINE_FEED or (byte == _RETURN and data[after] != _LINE_FEED)
            closing = after - 1
            while after < stop and data[after] == _SPACE:
                after += 1
            if after >= stop and not is_last:
                break
            is_quoted = is_quoted and _ends_cell(data[after], separator)
            if is_quoted and not breaks:
                is_quoted = not swallows_cells(data, bytes_read, position, closing, separator, shape)
            elif is_quoted and swallows_rows(data, bytes_read, position, closing, separator, shape):
                is_quoted, reaches[row] = False, closing
            if is_quoted:
                position, line = after, line + breaks
            elif breaks:
                unclosed[row] = 1
        if not is_quoted:
            size = ends[cell]
            while position < stop and not _ends_cell(data[unsigned(position)], separator):
                text[unsigned(size)] = data[unsigned(position)]
                size += 1
                position += 1
            while size > ends[cell] and text[size - 1] == _SPACE:
                size -= 1
        if position >= stop:
            break
        cell += 1
        ends[cell] = size
        if size > ends[cell - 1]:
            widths[row] = cell - offsets[row]
        position += 1
        if data[position - 1] != separator:
            position += data[position - 1] == _RETURN and data[position] == _LINE_FEED
            if widths[row]:
                lines[row] = lines_read
                row += 1
                offsets[row] = cell
            cell, line = offsets[row], line + 1
            bytes_read, lines_read = position, line
    return row, bytes_read, lines_read


@kernel
def _ends_cell(byte: int, separator: int) -> bool:
    return (byte == separator) | (byte == _LINE_FEED) | (byte == _RETURN)
