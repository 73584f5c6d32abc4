"""Numbers the items, sets copies aside, and looks up the pairs that people have named. It reads ids, never texts."""

from collections.abc import Mapping
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.matching.constraints import Constraints, resolve_constraints
from keymatch.algorithms.matching.id_index import SIDES, IdIndex, IdIndexes, searched_texts
from keymatch.algorithms.matching.scope import first_scope
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.storage import files
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.corpus import read_rejects
from keymatch.transforms.frequencies import STAGE
from keymatch.transforms.matching.statistics import Statistics
from keymatch.transforms.packing import pack, unpack
from keymatch.transforms.side_tables import ReadSideTable
from keymatch.transforms.spreading import Only
from keymatch.transforms.steps import Step


class TakeRoster(beam.PTransform):
    """Statistics → one element, for `load_rosters` and `numbers_in`. It is also the scope of the first search.

    `pair_files` are the locations of the tables "pinned", "forbidden" and "links", where given. An audit
    passes its corpus's batches as `audited`, so that rejected records get a row too. With `is_growing`, a table
    may name only items that are yet to arrive.
    """

    def __init__(
        self,
        pair_files: Mapping[str, str | None],
        many_abstracts: bool,
        workspace: Workspace,
        audited: beam.PCollection | None = None,
        is_growing: bool = False,
    ) -> None:
        super().__init__()
        self.pair_files = {name: files.absolute(location) for name, location in pair_files.items() if location}
        self.workspace, self.audited = workspace, audited
        self.flags = {"many_abstracts": many_abstracts, "is_growing": is_growing}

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
        if self.audited is not None:
            sides["audited"] = beam.pvalue.AsList(self.audited)
        number = Step(STAGE, _number_items, self.workspace, **self.flags, **sides, **tables)
        return root | Only(self.pair_files) | number


def _number_items(
    locations: dict[str, str],
    documents: list[Staged],
    abstracts: list[Staged],
    many_abstracts: bool,
    is_growing: bool,
    audited: list[Staged] | None = None,
    **tables: Staged,
) -> Result:
    named = {name: table.read("rows") for name, table in tables.items()}
    pinned = named.get("pinned", PAIRS.empty_table())
    stored: dict[str, pa.Table | list[pa.Table]] = {}
    id_indexes, pieces = [], dict[str, int]()
    for side, batches in zip(SIDES, (documents, abstracts), strict=True):
        members = [batch.read("members") for batch in batches]
        roster, numbers = IdIndex.of(pa.concat_tables(members), one_chunk(pinned[f"{side}_id"]))
        by_batch = np.split(numbers, offsets_of(np.array([len(part) for part in members]))[1:-1])
        stored[f"{side}_numbers"] = [pa.table({"number": part}) for part in by_batch]
        stored[f"{side}s"] = roster.table
        if is_growing:
            stored[f"{side}_ids"] = roster.table.select(["id"])
        pieces |= {batch.facts["batch"]: piece for piece, batch in enumerate(batches)}
        id_indexes.append(roster)
    both = id_indexes[0], id_indexes[1]
    rejects = None if audited is None else read_rejects(audited)
    constraints, outputs, unchecked = resolve_constraints(named, locations, both, many_abstracts, rejects, is_growing)
    if unchecked is not None:
        stored["unchecked"] = unchecked
    return Result(
        tables={**stored, "constraints": pack(constraints), "scope": pack(first_scope(both, constraints))},
        outputs=outputs,
        facts={"pieces": pieces, "texts": searched_texts(both)},
        counts={"documents": len(both[0]), "abstracts": len(both[1])},
    )


def load_rosters(roster: Staged) -> tuple[IdIndexes, Constraints]:
    id_indexes = IdIndex(roster.read("documents")), IdIndex(roster.read("abstracts"))
    return id_indexes, unpack(Constraints, roster.read("constraints"))


def numbers_in(roster: Staged, side: str, result: Staged) -> Array:
    """The numbers of the items in the batch that a result was made from."""
    return roster.read(f"{side}_numbers", roster.facts["pieces"][result.facts["batch"]])["number"].to_numpy()
