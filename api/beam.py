"""PTransforms for your own pipeline: records → `ToCorpus` → a job → `ToTables` or `ToRows`.

A job takes a Corpus and gives Staged results: references to files in the Workspace, a folder that all workers can
reach. Beam's counters, in the namespace "keymatch", are the counts of `run.json`.
"""

from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa

from keymatch.algorithms.stages.results import Staged
from keymatch.pipelines.concepts import extract_from_corpus
from keymatch.pipelines.local_runner import LocalRunner
from keymatch.pipelines.match import match_corpus
from keymatch.pipelines.matching import Method
from keymatch.pipelines.subtopics import mine_corpus
from keymatch.pipelines.summarize import summarize_corpus
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.concepts import ConceptFiles, ConceptSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.subtopics import SubtopicSettings
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.storage.workspace import Workspace
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.elements import ToCorpus

__all__ = [
    "Audit",
    "AuditSettings",
    "Collection",
    "ConceptFiles",
    "ConceptSettings",
    "Concepts",
    "Corpus",
    "LinkSettings",
    "LocalRunner",
    "Match",
    "PaperSettings",
    "ReadCorpus",
    "ReadSettings",
    "ScoreSettings",
    "SearchSettings",
    "Staged",
    "SubtopicSettings",
    "Subtopics",
    "Summarize",
    "SummarySettings",
    "ToCorpus",
    "ToRows",
    "ToTables",
    "Workspace",
]


class _Job(beam.PTransform):
    def __init__(self, stages: Callable[..., list[beam.PCollection]], *arguments: Any) -> None:
        super().__init__()
        self.stages, self.arguments = stages, arguments

    def expand(self, corpus: Any) -> beam.PCollection:
        return (*corpus, *self.stages(Corpus(*corpus), *self.arguments)) | "AllResults" >> beam.Flatten()


def _searching(search: SearchSettings | None) -> SearchSettings:
    if search and search.group_by:
        raise UsageError("a Corpus has its groups already: give group_by to ToCorpus")
    return search or SearchSettings()


class Match(_Job):
    """A Corpus of documents and abstracts → the results of `match`."""

    def __init__(
        self,
        workspace: Workspace,
        links: LinkSettings | None = None,
        search: SearchSettings | None = None,
        paper: PaperSettings | None = None,
    ) -> None:
        method = Method(_searching(search), links or LinkSettings(), paper or PaperSettings())
        super().__init__(match_corpus, method, None, workspace)


class Audit(_Job):
    """A Corpus of documents and abstracts → the results of `audit`."""

    def __init__(
        self, workspace: Workspace, audit: AuditSettings | None = None, search: SearchSettings | None = None
    ) -> None:
        super().__init__(match_corpus, Method(_searching(search), is_audit=True), audit or AuditSettings(), workspace)


class Concepts(_Job):
    """A Corpus → the results of `concepts`."""

    def __init__(
        self, workspace: Workspace, settings: ConceptSettings | None = None, files: ConceptFiles | None = None
    ) -> None:
        super().__init__(extract_from_corpus, settings or ConceptSettings(), files or ConceptFiles(), workspace)


class Summarize(_Job):
    """A Corpus → the results of `summarize`."""

    def __init__(
        self, workspace: Workspace, summary: SummarySettings | None = None, scoring: ScoreSettings | None = None
    ) -> None:
        super().__init__(summarize_corpus, scoring or ScoreSettings(), summary or SummarySettings(), workspace)


class Subtopics(_Job):
    """A Corpus → the results of `subtopics`, for the settings' one query or the file `queries`; else its outline."""

    def __init__(
        self, workspace: Workspace, settings: SubtopicSettings | None = None, queries: str | None = None
    ) -> None:
        settings = settings or SubtopicSettings()
        settings.is_outline(queries is not None)
        super().__init__(mine_corpus, queries, settings, workspace)


class ToTables(beam.PTransform):
    """A job's results → the parts of one output table, as Arrow tables."""

    def __init__(self, table: str) -> None:
        super().__init__(f"{type(self).__name__}({table})")
        self.table = table

    def expand(self, results: beam.PCollection) -> beam.PCollection:
        names = results | "Names" >> beam.FlatMap(lambda result: list(result.output.tables))
        names | beam.combiners.ToSet() | beam.Map(_check_name, self.table)
        return results | beam.FlatMap(_parts, self.table)


class ToRows(ToTables):
    """A job's results → the rows of one output table, as dicts."""

    def expand(self, results: beam.PCollection) -> beam.PCollection:
        return super().expand(results) | "Rows" >> beam.FlatMap(lambda part: part.to_pylist())


def _check_name(names: set[str], table: str) -> None:
    if table not in names:
        raise UsageError(f"the job has no table {table!r}; it has {', '.join(sorted(names))}")


def _parts(result: Staged, table: str) -> Iterator[pa.Table]:
    if table in result.output.tables and len(part := result.output.tables[table].get()):
        yield part
