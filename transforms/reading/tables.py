"""Small tables that a job needs whole: pairs, queries, gold labels."""

from collections.abc import Sequence

import pyarrow as pa

from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection
from keymatch.transforms.reading.sources import plan_splits, read_split


def read_columns(location: str, schema: pa.Schema, optional: Sequence[str] = ()) -> pa.Table:
    """The schema's columns from a file, folder or glob. An optional column that is absent is all null."""
    parts = []
    for split in plan_splits(Collection("row", location)):
        table = read_split(split)
        for name in schema.names:
            if name not in table.column_names:
                if name not in optional:
                    raise InputError(f"{split.path} has no column {name!r}; it has {', '.join(table.column_names)}")
                table = table.append_column(name, pa.nulls(len(table)))
        parts.append(table.select(schema.names).cast(schema))
    return pa.concat_tables([schema.empty_table(), *parts])
