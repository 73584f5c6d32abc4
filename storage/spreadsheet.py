"""Tables → an xlsx workbook (ECMA-376) in which every text is a text, never a formula, a number or a date.

Arrow puts the sheets' XML together a column at a time, where a library would make an object of each cell.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import bytes_of, one_chunk
from keymatch.schemas.errors import OutputError
from keymatch.storage import files

# Excel's limits: rows below the header, and UTF-16 units in a cell.
SHEET_ROWS, CELL_LENGTH = (1 << 20) - 1, 32_767
_ROWS_AT_ONCE, _ROWS_MEASURED, _WIDEST = 8192, 200, 60
_MARKUP_BYTES = 100  # of a cell, at most
# A spreadsheet drops this comment when it saves, so a workbook that someone has worked on is not replaced.
_MARK = b"keymatch"
# What XML cannot hold, and what would be taken for the escape of it.
_UNWRITABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ESCAPED = re.compile(rf"{_UNWRITABLE}|_(?=x[0-9A-Fa-f]{{4}}(?:_|{_UNWRITABLE}))")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _KINDS = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"', f"{_SCHEMAS}/officeDocument/2006/relationships"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
# Style 1 keeps a text a text when it is edited; style 2 is the header's.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="3"><xf xfId="0"/><xf xfId="0" quotePrefix="1"/><xf xfId="0" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


class Workbook(NamedTuple):
    sheets: dict[str, int]  # the rows of each
    cut_cells: int


def write_workbook(path: str, tables: Iterable[tuple[str, pa.Table]]) -> Workbook:
    """A table that is too long for a sheet goes on in "name 2", and so on."""
    target, sheets, cut_cells = files.absolute(path), dict[str, int](), 0
    if files.exists(target) and not _is_ours(target):
        raise OutputError(f"{path} was not written by keymatch, or has been edited since; name another file")
    with files.create(target) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = _MARK
        for name, table in tables:
            for number, start in enumerate(range(0, max(len(table), 1), SHEET_ROWS), 1):
                rows = table[start : start + SHEET_ROWS]
                sheets[name if number == 1 else f"{name} {number}"] = len(rows)
                cut_cells += _write_sheet(archive, f"xl/worksheets/sheet{len(sheets)}.xml", rows)
        for name, content in _other_parts(list(sheets)):
            archive.writestr(name, _DECLARATION + content)
    return Workbook(sheets, cut_cells)


def _is_ours(path: str) -> bool:
    try:
        with files.open_binary(path) as file, zipfile.ZipFile(file) as archive:
            return archive.comment == _MARK
    except (OSError, zipfile.BadZipFile):
        return False


def _write_sheet(archive: zipfile.ZipFile, name: str, table: pa.Table) -> int:
    """Returns how many cells were cut."""
    # Some spreadsheets open no Zip64, so it is used only where the sheet may need it.
    may_be_huge = 7 * table.nbytes + _MARKUP_BYTES * len(table) * table.num_columns > zipfile.ZIP64_LIMIT
    widths = "".join(
        f'<col min="{place}" max="{place}" width="{_width(title, column)}" customWidth="1"/>'
        for place, (title, column) in enumerate(zip(table.column_names, table.columns, strict=True), 1)
    )
    area, cut_cells = f"A1:{_letters(table.num_columns)}{len(table) + 1}", 0
    with archive.open(name, "w", force_zip64=may_be_huge) as sheet:
        sheet.write(
            f'{_DECLARATION}<worksheet {_MAIN}><dimension ref="{area}"/><sheetViews><sheetView workbookViewId="0">'
            '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
            f"<cols>{widths}</cols><sheetData>".encode()
        )
        sheet.write(_rows([pa.array([title]) for title in table.column_names], 1, style=2))
        for start in range(0, len(table), _ROWS_AT_ONCE):
            columns, cuts = zip(*map(_fitted, table[start : start + _ROWS_AT_ONCE].columns), strict=True)
            sheet.write(_rows(columns, start + 2, style=1))
            cut_cells += sum(cuts)
        sheet.write(f'</sheetData><autoFilter ref="{area}"/></worksheet>'.encode())
    return cut_cells


def _fitted(column: pa.ChunkedArray) -> tuple[pa.Array, int]:
    """Lists as texts, and texts no longer than a cell; also how many were cut."""
    values = one_chunk(column)
    if pa.types.is_list(values.type):
        values = pc.binary_join(values.cast(pa.list_(pa.string())), ", ")
    if not pa.types.is_string(values.type):
        return values, 0
    is_long = pc.greater(pc.binary_length(values), CELL_LENGTH).fill_null(False)
    texts = values.filter(is_long).to_pylist()
    fitted = list(map(_cut, texts))
    cuts = sum(before != after for before, after in zip(texts, fitted, strict=True))
    return pc.replace_with_mask(values, is_long, pa.array(fitted, pa.string())) if cuts else values, cuts


def _cut(text: str) -> str:
    units = text[: CELL_LENGTH + 1].encode("utf-16-le")
    return text if len(units) <= 2 * CELL_LENGTH else units[: 2 * CELL_LENGTH - 2].decode("utf-16-le", "ignore") + "…"


def _rows(columns: Sequence[pa.Array], first: int, style: int) -> memoryview:
    numbers = pa.array(range(first, first + len(columns[0]))).cast(pa.string())
    cells = []
    for place, values in enumerate(columns, 1):
        if pa.types.is_string(values.type):
            opening, closing = f'" s="{style}" t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
            values = _escaped(pc.if_else(pc.equal(values, ""), None, values))
        elif pa.types.is_boolean(values.type):
            opening, values, closing = '" t="b"><v>', values.cast(pa.int8()), "</v></c>"
        else:
            opening, values, closing = '"><v>', pc.if_else(pc.is_finite(values), values, None), "</v></c>"
        parts = f'<c r="{_letters(place)}', numbers, opening, values.cast(pa.string()), closing
        cells.append(pc.binary_join_element_wise(*parts, ""))
    rows = pc.binary_join_element_wise('<row r="', numbers, '">', *cells, "</row>", "", null_handling="skip")
    return bytes_of(rows)[0].data


def _escaped(texts: pa.Array) -> pa.Array:
    is_odd = pc.match_substring_regex(texts, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x").fill_null(False)
    if is_odd.true_count:
        odd = texts.filter(is_odd).to_pylist()
        mended = [_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text) for text in odd]
        texts = pc.replace_with_mask(texts, is_odd, pa.array(mended, pa.string()))
    for character, entity in _ENTITIES.items():
        texts = pc.replace_substring(texts, character, entity)
    return texts


def _width(title: str, column: pa.ChunkedArray) -> int:
    sample = _fitted(column[:_ROWS_MEASURED])[0].cast(pa.string())
    return min(max(pc.max(pc.utf8_length(sample)).as_py() or 0, len(title) + 2), _WIDEST) + 2


def _letters(column: int) -> str:
    """A to Z, then AA; from 1."""
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def _other_parts(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    sheets = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(names) + 1)}
    parts = sheets | {"styles.xml": "styles"}
    overrides = "".join(
        f'<Override PartName="/xl/{part}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    relations = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    listed = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{number}" r:id="rId{number}"/>' for number, name in enumerate(names, 1)
    )
    yield "[Content_Types].xml", f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{relations}{overrides}</Types>'
    yield "_rels/.rels", _relationships({"xl/workbook.xml": "officeDocument"})
    yield "xl/_rels/workbook.xml.rels", _relationships(parts)
    yield (
        "xl/workbook.xml",
        (
            f'<workbook {_MAIN} xmlns:r="{_KINDS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{listed}</sheets></workbook>"
        ),
    )
    yield "xl/styles.xml", _STYLES


def _relationships(parts: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_KINDS}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
