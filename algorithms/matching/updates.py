"""What has changed since an earlier run: which of its edges still hold, and which pairs are worth a look."""

import dataclasses
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.graph import pair_codes
from keymatch.algorithms.matching.id_index import SIDES, IdIndexes
from keymatch.algorithms.matching.identifiers import exact_places
from keymatch.algorithms.matching.scope import Scope, first_scope
from keymatch.schemas.tables.match import SURE


@dataclass(frozen=True)
class Snapshot:
    """For each side, by number: the items' `id` and `fingerprint`, and whether they `were_searched`."""

    sides: tuple[pa.Table, ...]

    @classmethod
    def of(cls, id_indexes: IdIndexes, constraints: Constraints) -> "Snapshot":
        scope = first_scope(id_indexes, constraints)
        tables = (own.table.select(["id", "fingerprint"]) for own in id_indexes)
        return cls(tuple(own.append_column("were_searched", [at]) for own, at in zip(tables, scope.sides, strict=True)))


@dataclass(frozen=True)
class Changes:
    """Each field has an array per side."""

    numbers: tuple[Array, ...]  # for each item of the earlier run, its number now; -1 if its edges no longer hold
    is_fresh: tuple[Array, ...]  # new, changed, or bereft of its partner
    is_settled: tuple[Array, ...]  # has a sure link

    @classmethod
    def since(cls, earlier: Snapshot, links: pa.Table, id_indexes: IdIndexes, scope: Scope) -> "Changes":
        """`scope` has the items that are searched now, less the documents whose edges have not been kept."""
        numbers, is_old, ends = [], [], []
        for side, before, now, is_searched in zip(SIDES, earlier.sides, id_indexes, scope.sides, strict=True):
            found = exact_places(before["id"], now.ids)
            holds = np.append(is_searched, False)[found] & np.asarray(before["were_searched"])
            holds[holds] = now.table["fingerprint"].to_numpy()[found[holds]] == before["fingerprint"].to_numpy()[holds]
            numbers.append(np.where(holds, found, -1).astype(np.int32))
            is_old.append(np.zeros(len(now) + 1, np.bool_))  # The last answers for an id that is gone.
            is_old[-1][found[holds]] = True
            ends.append(exact_places(links[f"{side}_id"], now.ids))
        holds = is_old[0][ends[0]] & is_old[1][ends[1]]
        is_sure = np.asarray(pc.greater_equal(links["confidence"], np.float32(SURE)))
        is_settled = [np.zeros_like(flags) for flags in is_old]
        for old, settled, items in zip(is_old, is_settled, ends, strict=True):
            old[items[~holds]], settled[items[holds & is_sure]] = False, True
        return cls(tuple(numbers), tuple(~flags[:-1] for flags in is_old), tuple(flags[:-1] for flags in is_settled))

    def concern(self, documents: Array, abstracts: Array) -> Array:
        return self.is_fresh[0][documents] | self.is_fresh[1][abstracts]

    def renumber(self, edges: Edges, required: Array) -> tuple[Edges, Array]:
        """Also marks the edges that still hold. One that is newly required, or no longer so, does not."""
        documents, abstracts = self.numbers[0][edges.documents], self.numbers[1][edges.abstracts]
        holds = (documents >= 0) & (abstracts >= 0)
        holds &= np.isinf(edges.strengths) == np.isin(pair_codes(documents, abstracts), required)
        return dataclasses.replace(edges, documents=documents, abstracts=abstracts), holds

    def narrow(self, leftovers: Scope, many_abstracts: bool) -> Scope:
        """Of the old leftovers, keeps those without a sure link, and only if a fresh one could be their partner."""
        fresh = [left & is_fresh for left, is_fresh in zip(leftovers.sides, self.is_fresh, strict=True)]
        is_open = ~self.is_settled[0] | many_abstracts, ~self.is_settled[1]
        documents, abstracts = (
            fresh[side] | (leftovers.sides[side] & is_open[side] & fresh[1 - side].any()) for side in range(2)
        )
        return Scope(documents, abstracts, leftovers.required)
