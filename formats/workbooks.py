"""Excel workbooks: every visible sheet that has the wanted columns."""

import contextlib
import datetime
import io
import itertools
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import openpyxl
import pyarrow as pa
from openpyxl.cell.read_only import EMPTY_CELL

from keymatch.algorithms.reading.number_formats import plain_number, shown_number, shown_text
from keymatch.formats.columns import (
    MissingColumnError,
    Wanted,
    by_role,
    choose_all,
    find_header,
    is_beyond_doubt,
    role_of,
)
from keymatch.formats.parts import HEADER_ROWS, SHEET, Part, records
from keymatch.formats.records import UnreadableError, array_of
from keymatch.formats.streams import check_unpacked_size, read_whole
from keymatch.schemas.tables.corpus import KEPT

_FILE_BYTES = 512 << 20
_STEP_ROWS = 1024
# Excel's own limit is half of this.
_MOST_ROWS = 1 << 21
# A record that has slipped to the right of its columns is still seen, and rejected.
_SPARE_COLUMNS = 100
# openpyxl has no error of its own for a damaged file.
_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)
_CONTROL_CHARACTER = re.compile("_x(00[01][0-9A-F])_")

# They concern styles and extensions, which hold no text.
warnings.filterwarnings("ignore", module="openpyxl")


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    data = io.BytesIO(read_whole(part.file, _FILE_BYTES))
    try:
        check_unpacked_size(sum(member.file_size for member in zipfile.ZipFile(data).infolist()), part.file.size)
        book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
        yield from _read_sheets(part, wanted, [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"])
    except _FAULTS as error:
        raise UnreadableError(f"it is damaged, encrypted or not an xlsx workbook: {error}") from None


def _read_sheets(part: Part, wanted: Sequence[Wanted], sheets: Sequence[Any]) -> Iterator[pa.Table]:
    errors, tables = [], []
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state a wrong size.
        if top := _down_to_header(sheet, wanted):
            try:
                row, places = find_header(wanted, [cells for _, cells in top])
                tables.append((sheet, *top[row], places))
            except MissingColumnError as error:
                errors.append((len(top), error))
    if errors and not tables:
        raise max(errors, key=lambda entry: entry[0])[1]
    # A sheet of notes may have a cell "Title" or "Description".
    if any(is_beyond_doubt(wanted, places) for *_, places in tables):
        tables = [table for table in tables if is_beyond_doubt(wanted, table[-1])]
    if any("text" in by_role(places) for *_, places in tables):
        tables = [table for table in tables if "text" in by_role(table[-1])]
    first = None
    for sheet, line, header, places in tables:
        roles = by_role(places)
        names = [header[roles[one.role]].casefold() for one in wanted if one.is_required and one.role in roles]
        first = first or (sheet.title, names)
        if names != first[1]:
            advice = "".join(one.advice for one in wanted if one.role == "text")
            raise UnreadableError(f"the sheet {first[0]!r} offers {first[1]}, and {sheet.title!r} {names}{advice}")
        yield records(part.file, {}, [])  # Even without rows, this is a table.
        below = _numbered(sheet, line + 1, max_col=max(places.values()) + 1 + _SPARE_COLUMNS)
        rows = ((number, _chosen(row, places)) for number, row in below if _is_filled(row))
        while step := list(itertools.islice(rows, _STEP_ROWS)):
            columns = {role: array_of([cells[role] for _, cells in step]) for role in places}
            if sheet.title != first[0]:
                columns[SHEET] = pa.repeat(sheet.title, len(step))
            yield records(part.file, columns, [number for number, _ in step])


def _down_to_header(sheet: Any, wanted: Sequence[Wanted]) -> list[tuple[int, list[str]]]:
    """Stops as soon as it can: openpyxl pads a row up to its last cell, which may be a style in column 16,384."""
    top = []
    for number, values in _numbered(sheet, 1, values_only=True):
        if values.count(None) == len(values):
            continue
        if any(cells := ["" if value is None else str(value).strip() for value in values]):
            top.append((number, cells))
            with contextlib.suppress(MissingColumnError):
                if is_beyond_doubt(wanted, choose_all(wanted, cells)):
                    break
        if len(top) == HEADER_ROWS:
            break
    return top


def _numbered(sheet: Any, start: int, **options: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    for number, row in enumerate(sheet.iter_rows(min_row=start, **options), start):
        if number > _MOST_ROWS:
            raise UnreadableError(f"the sheet {sheet.title!r} has more than the limit of {_MOST_ROWS:,} rows")
        yield number, row


def _is_filled(row: Sequence[Any]) -> bool:
    return any(_value(cell) for cell in row if cell is not EMPTY_CELL)


def _chosen(row: Sequence[Any], places: dict[str, int]) -> dict[str, str]:
    """Numbers that are computed with, such as votes and ranks, go without their format."""
    return {label: (_shown if _is_shown(role_of(label)) else _value)(row[place]) for label, place in places.items()}


def _is_shown(role: str) -> bool:
    return role in ("id", "group", "text") or role.endswith("_id") or role.startswith(KEPT)


def _value(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return _CONTROL_CHARACTER.sub(lambda code: chr(int(code[1], 16)), value).strip()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return plain_number(value) if cell.data_type == "n" else str(value)


def _shown(cell: Any) -> str:
    """The cell as Excel shows it: 7 in the format 000 is 007."""
    if not (value := _value(cell)):
        return ""
    if cell.data_type == "n":
        return shown_number(cell.value, cell.number_format)
    return shown_text(value, cell.number_format) if cell.data_type == "s" else value
