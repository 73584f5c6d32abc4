"""The share of each side that has a partner, estimated in each neighbourhood.

Expectation-maximisation changes the shares alone, never the weight of any evidence. So a low first estimate cannot
teach the model that true pairs are non-matches.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.neighbourhoods import Neighbourhoods, Sample
from keymatch.algorithms.threads import in_threads

_STEPS = 6


class Shares(NamedTuple):
    """Each has a value per edge."""

    documents: Array
    abstracts: Array

    def prior(self, takes_many: Array) -> Array:
        """What they add to the log odds that two items belong together, rather than both being orphans."""
        free_documents = np.where(takes_many, 1, 1 - self.documents)
        return np.log(np.maximum(self.documents, self.abstracts) / (free_documents * (1 - self.abstracts)))


def estimate_shares(
    neighbourhoods: Neighbourhoods,
    lengths: tuple[Array, Array],
    takes_many: Array,
    chances_under: Callable[[Array], Array],
) -> Shares:
    """`lengths` are the log lengths of each edge's texts; `chances_under` gives each edge's chance under a prior."""
    graph, sizes = neighbourhoods.graph, neighbourhoods.sizes
    samples = in_threads(
        lambda side: Sample(neighbourhoods, graph.documents, neighbourhoods.parts[side], lengths[side], lengths[side]),
        range(2),
        len(graph),
    )

    def estimate(chances: Array, side: int) -> Array:
        (items, count), size = graph.sides()[side], sizes[side]
        has_partner = np.minimum(np.bincount(items, chances, count), 1).astype(np.float32).take(items)
        # As if the smaller side had one more item with a partner, and each side one more without.
        more = np.minimum(*sizes) / size
        return (np.clip(samples[side].means(has_partner), 0, 1) * size + more) / (size + 1 + more)

    shares = Shares(*np.full((2, len(graph)), 0.5, np.float32))
    for _ in range(_STEPS):
        chances = chances_under(shares.prior(takes_many))
        shares = Shares(*in_threads(functools.partial(estimate, chances), range(2), len(graph)))
    return shares


def overall_prior(graph: Graph, log_odds: Array, sizes: tuple[int, int]) -> float:
    """`Shares.prior` for two whole collections of these sizes."""
    prior = 0.0
    for _ in range(_STEPS // 2):
        links = propagate_beliefs(graph, log_odds + prior, rounds=2).sum()
        documents, abstracts = (np.float64((min(links, size) + 1) / (size + 2)) for size in sizes)
        prior = float(Shares(documents, abstracts).prior(False))  # type: ignore[arg-type]
    return prior
