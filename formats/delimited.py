"""CSV and TSV. The separator is the one under which a row near the top names the wanted columns."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.reading.cells import MOST_CELLS, Rows, split_cells
from keymatch.algorithms.reading.stray_quotes import NO_KEY, Shape
from keymatch.formats import streams
from keymatch.formats.column_names import TRUSTED_IDS
from keymatch.formats.columns import (
    MissingColumnError,
    Wanted,
    by_role,
    find_header,
    is_beyond_doubt,
    is_called,
    name_of,
    role_of,
)
from keymatch.formats.parts import HEADER_ROWS, Part, records
from keymatch.formats.records import RECORD_BYTES, TOO_LARGE, UnreadableError
from keymatch.formats.streams import HEAD_BYTES

_SEPARATORS = ",\t;|"
_CUT_BYTES = 2 << 20
# Scopus writes a cell for each funding text, whatever its header says.
_REPEATING = re.compile(r"Funding Text \d+")
# Abstrackr's, between its screened records and the others.
_HEADING = "citations that are not yet labeled by anyone"
_SWALLOWS_ROWS = "a quote is closed only after lines that look like rows; remove it, or use JSON Lines if they are text"


class Header(NamedTuple):
    line: int  # from 0
    encoding: str
    separator: str
    width: int
    places: dict[str, int]
    repeating: int | None  # the place of the cell that a row may have several of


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
        surplus = np.maximum(rows.widths - header.width, 0) * (header.repeating is not None)
        for row in np.flatnonzero((rows.widths - surplus > header.width) | (counts < shape.needed)).tolist():
            problems[row] = f"wrong number of cells: {counts[row]}, where the header has {header.width}"
        if header.separator != "\t":  # TSV is often written without any quoting.
            problems[rows.unclosed] = "a quote is not closed"
        problems[rows.reaches > 0] = _SWALLOWS_ROWS
        columns = {
            label: rows.column(place + surplus * (place > (header.repeating or 0)))
            for label, place in header.places.items()
        }
        lines = before + rows.lines
        table = records(part.file, columns, lines + 1, problems)
        is_record = lines > header.line
        for row in np.flatnonzero((counts < shape.needed) & (rows.widths == 1)).tolist():
            is_record[row] &= rows.row(row) != [_HEADING]
        yield table if is_record.all() else table.filter(is_record)


def read_header(part: Part, wanted: Sequence[Wanted], depth: int = HEADER_ROWS) -> Header | None:
    """None for a file with nothing in it."""
    encoding, head = streams.read_head(part.file, part.encoding, streams.ENCODING_SEARCH_BYTES)
    if part.file.size <= HEAD_BYTES and not head.strip():
        return None
    sure, doubtful, errors, divided = [], [], {}, {}
    for separator in _SEPARATORS:
        rows = split_cells(head, separator, is_last=True)
        top = [rows.row(row) for row in range(min(len(rows), depth))]
        divided[separator] = np.count_nonzero(np.diff(rows.offsets)[:depth] > 1)
        try:
            row, places = find_header(wanted, top)
        except UnreadableError as error:
            errors[separator] = error
            continue
        repeating = [place for place, name in enumerate(top[row]) if _REPEATING.fullmatch(name)]
        width = rows.widths[row] if repeating else rows.offsets[row + 1] - rows.offsets[row]
        header = Header(rows.lines[row], encoding, separator, width, places, max(repeating, default=None))
        if is_beyond_doubt(wanted, places):
            sure.append(header)
            depth = row + 1  # Another separator need not look further down.
        else:
            doubtful.append((row, header))
    if sure:
        return min(sure, key=lambda header: (header.line, -len(header.places), -header.width))
    # The likeliest separator is the one that divides the most rows. Under another, prose may hold a column's name.
    likeliest = max(divided, key=divided.__getitem__)
    if headers := [one for row, one in doubtful if one.width > 1 and (one.separator == likeliest or not row)]:
        return min(headers, key=lambda header: (-len(by_role(header.places)), header.line, -header.width))
    if columns := [one for row, one in doubtful if not row]:  # A single column, unless every other row has more.
        is_heading = divided[likeliest] >= len(top) - 1 > 1
        return min(
            columns, key=lambda header: header.separator != likeliest if is_heading else divided[header.separator]
        )
    raise errors.get(likeliest) or MissingColumnError("its header is a single name, and not in the first row")


def _shape(header: Header, wanted: Sequence[Wanted]) -> Shape:
    places = by_role(header.places)
    required = [places.get(column.role, places.get(column.unless or "")) for column in wanted if column.is_required]
    key = next((label for label in header.places if role_of(label) == "id"), None)
    if key and is_called(name_of(key), TRUSTED_IDS):
        required.append(places["id"])
    needed = max(place or 0 for place in required) + 1
    return Shape(int(header.width), needed, places.get(wanted[0].role, NO_KEY))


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
