"""Document frequencies: counted per batch, added up per shard, and looked up by key."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.text.terms import Terms, count_terms


def count_frequencies(terms: Terms) -> pa.Table:
    """`key`, `term`, `documents` and `occurrences` of each distinct term."""
    bags = count_terms(terms)
    return add_bags(bags.keys, bags.counts, lambda entries: terms.labels(bags.firsts[entries]))


def add_bags(keys: Array, counts: Array, labels: Callable[[Array], pa.Array]) -> pa.Table:
    """The same from each text's distinct keys and their counts."""
    numbers, firsts = KeyIndex(len(keys) // 4).add(keys)
    return pa.table(
        {
            "key": keys[firsts],
            "term": labels(firsts),
            "documents": np.bincount(numbers, minlength=len(firsts)),
            "occurrences": np.bincount(numbers, counts, len(firsts)).astype(np.int64),
        }
    )


def no_labels(positions: Array) -> pa.Array:
    return pa.nulls(len(positions))


def add_frequencies(parts: Sequence[pa.Table]) -> pa.Table:
    """The sum of several counts."""
    table = pa.concat_tables(parts)
    numbers, firsts = KeyIndex(len(table) // 4).add(table["key"].to_numpy())
    totals = {
        name: np.bincount(numbers, table[name].to_numpy(), len(firsts)).astype(np.int64)
        for name in ("documents", "occurrences")
    }
    return pa.table({"key": table["key"].take(firsts), "term": table["term"].take(firsts), **totals})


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
        self._counts = [
            np.append(counts[name].to_numpy(), 0).astype(np.float32) for name in ("documents", "occurrences")
        ]

    @classmethod
    def of(cls, terms: Terms) -> "Frequencies":
        """The frequencies of a corpus that is one batch."""
        return cls(count_frequencies(terms), len(terms.offsets) - 1, len(terms.keys))

    def document_frequencies(self, keys: Array) -> Array:
        """The documents that have each term; 0 for one that the table lacks."""
        return self._counts[0].take(self._index.find(keys))

    def look_up(self, keys: Array) -> tuple[Array, Array]:
        """Each term's document frequency, and its occurrences."""
        numbers = self._index.find(keys)
        return self._counts[0].take(numbers), self._counts[1].take(numbers)
