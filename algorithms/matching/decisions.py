"""The final combine's work: which edges become links, and how sure each is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.assignment import local_selection, optimal_assignment
from keymatch.algorithms.matching.beliefs import allow_for_swaps, propagate_beliefs
from keymatch.algorithms.matching.calibration import Model, calibrate
from keymatch.algorithms.matching.contenders import HOPELESS
from keymatch.algorithms.matching.contest import Bar, Contest
from keymatch.algorithms.matching.fields.agreement import total_of
from keymatch.algorithms.matching.fields.odds import with_fields
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.translation.odds import ACROSS_LANGUAGES, across_languages
from keymatch.algorithms.matching.translation.passages import EmbedPassages
from keymatch.algorithms.matching.word_measures import BY_WORDS
from keymatch.schemas.settings.match import LinkSettings

_NEARLY_EQUAL, _FEW, _PARAGRAPH_WORDS = 0.95, 0.02, 30
_NEGLIGIBLE = -12  # log odds


@dataclass(frozen=True)
class Decisions:
    """All arrays but `links` have one value per edge of the contest."""

    scores: Array
    log_odds: Array  # against both ends being orphans
    confidences: Array
    links: Array


def judge(
    contest: Contest, complete: bool, embed: EmbedPassages | None = None, models: Mapping[str, Model] | None = None
) -> Array:
    """Each edge's log odds, from its words, from the bridge between its languages, and from its fields.

    `models` stand in for the fitted ones, by their files.
    """
    log_odds, (places, judged), models = np.full(len(contest.graph), HOPELESS), contest.judged(), models or {}
    odds = calibrate(judged, complete, BY_WORDS, models.get(BY_WORDS.file))
    if contest.crosses_languages:
        likeness, model = contest.likeness[places], models.get(ACROSS_LANGUAGES.file)
        odds = across_languages(judged, odds, likeness, contest.languages, complete, embed, model)
    log_odds[places] = odds
    if contest.compares_fields:
        edges = np.flatnonzero((contest.bars == Bar.NONE) & ~contest.is_pinned)
        graph, agreement = contest.graph.take(edges), contest.agreement[edges]
        # A translated title differs whether or not the work does.
        is_foreign = contest.languages[0][graph.documents] != contest.languages[1][graph.abstracts]
        agreement["title"][is_foreign & (agreement["title"] < 0)] = 0
        graph = graph.exclusive(contest.takes_many[edges])
        log_odds[edges] = with_fields(
            graph, log_odds[edges], contest.has_texts[edges], agreement, contest.sizes, complete
        )
    return log_odds


def decide(
    contest: Contest, log_odds: Array, scores: Array, settings: LinkSettings, by_paper: bool = False
) -> Decisions:
    """`scores` are shown to users; `by_paper`, they also choose the links."""
    graph, is_pinned, is_open = contest.graph.exclusive(contest.takes_many), contest.is_pinned, contest.bars == Bar.NONE
    if by_paper:
        weights = scores
    elif settings.complete and not settings.many_abstracts and _is_permutation_of_papers(contest, log_odds):
        weights = _fit_weights(contest.evidence)
    else:
        weights = _link_weights(log_odds, settings.cut_off)
    weights = np.where(graph.touching(is_pinned), is_pinned, weights * is_open)
    is_local = settings.selection == "local" or (by_paper and settings.selection is None)
    chosen = (local_selection if is_local else optimal_assignment)(graph, weights)

    confidences = _confidences(graph, log_odds, chosen)
    confidences[is_pinned] = 1
    chosen = chosen[confidences[chosen] >= settings.cut_off]
    if not by_paper:
        # Now and then a pair that is more likely right than wrong is no part of the one likeliest matching.
        is_likely = (confidences >= max(settings.cut_off, 0.5)) & ~graph.touching(chosen)
        chosen = np.sort(np.append(chosen, local_selection(graph, np.where(is_likely, confidences, 0))))
    return Decisions(scores, log_odds, confidences, chosen)


def _is_permutation_of_papers(contest: Contest, log_odds: Array) -> bool:
    """Whether nearly every item gets a link, and long abstracts are all the evidence, as `_fit_weights` needs."""
    is_long = contest.evidence["abstract_words"] >= _PARAGRAPH_WORDS
    has_more = (total_of(contest.agreement) > 3) | (contest.likeness["letters"] > 0) & (log_odds > 0)
    is_by_words = has_more.sum() <= _FEW * min(contest.sizes)
    return min(contest.sizes) >= _NEARLY_EQUAL * max(contest.sizes) and 2 * is_long.sum() > len(is_long) and is_by_words


def _fit_weights(evidence: Array) -> Array:
    """Where every item is linked, the question is no longer whether two belong together, but which way round.

    The plain likelihood tells that better than the calibrated odds do. A longer abstract has more say.
    """
    return (evidence["word_likelihood"] + 0.15 * evidence["pair_likelihood"]) * np.sqrt(evidence["abstract_words"])


def _link_weights(log_odds: Array, cut_off: float) -> Array:
    """The likeliest matching has the highest sum of log odds. A cut-off below a half admits less likely edges."""
    if cut_off >= 0.5:
        return np.maximum(log_odds, 0)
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
