"""Lists, dicts, tables and frames → Arrow tables that the readers take."""

import dataclasses
import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.formats.column_names import TRUSTED_IDS
from keymatch.formats.columns import Wanted, choose, choose_all, is_called, wanted_in, wanted_in_files
from keymatch.formats.in_memory import cells_of, with_index_as_json
from keymatch.formats.records import UnreadableError, as_strings
from keymatch.schemas.errors import InputError, UsageError
from keymatch.schemas.settings.reading import Collection

_PATH_LIKE = re.compile(r"(s3|gs|azfs)://.*|\S*\.(parquet|jsonl?|[ct]sv|xlsx|txt|pdf|xml)(\.\w{2,3})?", re.I)
_LONGEST_PATH = 1024


def location_of(value: Any) -> str | None:
    if not isinstance(value, str | os.PathLike):
        return None
    # A Path drops one of the slashes of s3://bucket.
    return re.sub(r"^(\w{2,}):/(?!/)", r"\1://", os.fspath(value))


def refuse_if_path(name: str, text: str, is_query: bool = False) -> None:
    """A string is never opened, but a file's name as a text would give a senseless result."""
    exists = os.path.isfile if is_query else os.path.exists  # A query is often a word, and so is a folder's name.
    if len(text) < _LONGEST_PATH and (_PATH_LIKE.fullmatch(text) or exists(text)):
        raise UsageError(
            f"{name}: a plain string is a text here, and {text!r} looks like a path; "
            f"pass pathlib.Path({text!r}) to read it, or {{'id': {text!r}}} if it is the text"
        )


def table_of(name: str, value: Any, wanted: Sequence[Wanted]) -> pa.Table:
    """The wanted columns, under their own names."""
    return _selected(name, value, [wanted], wanted[0].names[0][0], wanted[1].names[0][0])


def records_of(name: str, value: Any, collections: Sequence[Collection]) -> pa.Table:
    """The columns that any of them wants. Where none is meant to be the id, one is added."""
    readings = [wanted_in_files(collection) for collection in collections]
    first, second = (column.names[0][0] for column in readings[0] if column.role in ("id", "text"))
    table = _selected(name, value, readings, first, second)
    for collection, wanted in zip(collections, readings, strict=True):
        names = [table.column_names[place] for place in choose_all(wanted[:1], table.column_names).values()]
        if collection.id_column or any(is_called(one, TRUSTED_IDS) or collection.unique_within for one in names):
            continue
        fitting = (table[one] for one in names if tells_rows_apart(as_strings(table[one])[0]))
        table = table.append_column("id", next(fitting, row_places(len(table))))
    _selected(name, table, list(map(wanted_in, collections)), first, second)  # Refuses ids that are ambiguous.
    return table


def _selected(name: str, value: Any, readings: Sequence[Sequence[Wanted]], first: str, second: str) -> pa.Table:
    try:
        table = _any_table(name, _with_arrow_types(value, [*itertools.chain(*readings)]), first, second)
        places = {place for wanted in readings for place in choose_all(wanted, table.column_names).values()}
        table = table.select(sorted(places))
    except (UnreadableError, pa.ArrowException) as error:
        raise InputError(f"{name}: {'; '.join(map(str, error.args))}") from None
    return pa.table(list(map(_without_views, table.columns)), table.column_names)


def tells_rows_apart(ids: pa.Array | pa.ChunkedArray) -> bool:
    return len(pc.unique(ids.filter(pc.not_equal(pc.utf8_trim_whitespace(ids), "")))) == len(ids)


def row_places(rows: int) -> pa.Array:
    return pa.array(np.arange(rows)).cast(pa.string())


def whole_table(name: str, value: Any) -> pa.Table:
    try:
        table = _any_table(name, _with_arrow_types(value), "id", "text")
    except pa.ArrowException as error:
        raise InputError(f"{name}: {'; '.join(map(str, error.args))}") from None
    return pa.table(list(map(_without_views, table.columns)), table.column_names)


