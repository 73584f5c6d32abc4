"""A table that is in memory, as a reader would give it. It works without Beam and without files."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from keymatch.formats.fields import is_person, name_of
from keymatch.formats.records import POSITION, PROBLEM, SOURCE, array_of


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
