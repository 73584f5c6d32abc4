"""Corpus document frequencies, for any kind of term."""

import dataclasses
import math
import os
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from apache_beam.io.filesystems import FileSystems

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.hashing import shard_of
from keymatch.algorithms.text.frequencies import Frequencies, add_frequencies, count_frequencies, cut_off, spectrum_of
from keymatch.algorithms.text.terms import Ngrams, Stems, Terms
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.errors import InputError
from keymatch.schemas.tables.corpus import DOCUMENT_FREQUENCIES
from keymatch.storage import files
from keymatch.storage.staging import Result, Staged, Workspace, read_all, split_rows
from keymatch.transforms.corpus import load_batch
from keymatch.transforms.spreading import Spread
from keymatch.transforms.steps import PerProcess, Step

STAGE = "Counting document frequencies"
_TABLE = "document_frequencies"
_FORMAT = 1
# A worker keeps the most frequent terms only, in about 700 MB; rarer ones then count as unknown.
_TERMS_PER_WORKER = 16_000_000
_DOCUMENTS_PER_SHARD = 32_768


class TermKind(Protocol):
    """A frozen dataclass that finds one kind of term in tokens."""

    @property
    def name(self) -> str: ...

    def __call__(self, tokens: Tokens) -> Terms: ...


class StoredKind(TermKind, Protocol):
    """A kind whose table can be read back. Tables hold strings, so that they outlive a change of hash function."""

    def keys_of(self, terms: pa.Array) -> Array:
        """The key of each term, given as its label."""


class CountFrequencies(beam.PTransform):
    """Batches of documents → shards of their frequency table, for `load_frequencies`.

    Each shard has the output "document_frequencies", whose metadata records the number of documents, their
    language and the kind of term.
    """

    def __init__(self, kind: TermKind, census: beam.PCollection, workspace: Workspace) -> None:
        super().__init__()
        self.kind, self.census, self.workspace = kind, census, workspace

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        census = beam.pvalue.AsSingleton(self.census)
        counts = batches | Step(STAGE, _count_batch, self.workspace, kind=self.kind, census=census)
        return counts | AddFrequencies(self.kind.name, self.census, self.workspace)


class AddFrequencies(beam.PTransform):
    """Results of `batch_counts` → shards, as from `CountFrequencies`.

    Without the name of a kind, the shards have no output, and leave out the terms of a single text.
    """

    def __init__(self, kind: str | None, census: beam.PCollection, workspace: Workspace) -> None:
        super().__init__()
        self.kind, self.census, self.workspace = kind, census, workspace

    def expand(self, counts: beam.PCollection) -> beam.PCollection:
        shared = {"kind": self.kind, "census": beam.pvalue.AsSingleton(self.census)}
        return (
            self.census
            | Spread(shard_numbers)
            | Step(STAGE, _add_shard, self.workspace, counts=beam.pvalue.AsList(counts), **shared)
        )


class ReadFrequencies(beam.PTransform):
    """The census → the shards that `CountFrequencies` gave in an earlier run.

    `location` is that run's output folder, or its table's folder. A table of phrases also serves as one of stems.
    """

    def __init__(self, location: str, kind: StoredKind, workspace: Workspace) -> None:
        super().__init__()
        self.location, self.kind, self.workspace = files.absolute(location), kind, workspace

    def expand(self, census: beam.PCollection) -> beam.PCollection:
        return (
            census
            | Spread(_find_parts, self.location, self.kind.name)
            | Step("Reading document frequencies", _read_part, self.workspace, kind=self.kind)
        )


def frequencies_of(shards: list[Staged]) -> Frequencies:
    is_kept = pc.field("documents") > cut_off(read_all(shards, "spectrum"), _TERMS_PER_WORKER)
    counts = pa.concat_tables(shard.read("counts").filter(is_kept) for shard in shards)
    return Frequencies(counts, shards[0].facts["documents"], sum(shard.facts["occurrences"] for shard in shards))


load_frequencies = PerProcess(frequencies_of)


def shard_numbers(census: Staged) -> list[int]:
    return list(range(2 * math.ceil(max(census.facts["rows"].values()) / (2 * _DOCUMENTS_PER_SHARD))))


def _count_batch(batch: Staged, kind: TermKind, census: Staged) -> Result:
    return batch_counts(count_frequencies(kind(load_batch(batch, census)[1])), census)


