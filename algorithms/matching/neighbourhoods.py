"""Statistics of the part of a run that is like a given pair: in its subject, its language and its length.

Values spread along the best candidate edges, as in a random walk, so unrelated records never meet.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.graph import Graph

_STEPS = 12
_MOST_ITEMS = 500  # about what a walk of that length reaches
_TINY = np.float32(1e-12)
# Lengths whose logs vary by less than this are one kind of text.
_LENGTH_VARIANCE = 0.35


class Neighbourhoods:
    """One for each document of a graph. An edge lets values pass in proportion to its `conductance`."""

    def __init__(self, graph: Graph, conductance: Array) -> None:
        self.graph, (documents, abstracts) = graph, graph.shape
        starts = np.searchsorted(graph.documents, np.arange(documents + 1))
        # Each edge's part in its document, and in its abstract.
        self.parts = [
            (conductance / np.bincount(items, conductance, count)[items]).astype(np.float32)
            for items, count in graph.sides()
        ]
        outward, self._back = (csr_array((part, graph.abstracts, starts), graph.shape) for part in self.parts)
        self._outward = outward.T
        joined = csr_array(
            (conductance, graph.abstracts + documents, np.pad(starts, (0, abstracts), "edge")), (sum(graph.shape),) * 2
        )
        count, components = connected_components(joined, directed=False)
        # Per edge: the documents, and the abstracts, that its statistics rest on.
        self.sizes = [
            np.minimum(np.bincount(own, minlength=count), _MOST_ITEMS).astype(np.float32)[components[graph.documents]]
            for own in (components[:documents], components[documents:])
        ]
        self._document_masses = self.spread(graph.documents, [self.parts[0]])[0]

    def spread(self, documents: Array, columns: Sequence[Array], steps: int = _STEPS) -> Array:
        """Values that start at `documents`, as they end up at each document. Only their ratios have a meaning."""
        masses = np.empty((self.graph.shape[0], len(columns)), np.float32)
        for at, column in enumerate(columns):
            masses[:, at] = np.bincount(documents, column, len(masses))
        for _ in range(steps):
            masses = self._back @ (self._outward @ masses)
        return np.ascontiguousarray(masses.T)

    def wide_mean(self, values: Array) -> Array:
        """For each edge, a mean over the abstracts of a neighbourhood several times the usual size."""
        sums, masses = self.spread(self.graph.documents, [values * self.parts[1], self.parts[1]], 4 * _STEPS)
        return (sums / np.maximum(masses, _TINY)).take(self.graph.documents)

    def totals(self, documents: Array, columns: Sequence[Array]) -> list[Array]:
        """For each edge, about what each column adds up to in its neighbourhood."""
        return [self.total(masses) for masses in self.spread(documents, columns)]

    def total(self, masses: Array) -> Array:
        """The same from a row of `spread`."""
        return (masses / np.maximum(self._document_masses, _TINY)).take(self.graph.documents) * self.sizes[0]


class Sample:
    """Weighted observations at `documents`, each of a text with a log length. `own_lengths` are the edges' own.

    Where a neighbourhood mixes lengths, such as titles and abstracts, its mean is a regression on the length.
    """

    def __init__(
        self, neighbourhoods: Neighbourhoods, documents: Array, weights: Array, lengths: Array, own_lengths: Array
    ) -> None:
        self._neighbourhoods, self._documents, self._weights = neighbourhoods, documents, weights
        self._lengths, self._at = lengths, neighbourhoods.graph.documents
        masses, sums, squares = neighbourhoods.spread(documents, [weights, weights * lengths, weights * lengths**2])
        self._masses = np.maximum(masses, _TINY)
        self._mean_length = sums / self._masses
        variance = np.maximum(squares / self._masses - self._mean_length**2, 0)
        self._slope_per_covariance = variance / (variance**2 + _LENGTH_VARIANCE**2)
        reach = 2 * np.sqrt(variance).take(self._at)
        self._distances = np.clip(own_lengths - self._mean_length.take(self._at), -reach, reach)
        self.sizes = neighbourhoods.total(masses)

    def means(self, values: Array) -> Array:
        """For each edge of the graph."""
        return self._regress(*self._spread([values, values * self._lengths]))[0]

    def moments(self, columns: Sequence[Array]) -> list[tuple[Array, Array]]:
        """For each edge of the graph, each column's mean and variance."""
        spread = self._spread([one for values in columns for one in (values, values * self._lengths, values**2)])
        moments = []
        for means, products, squares in spread.reshape(len(columns), 3, -1):
            expected, explained = self._regress(means, products)
            moments.append((expected, np.maximum(squares - means**2 - explained, 0).take(self._at)))
        return moments

    def _spread(self, columns: Sequence[Array]) -> Array:
        return self._neighbourhoods.spread(self._documents, [self._weights * one for one in columns]) / self._masses

    def _regress(self, means: Array, products: Array) -> tuple[Array, Array]:
        """The mean at each edge's length, and the variance that length explains."""
        covariances = products - means * self._mean_length
        slopes = covariances * self._slope_per_covariance
        return means.take(self._at) + slopes.take(self._at) * self._distances, slopes * covariances
