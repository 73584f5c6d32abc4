"""The steps that see all edges: finding the leftovers, and the final combine."""

import dataclasses
from collections.abc import Callable

import apache_beam as beam
import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.outcome import choose_matching
from keymatch.algorithms.matching.scope import leftovers
from keymatch.schemas.settings.match import LinkSettings
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.matching.roster import load_rosters
from keymatch.transforms.matching.search import SearchCandidates, SearchInputs
from keymatch.transforms.packing import pack, unpack
from keymatch.transforms.steps import Step

WIDER_STAGE = "Searching wider for the rest"


class FindLeftovers(beam.PTransform):
    """Edges → the scope of a wider search: the items that have no clear partner yet."""

    def __init__(self, roster: beam.PCollection, workspace: Workspace, links: LinkSettings, last: bool = False) -> None:
        super().__init__()
        self.roster, self.workspace = roster, workspace
        self.arguments = {"last": last, "many_abstracts": links.many_abstracts}

    def expand(self, edges: beam.PCollection) -> beam.PCollection:
        parts = beam.pvalue.AsList(edges)
        return self.roster | Step(WIDER_STAGE, _find_leftovers, self.workspace, parts=parts, **self.arguments)


class SearchWider(beam.PTransform):
    """Edges → the same, and those of a wider search among the leftovers."""

    def __init__(self, inputs: SearchInputs, links: LinkSettings, last: bool = False) -> None:
        super().__init__()
        self.inputs, self.links, self.last = inputs, links, last

    def expand(self, edges: beam.PCollection) -> beam.PCollection:
        leftovers = edges | FindLeftovers(self.inputs.roster, self.inputs.workspace, self.links, self.last)
        return (edges, leftovers | SearchCandidates(WIDER_STAGE, self.inputs)) | beam.Flatten()


class ChooseMatching(beam.PTransform):
    """Edges → one result with the outputs "matches", "unmatched" and "edges"; with `audit`, also "audit".

    The combine gathers references to files of edges, as one element could not hold them.
    """

    def __init__(
        self,
        settings: LinkSettings,
        roster: beam.PCollection,
        workspace: Workspace,
        by_paper: bool = False,
        audit: bool = False,
    ) -> None:
        super().__init__()
        self.roster, self.workspace = roster, workspace
        self.arguments = {"settings": settings, "by_paper": by_paper, "audit": audit}

    def expand(self, edges: beam.PCollection) -> beam.PCollection:
        parts = beam.pvalue.AsList(edges)
        return self.roster | Step(
            "Choosing the matching", _choose_matching, self.workspace, parts=parts, **self.arguments
        )


def load_edges(parts: list[Staged], forbidden: Array | None = None) -> tuple[Edges, Callable[[Array], pa.Array]]:
    """The edges, sorted as a Graph's, and a function that reads the shared concepts of some of them."""
    # Where two wider searches found a pair, their edges differ only in `strengths`, which no later step reads.
    found = [unpack(Edges, part.read("edges")) for part in parts]
    edges = Edges.concatenate([Edges.none(), *found])
    place_of, part_offsets = (
        edges.distinct(forbidden),
        offsets_of(np.array([len(part.documents) for part in found], int)),
    )

    def shared_concepts(wanted: Array) -> pa.Array:
        wanted_places, back = np.unique(place_of[wanted], return_inverse=True)
        bounds = np.searchsorted(wanted_places, part_offsets)
        lists = [
            one_chunk(part.read("shared")["concepts"]).take(
                wanted_places[bounds[at] : bounds[at + 1]] - part_offsets[at]
            )
            for at, part in enumerate(parts)
            if bounds[at] < bounds[at + 1]
        ]
        return pa.chunked_array(lists, pa.list_(pa.string())).take(back)

    return edges.take(place_of), shared_concepts


def _find_leftovers(roster: Staged, parts: list[Staged], last: bool, many_abstracts: bool) -> Result:
    id_indexes, constraints = load_rosters(roster)
    scope, reach = leftovers(load_edges(parts, constraints.forbidden)[0], id_indexes, constraints, last, many_abstracts)
    return Result(tables={"scope": pack(scope)}, facts={"reach": dataclasses.asdict(reach)})


def _choose_matching(
    roster: Staged, parts: list[Staged], settings: LinkSettings, by_paper: bool, audit: bool
) -> Result:
    id_indexes, constraints = load_rosters(roster)
    edges, shared_concepts = load_edges(parts, constraints.forbidden)
    unchecked = roster.read("unchecked") if audit else None
    outcome = choose_matching(edges, shared_concepts, id_indexes, constraints, settings, by_paper, unchecked)
    return Result(outputs=outcome.tables, facts={"run": outcome.facts}, counts=outcome.counts)
