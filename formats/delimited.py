"""CSV and TSV. The separator is the one under which a row near the top names the wanted columns."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.reading.cells import MOST_CELLS, Rows, split_cells
from keymatch.algorithms.reading.stray_quotes import Shape
from keymatch.formats import streams
from keymatch.formats.columns import MissingColumnError, Wanted, find_header
from keymatch.formats.parts import HEADER_ROWS, Part, records
from keymatch.formats.records import RECORD_BYTES, TOO_LARGE, UnreadableError
from keymatch.formats.streams import HEAD_BYTES

_SEPARATORS = ",\t;|"
_CUT_BYTES = 2 << 20
_ENCODING_SEARCH_BYTES = 64 << 20
_SWALLOWS_ROWS = "a quote is closed only after lines that look like rows; remove it, or use JSON Lines if they are text"


class Header(NamedTuple):
    line: int  # from 0
    encoding: str
    separator: str
    width: int
    places: dict[str, int]


def cut(whole: Part, wanted: Sequence[Wanted]) -> Iterator[Part]:
    header = read_header(whole, wanted)
    if header is None or not streams.is_utf8(header.encoding):
        yield whole
        return
    start = stop = reach = lines = 0
    for before, rows in _blocks(whole, header, _shape(header, wanted)):
        reach, stop = max(reach, stop + int(rows.reaches.max(initial=0))), stop + rows.bytes_read
        if stop > reach:  # A part must hold both quotes of a pair, to judge it as the whole file would.
            yield Part(whole.file, stop - start, header.encoding, start, stop, lines)
            start, lines = stop, before + rows.lines_read


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    if (header := read_header(part, wanted)) is None:
        return
    shape = _shape(header, wanted)
    for before, rows in _blocks(part, header, shape):
        counts, problems = np.diff(rows.offsets), np.full(len(rows), None)
        for row in np.flatnonzero((rows.widths > header.width) | (counts < shape.needed)):
            problems[row] = f"wrong number of cells: {counts[row]}, where the header has {header.width}"
        if header.separator != "\t":  # TSV is often written without any quoting.
            problems[rows.unclosed] = "a quote is not closed"
        problems[rows.reaches > 0] = _SWALLOWS_ROWS
        columns = {role: rows.column(place) for role, place in header.places.items()}
        lines = before + rows.lines
        yield records(part.file, columns, lines + 1, problems).slice(np.searchsorted(lines, header.line, "right"))


def read_header(part: Part, wanted: Sequence[Wanted], depth: int = HEADER_ROWS) -> Header | None:
    """None for a file with nothing in it."""
    encoding, head = streams.read_head(part.file, part.encoding, _ENCODING_SEARCH_BYTES)
    if part.file.size <= HEAD_BYTES and not head.strip():
        return None
    headers, errors = [], []
    for separator in _SEPARATORS:
        rows = split_cells(head, separator, is_last=True)
        top = [rows.row(row) for row in range(min(len(rows), depth))]
        try:
            row, places = find_header(wanted, top)
            headers.append(
                Header(rows.lines[row], encoding, separator, rows.offsets[row + 1] - rows.offsets[row], places)
            )
            depth = row + 1  # Another separator need not look further down.
        except MissingColumnError as error:
            # The likeliest separator is the one that divides the most rows.
            errors.append((np.count_nonzero(rows.widths[:depth] > 1), error))
    if not headers:
        raise max(errors, key=lambda entry: entry[0])[1]
    return min(headers, key=lambda header: (header.line, -len(header.places), -header.width))


def _shape(header: Header, wanted: Sequence[Wanted]) -> Shape:
    required = [header.places[column.role] for column in wanted if column.is_required and column.role in header.places]
    return Shape(int(header.width), max(required) + 1, required[0])


def _blocks(part: Part, header: Header, shape: Shape) -> Iterator[tuple[int, Rows]]:
    """Runs of whole rows, each with the number of lines before it."""
    rest, before, unfinished = b"", part.before, 0
    chunks = streams.as_utf8(streams.read_chunks(part.file, part.start, part.stop, _CUT_BYTES), header.encoding)
    for chunk, following in itertools.pairwise(itertools.chain(chunks, [None])):
        rest, is_last = rest + (chunk or b""), following is None
        # A row of many chunks is tried again only when it has doubled.
        while rest and (is_last or len(rest) > min(2 * unfinished, RECORD_BYTES)):
            rows = split_cells(rest, header.separator, is_last, shape)
            if not rows.bytes_read and (is_last or len(rest) > RECORD_BYTES):
                raise UnreadableError(f"the row at line {before + 1} is {TOO_LARGE} or {MOST_CELLS:,} cells")
            rest = rest[rows.bytes_read :]
            unfinished = 0 if rows.bytes_read else len(rest)
            if rows.bytes_read:
                yield before, rows
                before += rows.lines_read
