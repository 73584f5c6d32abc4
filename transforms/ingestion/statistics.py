"""The statistics of the whole store, from the cached ones and the batches to work on."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.text.frequencies import add_frequencies
from keymatch.storage.cache import Cache
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.frequencies import STAGE, frequency_shard, occurrences_in, shard_numbers
from keymatch.transforms.matching.statistics import Statistics, keep_content_words
from keymatch.transforms.spreading import Spread
from keymatch.transforms.steps import Step

LONGEST = 2
_COUNTS = ["key", "documents", "occurrences"]


class UpdateStatistics(beam.PTransform):
    """The Corpus of `ReviseTexts` → Statistics: its own batches, and the frequencies of the whole store.

    A record that leaves stays counted until the next full pass.
    """

    def __init__(self, cache: Cache, workspace: Workspace) -> None:
        super().__init__()
        self.cache, self.workspace = cache, workspace

    def expand(self, corpus: Any) -> Any:
        batches, plan = corpus
        one_plan = beam.pvalue.AsSingleton(plan)
        words = batches | Step(STAGE, _count_terms, self.workspace, plan=one_plan)
        add = Step(
            STAGE, _add_counts, self.workspace, batches=beam.pvalue.AsList(words), plan=one_plan, cache=self.cache
        )
        shards = plan | Spread(_shards) | add
        return Statistics(*(words | "Words" >> BySide()), *(shards | "Totals" >> BySide()))


class BySide(beam.PTransform):
    """Results with the fact "side" → those of documents, and those of abstracts."""

    def expand(self, results: beam.PCollection) -> Any:
        return tuple(results | side.title() >> beam.Filter(_is_of, side) for side in SIDES)


def cached_batches(plan: Staged, cache: Cache) -> Iterator[Staged]:
    """Each serves as its batch's statistics, and as its key-concepts or described abstracts."""
    if not plan.facts["is_full"]:
        entries = cache.contents()["entries"]
        yield from (cache.staged(entries[segment]) for segment in plan.read("kept")["segment"].to_pylist())


def _is_of(result: Staged, side: str) -> bool:
    return result.facts["side"] == side


def _count_terms(batch: Staged, plan: Staged) -> Result:
    words = keep_content_words(batch, plan, LONGEST)
    return dataclasses.replace(words, facts={**batch.facts, "batch": words.facts["batch"]})


def _shards(plan: Staged) -> list[tuple[str, int]]:
    return [(side, shard) for side in SIDES for shard in shard_numbers(plan)]


def _add_counts(part: tuple[str, int], batches: list[Staged], plan: Staged, cache: Cache) -> Result:
    side, shard = part
    counted = [batch for batch in batches if batch.facts["side"] == side and batch.facts["is_counted"]]
    counts = [batch.read("counts", shard).select(_COUNTS) for batch in counted]
    texts, occurrences = sum(batch.facts["rows"] for batch in counted), sum(map(occurrences_in, counts))
    name = f"frequencies/{side}/{shard}"
    if not plan.facts["is_full"]:
        before = cache.load(name)
        counts.append(before.read("counts"))
        texts, occurrences = texts + before.facts["documents"], occurrences + before.facts["occurrences"]
    total = add_frequencies([table.append_column("term", pa.nulls(len(table))) for table in counts])
    if side == "abstract" and plan.facts["is_full"]:  # Most terms occur once, and an absent one counts as such.
        total = total.filter(pc.field("documents") > 1)
    result = frequency_shard(total, texts, occurrences)
    return dataclasses.replace(result, facts={**result.facts, "side": side, "entry": name})
