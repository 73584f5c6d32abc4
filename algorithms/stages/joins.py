"""A search whose index does not fit a worker, as two joins.

A batch of documents sends its terms to the index's partitions, and gets their postings back. It then sends its
candidates to the abstracts' batches, and gets their tokens back. So it finds just what the whole index would give.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array, rows_by_part
from keymatch.algorithms.hashing import KeyIndex, shard_of
from keymatch.algorithms.matching.edges import Candidates
from keymatch.algorithms.matching.index import InvertedIndex
from keymatch.algorithms.matching.records import Records
from keymatch.algorithms.stages.batches import DocumentBatch, TokenizedBatch
from keymatch.algorithms.stages.corpus_index import load_background
from keymatch.algorithms.stages.results import Bulk, Staged, of_kind
from keymatch.algorithms.stages.routes import load_plan, records_of, searched_abstracts
from keymatch.algorithms.stages.scoring import BatchSearch
from keymatch.algorithms.stages.searches import Search

_ONE_PARTITION = threading.Lock()  # in a process at a time, however many threads it has


@dataclass(frozen=True)
class Postings(Staged):
    key: str  # of the partition or the batch that they go to
    postings: Bulk[Array]


@dataclass(frozen=True)
class Request(Staged):
    """For the postings of terms, or the tokens of abstracts."""

    key: str  # the number of a partition, or of a batch of abstracts
    sender: str
    wanted: Bulk[Array]


@dataclass(frozen=True)
class BatchCandidates(Staged):
    key: str
    batch: DocumentBatch
    candidates: Bulk[Candidates]


@dataclass(frozen=True)
class Abstracts(Staged):
    key: str  # of the batch that asked for them
    numbered_records: Bulk[tuple[Array, Records]]


def partition_terms(batch: TokenizedBatch, search: Search) -> Iterator[Postings | Request]:
    """Abstracts send their postings, and documents ask for those of their terms."""
    if search.partitions == 1:
        return
    if not isinstance(batch, DocumentBatch):
        postings = searched_abstracts(batch, search)[2]
        for partition, part in _split(postings, shard_of(postings["key"], search.partitions)):
            yield Postings(partition, part)
    elif not (own := BatchSearch(batch, search)).is_idle():
        keys = np.concatenate([query.terms.keys for query in own.queries])
        keys = keys[KeyIndex(len(keys) // 2).add(keys)[1]]
        keys = keys[load_background(search.index).abstracts.document_frequencies(keys) <= search.reach.max_frequency]
        for partition, part in _split(keys, shard_of(keys, search.partitions)):
            yield Request(partition, batch.key, part)


def look_up_terms(messages: Sequence[Postings | Request]) -> Iterator[Postings]:
    with _ONE_PARTITION:
        index = InvertedIndex([part.postings.get() for part in of_kind(messages, Postings)])
        for request in of_kind(messages, Request):
            if len(found := index.postings_for(request.wanted.get())):
                yield Postings(request.sender, Bulk(found, is_message=True))


def find_candidates(messages: Sequence[Postings | DocumentBatch], search: Search) -> Iterator[BatchCandidates]:
    for batch in of_kind(messages, DocumentBatch):
        if search.partitions > 1 and not (own := BatchSearch(batch, search)).is_idle():
            index = InvertedIndex([part.postings.get() for part in of_kind(messages, Postings)])
            yield BatchCandidates(batch.key, batch, Bulk(own.candidates(index)))


def ask_for_abstracts(found: BatchCandidates, search: Search) -> Iterator[Request]:
    numbering, numbers = load_plan(search).numbering, np.unique(found.candidates.get().abstracts)
    batches = np.searchsorted(numbering.abstract_offsets, numbering.abstract_places[numbers], "right") - 1
    for batch, part in _split(numbers, batches):
        yield Request(batch, found.key, part)


def send_abstracts(requests: Sequence[Request], search: Search) -> Iterator[Abstracts]:
    plan, batch = load_plan(search), int(requests[0].key)
    records = records_of(plan.abstracts[batch], search)
    for request in requests:
        numbers = request.wanted.get()
        rows = plan.numbering.abstract_places[numbers] - plan.numbering.abstract_offsets[batch]
        yield Abstracts(request.sender, Bulk((numbers, records.take(rows)), is_message=True))


def score_candidates(messages: Sequence[BatchCandidates | Abstracts], search: Search) -> DocumentBatch:
    (found,) = of_kind(messages, BatchCandidates)
    abstracts = (part.numbered_records.get() for part in of_kind(messages, Abstracts))
    return BatchSearch(found.batch, search).scored(found.candidates.get(), *abstracts)


def _split(values: Array, parts: Array) -> Iterator[tuple[str, Bulk[Array]]]:
    for part, rows in enumerate(rows_by_part(parts, parts.max(initial=0) + 1)):
        if len(rows):
            yield str(part), Bulk(values.take(rows), is_message=True)
