"""Corpus document frequencies, for any kind of term."""

import math
from typing import Protocol

import apache_beam as beam
import pyarrow.compute as pc

from keymatch.algorithms.hashing import shard_of
from keymatch.algorithms.text.frequencies import Frequencies, add_frequencies, count_frequencies, most_frequent
from keymatch.algorithms.text.terms import Terms
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.tables.corpus import DOCUMENT_FREQUENCIES
from keymatch.transforms.reading.corpus import load_batch
from keymatch.transforms.staging import Result, Staged, Workspace, read_all, split_rows
from keymatch.transforms.steps import PerProcess, Step

_STAGE = "Counting document frequencies"
# A worker keeps the most frequent terms only, in about 700 MB; rarer ones then count as unknown.
_TERMS_PER_WORKER = 16_000_000
_DOCUMENTS_PER_SHARD = 8192


class TermKind(Protocol):
    """A frozen dataclass that finds one kind of term in tokens."""

    @property
    def name(self) -> str: ...

    def __call__(self, tokens: Tokens) -> Terms: ...


class CountFrequencies(beam.PTransform):
    """Batches of documents → shards of their frequency table, for `load_frequencies`.

    Each shard has the output "document_frequencies", whose metadata records the number of documents, their
    language and the kind of term.
    """

    def __init__(self, kind: TermKind, census: beam.PCollection, workspace: Workspace) -> None:
        super().__init__()
        self.kind, self.census, self.workspace = kind, census, workspace

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        shared = {"kind": self.kind, "census": beam.pvalue.AsSingleton(self.census)}
        counts = batches | Step(_STAGE, _count_batch, self.workspace, **shared)
        return (
            self.census
            | beam.FlatMap(_shard_numbers)
            | beam.Reshuffle()
            | Step(_STAGE, _add_shard, self.workspace, counts=beam.pvalue.AsList(counts), **shared)
        )


@PerProcess
def load_frequencies(shards: list[Staged]) -> Frequencies:
    occurrences = sum(shard.facts["occurrences"] for shard in shards)
    return Frequencies(read_all(shards, "frequent"), shards[0].facts["documents"], occurrences)


def _shard_numbers(census: Staged) -> list[int]:
    return list(range(2 * math.ceil(census.facts["rows"]["document"] / (2 * _DOCUMENTS_PER_SHARD))))


def _count_batch(batch: Staged, kind: TermKind, census: Staged) -> Result:
    counts = count_frequencies(kind(load_batch(batch, census)[1]))
    shards = len(_shard_numbers(census))
    return Result(tables={"counts": split_rows(counts, shard_of(counts["key"].to_numpy(), shards), shards)})


def _add_shard(shard: int, counts: list[Staged], kind: TermKind, census: Staged) -> Result:
    total = add_frequencies([part.read("counts", shard) for part in counts])
    frequent = most_frequent(total.drop_columns("term"), _TERMS_PER_WORKER // len(_shard_numbers(census)))
    documents = census.facts["rows"]["document"]
    about = {"documents": str(documents), "language": census.facts["language"], "terms": kind.name}
    table = total.select(DOCUMENT_FREQUENCIES.names).cast(DOCUMENT_FREQUENCIES).replace_schema_metadata(about)
    return Result(
        tables={"frequent": frequent},
        outputs={"document_frequencies": table},
        facts={"documents": documents, "occurrences": pc.sum(total["occurrences"], min_count=0).as_py()},
    )
