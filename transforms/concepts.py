"""Each document's key-concepts."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import apache_beam as beam
import pyarrow.compute as pc

from keymatch.algorithms.concepts.extraction import extract_concepts
from keymatch.algorithms.concepts.lists import WordLists
from keymatch.algorithms.concepts.patterns import chunker
from keymatch.algorithms.concepts.table import concept_counts
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, SideTable, settled_texts, tokens_in
from keymatch.algorithms.stages.frequencies import FrequencyShard, load_frequencies
from keymatch.algorithms.stages.results import Output, Staged
from keymatch.schemas.settings.concepts import ConceptSettings
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import CombineStep, Step

_STAGE = "Extracting concepts"
_SAMPLE_DOCUMENTS, _SAMPLE_CONCEPTS = 3, 5


@dataclass(frozen=True)
class BatchConcepts(Staged):
    """Its output has the table "concepts"."""

    sample: Mapping[str, list[str]]  # the best concepts of its first documents


class ExtractConcepts(beam.PTransform):
    """Batch → BatchConcepts.

    `frequencies` are the shards of a background corpus, counted for `Stems`. `lists` are any of the SideTables
    "stop_words", "black_list" and "white_list".
    """

    def __init__(
        self,
        settings: ConceptSettings,
        frequencies: beam.PCollection,
        statistics: beam.PCollection,
        workspace: Workspace,
        lists: Iterable[beam.PCollection] = (),
    ) -> None:
        super().__init__()
        if settings.pattern is not None:
            chunker(settings.pattern)  # A faulty pattern is refused before any work.
        sides = beam.pvalue.AsList(frequencies), *map(beam.pvalue.AsSingleton, (statistics, *lists))
        self.step = Step(_STAGE, _extract_from_batch, workspace, settings, *sides)

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | self.step


def _extract_from_batch(
    batch: Batch,
    settings: ConceptSettings,
    frequencies: list[FrequencyShard],
    statistics: CorpusStatistics,
    *lists: SideTable,
) -> BatchConcepts:
    texts, entries = settled_texts(batch, statistics), WordLists(**{one.name: one.words() for one in lists})
    concepts = extract_concepts(texts["id"], tokens_in(texts), settings, load_frequencies(frequencies), entries)
    ids = pc.unique(concepts["document_id"]).sort()
    is_shown = pc.field("document_id").isin(ids[:_SAMPLE_DOCUMENTS]) & (pc.field("rank") <= _SAMPLE_CONCEPTS)
    sample: dict[str, list[str]] = {}
    for row in concepts.filter(is_shown).to_pylist():
        sample.setdefault(row["document_id"], []).append(textwrap.shorten(row["concept"], 80, placeholder="…"))
    return BatchConcepts(sample, output=Output.of({"concepts": concepts}, concept_counts(concepts, len(texts))))


class SampleConcepts(CombineStep):
    """BatchConcepts → one result, which puts the first documents' best concepts in `run.json`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(_STAGE, _take_sample, workspace)


def _take_sample(results: Sequence[BatchConcepts]) -> Staged:
    shown = sorted(item for result in results for item in result.sample.items())
    return Staged(output=Output(facts={"sample": dict(shown[:_SAMPLE_DOCUMENTS])}))
