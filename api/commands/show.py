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
_CELL_CHARACTERS, _ROWS_AT_ONCE = 60, 10_000


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = settings_from(arguments, ShowSettings)
    if settings.csv and arguments.json:
        raise UsageError("give either --csv or --json")
    from keymatch.storage.publishing import read_manifest, read_table

    manifest = read_manifest(arguments.out)
    name = arguments.table or _MAIN_TABLES.get(manifest["job"], manifest["job"])
    table = read_table(arguments.out, name)
    if (key := table.column_names[0]) in ("document_id", "query_id"):  # The files come in no order.
        table = table.sort_by(key)
    columns = [column.strip() for column in settings.columns.split(",")] if settings.columns else table.column_names
    if unknown := [column for column in columns if column not in table.column_names]:
        raise UsageError(f"{name} has no column {unknown[0]!r}; it has {', '.join(table.column_names)}")
    limit = ROWS_SHOWN if settings.limit is None and not (settings.csv or arguments.json) else settings.limit
    shown = table.select(columns)[:limit]
    if settings.csv:
        _print_csv(shown)
        return {}
    return {"table": name, "tables": manifest["tables"], "columns": columns, "rows": shown.to_pylist()}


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
    if not outcome:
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
    purpose="Print a table of a result, for the terminal or as CSV.",
    example="keymatch show out/example matches --csv",
    inputs={"out": "a job's output folder", "table": "the table's name (default: the job's main table)"},
    optional_inputs=["table"],
    settings=[ShowSettings],
    execute=_execute,
    describe=_describe,
    is_job=False,
)
