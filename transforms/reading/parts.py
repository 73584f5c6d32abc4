"""What the readers of all formats take and give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from keymatch.transforms.reading.finding import File, printable

# Beside the wanted columns, a reader's tables have these, under names that no role can have.
SOURCE, POSITION, PROBLEM = "@source", "@position", "@problem"
HEADER_ROWS = 50
UNDECODABLE = "not valid text; pass --encoding"


@dataclass(frozen=True)
class Part:
    """A file, or a run of its records: `start` and `stop` count bytes, or Parquet's row groups."""

    file: File
    weight: int  # about how many bytes of text
    encoding: str | None = None
    start: int = 0
    stop: int | None = None
    before: int = 0  # lines or rows


def records(file: File, columns: Mapping[str, Any], positions: Any, problems: Any = None) -> pa.Table:
    problems = pa.nulls(len(positions), pa.string()) if problems is None else pa.array(problems, pa.string())
    source = pa.repeat(printable(file.path), len(positions))
    return pa.table({**columns, SOURCE: source, POSITION: pa.array(positions, pa.int64()), PROBLEM: problems})


def array_of(values: Sequence[Any]) -> pa.Array:
    """Strings; or lists of strings, if any value is a list."""
    if list not in set(map(type, values)):
        return pa.array(list(map(_string, values)), pa.large_binary()).view(pa.large_string())
    lists = [value if value is None or isinstance(value, list) else [value] for value in values]
    return pa.array([items and [_string(one) or b"" for one in items] for items in lists], pa.list_(pa.large_string()))


def _string(value: Any) -> bytes | None:
    if isinstance(value, dict | list):
        value = "\n\n".join(_paragraphs(value))
    # Half of an emoji, which JSON can hold and UTF-8 cannot, becomes a question mark.
    return None if value is None else str(value).encode(errors="replace")


def _paragraphs(nested: Any) -> Iterator[str]:
    """Of an object, such as a section or {"$oid": ...}, the part called "text" counts; without one, all parts."""
    waiting = [nested]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting.append(value.get("text", list(value.values())))
        elif isinstance(value, list):
            waiting += reversed(value)
        elif value:
            yield str(value)


def as_strings(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.Array | None]:
    """Any column as valid large strings, a list's items as paragraphs; and, if some are not, what is wrong by row."""
    if pa.types.is_nested(column.type):
        return pa.chunked_array([map(_string, column.to_pylist())], pa.large_string()), None
    if isinstance(column.type, pa.UuidType):
        column = pa.chunked_array([array_of(column.to_pylist())])
    elif pa.types.is_floating(column.type):  # pandas turns whole numbers into floats where one is missing.
        column = pa.chunked_array(
            [array_of([None if x is None or x != x else f"{x}".removesuffix(".0") for x in column.to_pylist()])]
        )
    try:
        strings = column.cast(pa.large_string())
        strings.validate(full=True)  # Parquet's strings are not checked when they are read.
    except pa.ArrowInvalid:
        values = column.cast(pa.large_binary()).to_pylist()
        texts = [None if value is None else value.decode(errors="replace") for value in values]
        faults = [
            UNDECODABLE if text and text.encode() != value else None for text, value in zip(texts, values, strict=True)
        ]
        return pa.chunked_array([texts], pa.large_string()), pa.array(faults, pa.string())
    return strings, None


def place(source: str, position: int) -> str:
    """A record's place, for a message."""
    kind = File.of(source, 0, 0, source)
    return f"{source}:{position}" if kind.is_table or position > 1 else source