def batch_counts(counts: pa.Table, census: Staged) -> Result:
    shards = len(shard_numbers(census))
    pieces = split_rows(counts, shard_of(counts["key"].to_numpy(), shards), shards)
    empty = [shard for shard, piece in enumerate(pieces) if not len(piece)]
    return Result(tables={"counts": pieces}, facts={"empty_shards": empty})


def _add_shard(shard: int, counts: list[Staged], kind: str | None, census: Staged) -> Result:
    total = add_frequencies([part.read("counts", shard) for part in counts])
    if kind is None:
        return frequency_shard(total.filter(pc.field("documents") > 1), 0, occurrences_in(total))
    empty = set.intersection(*(set(part.facts["empty_shards"]) for part in counts))
    about = {
        "format": _FORMAT,
        "parts": max(1, len(shard_numbers(census)) - len(empty)),  # Empty parts are not published.
        "documents": census.facts["rows"]["document"],
        "language": census.facts["language"],
        "terms": kind,
    }
    table = total.select(DOCUMENT_FREQUENCIES.names).cast(DOCUMENT_FREQUENCIES)
    output = table.replace_schema_metadata({name: str(value) for name, value in about.items()})
    return dataclasses.replace(
        frequency_shard(total, about["documents"], occurrences_in(total)), outputs={_TABLE: output}
    )


def occurrences_in(counts: pa.Table) -> int:
    return pc.sum(counts["occurrences"], min_count=0).as_py()


def frequency_shard(counts: pa.Table, documents: int, occurrences: int) -> Result:
    return Result(
        tables={"counts": counts.select(["key", "documents", "occurrences"]), "spectrum": spectrum_of(counts)},
        facts={"documents": documents, "occurrences": occurrences},
    )


class _Part(NamedTuple):
    path: str
    size: int
    modified: float


def _find_parts(census: Staged, location: str, kind: str) -> Iterator[_Part]:
    found = files.list_files(FileSystems.join(location, _TABLE)) or files.list_files(location)
    paths = [path for path in found if path.endswith(".parquet") and not os.path.basename(path).startswith(".")]
    if not paths:
        raise InputError(f"--frequencies {location} is no folder with the table {_TABLE}")
    about, *others = map(_read_about, paths)
    if any(other != about for other in others) or about["parts"] != str(len(paths)):
        raise InputError(f"--frequencies {location} has {len(paths)} files that are not one whole table")
    if about["terms"] != kind and (about["terms"], kind) != (Ngrams.name, Stems.name):
        raise InputError(f"--frequencies {location} counts terms of the kind {about['terms']}; this run uses {kind}")
    if about["language"] != census.facts["language"]:
        raise InputError(
            f"--frequencies {location} is of a corpus in the language {about['language']}; "
            f"the documents are in {census.facts['language']} (--language overrides detection)"
        )
    for path in paths:
        file = FileSystems.get_filesystem(path).metadata(path)
        yield _Part(path, file.size_in_bytes, file.last_updated_in_seconds)


def _read_about(path: str) -> dict[str, str]:
    try:
        with files.open_for_arrow(path) as file:
            metadata = pq.read_schema(file).metadata or {}
        names = "format", "parts", "documents", "language", "terms"
        about = {name: metadata[name.encode()].decode() for name in names}
    except (KeyError, pa.ArrowInvalid):
        raise InputError(f"--frequencies: {path} is not a table {_TABLE} as keymatch writes it") from None
    if int(about["format"]) > _FORMAT:
        raise InputError(f"--frequencies: {path} is in a newer format; upgrade keymatch")
    return about


def _read_part(part: _Part, kind: StoredKind) -> Result:
    about = _read_about(part.path)
    with files.open_for_arrow(part.path) as file:
        stored = counts = pq.ParquetFile(file).read(DOCUMENT_FREQUENCIES.names)
    if about["terms"] != kind.name:
        counts = stored.filter(pc.invert(pc.match_substring(stored["term"], " ")))
    keys = pa.array(kind.keys_of(one_chunk(counts["term"])))
    shard = frequency_shard(counts.append_column("key", keys), int(about["documents"]), occurrences_in(counts))
    # Published whole, as the new result may replace the one that it came from.
    return dataclasses.replace(shard, outputs={_TABLE: stored.replace_schema_metadata(about)})
