"""The final combine's work: which edges become links, and how sure each is."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.assignment import local_selection, optimal_assignment
from keymatch.algorithms.matching.beliefs import allow_for_swaps, propagate_beliefs
from keymatch.algorithms.matching.calibration import GENERAL_MODEL, Model, calibrate
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.graph import Graph, Pairs
from keymatch.algorithms.matching.roster import Rosters
from keymatch.schemas.settings.match import LinkSettings

_PINNED = 150.0  # log odds that no text outweighs
# A link that a collection already has is this much likelier than an equally similar pair that nobody claims.
_CLAIMED = np.log(20)
_NEARLY_EQUAL = 0.95
_NEGLIGIBLE = -12  # log odds


@dataclass(frozen=True)
class Decisions:
    """All arrays but `links` and `withheld` have one value per edge of the graph."""

    graph: Graph
    scores: Array
    log_odds: Array  # against both ends being orphans
    confidences: Array
    is_pinned: Array
    links: Array
    withheld: Array  # would be links, but an end has copies that cannot be told apart


def decide(
    edges: Edges,
    rosters: Rosters,
    pinned: Pairs,
    claimed: Pairs,
    settings: LinkSettings,
    by_paper: bool,
    model: Model = GENERAL_MODEL,
) -> Decisions:
    """`edges` are sorted as a Graph's, and hold all pinned and claimed pairs."""
    graph = Graph(edges.documents, edges.abstracts, (len(rosters[0]), len(rosters[1])))
    known = np.zeros(len(graph))
    known[graph.find(*claimed)], known[graph.find(*pinned)] = _CLAIMED, _PINNED
    is_pinned = known == _PINNED
    sizes = max(1, int(rosters[0].is_searched.sum())), max(1, int(rosters[1].is_searched.sum()))
    log_odds = calibrate(graph, edges.evidence, sizes, known, settings.complete, model)

    scores = edges.f1 if by_paper else likelihood_score(edges.evidence)
    if by_paper:
        weights = scores
    elif settings.complete and min(sizes) >= _NEARLY_EQUAL * max(sizes):
        weights = _fit_weights(edges.evidence)
    else:
        weights = _link_weights(log_odds, settings.cut_off)
    weights = np.where(graph.touching(is_pinned), is_pinned, weights)
    is_local = settings.selection == "local" or (by_paper and settings.selection is None)
    chosen = (local_selection if is_local else optimal_assignment)(graph, weights)

    confidences = _confidences(graph, log_odds, chosen)
    confidences[is_pinned] = 1
    chosen = chosen[confidences[chosen] >= settings.cut_off]
    if not by_paper:
        # Now and then a pair that is more likely right than wrong is no part of the one likeliest matching.
        is_likely = (confidences >= max(settings.cut_off, 0.5)) & ~graph.touching(chosen)
        chosen = np.sort(np.append(chosen, local_selection(graph, np.where(is_likely, confidences, 0))))
    is_guess = np.maximum(rosters[0].copies[graph.documents[chosen]], rosters[1].copies[graph.abstracts[chosen]]) > 1
    return Decisions(graph, scores, log_odds, confidences, is_pinned, chosen[~is_guess], chosen[is_guess])


def _fit_weights(evidence: Array) -> Array:
    """Where every item is linked, the question is no longer whether two belong together, but which way round.

    The plain likelihood tells that better than the calibrated odds do. A longer abstract has more say.
    """
    return (evidence["word_likelihood"] + 0.15 * evidence["pair_likelihood"]) * np.sqrt(evidence["abstract_words"])


def _link_weights(log_odds: Array, cut_off: float) -> Array:
    """The likeliest matching has the highest sum of log odds. A cut-off below a half admits less likely edges."""
    if cut_off >= 0.5:
        return log_odds
    # Positive for every edge, yet too small for a weak one to displace a likely one.
    return np.where(log_odds > np.log(cut_off + 1e-300), np.logaddexp(0, log_odds), 0)


def _confidences(graph: Graph, log_odds: Array, chosen: Array) -> Array:
    is_chosen = np.zeros(len(graph), np.bool_)
    is_chosen[chosen] = True
    counted = np.flatnonzero((log_odds > _NEGLIGIBLE) | is_chosen)
    contest, confidences = graph.take(counted), np.zeros(len(graph), np.float32)
    chances = propagate_beliefs(contest, log_odds[counted])
    chances = allow_for_swaps(contest, log_odds[counted], chances, np.flatnonzero(is_chosen[counted]))
    # Processors differ in the last digits.
    confidences[counted] = chances.round(4)
    return confidences
