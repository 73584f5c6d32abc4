"""Queries and a corpus → each query's documents → its subtopics."""

import math
from collections.abc import Iterator, Sequence

import apache_beam as beam
import numpy as np
import pyarrow as pa
from apache_beam.io.filesystems import FileSystems

from keymatch.algorithms.subtopics.hits import choose_hits, find_hits
from keymatch.algorithms.subtopics.mining import mine_subtopics, queries_with, query_counts
from keymatch.algorithms.subtopics.ntcir import run_lines
from keymatch.algorithms.subtopics.queries import Plan, plan_queries
from keymatch.schemas.settings.subtopics import NTCIR_RUN, SubtopicSettings
from keymatch.schemas.tables.subtopics import DIMENSIONS, QUERIES, SUGGESTIONS
from keymatch.storage import files
from keymatch.storage.staging import Result, Staged, Workspace, read_all, split_rows
from keymatch.transforms.corpus import load_batch, load_texts, tokens_in
from keymatch.transforms.frequencies import load_frequencies
from keymatch.transforms.side_tables import ReadSideTable
from keymatch.transforms.spreading import Only, Spread
from keymatch.transforms.steps import Step

_FINDING, _MINING = "Finding each query's documents", "Mining subtopics"
_SHARD_BYTES = 4 << 20


class PlanQueries(beam.PTransform):
    """Batches of documents → one Staged, the `Plan`. `location` is the queries' file; None for the settings' query."""

    def __init__(self, location: str | None, settings: SubtopicSettings, workspace: Workspace) -> None:
        super().__init__()
        self.location, self.settings, self.workspace = location, settings, workspace

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        root = batches.pipeline
        tables = {
            name: beam.pvalue.AsSingleton(root | name.title() >> ReadSideTable(location, schema, self.workspace, spare))
            for name, location, schema, spare in (
                ("queries", self.location, QUERIES, ()),
                ("suggestions", self.settings.suggestions, SUGGESTIONS, ("query_id", "rank")),
                ("dimensions", self.settings.dimensions, DIMENSIONS, ("query_id",)),
            )
            if location
        }
        plan = Step("Reading", _plan, self.workspace, batches=beam.pvalue.AsList(batches), **tables)
        return root | Only(self.settings) | plan


def _plan(settings: SubtopicSettings, batches: list[Staged], **tables: Staged) -> Result:
    rows = {name: table.read("rows") for name, table in tables.items()}
    plan, unused = plan_queries(settings, rows, (batch.read("catalog") for batch in batches))
    return Result(
        tables={"queries": plan.queries},
        facts={"is_given": plan.is_given, "limit": plan.limit},
        counts={"unused_resource_rows": unused},
    )


def _load_plan(plan: Staged) -> Plan:
    return Plan(plan.read("queries"), **plan.facts)


class FindDocuments(beam.PTransform):
    """Batches of documents → one Staged that says which rows of which batch are each query's documents.

    Its output "rejects" has the search results that belong to no query.
    """

    def __init__(
        self, plan: beam.PCollection, frequencies: beam.PCollection, census: beam.PCollection, workspace: Workspace
    ) -> None:
        super().__init__()
        self.plan, self.frequencies, self.census, self.workspace = plan, frequencies, census, workspace

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        shared = {"plan": beam.pvalue.AsSingleton(self.plan), "census": beam.pvalue.AsSingleton(self.census)}
        hits = batches | Step(
            _FINDING, _find_hits, self.workspace, frequencies=beam.pvalue.AsList(self.frequencies), **shared
        )
        choose = Step(_FINDING, _choose_hits, self.workspace, hits=beam.pvalue.AsList(hits), **shared)
        return batches.pipeline | Only(None) | choose


def _find_hits(batch: Staged, plan: Staged, frequencies: list[Staged], census: Staged) -> Result:
    hits, rejects = find_hits(
        _load_plan(plan), batch.read("catalog"), lambda: (load_batch(batch, census)[1], load_frequencies(frequencies))
    )
    return Result(tables={"hits": hits, "rejects": rejects}, facts={"batch": batch.name})


