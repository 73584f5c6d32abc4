"""Workbooks, as another library reads them."""

import random
import re
import shutil

import openpyxl
import pyarrow as pa
import pytest

from keymatch.cli import main
from keymatch.schemas.errors import OutputError
from keymatch.storage import spreadsheet
from keymatch.storage.publishing import read_manifest
from support import ROOT


def sheets_of(path):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}


def unescaped(text):
    """As ECMA-376 part 1, 22.9.2.19, which openpyxl leaves to its caller."""
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def test_any_text_comes_back_as_that_text(tmp_path):
    pieces = [*"=+-@'\" \t\r\n\0\x01\x1b\x7f<>&_\uffffé😀", "_x0041", "]]>", "</t>", "SUM(A1)", "007", "1e5", "#N/A"]
    rng = random.Random(0)
    texts = [*pieces, *("".join(rng.choices(pieces, k=rng.randint(2, 6))) for _ in range(3000))]
    spreadsheet.write_workbook(str(tmp_path / "a.xlsx"), [("texts", pa.table({"=A&B": texts}))])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["texts"]["A"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [unescaped(cell.value) for cell in cells] == ["=A&B", *texts]


def test_other_values_keep_their_kind(tmp_path):
    columns = {"f": pa.array([0.1, float("nan")], pa.float32()), "b": [True, None], "l": [["a", "b"], []]}
    columns |= {f"n{place}": [place, None] for place in range(30)}
    spreadsheet.write_workbook(str(tmp_path / "a.xlsx"), [("t", pa.table(columns)), ("none", pa.table(columns)[:0])])
    sheets = sheets_of(tmp_path / "a.xlsx")
    assert sheets["t"][:2] == [list(columns), [0.1, True, "a, b", *range(30)]]
    assert not any(map(any, sheets["t"][2:]))
    assert sheets["none"] == [list(columns)]


def test_limits_of_cells_and_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "SHEET_ROWS", 2)
    table = pa.table({"text": ["é" * 32_767, "a" * 32_768, "a" + "😀" * 20_000]})
    assert spreadsheet.write_workbook(str(tmp_path / "a.xlsx"), [("t", table)]) == ({"t": 2, "t 2": 1}, 2)
    assert sheets_of(tmp_path / "a.xlsx") == {
        "t": [["text"], ["é" * 32_767], ["a" * 32_766 + "…"]],
        "t 2": [["text"], ["a" + "😀" * 16_382 + "…"]],
    }


def test_only_an_untouched_workbook_is_replaced(tmp_path):
    path, tables = str(tmp_path / "a.xlsx"), [("t", pa.table({"n": [1]}))]
    for _ in range(2):
        spreadsheet.write_workbook(path, tables)
    openpyxl.load_workbook(path).save(path)
    with pytest.raises(OutputError, match="has been edited"):
        spreadsheet.write_workbook(path, tables)


def test_show_writes_a_sheet_for_each_table(tmp_path, monkeypatch, capsys):
    result = str(shutil.copytree(ROOT / "tests" / "ingestion" / "released" / "result", tmp_path / "result"))
    path, rows = str(tmp_path / "a.xlsx"), read_manifest(result)["tables"]
    assert main(["show", result, "--xlsx", path]) == 0
    sheets = sheets_of(path)
    assert list(sheets)[:2] == ["matches", "unmatched"]
    assert {name: len(sheet) - 1 for name, sheet in sheets.items()} == rows
    assert main(["show", result, "edges", "--xlsx", path, "--columns", "score", "--limit", "2"]) == 0
    assert {name: (sheet[0], len(sheet)) for name, sheet in sheets_of(path).items()} == {"edges": (["score"], 3)}
    monkeypatch.setattr(spreadsheet, "SHEET_ROWS", rows["edges"])
    assert main(["show", result, "--xlsx", path]) == 0
    assert "Left out, as longer than a sheet: concepts, document_frequencies" in capsys.readouterr().out
    assert main(["show", result, "--xlsx", "matches"]) == 2
