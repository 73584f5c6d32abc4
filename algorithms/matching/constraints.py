"""Pairs that people have pinned, forbidden or claimed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.graph import Pairs, pair_codes, pairs_of
from keymatch.algorithms.matching.roster import SIDES, Roster
from keymatch.schemas.errors import InputError


def resolve_pairs(table: pa.Table, rosters: tuple[Roster, Roster]) -> tuple[Array, dict[int, str]]:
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

    def check(self, rosters: tuple[Roster, Roster]) -> None:
        for side, roster, items in zip(SIDES, rosters, pairs_of(self.pinned), strict=True):
            for item in np.flatnonzero(np.bincount(items) > 1):
                raise InputError(f"--pinned gives the {side} {roster.ids[item].as_py()!r} more than one partner")
        for pair in zip(*pairs_of(np.intersect1d(self.pinned, self.forbidden)), strict=True):
            document, abstract = (roster.ids[item].as_py() for roster, item in zip(rosters, pair, strict=True))
            raise InputError(f"the pair of {document!r} and {abstract!r} is both pinned and forbidden")

    def claimed_originals(self, rosters: tuple[Roster, Roster]) -> Pairs:
        documents, abstracts = pairs_of(self.claimed)
        return pairs_of(np.unique(pair_codes(rosters[0].originals[documents], rosters[1].originals[abstracts])))

    def required(self, rosters: tuple[Roster, Roster]) -> Array:
        """The pairs that need an edge, whatever a search finds."""
        return np.union1d(self.pinned, pair_codes(*self.claimed_originals(rosters)))
