"""Adds each side's title, source file and kept columns to the tables that people read."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.stages.batches import TokenizedBatch
from keymatch.algorithms.threads import in_threads
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.keep import output_name
from keymatch.schemas.tables.corpus import KEPT

# Few enough for their strings to stay below Arrow's 2 GB an array.
_ROWS_AT_ONCE = 1 << 14


def details_of(catalogs: Iterable[pa.Table]) -> pa.Table:
    """Of one side's batches: `id`, `title`, `source` and the kept columns."""
    return pa.concat_tables(one.select(["id", "title", "source", *_kept(one)]) for one in catalogs)


def _kept(records: pa.Table) -> list[str]:
    return [name for name in records.column_names if name.startswith(KEPT)]


def check_kept(details: Mapping[str, pa.Table]) -> None:
    """By side. A side without records may yet bring the column."""
    for role in sorted({role for records in details.values() for role in _kept(records)}):
        asked = {side: records[role] for side, records in details.items() if role in records.column_names}
        if all(0 < len(column) == column.null_count for column in asked.values()):
            raise InputError(f"--keep: no {' or '.join(asked)} has a column {role.removeprefix(KEPT)!r}")


def with_details(tables: Mapping[str, pa.Table], batches: Sequence[TokenizedBatch]) -> dict[str, pa.Table]:
    """`batches` are all of both sides."""
    details = {side: details_of(one.catalog.get() for one in batches if one.side == side) for side in SIDES}
    check_kept(details)
    joined = dict(tables)
    names = [name for name in ("matches", "unmatched", "audit") if name in tables]
    sides = in_threads(lambda side: _columns_of(side, details[side], {name: tables[name] for name in names}), SIDES)
    for columns in sides:
        for table, name, values in columns:
            joined[table] = joined[table].append_column(name, values)
    return joined


def ids_of(side: str, table: pa.Table) -> pa.ChunkedArray:
    """In `unmatched`, the item stands for its own side and its best candidate for the other."""
    if "side" in table.column_names:
        return pc.if_else(pc.equal(table["side"], side), table["id"], table["best_candidate_id"])
    return table[f"{side}_id"]


def _columns_of(side: str, details: pa.Table, tables: Mapping[str, pa.Table]) -> list[tuple[str, str, pa.ChunkedArray]]:
    """Each new column with the names of its table and of itself."""
    ids, columns = one_chunk(details["id"]), []
    rows = {name: pc.index_in(ids_of(side, table), ids) for name, table in tables.items()}
    for role in details.column_names[1:]:
        values = details[role].cast(pa.large_string()).combine_chunks()
        if role.startswith(KEPT):
            values = pc.if_else(pc.equal(values, ""), None, values)
        name = f"{side}_{output_name(role.removeprefix(KEPT)) if role.startswith(KEPT) else role}"
        columns += [(table, name, _taken(values, own)) for table, own in rows.items()]
        if name == "abstract_title" and "audit" in tables:
            suggested = pc.index_in(tables["audit"]["suggested_abstract_id"], ids)
            columns.append(("audit", "suggested_abstract_title", _taken(values, suggested)))
    return columns


def _taken(values: pa.Array, rows: pa.ChunkedArray) -> pa.ChunkedArray:
    parts = (one_chunk(rows[start : start + _ROWS_AT_ONCE]) for start in range(0, len(rows), _ROWS_AT_ONCE))
    return pa.chunked_array([values.take(part).cast(pa.string()) for part in parts], pa.string())
