"""Pairs that people have pinned, forbidden or claimed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.graph import Pairs, pair_codes, pairs_of
from keymatch.algorithms.matching.roster import SIDES, Rosters
from keymatch.schemas.errors import InputError
from keymatch.schemas.tables.corpus import PAIRS, REJECTS
from keymatch.schemas.tables.match import DECISIONS


def _resolve_pairs(table: pa.Table, rosters: Rosters) -> tuple[Array, dict[int, str]]:
    """The distinct `pair_codes` of a table of ids, and why each other row is of no use."""
    numbers = [roster.numbers_of(table[f"{side}_id"]) for side, roster in zip(SIDES, rosters, strict=True)]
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

    def check(self, rosters: Rosters) -> None:
        for side, roster, items in zip(SIDES, rosters, pairs_of(self.pinned), strict=True):
            for item in np.flatnonzero(np.bincount(items) > 1):
                raise InputError(f"--pinned gives the {side} {roster.ids[item].as_py()!r} more than one partner")
        for pair in zip(*pairs_of(np.intersect1d(self.pinned, self.forbidden)), strict=True):
            document, abstract = (roster.ids[item].as_py() for roster, item in zip(rosters, pair, strict=True))
            raise InputError(f"the pair of {document!r} and {abstract!r} is both pinned and forbidden")

    def claimed_originals(self, rosters: Rosters) -> Pairs:
        documents, abstracts = pairs_of(self.claimed)
        return pairs_of(np.unique(pair_codes(rosters[0].originals[documents], rosters[1].originals[abstracts])))

    def required(self, rosters: Rosters) -> Array:
        """The pairs that need an edge, whatever a search finds."""
        return np.union1d(self.pinned, pair_codes(*self.claimed_originals(rosters)))


def resolve_constraints(
    named: Mapping[str, pa.Table],
    sources: Mapping[str, str],
    rosters: Rosters,
    claim_equal_ids: bool,
    is_growing: bool = False,
) -> tuple[Constraints, dict[str, pa.Table]]:
    """From any of the tables "pinned", "forbidden" and "links"; also the outputs "rejects" and "decisions".

    A pair may outlive its items, so an unknown id is a reject. A table with no known pair is an error, unless the
    collections are still growing.
    """
    tables = {name: named.get(name, PAIRS.empty_table()) for name in ("pinned", "forbidden", "links")}
    if claim_equal_ids:
        equal = rosters[0].ids.filter(pc.is_in(rosters[0].ids, rosters[1].ids))
        if not len(equal):
            raise InputError("no document has the id of an abstract; name the claimed pairs with --links")
        tables["links"] = pa.table([equal, equal], schema=PAIRS)
    codes, rejects = [], []
    for name, table in tables.items():
        known, faults = _resolve_pairs(table, rosters)
        if faults and not len(known) and not is_growing:
            raise InputError(f"{sources[name]} names no pair of these collections: {next(iter(faults.values()))}")
        codes.append(known)
        rejects += [{"source": sources[name], "position": row + 1, "reason": why} for row, why in faults.items()]
    constraints = Constraints(*codes)
    constraints.check(rosters)
    return constraints, {"rejects": pa.Table.from_pylist(rejects, REJECTS), "decisions": _decisions(tables)}


def _decisions(named: Mapping[str, pa.Table]) -> pa.Table:
    """Kept with the result, so that the next review starts from them."""
    tables = [
        pa.table([*named[name].columns, pa.repeat(name, len(named[name]))], schema=DECISIONS)
        for name in ("pinned", "forbidden")
    ]
    return pa.concat_tables(tables).drop_null().sort_by([(name, "ascending") for name in DECISIONS.names])
