"""Queries and a corpus → each query's documents → its subtopics."""

from collections.abc import Iterable, Sequence
from typing import Any

import apache_beam as beam
import pyarrow as pa

from keymatch.algorithms.stages import subtopics
from keymatch.algorithms.stages.results import Staged
from keymatch.algorithms.subtopics.ntcir import run_lines
from keymatch.schemas.settings.subtopics import NTCIR_RUN, SubtopicSettings
from keymatch.storage import files
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import CombineStep, Gather, GroupStep, Step

_FINDING = "Finding each query's documents"


class MineSubtopics(beam.PTransform):
    """Batch → the planned queries, each batch's hits, and shards with the tables "subtopics", "results" and "queries".

    `tables` are any of the SideTables "queries", "suggestions" and "dimensions".
    """

    def __init__(
        self,
        settings: SubtopicSettings,
        tables: Iterable[beam.PCollection],
        frequencies: beam.PCollection,
        statistics: beam.PCollection,
        workspace: Workspace,
    ) -> None:
        super().__init__()
        self.settings, self.tables, self.frequencies = settings, tuple(tables), frequencies
        self.statistics, self.workspace = statistics, workspace

    def expand(self, batches: beam.PCollection) -> Any:
        single, workspace = beam.pvalue.AsSingleton, self.workspace
        frequencies, statistics = beam.pvalue.AsList(self.frequencies), single(self.statistics)
        queries = (batches, *self.tables) | CombineStep("Reading", subtopics.plan, workspace, self.settings)
        hits = batches | Step(_FINDING, subtopics.search, workspace, single(queries), frequencies, statistics)
        chosen = (hits, queries, self.statistics) | CombineStep(_FINDING, subtopics.choose, workspace)
        routed = (batches, chosen) | Step(_FINDING, subtopics.route, workspace, single(chosen), statistics)
        mine = GroupStep("Mining subtopics", subtopics.mine, workspace, single(queries), frequencies, self.settings)
        return queries, hits, routed | mine


class WriteNtcirRun(beam.PTransform):
    """Mined shards → an empty result, once OUT has their run. If none is asked for, an earlier one is removed."""

    def __init__(self, settings: SubtopicSettings, workspace: Workspace) -> None:
        super().__init__()
        self.write = Gather(_write_run, files.join(workspace.output, NTCIR_RUN), settings)

    def expand(self, mined: beam.PCollection) -> beam.PCollection:
        return mined | beam.CombineGlobally(self.write).without_defaults()


def _write_run(mined: Sequence[Staged], path: str, settings: SubtopicSettings) -> Staged:
    if settings.ntcir:
        table = pa.concat_tables(shard.output.tables["subtopics"].get() for shard in mined)
        with files.create(path) as file:
            lines = run_lines(table, f"keymatch-{settings.preset or 'default'}")
            file.write("".join(f"{line}\n" for line in lines).encode())
    else:
        files.remove([path])
    return Staged()
