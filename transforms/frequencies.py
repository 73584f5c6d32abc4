"""Corpus document frequencies, for any kind of term."""

import apache_beam as beam

from keymatch.algorithms.stages.frequencies import COUNTING, StoredKind, TermKind, add_counts, count_terms, finish_shard
from keymatch.storage import files
from keymatch.storage.frequencies import find_parts, read_part
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import AddPerKey, Step


class CountFrequencies(beam.PTransform):
    """Batch → FrequencyShard, each with its part of the table "document_frequencies"."""

    def __init__(self, kind: TermKind, statistics: beam.PCollection, workspace: Workspace) -> None:
        super().__init__()
        self.kind, self.statistics, self.workspace = kind, statistics, workspace

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        statistics = beam.pvalue.AsSingleton(self.statistics)
        totals = batches | AddPerKey(add_counts, COUNTING, count_terms, self.workspace, self.kind, statistics)
        return totals | Step(COUNTING, finish_shard, self.workspace, statistics, self.kind.name)


class ReadFrequencies(beam.PTransform):
    """CorpusStatistics → the shards that `CountFrequencies` gave in an earlier run.

    `location` is that run's output folder, or its table's folder. A table of phrases also serves as one of stems.
    """

    def __init__(self, location: str, kind: StoredKind, workspace: Workspace) -> None:
        super().__init__()
        self.location, self.kind, self.workspace = files.absolute(location), kind, workspace

    def expand(self, statistics: beam.PCollection) -> beam.PCollection:
        parts = statistics | beam.FlatMap(find_parts, self.location, self.kind.name) | beam.Reshuffle()
        return parts | Step("Reading document frequencies", read_part, self.workspace, self.kind)