def _without_views(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Polars has string views, which few of Arrow's functions take."""
    if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
        return column.cast(pa.dictionary(column.type.index_type, pa.large_string()))
    return column.cast(pa.large_string()) if column.type == pa.string_view() else column


def words_of(name: str, value: Any) -> list[str]:
    words = _items(name, value)
    if not all(isinstance(word, str) for word in words):
        raise UsageError(f"{name} must be a path or a list of strings")
    return [line.strip() for word in words for line in word.splitlines() if line.strip()]


def _with_arrow_types(value: Any, wanted: Sequence[Wanted] | None = None) -> Any:
    """pandas converts a whole frame or nothing, and Arrow refuses a column of mixed types.

    A column that is not wanted keeps only its name, for a message that lists them all.
    """
    if not (hasattr(value, "iloc") and hasattr(value, "columns")):
        return value
    if any(value.index.names) and set(value.index.names).isdisjoint(value.columns):
        value = value.reset_index()
    names = list(map(str, value.columns))
    columns = [
        _column(value.iloc[:, place], name) if wanted is None or _fits(name, wanted) else pa.nulls(len(value))
        for place, name in enumerate(names)
    ]
    return pa.table(columns, names)


def _fits(name: str, wanted: Sequence[Wanted]) -> bool:
    return bool(choose([dataclasses.replace(column, is_required=False) for column in wanted], [name]))


def _any_table(name: str, value: Any, first: str, second: str) -> pa.Table:
    """Pairs become the columns `first` and `second`; single values become `second`."""
    if hasattr(value, "__arrow_c_stream__") or isinstance(value, pa.Array):
        rows = pa.chunked_array([value] if isinstance(value, pa.Array) else value)
        return pa.Table.from_struct_array(rows) if pa.types.is_struct(rows.type) else pa.table({second: rows})
    if isinstance(value, Mapping) and value and all(isinstance(one, list) for one in value.values()):
        return pa.table({str(key): _column(values, str(key)) for key, values in value.items()})
    items: list[Any] = list(value.items()) if isinstance(value, Mapping) else _items(name, value)
    items = [item._asdict() if hasattr(item, "_asdict") else item for item in items]
    if items and all(isinstance(item, Mapping) for item in items):
        keys = dict.fromkeys(key for item in items for key in item)
        return pa.table({str(key): _column([item.get(key) for item in items], str(key)) for key in keys})
    if all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
        return pa.table({first: _column([one for one, _ in items]), second: _column([other for _, other in items])})
    texts = [item for item in items if not _is_missing(item)]
    if texts and all(_is_file(text) for text in texts):
        raise UsageError(f"{name}: a list holds texts, and these are paths; pass their folder, or a glob")
    if odd := [item for item in texts if not isinstance(item, str)]:
        raise UsageError(f"{name}: a list holds texts, dicts or pairs, all of one kind; this one has {odd[0]!r:.60}")
    return pa.table({second: _column(items)})


def _items(name: str, value: Any) -> list[Any]:
    if not isinstance(value, Iterable) or isinstance(value, bytes) or hasattr(value, "read"):
        raise UsageError(f"{name} must be a path, a list, a dict, a table or a frame, not {type(value).__name__}")
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return value.to_pylist()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)


def _is_file(item: Any) -> bool:
    return isinstance(item, os.PathLike) or (
        isinstance(item, str) and len(item) < _LONGEST_PATH and os.path.isfile(item)
    )


def _is_missing(value: Any) -> bool:
    """pandas has NaN, NA or NaT for a missing value."""
    return (
        value is None or (isinstance(value, float) and value != value) or type(value).__name__ in ("NAType", "NaTType")
    )


def _column(values: Sequence[Any], name: str = "") -> pa.Array:
    values = with_index_as_json(name, values)
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):  # mixed types, or half of an emoji
        return cells_of([None if _is_missing(value) else value for value in values])