def _choose_hits(_: None, plan: Staged, hits: list[Staged], census: Staged) -> Result:
    def parts() -> Iterator[pa.Table]:
        for number, part in enumerate(hits):
            table = part.read("hits")
            yield table.append_column("batch", pa.array(np.full(len(table), number)))

    best = choose_hits(_load_plan(plan), parts())
    size = len(best) * census.facts["bytes"]["document"] / census.facts["rows"]["document"]
    return Result(
        tables={"hits": split_rows(best, best["batch"].to_numpy(), len(hits))},
        outputs={"rejects": read_all(hits, "rejects")},
        facts={
            "batches": [part.facts["batch"] for part in hits],
            "shards": min(len(plan.read("queries")), 2 * math.ceil((size + 1) / (2 * _SHARD_BYTES))),
        },
    )


class MineSubtopics(beam.PTransform):
    """Batches of documents → shards of queries, each with the outputs "subtopics", "results" and "queries"."""

    def __init__(
        self,
        settings: SubtopicSettings,
        plan: beam.PCollection,
        found: beam.PCollection,
        frequencies: beam.PCollection,
        census: beam.PCollection,
        workspace: Workspace,
    ) -> None:
        super().__init__()
        self.settings, self.plan, self.found, self.frequencies = settings, plan, found, frequencies
        self.census, self.workspace = census, workspace

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        shared = {"found": beam.pvalue.AsSingleton(self.found), "census": beam.pvalue.AsSingleton(self.census)}
        routed = batches | Step(_FINDING, _route, self.workspace, **shared)
        mine = Step(
            _MINING,
            _mine,
            self.workspace,
            routed=beam.pvalue.AsList(routed),
            plan=beam.pvalue.AsSingleton(self.plan),
            frequencies=beam.pvalue.AsList(self.frequencies),
            settings=self.settings,
        )
        return self.found | Spread(_shards) | mine


def _shards(found: Staged) -> list[tuple[int, int]]:
    return [(shard, found.facts["shards"]) for shard in range(found.facts["shards"])]


def _route(batch: Staged, found: Staged, census: Staged) -> Result:
    hits, shards = found.read("hits", found.facts["batches"].index(batch.name)), found.facts["shards"]
    texts = load_texts(batch, census).select(["id", "text", "language", "marks"]).take(hits["row"])
    table = texts.append_column("query", hits["query"]).append_column("rank", hits["rank"])
    return Result(tables={"documents": split_rows(table, hits["query"].to_numpy() % shards, shards)})


def _mine(
    shard: tuple[int, int], routed: list[Staged], plan: Staged, frequencies: list[Staged], settings: SubtopicSettings
) -> Result:
    number, shards = shard
    planned = plan.read("queries")
    documents = read_all(routed, "documents", number).sort_by([("query", "ascending"), ("rank", "ascending")])
    own = planned.take(np.arange(number, len(planned), shards))
    queries = queries_with(own, documents["query"].to_numpy() // shards, np.arange(len(documents)))
    tokens = tokens_in(documents)
    return Result(
        outputs=mine_subtopics(queries, documents["id"].to_pylist(), tokens, settings, load_frequencies(frequencies)),
        counts=query_counts(queries),
    )


class WriteNtcirRun(beam.PTransform):
    """Mined shards → nothing, once OUT has their run; if it is not asked for, an earlier result's run is removed."""

    def __init__(self, settings: SubtopicSettings, workspace: Workspace) -> None:
        super().__init__()
        self.settings, self.path = settings, FileSystems.join(FileSystems.split(workspace.pending)[0], NTCIR_RUN)

    def expand(self, mined: beam.PCollection) -> beam.PCollection:
        write = beam.FlatMap(_write_run, beam.pvalue.AsList(mined), self.settings).with_output_types(Staged)
        return mined.pipeline | Only(self.path) | write


def _write_run(path: str, mined: Sequence[Staged], settings: SubtopicSettings) -> list[Staged]:
    if settings.ntcir:
        subtopics = pa.concat_tables(shard.read_output("subtopics") for shard in mined)
        with files.create(path) as file:
            lines = run_lines(subtopics, f"keymatch-{settings.preset or 'default'}")
            file.write("".join(f"{line}\n" for line in lines).encode())
    elif FileSystems.exists(path):
        FileSystems.delete([path])
    return []
