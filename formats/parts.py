"""What the readers of all formats take and give."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from keymatch.formats.finding import File, printable
from keymatch.formats.records import POSITION, PROBLEM, SOURCE
from keymatch.schemas.settings.reading import BY_RECORD

HEADER_ROWS = 50
# The column with a sheet's name, from the second sheet on.
SHEET = "@sheet"


@dataclass(frozen=True)
class Part:
    """A file, or a run of its records: `start` and `stop` count bytes, or Parquet's row groups."""

    file: File
    weight: int  # about how many bytes of text
    encoding: str | None = None
    start: int = 0
    stop: int | None = None
    before: int = 0  # lines or rows
    ids: str = BY_RECORD  # or BY_PLACE, or a column's name


def records(file: File, columns: Mapping[str, Any], positions: Any, problems: Any = None) -> pa.Table:
    problems = pa.nulls(len(positions), pa.string()) if problems is None else pa.array(problems, pa.string())
    source = pa.repeat(printable(file.path), len(positions))
    return pa.table({**columns, SOURCE: source, POSITION: pa.array(positions, pa.int64()), PROBLEM: problems})


def place(source: str, position: int | None) -> str:
    """A record's place, for a message."""
    kind = File.of(source, 0, 0, False, source)
    return f"{source}:{position}" if position and (kind.is_table or position > 1) else source
