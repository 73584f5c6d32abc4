"""An encoder's view of whole passages, as a second opinion on the pairs that words leave in doubt."""

from collections.abc import Callable

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.translation.dictionary import centred, unit_rows

PASSAGE_CHARACTERS = 700
# Embedding is by far the slowest step, so its share of a large run is bounded.
_ALWAYS, _SHARE, _MOST = 2400, 0.04, 40_000
_IN_DOUBT = 0.01, 0.99
_FEWEST_PAIRS = 20
_SHIFT = 0.8  # of true pairs from their rivals, in standard deviations, beyond what words have told

# From a side and some of its items to the vectors of their openings.
EmbedPassages = Callable[[int, Array], Array]


def second_opinion(graph: Graph, takes_many: Array, log_odds: Array, embed: EmbedPassages) -> Array:
    """What the passages add to each edge's log odds."""
    chances, added = propagate_beliefs(graph.exclusive(takes_many), log_odds), np.zeros(len(graph))
    edges = np.flatnonzero((chances > _IN_DOUBT[0]) & (chances < _IN_DOUBT[1]))
    edges = edges[np.argsort(np.abs(chances[edges] - 0.5).round(4), kind="stable")]
    is_new = np.zeros(len(edges), np.int64)
    for ends, _ in graph.sides():
        is_new[np.unique(ends[edges], return_index=True)[1]] += 1
    edges = edges[np.cumsum(is_new) <= np.clip(_SHARE * sum(graph.shape), _ALWAYS, _MOST)]
    if len(edges) < _FEWEST_PAIRS:
        return added
    items = [np.unique(own[edges]) for own, _ in graph.sides()]
    vectors = _whitened(*(centred(embed(side, own)) for side, own in enumerate(items)))
    edges = np.flatnonzero(np.isin(graph.documents, items[0]) & np.isin(graph.abstracts, items[1]))
    rows = [np.searchsorted(own, ends[edges]) for own, (ends, _) in zip(items, graph.sides(), strict=True)]
    cosines = np.einsum("ij,ij->i", vectors[0][rows[0]], vectors[1][rows[1]])
    # Likelier pairs are more alike anyway. Only what goes beyond that is news.
    expected = np.column_stack([np.ones(len(edges)), chances[edges], np.clip(log_odds[edges], -8, 4)])
    news = cosines - expected @ np.linalg.lstsq(expected, cosines)[0]
    added[edges] = _SHIFT * np.clip(news / max(news.std(), 1e-6), -3, 3)
    return added


def _whitened(documents: Array, abstracts: Array) -> list[Array]:
    """A collection's few broad subjects would otherwise drown what tells its texts apart."""
    both = np.concatenate([documents, abstracts]).astype(np.float64)
    variances, axes = np.linalg.eigh(both.T @ both)
    # With few texts, the small variances are not known.
    scales = (variances.clip(0) + variances.mean() * (0.1 + len(axes) / len(both))) ** -0.4
    return [unit_rows(own @ (axes * scales)) for own in (documents, abstracts)]
