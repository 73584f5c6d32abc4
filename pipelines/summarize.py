"""`summarize`: document frequencies, then term relevance, sentence relevance and the extract."""

import apache_beam as beam

from keymatch.algorithms.sentences.terms import TermDefinition
from keymatch.pipelines.running import Job
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.storage.workspace import Workspace
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.frequencies import CountFrequencies, ReadFrequencies
from keymatch.transforms.summaries import Summarize

TABLES = ("sentences", "summaries", "terms", "document_frequencies", "rejects")


def summarize_corpus(
    corpus: Corpus, scoring: ScoreSettings, summary: SummarySettings, workspace: Workspace
) -> list[beam.PCollection]:
    batches, terms = corpus.side("document"), TermDefinition(scoring.terms, scoring.sentence_per_line)
    if scoring.frequencies:
        frequencies = corpus.statistics | ReadFrequencies(scoring.frequencies, terms, workspace)
    else:
        frequencies = batches | CountFrequencies(terms, corpus.statistics, workspace)
    summaries = batches | Summarize(scoring, summary, frequencies, corpus.statistics, workspace)
    return [frequencies, summaries]


def job(documents: str, reading: ReadSettings, scoring: ScoreSettings, summary: SummarySettings) -> Job:
    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        collection = Collection("document", documents, keeps_lines=scoring.sentence_per_line)
        corpus = pipeline | ReadCorpus([collection], reading, workspace)
        return [*corpus, *summarize_corpus(corpus, scoring, summary, workspace)]

    return Job("summarize", {"documents": documents}, [reading, scoring, summary], TABLES, build)
