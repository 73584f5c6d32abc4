"""Each document's key-concepts."""

import apache_beam as beam
import numpy as np

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.concepts.kx import kx_concepts
from keymatch.algorithms.matching.content_tokens import ContentTokens, TermBags
from keymatch.algorithms.matching.key_concepts import KeyConcepts, best_terms, written_concepts
from keymatch.schemas.settings.match import KxRules
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.corpus import load_batch
from keymatch.transforms.frequencies import load_frequencies
from keymatch.transforms.matching.statistics import batch_of
from keymatch.transforms.packing import pack, unpack
from keymatch.transforms.side_tables import ReadWordList
from keymatch.transforms.steps import Step

_STAGE = "Extracting key-concepts"


class ChooseKeyConcepts(beam.PTransform):
    """`Statistics.documents` → per batch, its best stems and pairs of stems, with the output "concepts"."""

    def __init__(self, limit: int, stem_frequencies: beam.PCollection, workspace: Workspace) -> None:
        super().__init__()
        self.limit, self.frequencies, self.workspace = limit, stem_frequencies, workspace

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        frequencies = beam.pvalue.AsList(self.frequencies)
        return documents | Step(_STAGE, _choose_terms, self.workspace, frequencies=frequencies, limit=self.limit)


class ExtractKxConcepts(beam.PTransform):
    """`Statistics.documents` → per batch, the paper's key-concepts, with the output "concepts"."""

    def __init__(
        self,
        limit: int,
        rules: KxRules,
        phrase_frequencies: beam.PCollection,
        census: beam.PCollection,
        workspace: Workspace,
        black_list: str | None = None,
    ) -> None:
        super().__init__()
        self.limit, self.rules, self.frequencies, self.census = limit, rules, phrase_frequencies, census
        self.workspace, self.black_list = workspace, black_list

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        sides = {"frequencies": beam.pvalue.AsList(self.frequencies), "census": beam.pvalue.AsSingleton(self.census)}
        if self.black_list:
            words = documents.pipeline | ReadWordList(self.black_list, self.workspace)
            sides["black_list"] = beam.pvalue.AsSingleton(words)
        return documents | Step(_STAGE, _extract_phrases, self.workspace, rules=self.rules, limit=self.limit, **sides)


def _choose_terms(documents: Staged, frequencies: list[Staged], limit: int) -> Result:
    stream = unpack(ContentTokens, documents.read("stream"))
    return _result(documents, stream, *best_terms(stream, TermBags.of(stream), load_frequencies(frequencies), limit))


def _extract_phrases(
    documents: Staged,
    frequencies: list[Staged],
    census: Staged,
    rules: KxRules,
    limit: int,
    black_list: Staged | None = None,
) -> Result:
    stream, tokens = unpack(ContentTokens, documents.read("stream")), load_batch(batch_of(documents), census)[1]
    barred = black_list.read("words")["word"].to_pylist() if black_list else []
    offsets, first_tokens, lengths, scores = kx_concepts(tokens, load_frequencies(frequencies), rules, limit, barred)
    firsts, lasts = (
        np.searchsorted(stream.starts, tokens.starts[at]) for at in (first_tokens, first_tokens + lengths - 1)
    )
    return _result(documents, stream, offsets, firsts, lasts - firsts + 1, scores)


def _result(
    documents: Staged, stream: ContentTokens, offsets: Array, firsts: Array, sizes: Array, scores: Array
) -> Result:
    texts = batch_of(documents).read("texts")
    table = written_concepts(texts["id"], Utf8.of(texts["text"]), stream, offsets, firsts, sizes, scores)
    return Result(
        tables={
            "concepts": pack(KeyConcepts.at(stream, offsets, firsts, sizes, scores)),
            "written": table.select(["concept"]),
        },
        outputs={"concepts": table},
        facts={"batch": documents.facts["batch"], "stream": documents.name},
    )
