import openpyxl
import pyarrow as pa
import pytest

from keymatch.formats import workbooks
from keymatch.formats.tables import read_columns


def saved(path, rows, formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (2101.001, "0.0000", "2101.0010"),
        (704.001, "0000.0000", "0704.0010"),
        (2101, "0.0000", "2101.0000"),
        (2101.001, '"arXiv:"0.0000"v1"', "arXiv:2101.0010v1"),
        (123, '"PMC"0', "PMC123"),
        (123, r"\P\M\C000000", "PMC000123"),
        (123, '"PMC"General', "PMC123"),
        (123, "[$PMC-409]#", "PMC123"),
        ("123", '"PMC"@', "PMC123"),
        ("abc", '"PMC"0', "abc"),
        (123, "@", "123"),
        (280836, r"0000\-0000", "0028-0836"),
        (123456, "00-00", "1234-56"),
        (-7, "000", "-007"),
        (-7, '0;[Red]"N"0', "N7"),
        (0, "0", "0"),
        (0.5, "#.00", ".50"),
        (1234567, "#,##0_);(#,##0)", "1234567"),
        (2101.001, "0.00", "2101.001"),
        (2.5, '0" a"', "2.5 a"),
        (123456789012, "0.00E+00", "123456789012"),
        (1e22, "General", "1" + "0" * 22),
        (0.00001, "General", "0.00001"),
    ],
)
def test_an_id_is_what_its_cell_shows(value, number_format, shown, read, tmp_path):
    path = saved(tmp_path / "a.xlsx", [("id", "text"), (value, "words")], {"A2": number_format})
    assert list(read(path).texts) == [shown]


def test_a_side_table_has_the_same_ids_and_plain_numbers(tmp_path):
    path = saved(tmp_path / "a.xlsx", [("document_id", "votes"), (12, 3)], {"A2": '"PMC"0', "B2": '0" votes"'})
    schema = pa.schema([("document_id", pa.string()), ("votes", pa.int64())])
    assert read_columns(str(path), schema).to_pylist() == [{"document_id": "PMC12", "votes": 3}]


def test_styles_in_the_last_column_are_not_walked_to(read, tmp_path, monkeypatch):
    rows = [("id", "text"), ("a", "words"), (None, None, "slipped", "words")]
    path = saved(tmp_path / "a.xlsx", rows, {f"XFD{row}": "0" for row in range(1, 2000)})
    widths, is_filled = [], workbooks._is_filled
    monkeypatch.setattr(workbooks, "_is_filled", lambda row: widths.append(len(row)) or is_filled(row))
    found = read(path)
    assert (found.texts, found.reasons) == ({"a": "words"}, {3: "no id"})
    assert max(widths) < 200
