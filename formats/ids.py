"""Which column gives a table's ids, and what stands in where none does."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import string_keys
from keymatch.formats.column_names import TRUSTED_IDS, possible_ids
from keymatch.formats.columns import is_called, key_of, label, name_of, role_of
from keymatch.formats.finding import File, printable
from keymatch.formats.parts import SHEET, Part
from keymatch.formats.records import POSITION, PROBLEM, as_strings
from keymatch.formats.roles import filled, merged
from keymatch.schemas.settings.reading import BY_PLACE, BY_RECORD, Collection

# By column, a key for each record's value; None once a record has none.
Keys = dict[str, list[Array] | None]


def candidates(table: pa.Table) -> list[str]:
    return [name_of(one) for one in table.column_names if role_of(one) == "id"]


def trusted(names: Sequence[str], collection: Collection) -> str | None:
    """The column that is meant to be the id, so that a gap in it is a reject and a repeat an error."""
    if collection.id_column:
        return next(iter(names), collection.id_column)
    return names[0] if len(names) == 1 and is_called(names[0], TRUSTED_IDS) else None


def keys_in(tables: Iterable[pa.Table], collection: Collection) -> Keys:
    keys, count = Keys(), 0
    for table in tables:
        is_record = table[PROBLEM].is_null()
        if texts := [filled(table[one]) for one in table.column_names if role_of(one) in ("text", "title")]:
            is_record = pc.and_(is_record, pc.coalesce(*texts).is_valid())
        if not (size := pc.sum(is_record, min_count=0).as_py()):
            continue
        scope = np.zeros(size, np.uint64)
        for one in table.column_names:
            if role_of(one) == collection.unique_within:
                scope = string_keys(filled(table[one]).filter(is_record).fill_null("")) * np.uint64(3)
        names = candidates(table)
        keys |= dict.fromkeys(keys.keys() - set(names))
        for name in names:
            if (found := keys.setdefault(name, None if count else [])) is not None:
                values = filled(table[label("id", name)]).filter(is_record)
                keys[name] = None if values.null_count else [*found, string_keys(values) + scope]
        count += size
    return keys


def choose_ids(found: Mapping[File, Sequence[Keys]], side: str) -> dict[File, str]:
    """For each file, the first column that is complete and unique in all the files that have it.

    Judging them together gives a table the same ids in any shards, and keeps overlapping exports from sharing ids.
    """
    chosen: dict[File, str] = {}
    taken = np.zeros(0, np.uint64)
    offers = {file: {key_of(name): name for keys in parts for name in keys} for file, parts in found.items()}
    for key in map(key_of, possible_ids(side)):
        names = {file: offer[key] for file, offer in offers.items() if key in offer and file not in chosen}
        runs = [keys.get(name) for file, name in names.items() for keys in found[file] if keys]
        if names and all(run is not None for run in runs):
            together = np.sort(np.concatenate([taken, *(block for run in runs for block in run or ())]))
            if not (together[1:] == together[:-1]).any():
                chosen, taken = chosen | names, together
    return {file: chosen.get(file, BY_PLACE) for file in found}


def with_ids(table: pa.Table, part: Part, collection: Collection) -> pa.Table:
    """A reader's table with one column for each role."""
    names = candidates(table)
    choice = (part.ids == BY_RECORD and trusted(names, collection)) or part.ids
    if choice != BY_RECORD:
        table = table.drop_columns([label("id", name) for name in names if name != choice])
    table = merged(table, part.file.is_catalogue)
    if choice == BY_PLACE:
        return table.append_column("id", _places(table, part.file))
    if choice == BY_RECORD:
        ids = filled(table["id"]) if names else pa.nulls(len(table), pa.large_string())
        ids = pc.coalesce(ids, _digests(table)) if ids.null_count else ids
        return table.drop_columns(["id"] if names else []).append_column("id", ids)
    return table


def _places(table: pa.Table, file: File) -> pa.ChunkedArray:
    """With the extension, since export.csv and export.ris may lie side by side."""
    below = "/".join([*file.name.split("/")[:-1], printable(os.path.basename(file.path))])
    sheet = [table[SHEET]] if SHEET in table.column_names else []
    return pc.binary_join_element_wise(below, *sheet, table[POSITION].cast(pa.string()), ":")


def _digests(table: pa.Table) -> pa.Array:
    """An id that survives a new export in another order; and a corrected abstract, if title and authors are there."""
    columns = (
        as_strings(table[role])[0].to_pylist() if role in table.column_names else [None] * len(table)
        for role in ("title", "authors", "year", "text")
    )
    contents = (
        "\0".join(" ".join((value or "").split()) for value in (record[:3] if all(record[:2]) else record))
        for record in zip(*columns, strict=True)
    )
    digests = (hashlib.sha256(one.encode()).hexdigest()[:16] if one.strip("\0") else None for one in contents)
    return pa.array(digests, pa.large_string())
