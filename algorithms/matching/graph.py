"""The sparse bipartite graph of candidate pairs."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.top_k import top_per_item

Pairs = tuple[Array, Array]  # documents, and the abstract of each


@dataclass(frozen=True)
class Graph:
    """Edges sorted by document, then abstract. Items are numbered in the order of their ids, which settles ties."""

    documents: Array
    abstracts: Array
    shape: tuple[int, int]

    def __len__(self) -> int:
        return len(self.documents)

    def sides(self) -> tuple[tuple[Array, int], tuple[Array, int]]:
        return (self.documents, self.shape[0]), (self.abstracts, self.shape[1])

    def take(self, edges: Array | slice) -> "Graph":
        return Graph(self.documents[edges], self.abstracts[edges], self.shape)

    def find(self, documents: Array, abstracts: Array) -> Array:
        """The edge of each pair, or -1."""
        codes, wanted = pair_codes(self.documents, self.abstracts), pair_codes(documents, abstracts)
        edges = np.searchsorted(codes, wanted)
        return np.where(np.append(codes, -1)[edges] == wanted, edges, -1)

    def rivals(self, weights: Array) -> list[Array]:
        """For each edge, the best other edge at its document, and at its abstract; -1 where there is none."""
        rivals = []
        for items, count in self.sides():
            first, second = top_per_item(items, count, weights, 2)[items].T
            rivals.append(np.where(first == np.arange(len(self)), second, first))
        return rivals

    def rival_weights(self, weights: Array) -> list[Array]:
        """The weights of `rivals`; 0 where there is none."""
        return [np.append(weights, 0)[rivals] for rivals in self.rivals(weights)]

    def among_best(self, weights: Array, limit: int) -> list[Array]:
        """Marks the `limit` heaviest edges of each document, and those of each abstract."""
        marks = np.zeros((2, len(self) + 1), np.bool_)
        for flags, (items, count) in zip(marks, self.sides(), strict=True):
            flags[top_per_item(items, count, weights, limit)] = True
        return list(marks[:, :-1])

    def exclusive(self, takes_many: Array) -> "Graph":
        """The same edges, but each one that is marked gets a document to itself, so that it shuts no other out."""
        if not takes_many.any():
            return self
        documents = np.cumsum(takes_many | (np.diff(self.documents, prepend=-1) > 0), dtype=np.int32) - 1
        return Graph(documents, self.abstracts, (int(documents[-1]) + 1, self.shape[1]))

    def touching(self, edges: Array) -> Array:
        """Marks the edges that have an end in common with any of `edges`, those included."""
        touches = np.zeros(len(self), np.bool_)
        for items, count in self.sides():
            is_taken = np.zeros(count, np.bool_)
            is_taken[items[edges]] = True
            touches |= is_taken[items]
        return touches


def pair_codes(documents: Array, abstracts: Array) -> Array:
    """Integers that sort as the pairs do."""
    return documents.astype(np.int64) << 32 | abstracts


def pairs_of(codes: Array) -> Pairs:
    return (codes >> 32).astype(np.int32), (codes & 0xFFFFFFFF).astype(np.int32)
