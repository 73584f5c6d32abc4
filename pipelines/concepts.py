"""`concepts`: document frequencies, then each document's key-concepts."""

import apache_beam as beam

from keymatch.algorithms.text.terms import Stems
from keymatch.pipelines.running import Job
from keymatch.schemas.settings.concepts import ConceptFiles, ConceptSettings
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.storage.workspace import Workspace
from keymatch.transforms.concepts import ExtractConcepts, SampleConcepts
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.frequencies import CountFrequencies, ReadFrequencies
from keymatch.transforms.side_tables import read_side_tables

TABLES = ("concepts", "document_frequencies", "rejects")


def extract_from_corpus(
    corpus: Corpus, settings: ConceptSettings, files: ConceptFiles, workspace: Workspace
) -> list[beam.PCollection]:
    batches = corpus.side("document")
    if files.frequencies:
        frequencies = corpus.statistics | ReadFrequencies(files.frequencies, Stems(), workspace)
    else:
        frequencies = batches | CountFrequencies(Stems(), corpus.statistics, workspace)
    locations = {name: getattr(files, name) for name in ("stop_words", "black_list", "white_list")}
    lists = read_side_tables(batches.pipeline, locations, workspace).values()
    concepts = batches | ExtractConcepts(settings, frequencies, corpus.statistics, workspace, lists)
    return [frequencies, concepts]


def job(documents: str, reading: ReadSettings, settings: ConceptSettings, files: ConceptFiles) -> Job:
    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        corpus = pipeline | ReadCorpus([Collection("document", documents)], reading, workspace)
        results = extract_from_corpus(corpus, settings, files, workspace)
        return [*corpus, *results, results[-1] | SampleConcepts(workspace)]

    return Job("concepts", {"documents": documents}, [reading, settings, files], TABLES, build)
