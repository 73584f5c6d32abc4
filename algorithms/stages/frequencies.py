"""Document frequencies: counted per batch, added up per shard of the terms, and loaded once per worker."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, rows_by_part
from keymatch.algorithms.hashing import shard_of
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, settled_texts, tokens_in
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess, Staged
from keymatch.algorithms.text.frequencies import Frequencies, add_frequencies, count_frequencies, cut_off, spectrum_of
from keymatch.algorithms.text.terms import Terms
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.tables.corpus import DOCUMENT_FREQUENCIES

COUNTING = "Counting document frequencies"
TABLE, FORMAT = "document_frequencies", 1
# The kind of the abstracts' terms. Most occur once; they are left out, and an absent one counts as such.
IN_ABSTRACTS = "in abstracts"
# A worker keeps the most frequent terms only, in about 700 MB; rarer ones then count as unknown.
_TERMS_PER_WORKER = 16_000_000
_DOCUMENTS_PER_SHARD = 32_768


class TermKind(Protocol):
    """A frozen dataclass that finds one kind of term in tokens."""

    @property
    def name(self) -> str: ...

    def __call__(self, tokens: Tokens) -> Terms: ...


class StoredKind(TermKind, Protocol):
    """A kind whose table can be read back."""

    def keys_of(self, terms: pa.Array) -> Array:
        """The key of each term, given as its label. Stored tables hold labels, which outlive a change of hash."""


@dataclass(frozen=True)
class Counts(Staged):
    """A block: the counts that some texts have for one shard of one kind of term."""

    kind: str
    shard: int
    texts: int
    table: pa.Table
    is_update: bool = False  # of an earlier run's counts

    @property
    def key(self) -> str:
        return f"{self.kind} {self.shard}"

    def __len__(self) -> int:
        return len(self.table)


@dataclass(frozen=True)
class FrequencyShard(Staged):
    kind: str
    shard: int
    texts: int
    occurrences: int
    counts: Bulk[pa.Table]
    spectrum: Bulk[pa.Table]

    @classmethod
    def of(cls, counts: Counts, output: Output) -> "FrequencyShard":
        table = counts.table.select([name for name in counts.table.column_names if name != "term"])
        occurrences = pc.sum(table["occurrences"], min_count=0).as_py() if "occurrences" in table.column_names else 0
        return cls(
            counts.kind, counts.shard, counts.texts, occurrences, Bulk(table), Bulk(spectrum_of(table)), output=output
        )


def shard_count(statistics: CorpusStatistics) -> int:
    return 2 * max(math.ceil(max(statistics.rows.values()) / (2 * _DOCUMENTS_PER_SHARD)), 1)


def blocks_of(kind: str, table: pa.Table, texts: int, statistics: CorpusStatistics) -> Iterator[Counts]:
    shards = shard_count(statistics)
    for shard, rows in enumerate(rows_by_part(shard_of(table["key"].to_numpy(), shards), shards)):
        yield Counts(kind, shard, texts, table.take(rows))


def count_terms(batch: Batch, kind: TermKind, statistics: CorpusStatistics) -> Iterator[Counts]:
    terms = kind(tokens_in(settled_texts(batch, statistics)))
    return blocks_of(kind.name, count_frequencies(terms), batch.rows, statistics)


def add_counts(blocks: list[Counts]) -> Counts:
    total, texts = add_frequencies([block.table for block in blocks]), sum(block.texts for block in blocks)
    return Counts(blocks[0].kind, blocks[0].shard, texts, total, any(block.is_update for block in blocks))


def finish_shard(total: Counts, statistics: CorpusStatistics, published: str | None) -> FrequencyShard:
    """The `published` kind becomes the table `document_frequencies`, whose metadata says what was counted."""
    if total.kind == IN_ABSTRACTS and not total.is_update:
        repeated = total.table.filter(pc.greater(total.table["documents"], 1))
        total = Counts(total.kind, total.shard, total.texts, repeated)
    if total.kind != published:
        return FrequencyShard.of(total, Output())
    about = {
        "format": FORMAT,
        "parts": shard_count(statistics),
        "documents": total.texts,
        "language": statistics.languages[0],
        "terms": total.kind,
    }
    table = total.table.select(DOCUMENT_FREQUENCIES.names).cast(DOCUMENT_FREQUENCIES)
    table = table.replace_schema_metadata({name: str(value) for name, value in about.items()})
    return FrequencyShard.of(total, Output.of({TABLE: table}))


def frequencies_of(shards: Sequence[FrequencyShard]) -> Frequencies:
    fewest = cut_off(pa.concat_tables(shard.spectrum.get() for shard in shards), _TERMS_PER_WORKER)
    counts = pa.concat_tables(shard.counts.get() for shard in shards)
    counts = counts.filter(pc.greater(counts["documents"], fewest)) if fewest else counts
    return Frequencies(counts, shards[0].texts, sum(shard.occurrences for shard in shards))


load_frequencies = PerProcess(frequencies_of)
