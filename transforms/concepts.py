"""Each document's key-concepts."""

import textwrap
from collections.abc import Mapping

import apache_beam as beam
import pyarrow.compute as pc

from keymatch.algorithms.concepts.extraction import extract_concepts
from keymatch.algorithms.concepts.lists import WordLists
from keymatch.algorithms.concepts.patterns import chunker
from keymatch.algorithms.concepts.table import concept_counts
from keymatch.schemas.settings.concepts import ConceptSettings
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.corpus import load_batch
from keymatch.transforms.frequencies import load_frequencies
from keymatch.transforms.spreading import Only
from keymatch.transforms.steps import Step

_STAGE = "Extracting concepts"
_SAMPLE_DOCUMENTS, _SAMPLE_CONCEPTS = 3, 5


class ExtractConcepts(beam.PTransform):
    """Batches of documents → results with the output "concepts".

    `frequencies` are the shards of a background corpus, counted for `Stems`. `lists` may map "stop_words",
    "black_list" and "white_list" to what `ReadWordList` gives.
    """

    def __init__(
        self,
        settings: ConceptSettings,
        frequencies: beam.PCollection,
        census: beam.PCollection,
        workspace: Workspace,
        lists: Mapping[str, beam.PCollection] | None = None,
    ) -> None:
        super().__init__()
        if settings.pattern is not None:
            chunker(settings.pattern)  # A faulty pattern is refused before any work.
        self.settings, self.workspace = settings, workspace
        self.frequencies, self.singletons = frequencies, {"census": census, **(lists or {})}

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | Step(
            _STAGE,
            _extract_from_batch,
            self.workspace,
            settings=self.settings,
            frequencies=beam.pvalue.AsList(self.frequencies),
            **{name: beam.pvalue.AsSingleton(collection) for name, collection in self.singletons.items()},
        )


def _extract_from_batch(
    batch: Staged, settings: ConceptSettings, frequencies: list[Staged], census: Staged, **lists: Staged
) -> Result:
    records, tokens = load_batch(batch, census)
    entries = WordLists(**{name: staged.read("words")["word"].to_pylist() for name, staged in lists.items()})
    concepts = extract_concepts(records["id"], tokens, settings, load_frequencies(frequencies), entries)
    ids = pc.unique(concepts["document_id"]).sort()
    is_shown = pc.field("document_id").isin(ids[:_SAMPLE_DOCUMENTS]) & (pc.field("rank") <= _SAMPLE_CONCEPTS)
    sample: dict[str, list[str]] = {}
    for row in concepts.filter(is_shown).to_pylist():
        sample.setdefault(row["document_id"], []).append(textwrap.shorten(row["concept"], 80, placeholder="…"))
    return Result(
        outputs={"concepts": concepts}, facts={"sample": sample}, counts=concept_counts(concepts, len(records))
    )


class SampleConcepts(beam.PTransform):
    """What `ExtractConcepts` gives → one result, which puts the first documents' best concepts in `run.json`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace

    def expand(self, results: beam.PCollection) -> beam.PCollection:
        take_sample = Step(_STAGE, _take_sample, self.workspace, results=beam.pvalue.AsList(results))
        return results.pipeline | Only(_SAMPLE_DOCUMENTS) | take_sample


def _take_sample(size: int, results: list[Staged]) -> Result:
    shown = sorted(item for result in results for item in result.facts["sample"].items())
    return Result(facts={"run": {"sample": dict(shown[:size])}})
