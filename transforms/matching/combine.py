"""The steps that see all edges: finding the leftovers, and the final combine."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Callable

import apache_beam as beam
import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.matching.candidates import wider_search
from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.decisions import decide
from keymatch.algorithms.matching.edges import Edges, settled_edges
from keymatch.algorithms.matching.explanations import Explanations
from keymatch.algorithms.matching.graph import Graph, pair_codes, pairs_of
from keymatch.schemas.settings.match import LinkSettings
from keymatch.transforms.matching.roster import Scope, load_rosters
from keymatch.transforms.matching.search import SearchCandidates, SearchInputs
from keymatch.transforms.packing import pack, unpack
from keymatch.transforms.staging import Result, Staged, Workspace
from keymatch.transforms.steps import Step

WIDER_STAGE = "Searching wider for the rest"
_EXAMPLES = 3


class FindLeftovers(beam.PTransform):
    """Edges → the scope of a wider search: the items that have no clear partner yet."""

    def __init__(self, roster: beam.PCollection, workspace: Workspace, last: bool = False) -> None:
        super().__init__()
        self.roster, self.workspace, self.last = roster, workspace, last

    def expand(self, edges: beam.PCollection) -> beam.PCollection:
        parts = beam.pvalue.AsList(edges)
        return self.roster | Step(WIDER_STAGE, _find_leftovers, self.workspace, parts=parts, last=self.last)


class SearchWider(beam.PTransform):
    """Edges → the same, and those of a wider search among the leftovers."""

    def __init__(self, inputs: SearchInputs, last: bool = False) -> None:
        super().__init__()
        self.inputs, self.last = inputs, last

    def expand(self, edges: beam.PCollection) -> beam.PCollection:
        leftovers = edges | FindLeftovers(self.inputs.roster, self.inputs.workspace, self.last)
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
        roster = beam.pvalue.AsSingleton(self.roster)
        choose = Step("Choosing the matching", _choose_matching, self.workspace, roster=roster, **self.arguments)
        return edges | beam.combiners.ToList() | choose


def load_edges(parts: list[Staged], constraints: Constraints) -> tuple[Edges, Callable[[Array], pa.Array]]:
    """The pruned edges, sorted as a Graph's, and a function that reads the shared concepts of some of them."""

    def search_and_batch(part: Staged) -> tuple[str, str]:
        return part.facts["search"], part.facts["batch"]

    parts = sorted(parts, key=search_and_batch)
    pruned, places, sizes = [Edges.none()], [np.zeros(0, np.int64)], list[int]()
    for _, group in itertools.groupby(parts, search_and_batch):
        shards = list(group)
        found = [unpack(Edges, part.read("edges")) for part in shards]
        edges = Edges.concatenate(found)
        kept = edges.strongest(shards[0].facts["candidates"])
        pruned.append(edges.take(kept))
        places.append(sum(sizes) + kept)
        sizes += [len(part.documents) for part in found]
    edges = Edges.concatenate(pruned)
    del pruned
    order = edges.distinct()
    order = order[~np.isin(pair_codes(edges.documents, edges.abstracts)[order], constraints.forbidden)]
    place_of, part_offsets = np.concatenate(places)[order], offsets_of(np.array(sizes, np.int64))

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

    return edges.take(order), shared_concepts


def _find_leftovers(roster: Staged, parts: list[Staged], last: bool) -> Result:
    (documents, abstracts), constraints = load_rosters(roster)
    edges = load_edges(parts, constraints)[0]
    graph = Graph(edges.documents, edges.abstracts, (len(documents), len(abstracts)))
    settled = graph.take(settled_edges(graph, edges.evidence, last))
    left = documents.is_searched, abstracts.is_searched
    for flags, (items, _), pinned in zip(left, settled.sides(), pairs_of(constraints.pinned), strict=True):
        flags[items] = flags[pinned] = False
    reach = wider_search(int(abstracts.is_searched.sum()), int(left[1].sum()), last)
    return Result(
        tables={"scope": pack(Scope(*left, np.zeros(0, np.int64)))}, facts={"reach": dataclasses.asdict(reach)}
    )


def _choose_matching(
    parts: list[Staged], roster: Staged, settings: LinkSettings, by_paper: bool, audit: bool
) -> Result:
    rosters, constraints = load_rosters(roster)
    edges, shared_concepts = load_edges(parts, constraints)
    decisions = decide(
        edges, rosters, pairs_of(constraints.pinned), constraints.claimed_originals(rosters), settings, by_paper
    )
    explain = Explanations(decisions, rosters, shared_concepts)
    outputs = {"matches": explain.matches(), "unmatched": explain.unmatched(), "edges": explain.edges(edges)}
    confidences = decisions.confidences[decisions.links]
    counts = Counter(matches=len(confidences), sure_matches=int((confidences >= np.float32(0.99)).sum()))
    counts.update(f"unmatched_{reason}" for reason in outputs["unmatched"]["reason"].to_pylist())
    if audit:
        outputs["audit"] = explain.audit(pairs_of(constraints.claimed))
        counts.update(outputs["audit"]["verdict"].to_pylist())
    shown = outputs["audit"].sort_by("confidence") if audit else outputs["matches"]
    run = {
        "expected_wrong_matches": round(float((1 - confidences).sum(dtype=np.float64)), 1),
        "examples": shown[:_EXAMPLES].to_pylist(),
    }
    return Result(outputs=outputs, facts={"run": run}, counts=dict(counts))
