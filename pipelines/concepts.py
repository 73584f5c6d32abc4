"""`concepts`: document frequencies, then each document's key-concepts."""

import apache_beam as beam

from keymatch.algorithms.text.terms import Stems
from keymatch.pipelines.running import Job
from keymatch.schemas.settings.concepts import ConceptFiles, ConceptSettings
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.storage.staging import Workspace
from keymatch.transforms.concepts import ExtractConcepts, SampleConcepts
from keymatch.transforms.corpus import Corpus, ReadCorpus
from keymatch.transforms.frequencies import CountFrequencies, ReadFrequencies
from keymatch.transforms.side_tables import ReadWordList

TABLES = ("concepts", "document_frequencies", "rejects")


def extract_from_corpus(
    corpus: Corpus, settings: ConceptSettings, files: ConceptFiles, workspace: Workspace
) -> dict[str, beam.PCollection]:
    batches = corpus.side("document")
    if files.frequencies:
        frequencies = corpus.census | ReadFrequencies(files.frequencies, Stems(), workspace)
    else:
        frequencies = batches | CountFrequencies(Stems(), corpus.census, workspace)
    lists = {
        name: batches.pipeline | name.title().replace("_", "") >> ReadWordList(location, workspace)
        for name in ("stop_words", "black_list", "white_list")
        if (location := getattr(files, name))
    }
    concepts = batches | ExtractConcepts(settings, frequencies, corpus.census, workspace, lists)
    return {"frequencies": frequencies, "concepts": concepts}


def job(documents: str, reading: ReadSettings, settings: ConceptSettings, files: ConceptFiles) -> Job:
    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        corpus = pipeline | ReadCorpus([Collection("document", documents)], reading, workspace)
        results = extract_from_corpus(corpus, settings, files, workspace)
        return [*corpus, *results.values(), results["concepts"] | SampleConcepts(workspace)]

    return Job("concepts", {"documents": documents}, [reading, settings, files], TABLES, build)
