"""The odds that a pair belongs together, calibrated on the run itself, without labels.

A logistic model fitted on other corpora gives a first guess. Since an item has one partner at most, most rivals of
a strong edge are known non-matches: they show what a near miss looks like in this corpus. Expectation-maximisation
refits the model to them, and learns how many items have a partner. A prior holds small runs to the first guess.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching import fitted
from keymatch.algorithms.matching.beliefs import propagate_beliefs, sigmoid
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.graph import Graph, best_edges

_NEIGHBOURS = 4
_MISSING_NEIGHBOUR = 0.8  # of the mean score of those that are there
_HOPELESS = -11  # log odds
_SURE = 0.9
_CAUTION, _WEAK = 0.5, -2.0  # log odds
_LITTLE_IN_COMMON, _WORDS_BY_CHANCE = 0.18, 2  # that share of the abstract's IDF, and that many words more
_STEPS, _STEPS_PER_SAMPLE = 12, 4
_WEIGHT_PRECISION, _INTERCEPT_PRECISION = 3.0, 0.3
_MOST_FITTED_EDGES = 30_000


@dataclass(frozen=True)
class Model:
    """Log odds of an edge, when half of the items have a partner: weights · (features - means) / scales + intercept."""

    means: Array
    scales: Array
    weights: Array
    intercept: float


_MEANS, _SCALES, _WEIGHTS = np.array([*fitted.FEATURES.values()]).T
GENERAL_MODEL = Model(_MEANS, _SCALES, _WEIGHTS, fitted.INTERCEPT)


def edge_features(
    graph: Graph, evidence: Array, sizes: tuple[int, int], is_linked: Array, edges: Array | slice = slice(None)
) -> Iterator[tuple[str, Array]]:
    """One column at a time, as all together would be the largest thing in memory."""
    near_document, near_abstract = _neighbour_scores(graph, likelihood_score(evidence), is_linked, edges)
    found = evidence[edges]
    yield "near_document", near_document
    yield "near_abstract", near_abstract
    for name in ("word_likelihood", "stem_likelihood", "pair_likelihood", "abstract_rarity"):
        yield name, found[name]
    for name in ("stems_found", "rarity_found"):
        yield name, -np.log(1.03 - found[name])
    for name in ("cosine", "pairs_found", "rare_pairs_found", "passages"):
        yield name, np.sqrt(found[name])
    for name in ("repeats_missing", "numbers_missing", "abstract_words", "document_mass"):
        yield name, np.log1p(found[name])
    # In a handful of texts no word is rare, so the same evidence means something else.
    smallness = np.float32(1 / np.log(sum(sizes) + 2))
    yield "small", np.full(len(found), smallness)
    yield "small_near", smallness * (near_document + near_abstract)
    for name in ("stem_likelihood", "rarity_found", "cosine"):
        yield f"small_{name}", smallness * found[name]


def _neighbour_scores(graph: Graph, scores: Array, is_linked: Array, edges: Array | slice) -> list[Array]:
    """The mean score of the best other non-matches at each end. Where a topic is crowded, a high score says less."""
    unlinked, sums, counts = np.where(is_linked, -np.inf, scores), [], []
    for items, count in graph.sides():
        best = best_edges(items, count, unlinked, _NEIGHBOURS + 1)
        best_scores, own = np.append(scores, 0)[best], items[edges]
        # Of one more than are needed, leave out the edge itself or else the weakest.
        left_out = np.maximum(unlinked[edges], best_scores[own, -1])
        sums.append(best_scores.sum(axis=1)[own] - left_out)
        counts.append(np.minimum((best >= 0).sum(axis=1)[own] - ~is_linked[edges], _NEIGHBOURS))
    missing = _MISSING_NEIGHBOUR * (sums[0] + sums[1]) / np.maximum(counts[0] + counts[1], 1)
    return [(total + (_NEIGHBOURS - count) * missing) / _NEIGHBOURS for total, count in zip(sums, counts, strict=True)]


def _weighted(columns: Array, weights: Array) -> Array:
    """Their product, without BLAS, whose threads cost more here than they save."""
    return np.einsum("ij,j->i", columns, weights.astype(columns.dtype))


def _newton_step(features: Array, chances: Array, log_odds: Array, weights: Array, precision: Array) -> Array:
    """One bounded step of logistic regression on soft labels; `log_odds` are those under the present `weights`."""
    predicted = sigmoid(log_odds)
    curvature = (features * (predicted * (1 - predicted))[:, None]).T @ features
    slope = _weighted(features.T, chances - predicted) - precision * weights
    step = np.linalg.solve(curvature + np.diag(precision), slope)
    step /= max(1, np.abs(step).max() / 2)
    # Where every edge is clear there is no curvature, and a full step could turn all odds around.
    change, shares = _weighted(features, step), (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64)

    def loss(share: float) -> Array:
        after = log_odds + share * change
        return np.sum(np.logaddexp(0, after) - chances * after) + precision @ (weights + share * step) ** 2 / 2

    before = loss(0)
    return weights + step * next((share for share in shares if loss(share) <= before), 0)


def base_rate(pairs: float, sizes: tuple[int, int]) -> float:
    """What the share of matched items adds to the log odds of an edge that is looked at alone."""
    return float(np.log((pairs + 1) / (min(sizes) + 1)))


def _prior(pairs: float, sizes: tuple[int, int]) -> float:
    """What it adds to the log odds that two items belong together rather than both being orphans."""
    orphans = np.maximum(np.array(sizes) - pairs, 0) + 1
    return float(np.log(max(sizes) * (pairs + 1) / orphans.prod()))


def calibrate(
    graph: Graph, evidence: Array, sizes: tuple[int, int], known: Array, complete: bool, model: Model = GENERAL_MODEL
) -> Array:
    """Each edge's log odds against both its ends being orphans.

    `sizes` count the distinct texts of each side. `known` adds log odds from outside the texts.
    """

    def describe(edges: Array, is_linked: Array) -> tuple[Array, Array]:
        """Standardised features, with a last column of ones, and the general model's log odds."""
        features = np.ones((len(edges), len(model.weights) + 1), np.float32, order="F")
        for at, (_, column) in enumerate(edge_features(graph, evidence, sizes, is_linked, edges)):
            features[:, at] = (column - model.means[at]) / model.scales[at]
        return features, _weighted(features, np.append(model.weights, model.intercept)).astype(np.float64)

    # An edge is judged as if it were the link, with all other edges as its neighbours. As an example of a non-match
    # it is described without the links at its ends, as it would look if those ends were orphans.
    is_linked = np.zeros(len(graph), np.bool_)
    guess = _first_guess(edge_features(graph, evidence, sizes, is_linked), model)
    scores = likelihood_score(evidence)
    open_edges = np.flatnonzero((guess + known > _HOPELESS) | (scores > np.maximum(*graph.rival_weights(scores))))
    contest, known_open = graph.take(open_edges), known[open_edges]
    features, general = describe(open_edges, is_linked)
    # Around the doubtful edges, a change of weights leaves the threshold where it is.
    doubt = sigmoid(general) * sigmoid(-general) + 1e-9
    centre = np.append(_weighted(features[:, :-1].T, doubt / max(doubt.sum(), 1e-9)), np.float32(0))
    features -= centre
    # The wider search looks among likely orphans alone, so its near misses have no known non-matches to match them.
    is_fair = evidence["found_late"][open_edges] == 0
    sample = np.flatnonzero(is_fair)[:: 1 + len(open_edges) // _MOST_FITTED_EDGES]
    precision = np.append(np.full(len(model.weights), _WEIGHT_PRECISION), _INTERCEPT_PRECISION)
    pairs, shift = min(sizes) * (1 if complete else 0.5), np.zeros(len(precision))
    for step in range(_STEPS):
        chances = propagate_beliefs(contest, general + _weighted(features, shift) + known_open + _prior(pairs, sizes))
        pairs = min(sizes) if complete else chances[is_fair | (chances > _SURE)].sum()
        if step % _STEPS_PER_SAMPLE == 0:
            is_linked[open_edges] = chances > 0.5
            examples, first_odds = describe(open_edges[sample], is_linked)
            examples -= centre
        alone = first_odds + _weighted(examples, shift) + base_rate(pairs, sizes)
        shift = _newton_step(examples, chances[sample], alone, shift, precision)
    guess[open_edges] = general + _weighted(features, shift)
    return _with_caution(guess, evidence) + known + _prior(pairs, sizes)


def _with_caution(log_odds: Array, evidence: Array) -> Array:
    """Three corrections. The first two lower the log loss on corpora left out of the fit.

    Two orphans look a little more alike than the known non-matches do. True pairs thin out faster among weak edges
    than a straight line says. And a pair with next to nothing in common is none, even if no other is left.
    """
    by_chance = np.minimum(_LITTLE_IN_COMMON + _WORDS_BY_CHANCE / np.maximum(evidence["abstract_words"], 1), 0.7)
    in_common = np.minimum(evidence["rarity_found"] / by_chance + 0.005, 1)
    return log_odds - _CAUTION - np.maximum(_WEAK - log_odds, 0) / 2 + 4 * np.log(in_common)


def _first_guess(features: Iterator[tuple[str, Array]], model: Model) -> Array:
    terms = (weight * column for (_, column), weight in zip(features, model.weights / model.scales, strict=True))
    return sum(terms, model.intercept - model.weights @ (model.means / model.scales))
