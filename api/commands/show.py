"""`keymatch show`."""

import argparse
import csv
import io
import itertools
import math
import shutil
import sys
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, settings_from
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.show import ROWS_SHOWN, ShowSettings
from keymatch.terminal import no_formula, printable, width

_MAIN_TABLES = {"match": "matches", "ingest": "matches", "summarize": "summaries"}
# Far longer than the result itself, and seldom read.
_WORKING_TABLES = "edges", "concepts", "terms", "document_frequencies"
# The terminal shows these only where they hold something.
_IF_FILLED = "shared_fields", "document_title", "abstract_title"
_CELL_CHARACTERS, _ROWS_AT_ONCE = 60, 10_000


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = settings_from(arguments, ShowSettings)
    if settings.csv and (arguments.json or settings.xlsx is not None):
        raise UsageError(f"give either --csv or {'--json' if arguments.json else '--xlsx'}")
    from keymatch.storage.publishing import read_manifest

    manifest = read_manifest(arguments.out)
    name = arguments.table or _MAIN_TABLES.get(manifest["job"], manifest["job"])
    if settings.xlsx is not None:
        is_alone = arguments.table or settings.columns
        return _write_xlsx(arguments.out, name, {} if is_alone else manifest["tables"], settings)
    is_for_programs = settings.csv or arguments.json
    limit = ROWS_SHOWN if settings.limit is None and not is_for_programs else settings.limit
    shown = _read(arguments.out, name, settings.columns, limit)
    if settings.csv:
        _print_csv(shown)
        return {}
    if not is_for_programs and not settings.columns:
        shown = _for_people(shown)
        shown = shown.drop_columns(
            [one for one in _IF_FILLED if one in shown.column_names and not any(shown[one].to_pylist())]
        )
    return {"table": name, "tables": manifest["tables"], "columns": shown.column_names, "rows": shown.to_pylist()}


def _read(output: str, name: str, columns: str | None, limit: int | None) -> Any:
    import pyarrow.compute as pc

    from keymatch.algorithms.text.wrapping import unwrapped
    from keymatch.storage.publishing import read_table

    table = read_table(output, name)
    if "concept" in table.column_names:
        table = table.set_column(table.column_names.index("concept"), "concept", unwrapped(table["concept"]))
    chosen = [column.strip() for column in columns.split(",")] if columns else table.column_names
    if unknown := [column for column in chosen if column not in table.column_names]:
        raise UsageError(f"{name} has no column {unknown[0]!r}; it has {', '.join(table.column_names)}")
    if (key := table.column_names[0]) in ("document_id", "query_id"):  # The files come in no order.
        return table.select(chosen).take(pc.sort_indices(table[key])[:limit])
    return table.select(chosen)[:limit]


def _for_people(table: Any) -> Any:
    """What tells a reader most comes right after the confidence."""
    names = table.column_names
    if "confidence" not in names:
        return table
    first = [*names[: names.index("confidence") + 1], *(name for name in _IF_FILLED if name in names)]
    return table.select(list(dict.fromkeys([*first, *names])))


def _write_xlsx(output: str, main: str, others: dict[str, int], settings: ShowSettings) -> dict[str, Any]:
    from keymatch.storage.spreadsheet import SHEET_ROWS, write_workbook

    if not settings.xlsx or not settings.xlsx.lower().endswith(".xlsx"):
        raise UsageError(f"--xlsx needs a file whose name ends in .xlsx, not {settings.xlsx!r}")
    working = [name for name in _WORKING_TABLES if name in others and name != main]
    left_out = [name for name in working if min(others[name], settings.limit or math.inf) > SHEET_ROWS]
    ranked = sorted(others, key=lambda name: (name in working, name == "rejects", name == "decisions", name))
    tables = (
        (name, _read(output, name, settings.columns, settings.limit))
        for name in dict.fromkeys([main, *ranked])
        if name not in left_out
    )
    workbook = write_workbook(
        settings.xlsx, ((name, table if settings.columns else _for_people(table)) for name, table in tables)
    )
    return {"workbook": settings.xlsx, **workbook._asdict(), "left_out": left_out}


def _describe_xlsx(outcome: dict[str, Any]) -> Iterator[str]:
    sheets = ", ".join(f"{name} ({rows:,})" for name, rows in outcome["sheets"].items())
    yield f"Wrote {outcome['workbook']}. Sheets and their rows: {sheets}"
    if outcome["left_out"]:
        yield f"Left out, as longer than a sheet: {', '.join(outcome['left_out'])}. Name such a table to get it whole."
    if outcome["cut_cells"]:
        yield f"Texts cut to the most that a cell holds, ending in …: {outcome['cut_cells']:,}"


def _print_csv(table: Any) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    clean = printable if sys.stdout.isatty() else str
    # Unquoted, a semicolon would start a new cell in the spreadsheets of many countries.
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL)
    writer.writerow(table.column_names)
    for batch in table.to_batches(_ROWS_AT_ONCE):
        writer.writerows(
            [no_formula(clean(_text(cell))) if isinstance(cell, str | list) else _text(cell, ".7g") for cell in row]
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
        )


def _text(cell: Any, precision: str = ".3f") -> str:
    if isinstance(cell, list):
        return ", ".join(map(_text, cell))
    return "" if cell is None else format(cell, precision if isinstance(cell, float) else "")


def _describe(arguments: argparse.Namespace, outcome: dict[str, Any]) -> Iterator[str]:
    if "workbook" in outcome:
        yield from _describe_xlsx(outcome)
    if "rows" not in outcome:
        return
    rows = [outcome["columns"], *([_short(_text(cell)) for cell in row.values()] for row in outcome["rows"])]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    # A line that wraps makes a table unreadable, so the last columns give way, unless they were asked for.
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() and "columns" not in arguments else math.inf
    fitting = max(sum(end - 2 <= room for end in itertools.accumulate(most + 2 for most in widths)), 2)
    for row in rows:
        cells = zip(row[:fitting], widths, strict=False)
        yield "  ".join(cell + " " * (most - width(cell)) for cell, most in cells).rstrip()
    if hidden := outcome["columns"][fitting:]:
        yield f"No room for {', '.join(hidden)}; choose with --columns"
    total = outcome["tables"][outcome["table"]]
    yield f"{len(rows) - 1:,} of {total:,} rows of {outcome['table']}. Tables: {', '.join(outcome['tables'])}"


def _short(cell: str) -> str:
    return printable(cell if len(cell) <= _CELL_CHARACTERS else cell[: _CELL_CHARACTERS - 1] + "…")


COMMAND = Command(
    name="show",
    purpose="Print a table of a result, for the terminal or as CSV; or write all to a workbook.",
    example="keymatch show out/example matches --csv",
    inputs={"out": "a job's output folder", "table": "the table's name (default: the job's main table)"},
    optional_inputs=["table"],
    settings=[ShowSettings],
    execute=_execute,
    describe=_describe,
    is_job=False,
)
