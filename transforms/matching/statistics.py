"""The first pass over the texts: content words, and how common each term is."""

import dataclasses
from typing import Any, NamedTuple

import apache_beam as beam

from keymatch.algorithms.matching.background import Background
from keymatch.algorithms.matching.content_tokens import ContentTokens, TermBags
from keymatch.algorithms.matching.id_index import members_of
from keymatch.algorithms.text.terms import Stems
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.corpus import Corpus, load_batch
from keymatch.transforms.frequencies import STAGE, AddFrequencies, batch_counts, frequencies_of
from keymatch.transforms.packing import pack
from keymatch.transforms.steps import PerProcess, Step


class Statistics(NamedTuple):
    # Per batch: the tables "stream" and "members", and the name of the batch as the fact "batch".
    documents: beam.PCollection
    abstracts: beam.PCollection
    # Shards of frequencies. Those of the documents have the output "document_frequencies".
    in_documents: beam.PCollection
    in_abstracts: beam.PCollection

    def side_inputs(self) -> dict[str, Any]:
        return {name: beam.pvalue.AsList(getattr(self, name)) for name in ("in_documents", "in_abstracts")}


class CountTerms(beam.PTransform):
    """A Corpus of documents and abstracts → its Statistics. Abstracts are counted in runs of up to `longest` words."""

    def __init__(self, longest: int, workspace: Workspace) -> None:
        super().__init__()
        self.longest, self.workspace = longest, workspace

    def expand(self, corpus: Any) -> Any:
        corpus, workspace = Corpus(*corpus), self.workspace
        shared = {"census": beam.pvalue.AsSingleton(corpus.census), "longest": self.longest}
        documents = corpus.side("document") | "Documents" >> Step(STAGE, keep_content_words, workspace, **shared)
        abstracts = corpus.side("abstract") | "Abstracts" >> Step(STAGE, keep_content_words, workspace, **shared)
        in_documents = documents | "InDocuments" >> AddFrequencies(Stems.name, corpus.census, workspace)
        in_abstracts = abstracts | "InAbstracts" >> AddFrequencies(None, corpus.census, workspace)
        return Statistics(documents, abstracts, in_documents, in_abstracts)


def keep_content_words(batch: Staged, census: Staged, longest: int) -> Result:
    texts, tokens = load_batch(batch, census)
    stream = ContentTokens.of(tokens)
    if batch.facts["side"] == "document":
        table = stream.stem_frequencies(tokens.vocabulary.stems)
    else:
        table = TermBags.of(stream, longest).frequencies()
    counts = batch_counts(table, census)
    return dataclasses.replace(
        counts,
        tables={**counts.tables, "stream": pack(stream), "members": members_of(texts, stream, tokens.languages)},
        facts={**counts.facts, "batch": batch.name},
    )


def batch_of(result: Staged) -> Staged:
    """The batch of texts that a result was made from."""
    return dataclasses.replace(result, name=result.facts["batch"])


@PerProcess
def load_background(in_documents: list[Staged], in_abstracts: list[Staged], texts: int) -> Background:
    return Background(frequencies_of(in_documents), frequencies_of(in_abstracts), texts)
