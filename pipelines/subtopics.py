"""`subtopics`: each query's documents, then its second- and first-level subtopics."""

import apache_beam as beam

from keymatch.algorithms.text.terms import Stems
from keymatch.pipelines.running import Job
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.subtopics import SubtopicSettings, search_results
from keymatch.storage.staging import Workspace
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.frequencies import CountFrequencies
from keymatch.transforms.subtopics import FindDocuments, MineSubtopics, PlanQueries, WriteNtcirRun

TABLES = ("subtopics", "results", "queries", "rejects")


def mine_corpus(
    corpus: Corpus, queries: str | None, settings: SubtopicSettings, workspace: Workspace
) -> dict[str, beam.PCollection]:
    batches = corpus.side("document")
    frequencies = batches | CountFrequencies(Stems(), corpus.census, workspace)
    plan = batches | PlanQueries(queries, settings, workspace)
    found = batches | FindDocuments(plan, frequencies, corpus.census, workspace)
    mined = batches | MineSubtopics(settings, plan, found, frequencies, corpus.census, workspace)
    return {"plan": plan, "found": found, "mined": mined}


def job(queries: str | None, documents: str, reading: ReadSettings, settings: SubtopicSettings) -> Job:
    if (queries is None) == (settings.query is None):
        raise UsageError("subtopics needs either QUERIES DOCUMENTS, or --query TEXT and DOCUMENTS")
    collection = Collection("document", documents, **search_results(has_queries=bool(queries)))

    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        corpus = pipeline | ReadCorpus([collection], reading, workspace)
        results = mine_corpus(corpus, queries, settings, workspace)
        return [*corpus, *results.values(), results["mined"] | WriteNtcirRun(settings, workspace)]

    inputs = {
        "queries": queries,
        "documents": documents,
        "suggestions": settings.suggestions,
        "dimensions": settings.dimensions,
    }
    return Job("subtopics", {name: path for name, path in inputs.items() if path}, [reading, settings], TABLES, build)
