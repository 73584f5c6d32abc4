"""Document frequencies: counted per batch, added up per shard, and looked up by key."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.text.terms import Terms, count_terms


def count_frequencies(terms: Terms) -> pa.Table:
    """`key`, `term`, `documents` and `occurrences` of each distinct term."""
    bags = count_terms(terms)
    numbers, firsts = KeyIndex(len(bags.keys) // 4).add(bags.keys)
    return pa.table(
        {
            "key": bags.keys[firsts],
            "documents": np.bincount(numbers, minlength=len(firsts)).astype(np.int32),
            "occurrences": np.bincount(numbers, bags.counts, len(firsts)).astype(np.int64),
            "term": terms.labels(bags.firsts[firsts]),
        }
    )


def add_frequencies(parts: Sequence[pa.Table]) -> pa.Table:
    """The sum of several counts, sorted by key."""
    table = pa.concat_tables(parts)
    keys = table["key"].to_numpy()
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys.take(order), prepend=np.uint64(0)))

    def total(name: str) -> Array | pa.ChunkedArray:
        if name in ("key", "term"):
            return table[name].take(order.take(starts))
        counts = table[name].to_numpy()
        return np.diff(np.cumsum(counts.take(order)).take(np.append(starts, len(keys))[1:] - 1), prepend=0)

    return pa.table([total(name) for name in table.column_names], table.schema)


def spectrum_of(counts: pa.Table) -> pa.Table:
    """How many `terms` occur in each number of `documents`."""
    documents, terms = np.unique(counts["documents"].to_numpy(), return_counts=True)
    return pa.table({"documents": documents, "terms": terms})


def cut_off(spectra: pa.Table, limit: int) -> int:
    """The lowest number such that at most `limit` terms occur in more documents than that."""
    ordered = spectra.sort_by([("documents", "descending")])
    too_many = np.flatnonzero(np.cumsum(ordered["terms"].to_numpy()) > limit)
    return ordered["documents"][too_many[0]].as_py() if len(too_many) else 0


class Frequencies:
    """A table of counts, ready for look-ups."""

    def __init__(self, counts: pa.Table, documents: int, occurrences: int) -> None:
        self.documents, self.occurrences = documents, occurrences
        self._index = KeyIndex.of(counts["key"].to_numpy())
        # The extra last value answers for unknown terms, whose number is -1.
        columns = (name for name in ("documents", "occurrences") if name in counts.column_names)
        self._counts = [np.append(counts[name].to_numpy().astype(np.float32), np.float32(0)) for name in columns]

    @classmethod
    def of(cls, terms: Terms) -> "Frequencies":
        """The frequencies of a corpus that is one batch."""
        return cls(count_frequencies(terms), len(terms.offsets) - 1, len(terms.keys))

    def document_frequencies(self, keys: Array) -> Array:
        """The documents that have each term; 0 for one that the table lacks."""
        return self._counts[0].take(self._index.find(keys))

    def for_kernels(self) -> tuple[Array, Array]:
        """The slots for `number_of`, and the document frequency at each number."""
        return self._index.slots, self._counts[0]

    def look_up(self, keys: Array) -> tuple[Array, Array]:
        """Each term's document frequency, and its occurrences."""
        numbers = self._index.find(keys)
        return self._counts[0].take(numbers), self._counts[1].take(numbers)
