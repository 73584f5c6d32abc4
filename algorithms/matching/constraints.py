"""Pairs that people have pinned, forbidden or claimed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.claims import FORBIDDEN, corrected_links, list_claims
from keymatch.algorithms.matching.graph import pair_codes, pairs_of
from keymatch.algorithms.matching.id_index import SIDES, IdIndexes
from keymatch.algorithms.matching.identifiers import find_ids
from keymatch.schemas.errors import InputError
from keymatch.schemas.tables.corpus import PAIRS, REJECTS
from keymatch.schemas.tables.match import DECIDED, DECISIONS, UNCHECKED


def _resolve_pairs(table: pa.Table, id_indexes: IdIndexes) -> tuple[Array, dict[int, str]]:
    """The distinct `pair_codes` of a table of ids, and why each other row is of no use."""
    numbers = [find_ids(table[f"{side}_id"], id_index.ids) for side, id_index in zip(SIDES, id_indexes, strict=True)]
    is_known = (numbers[0] >= 0) & (numbers[1] >= 0)
    faults = {}
    for row in np.flatnonzero(~is_known).tolist():
        side = SIDES[int(numbers[0][row] >= 0)]
        unknown = table[f"{side}_id"][row].as_py()
        faults[row] = f"no {side} has the id {unknown!r}" if unknown else f"the pair has no {side}_id"
    return np.unique(pair_codes(numbers[0][is_known], numbers[1][is_known])), faults


@dataclass(frozen=True)
class Constraints:
    """Each holds sorted `pair_codes`."""

    pinned: Array
    forbidden: Array
    claimed: Array

    def check(self, id_indexes: IdIndexes, many_abstracts: bool) -> None:
        # In an audit, a document may have several summaries.
        ends = pairs_of(np.setdiff1d(self.pinned, self.claimed))[0], pairs_of(self.pinned)[1]
        for side, id_index, items in [*zip(SIDES, id_indexes, ends, strict=True)][many_abstracts:]:
            for item in np.flatnonzero(np.bincount(items) > 1):
                raise InputError(f"--pinned gives the {side} {id_index.ids[item].as_py()!r} more than one partner")
        for pair in zip(*pairs_of(np.intersect1d(self.pinned, self.forbidden)), strict=True):
            document, abstract = (id_index.ids[item].as_py() for id_index, item in zip(id_indexes, pair, strict=True))
            raise InputError(f"the pair of {document!r} and {abstract!r} is both pinned and forbidden")

    def required(self, id_indexes: IdIndexes) -> Array:
        """The pairs that need an edge, whatever a search finds."""
        return np.union1d(self.pinned, _of_originals(self.claimed, id_indexes))


def _of_originals(codes: Array, id_indexes: IdIndexes) -> Array:
    documents, abstracts = pairs_of(codes)
    return pair_codes(id_indexes[0].originals[documents], id_indexes[1].originals[abstracts])


def resolve_constraints(
    named: Mapping[str, pa.Table],
    sources: Mapping[str, str],
    id_indexes: IdIndexes,
    many_abstracts: bool,
    audited_rejects: pa.Table | None = None,
    is_growing: bool = False,
) -> tuple[Constraints, dict[str, pa.Table], pa.Table | None]:
    """From any of the tables "pinned", "forbidden" and "links"; also the outputs that list them.

    A pair may outlive its items, so an unknown id is a reject. A table with no known pair is an error, unless the
    collections are still growing. An audit passes the records that were rejected, and gets its unchecked claims.
    """
    tables = {name: named.get(name, PAIRS.empty_table()) for name in ("pinned", "forbidden", "links")}
    codes, rejects, unchecked = {}, [], None
    for name, table in tables.items():
        codes[name], faults = _resolve_pairs(table, id_indexes)
        if faults and not len(codes[name]) and not is_growing:
            raise InputError(f"{sources[name]} names no pair of these collections: {next(iter(faults.values()))}")
        rejects += [{"source": sources[name], "position": row + 1, "reason": why} for row, why in faults.items()]
    outputs = {"rejects": pa.Table.from_pylist(rejects, REJECTS), "decisions": _decisions(tables)}
    # What is said against a text holds for its copies.
    barred = np.unique(_of_originals(codes["forbidden"], id_indexes))
    if audited_rejects is not None:
        claims, unchecked = list_claims(named.get("links"), id_indexes, audited_rejects)
        claimed = _resolve_pairs(claims, id_indexes)[0]
        is_forbidden = np.isin(_of_originals(claimed, id_indexes), barred)
        is_forbidden &= ~np.isin(claimed, codes["pinned"])
        codes["links"] = claimed[~is_forbidden]
        checked, pinned, forbidden = (
            _ids_of(own, id_indexes) for own in (codes["links"], codes["pinned"], claimed[is_forbidden])
        )
        outputs["corrected_links"] = corrected_links(checked, unchecked, pinned)
        reasons = pa.repeat(FORBIDDEN, len(forbidden))
        unchecked = pa.concat_tables([unchecked, pa.table([*forbidden.columns, reasons], schema=UNCHECKED)])
    Constraints(*codes.values()).check(id_indexes, many_abstracts)
    return Constraints(codes["pinned"], barred, codes["links"]), outputs, unchecked


def _ids_of(codes: Array, id_indexes: IdIndexes) -> pa.Table:
    return pa.table([own.ids.take(items) for own, items in zip(id_indexes, pairs_of(codes), strict=True)], schema=PAIRS)


def _decisions(named: Mapping[str, pa.Table]) -> pa.Table:
    """Kept with the result, so that the next review starts from them."""
    tables = [pa.table([*named[name].columns, pa.repeat(name, len(named[name]))], schema=DECISIONS) for name in DECIDED]
    return pa.concat_tables(tables).drop_null().sort_by([(name, "ascending") for name in DECISIONS.names])
