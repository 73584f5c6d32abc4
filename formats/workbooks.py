"""Excel workbooks: every visible sheet that has the wanted columns."""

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

from keymatch.formats.columns import MissingColumnError, Wanted, find_header
from keymatch.formats.parts import HEADER_ROWS, Part, records
from keymatch.formats.records import UnreadableError, array_of
from keymatch.formats.streams import check_unpacked_size, read_whole

_FILE_BYTES = 512 << 20
_STEP_ROWS = 1024
_CONTROL_CHARACTER = re.compile("_x(00[01][0-9A-F])_")

# They concern styles and extensions, which hold no text.
warnings.filterwarnings("ignore", module="openpyxl")


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    data = io.BytesIO(read_whole(part.file, _FILE_BYTES))
    try:
        check_unpacked_size(sum(member.file_size for member in zipfile.ZipFile(data).infolist()), part.file.size)
        book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
        yield from _read_sheets(part, wanted, [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"])
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError, OSError) as error:
        raise UnreadableError(f"it is damaged, encrypted or not an xlsx workbook: {error}") from None


def _read_sheets(part: Part, wanted: Sequence[Wanted], sheets: Sequence[Any]) -> Iterator[pa.Table]:
    errors, first = [], None
    for sheet in sheets:
        rows = _rows(sheet)
        if not (top := list(itertools.islice(rows, HEADER_ROWS))):
            continue
        try:
            header, places = find_header(wanted, [cells for _, cells in top])
        except MissingColumnError as error:
            errors.append((len(top), error))
            continue
        names = [top[header][1][places[column.role]].casefold() for column in wanted if column.is_required]
        first = first or (sheet.title, names)
        if names != first[1]:
            advice = "".join(one.advice for one in wanted if one.role == "text")
            raise UnreadableError(f"the sheet {first[0]!r} offers {first[1]}, and {sheet.title!r} {names}{advice}")
        rows = itertools.chain(top[header + 1 :], rows)
        while step := list(itertools.islice(rows, _STEP_ROWS)):
            columns = {
                role: array_of([cells[place] if place < len(cells) else None for _, cells in step])
                for role, place in places.items()
            }
            yield records(part.file, columns, [number for number, _ in step])
    if errors and not first:
        raise max(errors, key=lambda entry: entry[0])[1]


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if any(cells := [_shown(cell) for cell in row]):
            yield number, cells


def _shown(cell: Any) -> str:
    """The cell as Excel shows it: 7 in the format 000 is 007."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return _CONTROL_CHARACTER.sub(lambda code: chr(int(code[1], 16)), value).strip()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if cell.data_type == "n" and float(value).is_integer():
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return str(value)
