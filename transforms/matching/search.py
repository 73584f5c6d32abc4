"""Documents meet the abstracts' index, and yield scored edges."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa

from keymatch.algorithms.matching.background import AbstractTerms
from keymatch.algorithms.matching.candidates import AbstractIndex, Reach
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.edges import Documents, Edges, find_edges
from keymatch.algorithms.matching.graph import pairs_of
from keymatch.algorithms.matching.key_concepts import KeyConcepts
from keymatch.algorithms.matching.overlap import SHOWN_CONCEPTS, concept_lists
from keymatch.algorithms.matching.scope import Scope
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.matching.roster import numbers_in
from keymatch.transforms.matching.statistics import Statistics, load_background
from keymatch.transforms.packing import pack, unpack
from keymatch.transforms.spreading import Spread
from keymatch.transforms.steps import PerProcess, Step

_INDEX_BYTES_PER_TERM = 120  # at the peak of building it
# With several shards, a task takes many batches, so that loading each shard pays.
_MOST_BATCHES_PER_TASK, _FEWEST_TASKS = 512, 16


class DescribeAbstracts(beam.PTransform):
    """`Statistics.abstracts` → per batch, their terms with each term's statistics: what an index shard is made of."""

    def __init__(self, longest: int, statistics: Statistics, roster: beam.PCollection, workspace: Workspace) -> None:
        super().__init__()
        self.longest, self.statistics, self.roster, self.workspace = longest, statistics, roster, workspace

    def expand(self, abstracts: beam.PCollection) -> beam.PCollection:
        sides = {"roster": beam.pvalue.AsSingleton(self.roster), **self.statistics.side_inputs()}
        return abstracts | Step("Indexing abstracts", _describe, self.workspace, longest=self.longest, **sides)


@dataclasses.dataclass(frozen=True)
class SearchInputs:
    """What all searches share. `concepts` and `abstracts` hold the batches of the two sides."""

    concepts: beam.PCollection
    abstracts: beam.PCollection
    statistics: Statistics
    roster: beam.PCollection
    index_megabytes: float
    workspace: Workspace


class SearchCandidates(beam.PTransform):
    """One element with the table "scope" → edges, for `load_edges`: one result per batch of documents.

    The search goes as far as the element's fact "reach" says, or else as `reach`.
    """

    def __init__(self, stage: str, inputs: SearchInputs, reach: Reach | None = None) -> None:
        super().__init__()
        self.stage, self.inputs, self.reach = stage, inputs, reach

    def expand(self, scope: beam.PCollection) -> beam.PCollection:
        inputs = self.inputs
        roster = beam.pvalue.AsSingleton(inputs.roster)
        sides = beam.pvalue.AsList(inputs.concepts), beam.pvalue.AsList(inputs.abstracts), roster
        shared = {"scope": beam.pvalue.AsSingleton(scope), "roster": roster, **inputs.statistics.side_inputs()}
        return (
            scope
            | Spread(_plan_tasks, *sides, inputs.index_megabytes)
            | Step(self.stage, _search, inputs.workspace, reach=self.reach, **shared)
        )


def _describe(abstracts: Staged, roster: Staged, longest: int, **frequencies: list[Staged]) -> Result:
    background = load_background(frequencies["in_documents"], frequencies["in_abstracts"], roster.facts["texts"])
    terms = AbstractTerms.of(unpack(ContentTokens, abstracts.read("stream")), background, longest)
    return Result(
        tables={"terms": pack(terms), "groups": abstracts.read("members").select(["group"])},
        facts={"batch": abstracts.facts["batch"], "terms": len(terms.keys)},
    )


def _plan_tasks(
    scope: Staged, concepts: list[Staged], abstracts: list[Staged], roster: Staged, megabytes: float
) -> Iterator[Any]:
    flags = unpack(Scope, scope.read("scope"))
    shards: list[list[Staged]] = []
    room = 0.0
    for batch in sorted(abstracts, key=repr):
        size = (
            flags.abstract[numbers_in(roster, "abstract", batch)].mean() * batch.facts["terms"] * _INDEX_BYTES_PER_TERM
        )
        if size > room:
            shards.append([])
            room = megabytes * 1e6
        if size:
            shards[-1].append(batch)
            room -= size
    batches = [
        batch for batch in sorted(concepts, key=repr) if flags.document[numbers_in(roster, "document", batch)].any()
    ]
    per_task = 1 if len(shards) == 1 else min(_MOST_BATCHES_PER_TASK, 1 + len(batches) // _FEWEST_TASKS)
    for start in range(0, len(batches) if shards else 0, per_task):
        yield shards, batches[start : start + per_task]


@PerProcess
def load_index(shard: list[Staged], scope: Staged, roster: Staged, reach: Reach) -> AbstractIndex:
    flags = unpack(Scope, scope.read("scope")).abstract
    terms, numbers, groups = [], [], []
    for batch in shard:
        own = numbers_in(roster, "abstract", batch)
        rows = np.flatnonzero(flags[own])
        terms.append(unpack(AbstractTerms, batch.read("terms")).take(rows))
        numbers.append(own[rows])
        groups.append(batch.read("groups")["group"].to_numpy()[rows])
    return AbstractIndex(AbstractTerms.concatenate(terms), np.concatenate(numbers), np.concatenate(groups), reach)


def _search(
    task: tuple[list[list[Staged]], list[Staged]],
    scope: Staged,
    roster: Staged,
    reach: Reach | None,
    **frequencies: list[Staged],
) -> Iterator[Result]:
    shards, batches = task
    reach = reach or Reach(**scope.facts["reach"])
    background = load_background(frequencies["in_documents"], frequencies["in_abstracts"], roster.facts["texts"])
    flags = unpack(Scope, scope.read("scope"))
    found = [(Edges.none(), np.zeros((0, SHOWN_CONCEPTS), np.int32))] * len(batches)
    for shard in shards:
        index = load_index(shard, scope, roster, reach)
        for number, batch in enumerate(batches):
            documents = _load_documents(batch, roster)
            rows = np.flatnonzero(flags.document[documents.numbers])
            edges, shared = find_edges(documents, rows, index, background, pairs_of(flags.required))
            edges, shared = Edges.concatenate([found[number][0], edges]), np.concatenate([found[number][1], shared])
            kept = edges.strongest(reach.candidates)
            found[number] = edges.take(kept), shared[kept]
        del index
    for batch, (edges, shared) in zip(batches, found, strict=True):
        lists = concept_lists(batch.read("written")["concept"], shared)
        yield Result(
            tables={"edges": pack(edges), "shared": pa.table({"concepts": lists})},
            facts={"candidates": reach.candidates},
        )


def _load_documents(batch: Staged, roster: Staged) -> Documents:
    words = dataclasses.replace(batch, name=batch.facts["stream"])
    stream, concepts = unpack(ContentTokens, words.read("stream")), unpack(KeyConcepts, batch.read("concepts"))
    groups = words.read("members")["group"].to_numpy()
    return Documents(stream, concepts, numbers_in(roster, "document", batch), groups)
