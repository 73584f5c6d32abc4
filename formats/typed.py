"""Any reader's columns → those of a schema, for small tables. It works without Beam and without files."""

import json
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.formats.columns import Wanted
from keymatch.formats.records import POSITION, PROBLEM, as_strings
from keymatch.schemas.errors import InputError


def wanted_columns(schema: pa.Schema, optional: Sequence[str]) -> list[Wanted]:
    return [Wanted(name, [[name]], name not in optional) for name in schema.names]


def typed_rows(source: str, table: pa.Table, schema: pa.Schema) -> pa.Table:
    _check(source, table, table[PROBLEM])
    return pa.table([_column(source, table, field) for field in schema], schema=schema)


def _check(source: str, table: pa.Table, problems: pa.Array | None) -> None:
    if problems is not None and problems.null_count < len(problems):
        row = pc.index(problems.is_valid(), True).as_py()
        raise InputError(f"{source}:{table[POSITION][row]}: {problems[row]}")


def _column(source: str, table: pa.Table, field: pa.Field) -> pa.Array:
    if field.name not in table.column_names:
        return pa.nulls(len(table), field.type)
    values = table[field.name]
    try:
        if pa.types.is_nested(values.type) and pa.types.is_nested(field.type):
            return values.cast(field.type)
        values, faults = as_strings(values)
        _check(source, table, faults)
        values = pc.if_else(pc.equal(values, ""), None, values)
        if pa.types.is_list(field.type):
            values = pa.array([cell and _items(cell) for cell in values.to_pylist()], pa.list_(pa.string()))
        elif pa.types.is_integer(field.type) or pa.types.is_floating(field.type):
            values = pc.replace_substring_regex(pc.utf8_trim_whitespace(values), r"\.0+$", "")
        return values.cast(field.type)
    except (ValueError, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise InputError(f"{source}: the column {field.name!r} cannot be used: {error}") from None


def _items(cell: str) -> list[str]:
    """A list in one cell: a JSON array, or items between semicolons."""
    if cell.startswith("[") and cell.endswith("]"):
        return json.loads(cell, parse_int=str, parse_float=str)
    return [item.strip() for item in cell.split(";") if item.strip()]
