"""A table that is in memory, as a reader would give it. It works without Beam and without files."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from keymatch.formats.columns import key_of, role_of
from keymatch.formats.fields import is_person, name_of
from keymatch.formats.nested import unnested
from keymatch.formats.records import POSITION, PROBLEM, SOURCE, array_of
from keymatch.formats.roles import merged
from keymatch.schemas.tables.corpus import KEPT


def with_index_as_json(name: str, values: Sequence[Any]) -> Sequence[Any]:
    """Arrow would make a field of each word of an inverted index."""
    if not key_of(name).endswith("invertedindex"):
        return values
    return [json.dumps(value) if isinstance(value, dict) else value for value in values]


def cells_of(values: Sequence[Any]) -> pa.Array:
    """Python values as strings, or as lists of strings. A tuple or an array is a list, and a person a name."""
    return array_of(list(map(_items, values)))


def _items(value: Any) -> Any:
    if not isinstance(value, list | tuple | np.ndarray):
        return value
    return [name_of(item) if is_person(item) else item for item in value]


def with_roles(
    table: pa.Table, places: Mapping[str, int], problem: str | None, source: str, is_ordered: bool = True
) -> pa.Table:
    """`places` are as from `choose`. A `problem` makes every row a reject."""
    columns = {role: table[place] for role, place in places.items()}
    columns[SOURCE], columns[PROBLEM] = (
        pa.repeat(pa.scalar(one, pa.string()), len(table)) for one in (source, problem)
    )
    positions = np.arange(1, len(table) + 1) if is_ordered else pa.nulls(len(table), pa.int64())
    return pa.table(columns | {POSITION: positions})


def as_records(
    table: pa.Table, places: Mapping[str, int], problem: str | None, source: str, is_ordered: bool = True
) -> pa.Table:
    """As `with_roles`, but `places` are as from `choose_all`: a catalogue's frame is read like its file."""
    for label, place in places.items():
        if pa.types.is_nested(table[place].type) and not role_of(label).startswith(KEPT):
            plain = array_of(unnested(role_of(label), table[place].to_pylist()))
            table = table.set_column(place, table.column_names[place], plain)
    return merged(with_roles(table, places, problem, source, is_ordered))
