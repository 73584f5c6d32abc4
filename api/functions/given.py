"""A job has ids and kept columns as strings. Its tables get them back as the caller gave them."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk
from keymatch.formats.records import as_strings
from keymatch.schemas.settings.keep import output_name
from keymatch.schemas.tables.corpus import KEPT

_SIDES_OF_IDS = {
    "document": ("document_id", "runner_up_document_id", "other_document_ids", "document_ids"),
    "abstract": ("abstract_id", "runner_up_abstract_id", "other_abstract_ids", "suggested_abstract_id"),
    "query": ("query_id",),
}
_OF_EITHER_SIDE = "id", "rival_id", "best_candidate_id"


@dataclass(frozen=True)
class Given:
    """One side's records in memory."""

    keys: pa.Array  # the ids that the job has
    ids: pa.Array
    kept: Mapping[str, pa.Array] = field(default_factory=dict)  # by their name in the tables, less the side

    @classmethod
    def of(cls, table: pa.Table, places: Mapping[str, int]) -> "Given":
        """`places` are as from `choose`."""
        ids = table[places["id"]]
        keys = one_chunk(as_strings(ids)[0]).cast(pa.string())
        kept = {
            output_name(role.removeprefix(KEPT)): one_chunk(table[place])
            for role, place in places.items()
            if role.startswith(KEPT) and not _is_text(table[place].type)
        }
        return cls(keys, keys if _is_text(ids.type) else one_chunk(ids), kept)

    def ids_of(self, keys: pa.Array) -> pa.Array:
        """Also of lists of keys. One that was not given is converted; if it cannot be, all stay strings."""
        if self.ids is self.keys:
            return keys
        if pa.types.is_list(keys.type):
            return pa.ListArray.from_arrays(keys.offsets, self.ids_of(keys.values))
        rows = pc.index_in(keys, self.keys, skip_nulls=True)
        if rows.null_count == keys.null_count:
            return self.ids.take(rows)
        with contextlib.suppress(pa.ArrowException):
            others = pc.if_else(rows.is_valid(), None, keys)
            if (converted := others.cast(self.ids.type)).cast(pa.string()).equals(others):
                return pc.coalesce(self.ids.take(rows), converted)
        return keys


def _is_text(kind: pa.DataType) -> bool:
    return (kind.value_type if pa.types.is_dictionary(kind) else kind) in (pa.string(), pa.large_string(), pa.null())


def as_given(table: pa.Table, sides: Mapping[str, Given]) -> pa.Table:
    columns = {}
    for side, given in sides.items():
        for name in set(_SIDES_OF_IDS[side]).intersection(table.column_names):
            columns[name] = given.ids_of(one_chunk(table[name]))
        if kept := [
            name
            for name in given.kept
            if f"{side}_{name}" in table.column_names and f"{side}_source" in table.column_names
        ]:
            from keymatch.algorithms.stages.details import ids_of

            rows = pc.index_in(ids_of(side, table), given.keys, skip_nulls=True)
            columns |= {f"{side}_{name}": given.kept[name].take(rows) for name in kept}
    if "side" in table.column_names:
        for name in set(_OF_EITHER_SIDE).intersection(table.column_names):
            columns[name] = _of_either_side(table, name, sides)
    for name, values in columns.items():
        place = table.column_names.index(name)
        table = table.set_column(place, table.field(place).with_type(values.type), values)
    return table


def _of_either_side(table: pa.Table, name: str, sides: Mapping[str, Given | None]) -> pa.Array:
    """One column has one type, so it stays strings unless all sides agree on another."""
    keys, owners = one_chunk(table[name]), one_chunk(table["side"]).fill_null("document")
    is_document = np.asarray(pc.equal(owners, "document")) != (name == "best_candidate_id")
    parts = []
    for side, is_own in (("document", is_document), ("abstract", ~is_document)):
        if given := sides.get(side):
            parts.append(given.ids_of(keys.filter(is_own)))
        elif is_own.any() or "rival_id" in table.column_names:
            return keys
    if len({part.type for part in parts}) != 1:
        return keys
    return pa.concat_arrays(parts).take(np.argsort(np.argsort(~is_document, kind="stable")))
