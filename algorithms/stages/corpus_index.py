"""Numbers the items, sets copies aside, and looks up the pairs that people have named. It reads ids, never texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.matching.background import Background
from keymatch.algorithms.matching.constraints import Constraints, resolve_constraints
from keymatch.algorithms.matching.id_index import SIDES, IdIndex, IdIndexes, have_words, searched_texts
from keymatch.algorithms.matching.scope import first_scope
from keymatch.algorithms.matching.translation.vectors import Vectors
from keymatch.algorithms.matching.updates import Changes, Snapshot
from keymatch.algorithms.stages.batches import DocumentBatch, TokenizedBatch
from keymatch.algorithms.stages.corpus import SideTable, rejects_of
from keymatch.algorithms.stages.frequencies import IN_ABSTRACTS, FrequencyShard, frequencies_of
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess, Staged, of_kind
from keymatch.algorithms.text.terms import Stems
from keymatch.algorithms.threads import in_threads
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.schemas.tables.ingest import LINKS


@dataclass(frozen=True)
class StoredLinks(Staged):
    """From `ingest`. Of exact copies, the one that has a link keeps it."""

    links: Bulk[pa.Table]


@dataclass(frozen=True)
class StoredItems(Staged):
    """From `ingest`, if it has kept the last run's edges."""

    snapshot: Bulk[Snapshot]


@dataclass(frozen=True)
class StoredVectors(Staged):
    """From `ingest`: what the encoder has given the last run."""

    vectors: Bulk[Vectors]


@dataclass(frozen=True)
class Numbering:
    by_batch: Mapping[str, Array]
    groups: tuple[Array, Array]  # of each side's items
    have_words: tuple[Array, Array]
    abstract_places: Array  # among the rows of all batches of abstracts, in their order
    abstract_offsets: Array  # of those batches


@dataclass(frozen=True)
class CorpusIndex(Staged):
    id_indexes: Bulk[IdIndexes]
    numbering: Bulk[Numbering]
    constraints: Bulk[Constraints]
    unchecked: Bulk[pa.Table] | None  # an audit's claims that cannot be checked
    changes: Bulk[Changes] | None  # since the last run
    abstracts: Bulk[Sequence[TokenizedBatch]]
    frequencies: Bulk[Sequence[FrequencyShard]]
    texts: int  # distinct ones, on both sides
    has_fields: bool  # whether any abstract has
    keeps_fields: bool  # of documents: also for abstracts that a later run may bring
    vectors: tuple[Bulk[Vectors], ...]


def index_corpus(results: Sequence[Staged], many_abstracts: bool, is_audit: bool) -> CorpusIndex:
    """From all batches, frequencies and tables of pairs."""
    tables, stored_links = of_kind(results, SideTable), of_kind(results, StoredLinks)
    named = {table.name: table.rows.get() for table in tables}
    pinned = named.get("pinned", PAIRS.empty_table())
    links = stored_links[0].links.get() if stored_links else LINKS.empty_table()
    batches = {side: [one for one in of_kind(results, TokenizedBatch) if one.side == side] for side in SIDES}
    by_batch: dict[str, Array] = {}

    def index_side(side: str) -> tuple[IdIndex, Array, Array]:
        members = [batch.members.get() for batch in batches[side]]
        apart, preferred = (one_chunk(table[f"{side}_id"]) for table in (pinned, links))
        id_index, places = IdIndex.of(pa.concat_tables(members), apart, preferred)
        numbers, offsets = np.empty(len(places), np.int32), offsets_of(np.array([len(part) for part in members]))
        numbers[places] = np.arange(len(places))
        by_batch.update(zip((batch.key for batch in batches[side]), np.split(numbers, offsets[1:-1]), strict=True))
        return id_index, places, offsets

    documents, abstracts = map(index_side, SIDES)
    id_indexes = documents[0], abstracts[0]
    sources = (batch.source for own in batches.values() for batch in own if batch.source)
    constraints, outputs, unchecked = resolve_constraints(
        named,
        {table.name: table.location for table in tables},
        id_indexes,
        many_abstracts,
        rejects_of(sources) if is_audit else None,
        is_growing=bool(stored_links),
    )
    changes = None
    for items in of_kind(results, StoredItems):
        scope = first_scope(id_indexes, constraints)
        for batch in batches["document"]:
            scope.document[by_batch[batch.key]] &= isinstance(batch, DocumentBatch)
        changes = Bulk(Changes.since(items.snapshot.get(), links, id_indexes, scope))
    groups, has_fields = (id_indexes[0].groups, id_indexes[1].groups), any(one.fields for one in batches["abstract"])
    return CorpusIndex(
        id_indexes=Bulk(id_indexes),
        numbering=Bulk(Numbering(by_batch, groups, have_words(id_indexes), *abstracts[1:])),
        constraints=Bulk(constraints),
        unchecked=None if unchecked is None else Bulk(unchecked),
        changes=changes,
        abstracts=Bulk(batches["abstract"]),
        frequencies=Bulk(of_kind(results, FrequencyShard)),
        texts=searched_texts(id_indexes),
        has_fields=has_fields,
        keeps_fields=has_fields or bool(stored_links),
        vectors=tuple(stored.vectors for stored in of_kind(results, StoredVectors)),
        output=Output.of(outputs, {"documents": len(id_indexes[0]), "abstracts": len(id_indexes[1])}),
    )


def shards_of(index: CorpusIndex, kind: str) -> list[FrequencyShard]:
    return [shard for shard in index.frequencies.get() if shard.kind == kind]


@PerProcess
def load_background(index: CorpusIndex) -> Background:
    documents, abstracts = in_threads(frequencies_of, [shards_of(index, kind) for kind in (Stems.name, IN_ABSTRACTS)])
    return Background(documents, abstracts, index.texts)
