"""Queries and a corpus → each query's documents → its subtopics."""

import math
from collections.abc import Iterator, Sequence

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from apache_beam.io.filesystems import FileSystems

from keymatch.algorithms.arrays import offsets_of, one_chunk
from keymatch.algorithms.subtopics.mining import Query, mine_subtopics
from keymatch.algorithms.subtopics.ntcir import run_lines
from keymatch.algorithms.subtopics.queries import plan_queries
from keymatch.algorithms.subtopics.retrieval import best_hits, closest_matches, retrieve
from keymatch.algorithms.text.tokens import tokenize
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.subtopics import MOST_RESULTS, NTCIR_RUN, RETRIEVED, SubtopicSettings
from keymatch.schemas.tables.corpus import REJECTS
from keymatch.schemas.tables.subtopics import DIMENSIONS, QUERIES, SUGGESTIONS
from keymatch.transforms import files
from keymatch.transforms.frequencies import load_frequencies
from keymatch.transforms.reading.corpus import load_batch
from keymatch.transforms.reading.tables import ReadSideTable
from keymatch.transforms.spreading import Only, Spread
from keymatch.transforms.staging import Result, Staged, Workspace, read_all, split_rows
from keymatch.transforms.steps import Step

_FINDING, _MINING = "Finding each query's documents", "Mining subtopics"
_SHARD_BYTES = 4 << 20


class PlanQueries(beam.PTransform):
    """Batches of documents → one Staged with the table "queries", and the facts "given" and "limit".

    "given" says whether the documents are search results; "limit" is the most documents per query. `location` is the
    queries' file, or None for the settings' one query.
    """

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
    queries, unused = plan_queries(
        rows.get("queries", pa.table({"id": [settings.query], "query": [settings.query]})),
        rows.get("suggestions", SUGGESTIONS.empty_table()),
        rows.get("dimensions", DIMENSIONS.empty_table()),
    )
    given = "queries" in rows and any(
        batch.read("catalog")["query_id"].null_count < batch.facts["rows"] for batch in batches
    )
    return Result(
        tables={"queries": queries},
        facts={"given": given, "limit": settings.results or (MOST_RESULTS + 1 if given else RETRIEVED)},
        counts={"unused_resource_rows": unused},
    )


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
    queries, catalog = plan.read("queries"), batch.read("catalog")
    strays = catalog[:0]
    if plan.facts["given"]:
        numbers = pc.index_in(catalog["query_id"], one_chunk(queries["id"])).fill_null(-1).to_numpy()
        rows, strays = np.flatnonzero(numbers >= 0), catalog.filter(numbers < 0)
        hits = pa.table({"query": numbers[rows], "row": rows, "score": -_ranks(catalog.take(rows))})
    else:
        tokens, counts = load_batch(batch, census)[1], load_frequencies(frequencies)
        hits = retrieve(queries["text"], catalog["id"], tokens, counts, plan.facts["limit"])
    hits = hits.append_column("id", catalog["id"].take(hits["row"]))
    for name, value in (("reason", "its query_id is not among the queries"), ("side", "document")):
        strays = strays.append_column(name, pa.repeat(value, len(strays)))
    rejects = strays.select(REJECTS.names).cast(REJECTS)
    return Result(tables={"hits": hits, "rejects": rejects}, facts={"batch": batch.name})


def _ranks(catalog: pa.Table) -> np.ndarray:
    """A result without a rank comes last."""
    try:
        return pc.utf8_trim_whitespace(catalog["rank"]).cast(pa.float64()).fill_null(math.inf).to_numpy()
    except pa.ArrowInvalid as error:
        raise InputError(f"{catalog['source'][0]}: the column 'rank' must hold numbers: {error}") from None


def _choose_hits(_: None, plan: Staged, hits: list[Staged], census: Staged) -> Result:
    def parts() -> Iterator[pa.Table]:
        for number, part in enumerate(hits):
            table = part.read("hits")
            yield table.append_column("batch", pa.array(np.full(len(table), number)))

    best, queries = best_hits(parts(), plan.facts["limit"]), plan.read("queries")
    if not plan.facts["given"]:
        best = closest_matches(best)
    if len(crowded := best.filter(pc.field("rank") >= MOST_RESULTS)):
        id_ = queries["id"][crowded["query"][0].as_py()].as_py()
        raise InputError(
            f"the query {id_!r} has more than {MOST_RESULTS:,} results; choose the top ones with --results"
        )
    size = len(best) * census.facts["bytes"]["document"] / census.facts["rows"]["document"]
    return Result(
        tables={"hits": split_rows(best, best["batch"].to_numpy(), len(hits))},
        outputs={"rejects": read_all(hits, "rejects")},
        facts={
            "batches": [part.facts["batch"] for part in hits],
            "shards": min(len(queries), 2 * math.ceil((size + 1) / (2 * _SHARD_BYTES))),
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
    texts = batch.read("texts").select(["text", "language"]).take(hits["row"])
    languages = texts["language"].fill_null(census.facts["language"])
    table = hits.select(["query", "rank", "id"]).append_column("text", texts["text"])
    table = table.append_column("language", languages)
    return Result(tables={"documents": split_rows(table, hits["query"].to_numpy() % shards, shards)})


def _mine(
    shard: tuple[int, int], routed: list[Staged], plan: Staged, frequencies: list[Staged], settings: SubtopicSettings
) -> Result:
    number, shards = shard
    planned = plan.read("queries")
    own = planned.take(np.arange(number, len(planned), shards)).to_pylist()
    documents = read_all(routed, "documents", number).sort_by([("query", "ascending"), ("rank", "ascending")])
    offsets = offsets_of(np.bincount(documents["query"].to_numpy() // shards, minlength=len(own)))
    queries = [Query(rows=range(offsets[place], offsets[place + 1]), **fields) for place, fields in enumerate(own)]
    tokens = tokenize(documents["text"], documents["language"].to_pylist())
    return Result(
        outputs=mine_subtopics(queries, documents["id"].to_pylist(), tokens, settings, load_frequencies(frequencies)),
        counts={"queries": len(queries), "queries_without_documents": sum(not query.rows for query in queries)},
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
