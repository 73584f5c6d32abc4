"""What a Plan gives `match`'s stages: the batches to work on, and the cached results of all others."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from keymatch.algorithms.stages.batches import TokenizedBatch
from keymatch.algorithms.stages.corpus import Batch
from keymatch.algorithms.stages.corpus_index import StoredLinks
from keymatch.algorithms.stages.results import Bulk, Output, Staged
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.tables.corpus import KEPT, TEXTS
from keymatch.schemas.tables.ingest import LINKS
from keymatch.storage.cache import Cache
from keymatch.storage.store import Store
from keymatch.storage.workspace import Workspace
from keymatch.transforms.ingestion.planning import STAGE, Plan, Segment
from keymatch.transforms.steps import Step


class LoadTexts(beam.PTransform):
    """The Plan → Batch, and what the last run has left."""

    def __init__(self, cache: Cache, keep: KeepSettings, workspace: Workspace) -> None:
        super().__init__()
        self.cache, self.keep, self.workspace = cache, keep, workspace

    def expand(self, plan: beam.PCollection) -> Any:
        segments = plan | beam.FlatMap(_segments) | "DealSegments" >> beam.Reshuffle()
        earlier = plan | Step(STAGE, _recall, self.workspace, self.cache) | "DealCached" >> beam.Reshuffle()
        return segments | Step(STAGE, _assemble, self.workspace, self.cache.store, self.keep), earlier


def _segments(plan: Plan) -> list[Segment]:
    return plan.segments.get()


def _assemble(segment: Segment, store: Store, keep: KeepSettings) -> Batch:
    columns = [*TEXTS.names, *(KEPT + name for name in keep.columns_of(segment.side))]
    batch = Batch.of(segment.side, segment.gather(store, columns), name=segment.name, is_counted=segment.is_counted)
    return dataclasses.replace(batch, output=Output())  # These records have been counted when they were read.


def _recall(plan: Plan, cache: Cache) -> Iterator[Staged]:
    """A record that leaves stays counted in the frequencies until the next full pass."""
    kept = set(plan.kept.get())
    yield StoredLinks(Bulk(cache.store.table("links", LINKS)))
    for result in [] if plan.is_full else cache.load():
        if not isinstance(result, TokenizedBatch) or result.key in kept:
            yield result
