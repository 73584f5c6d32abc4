"""`subtopics`: each query's documents, then its subtopics; or, with no query, the corpus's outline."""

import apache_beam as beam

from keymatch.algorithms.text.terms import Stems
from keymatch.pipelines.outline import outline_batches
from keymatch.pipelines.running import Job
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.subtopics import SubtopicSettings, search_results
from keymatch.storage.workspace import Workspace
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.datasets import OnBeam, collections_of
from keymatch.transforms.frequencies import CountFrequencies
from keymatch.transforms.side_tables import read_side_tables
from keymatch.transforms.subtopics import MineSubtopics, WriteNtcirRun

TABLES = ("subtopics", "results", "queries", "rejects")


def mine_corpus(
    corpus: Corpus, queries: str | None, settings: SubtopicSettings, workspace: Workspace
) -> list[beam.PCollection]:
    """The last result has the table "subtopics"."""
    batches = corpus.side("document")
    if settings.is_outline(queries is not None):
        statistics = beam.pvalue.AsSingleton(corpus.statistics)
        return collections_of(*outline_batches(OnBeam(workspace, batches), statistics, settings))
    frequencies = batches | CountFrequencies(Stems(), corpus.statistics, workspace)
    locations = {"queries": queries, "suggestions": settings.suggestions, "dimensions": settings.dimensions}
    tables = read_side_tables(batches.pipeline, locations, workspace).values()
    planned, hits, mined = batches | MineSubtopics(settings, tables, frequencies, corpus.statistics, workspace)
    return [planned, hits, mined]


def job(queries: str | None, documents: str, reading: ReadSettings, settings: SubtopicSettings) -> Job:
    settings.is_outline(queries is not None)
    collection = Collection("document", documents, **search_results(has_queries=bool(queries)))

    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        corpus = pipeline | ReadCorpus([collection], reading, workspace)
        results = mine_corpus(corpus, queries, settings, workspace)
        return [*corpus, *results, results[-1] | WriteNtcirRun(settings, workspace)]

    inputs = {
        "queries": queries,
        "documents": documents,
        "suggestions": settings.suggestions,
        "dimensions": settings.dimensions,
    }
    return Job("subtopics", {name: path for name, path in inputs.items() if path}, [reading, settings], TABLES, build)
