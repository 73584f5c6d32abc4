"""Writes the store's next generation, and works out the changes that have not been reported yet.

Nothing that writes to the store is a Step: a receipt must not vouch for files outside the workspace.
"""

import dataclasses
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.ingestion.links import changes_between, check_losses
from keymatch.algorithms.matching.translation.vectors import Vectors
from keymatch.algorithms.matching.updates import Snapshot
from keymatch.algorithms.stages.batches import DocumentBatch, TokenizedBatch
from keymatch.algorithms.stages.choice import Matching
from keymatch.algorithms.stages.corpus_index import CorpusIndex, StoredItems, StoredVectors
from keymatch.algorithms.stages.frequencies import FrequencyShard
from keymatch.algorithms.stages.results import Bulk, Output, Staged, of_kind
from keymatch.schemas.tables.corpus import PAIRS, REJECTS
from keymatch.schemas.tables.ingest import LINKS
from keymatch.schemas.tables.match import DECIDED
from keymatch.storage.cache import Cache
from keymatch.storage.encoding import digest
from keymatch.storage.publishing import VERSION, check_owner
from keymatch.storage.store import Store
from keymatch.storage.workspace import Workspace
from keymatch.transforms.ingestion.planning import Plan
from keymatch.transforms.steps import CombineStep, Gather


@dataclass(frozen=True)
class Difference(Staged):
    """Its output has the tables "changes" and "rejects"."""

    plan: Plan
    is_new: bool  # whether there is anything to store
    tables: Bulk[dict[str, pa.Table]]
    snapshot: Bulk[Snapshot]
    frequencies: Bulk[Sequence[FrequencyShard]]
    vectors: Bulk[Vectors] | None


class Commit(beam.PTransform):
    """The Plan, the CorpusIndex and the Matching → the Difference, once the store is at its new state.

    `batches` are all of both sides, with their edges.
    """

    def __init__(
        self,
        batches: Sequence[beam.PCollection],
        cache: Cache,
        settings: dict[str, Any],
        max_removed: float,
        workspace: Workspace,
    ) -> None:
        super().__init__()
        self.batches, self.cache = batches, cache
        self.compare = CombineStep("Committing", _compare, workspace, cache.store, settings, max_removed)
        self.commit = Gather(_commit, cache, settings, workspace)

    def expand(self, results: Any) -> beam.PCollection:
        difference = results | self.compare
        save = beam.FlatMap(_save_batch, beam.pvalue.AsSingleton(difference), self.cache)
        saved = self.batches | "Batches" >> beam.Flatten() | save
        return (saved, difference) | beam.Flatten() | beam.CombineGlobally(self.commit).without_defaults()


def _compare(results: Sequence[Staged], store: Store, settings: dict[str, Any], max_removed: float) -> Difference:
    (plan,), (index,), (matching,) = of_kind(results, Plan), of_kind(results, CorpusIndex), of_kind(results, Matching)
    matches, stored = matching.output.tables["matches"].get(), store.table("links", LINKS)
    decisions = index.output.tables["decisions"].get()
    check_losses(stored, matches, plan.touched.get(), decisions, max_removed)
    links, tables = matches.select(LINKS.names).cast(LINKS), plan.tables.get()
    for name in settings.keys() & DECIDED:
        tables = tables | {name: decisions.filter(pc.field("decision") == name).select(PAIRS.names)}
    # A run that died after its commit has left its changes and its rejects to this one.
    reported = stored if store.is_reported else store.table("reported_links", LINKS)
    rejects = plan.rejects.get()
    if not store.is_reported:
        rows = {tuple(row.items()) for one in (rejects, store.table("rejects", REJECTS)) for row in one.to_pylist()}
        rejects = pa.Table.from_pylist([dict(row) for row in sorted(rows, key=repr)], REJECTS)
    changes = changes_between(reported, links)
    is_new = (
        plan.is_full
        or settings != store.manifest()["settings"]
        or any(not table.equals(store.table(name, table.schema)) for name, table in tables.items())
        or not links.select(PAIRS.names).equals(stored.select(PAIRS.names))
    )
    kinds = Counter(changes["change"].to_pylist())
    return Difference(
        plan,
        is_new,
        Bulk(tables | {"links": links, "reported_links": reported, "rejects": rejects}),
        Bulk(Snapshot.of(index.id_indexes.get(), index.constraints.get())),
        index.frequencies,
        matching.vectors,
        output=Output.of(
            {"changes": changes, "rejects": rejects},
            {f"links_{change}": kinds[change] for change in ("added", "removed")},
            generation=store.generation + is_new,
            committed=is_new,
        ),
    )


def _save_batch(batch: TokenizedBatch, difference: Difference, cache: Cache) -> Iterator[TokenizedBatch]:
    if not difference.is_new or (batch.source and not batch.source.rows):
        return
    if batch.source and cache.store.is_new(batch.key):
        cache.store.write(batch.key, batch.source.texts.get())
    batch = dataclasses.replace(batch, source=None)
    if isinstance(batch, DocumentBatch):
        # Edges change with each run, and get a file of their own.
        batch = dataclasses.replace(batch, spans=None, found=cache.keep(batch.found))
    yield cache.keep(batch)


def _commit(results: Sequence[Staged], cache: Cache, settings: dict[str, Any], workspace: Workspace) -> Difference:
    """Can be cut short at any point and run again."""
    (difference,), store = of_kind(results, Difference), cache.store
    if following := store.successor(workspace.run_id):
        store = following
    elif difference.is_new:
        store.check_is_latest()
        plan, batches = difference.plan, sorted(of_kind(results, TokenizedBatch), key=lambda batch: batch.key)
        vectors = [StoredVectors(difference.vectors)] if difference.vectors else []
        whole = cache.keep([*difference.frequencies.get(), StoredItems(difference.snapshot), *vectors])
        basis = {"languages": plan.languages, "rows": plan.rows, "changed": plan.changed}
        prefix = f"tables/{store.new_name(digest(workspace.run_id))}"
        manifest = {
            "version": VERSION,
            "run_id": workspace.run_id,
            "committed": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "settings": settings,
            "segments": {batch.key: batch.side for batch in batches},
            "tables": {
                name: store.write(f"{prefix}.{name}.parquet", one) for name, one in difference.tables.get().items()
            },
            "cache": cache.contents([*batches, *whole]) | {"basis": basis},
        }
        check_owner(workspace.output, workspace)
        store = store.commit(manifest)
    store.collect_garbage()
    return difference


class MarkReported(beam.PTransform):
    """The text of `run.json` → nothing. The next run's changes start from here."""

    def __init__(self, location: str) -> None:
        super().__init__()
        self.location = location

    def expand(self, published: beam.PCollection) -> beam.PCollection:
        return published | beam.Map(_mark_reported, self.location)


def _mark_reported(text: str, location: str) -> None:
    Store(location, json.loads(text)["generation"]).mark_reported()
