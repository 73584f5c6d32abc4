"""Numbers the items, sets copies aside, and looks up the pairs that people have named. It reads ids, never texts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.matching.constraints import Constraints, resolve_pairs
from keymatch.algorithms.matching.graph import pairs_of
from keymatch.algorithms.matching.roster import SIDES, Roster
from keymatch.schemas.errors import InputError
from keymatch.schemas.tables.corpus import PAIRS, REJECTS
from keymatch.schemas.tables.match import DECISIONS
from keymatch.transforms import files
from keymatch.transforms.frequencies import STAGE
from keymatch.transforms.matching.statistics import Statistics
from keymatch.transforms.packing import pack, unpack
from keymatch.transforms.reading.tables import ReadSideTable
from keymatch.transforms.spreading import Only
from keymatch.transforms.staging import Result, Staged, Workspace
from keymatch.transforms.steps import Step


@dataclass(frozen=True)
class Scope:
    """What a search covers: a flag per item number, and the `pair_codes` that get an edge in any case."""

    document: Array
    abstract: Array
    required: Array


class TakeRoster(beam.PTransform):
    """Statistics → one element, for `load_rosters` and `numbers_in`. It is also the scope of the first search.

    `pair_files` are the locations of the tables "pinned", "forbidden" and "claimed", where given. With
    `claim_equal_ids`, a document and an abstract with the same id are a claimed pair. With `is_growing`, a table
    may name only items that are yet to arrive.
    """

    def __init__(
        self,
        pair_files: Mapping[str, str | None],
        claim_equal_ids: bool,
        workspace: Workspace,
        is_growing: bool = False,
    ) -> None:
        super().__init__()
        self.pair_files = {name: files.absolute(location) for name, location in pair_files.items() if location}
        self.workspace, self.flags = workspace, {"claim_equal_ids": claim_equal_ids, "is_growing": is_growing}

    def expand(self, statistics: Any) -> beam.PCollection:
        statistics = Statistics(*statistics)
        root = statistics.documents.pipeline
        tables = {
            name: beam.pvalue.AsSingleton(root | name.title() >> ReadSideTable(location, PAIRS, self.workspace))
            for name, location in self.pair_files.items()
        }
        sides = {
            "documents": beam.pvalue.AsList(statistics.documents),
            "abstracts": beam.pvalue.AsList(statistics.abstracts),
        }
        number = Step(STAGE, _number_items, self.workspace, **self.flags, **sides, **tables)
        return root | Only(self.pair_files) | number


def _number_items(
    locations: dict[str, str],
    documents: list[Staged],
    abstracts: list[Staged],
    claim_equal_ids: bool,
    is_growing: bool,
    **tables: Staged,
) -> Result:
    named = {
        name: tables[name].read("rows") if name in tables else PAIRS.empty_table()
        for name in ("pinned", "forbidden", "claimed")
    }
    stored: dict[str, pa.Table | list[pa.Table]] = {}
    rosters, pieces = [], dict[str, int]()
    for side, batches in zip(SIDES, (documents, abstracts), strict=True):
        members = [batch.read("members") for batch in batches]
        roster, numbers = Roster.of(pa.concat_tables(members), one_chunk(named["pinned"][f"{side}_id"]))
        by_batch = np.split(numbers, offsets_of(np.array([len(part) for part in members]))[1:-1])
        stored[f"{side}_numbers"] = [pa.table({"number": part}) for part in by_batch]
        stored[f"{side}s"] = pa.table({"id": roster.ids, "original": roster.originals, "is_empty": roster.is_empty})
        pieces |= {batch.facts["batch"]: piece for piece, batch in enumerate(batches)}
        rosters.append(roster)
    both = rosters[0], rosters[1]
    if claim_equal_ids:
        equal = both[0].ids.filter(pc.is_in(both[0].ids, both[1].ids))
        if not len(equal):
            raise InputError("no document has the id of an abstract; name the claimed pairs with --links")
        named["claimed"] = pa.table([equal, equal], schema=PAIRS)

    constraints, rejects = _resolve(named, locations, both, is_growing)
    required = constraints.required(both)
    searched = [roster.is_searched for roster in both]
    for flags, items in zip(searched, pairs_of(required), strict=True):
        flags[items] = True
    return Result(
        tables={**stored, "constraints": pack(constraints), "scope": pack(Scope(searched[0], searched[1], required))},
        outputs={"rejects": rejects, "decisions": decisions_table(named)},
        facts={"pieces": pieces, "texts": sum(int(roster.is_searched.sum()) for roster in both)},
        counts={"documents": len(both[0]), "abstracts": len(both[1])},
    )


def decisions_table(named: Mapping[str, pa.Table]) -> pa.Table:
    """Kept with the result, so that the next review starts from them."""
    tables = [
        pa.table([*named[name].columns, pa.repeat(name, len(named[name]))], schema=DECISIONS)
        for name in ("pinned", "forbidden")
    ]
    return pa.concat_tables(tables).drop_null().sort_by([(name, "ascending") for name in DECISIONS.names])


def _resolve(
    named: dict[str, pa.Table], locations: dict[str, str], rosters: tuple[Roster, Roster], is_growing: bool
) -> tuple[Constraints, pa.Table]:
    """A pair may outlive its items, so an unknown id is a reject. Only a file with no known pair is an error."""
    codes, rejects = {}, []
    for name, table in named.items():
        codes[name], faults = resolve_pairs(table, rosters)
        if faults and not len(codes[name]) and not is_growing:
            raise InputError(f"{locations[name]} names no pair of these collections: {next(iter(faults.values()))}")
        rejects += [{"source": locations[name], "position": row + 1, "reason": why} for row, why in faults.items()]
    constraints = Constraints(**codes)
    constraints.check(rosters)
    return constraints, pa.Table.from_pylist(rejects, REJECTS)


def load_rosters(roster: Staged) -> tuple[tuple[Roster, Roster], Constraints]:
    documents, abstracts = (
        Roster(one_chunk(table["id"]), table["original"].to_numpy(), table["is_empty"].to_numpy())
        for table in (roster.read("documents"), roster.read("abstracts"))
    )
    return (documents, abstracts), unpack(Constraints, roster.read("constraints"))


def numbers_in(roster: Staged, side: str, result: Staged) -> Array:
    """The numbers of the items in the batch that a result was made from."""
    return roster.read(f"{side}_numbers", roster.facts["pieces"][result.facts["batch"]])["number"].to_numpy()
