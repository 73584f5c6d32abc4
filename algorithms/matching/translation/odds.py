"""The odds that a document and an abstract in another language belong together.

Each pair of languages is calibrated by itself, by the same two steps as a run in one language, on networks of its own.
"""

import functools
from collections.abc import Iterator

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.calibration import Model, calibrate
from keymatch.algorithms.matching.contenders import JudgedEdges
from keymatch.algorithms.matching.features import Columns, Measures
from keymatch.algorithms.matching.graph import Graph, Pairs, pair_codes
from keymatch.algorithms.matching.translation.passages import EmbedPassages, second_opinion

_OF_THE_WORDS = (
    *("rare_found", "numbers_found", "numbers_missing", "pairs_found", "abstract_words", "document_words"),
    "crosses_groups",
)
_EVIDENCE = np.dtype([(name, np.float32) for name in ("cosine", "found", "few_texts", *_OF_THE_WORDS)])
_MEANINGS = 0.7  # their weight, beside that of the letters
_LINKED, _VERSION = 0.9, 0.8  # chances
_NEGLIGIBLE = -6  # log odds
_FEW_TEXTS, _TELLING_COSINE = 20, 0.12


def _similarities(evidence: Array) -> Columns:
    return {"log_cosine": np.log(1 + 100 * evidence["cosine"]), "log_found": np.log(1 + 20 * evidence["found"])}


def _own_features(evidence: Array) -> Columns:
    columns = {name: np.log(1 + evidence[name]) for name in _OF_THE_WORDS[:3] + _OF_THE_WORDS[4:6]}
    columns |= {name: np.sqrt(evidence[name]) for name in ("cosine", "pairs_found")}
    return columns | {name: evidence[name] for name in ("found", "few_texts")}


ACROSS_LANGUAGES = Measures(
    file="translation/fitted.json",
    similarities=_similarities,
    weights={"log_cosine": 2.0},
    own_features=_own_features,
    conductance=lambda evidence, edges: np.ones(len(edges), np.float32),
    compared={"odds": 3.0, "log_cosine": 0.06, "found": 0.006},
    detailed=("odds",),
    passed_on=("log_cosine", "found", "pairs_found"),
)


def by_languages(
    judged: JudgedEdges, likeness: Array, languages: tuple[Array, Array], is_linked: Array
) -> Iterator[tuple[Array, tuple[Array, Array], JudgedEdges]]:
    """For each pair of languages: its edges, its items, and those edges as a graph of their own.

    Documents that have an abstract already, `is_linked` for each edge, seldom have another, and so stand apart.
    """
    graph, measured = judged.graph, np.flatnonzero(likeness["letters"] > 0)
    kinds = (languages[0][graph.documents[measured]] << 16 | languages[1][graph.abstracts[measured]]) << 1
    kinds |= is_linked[measured]
    for kind in np.unique(kinds):
        edges = measured[kinds == kind]
        items, ends = zip(*(np.unique(own[edges], return_inverse=True) for own, _ in graph.sides()), strict=True)
        own = Graph(ends[0].astype(np.int32), ends[1].astype(np.int32), (len(items[0]), len(items[1])))
        evidence = _evidence_of(judged.evidence.take(edges), likeness[edges], own.shape)
        yield edges, (items[0], items[1]), JudgedEdges(own, evidence, *(flags[edges] for flags in judged[2:]))


def _evidence_of(words: Array, likeness: Array, sizes: tuple[int, int]) -> Array:
    evidence = np.empty(len(words), _EVIDENCE)
    for name in _OF_THE_WORDS:
        evidence[name] = words[name]
    evidence["few_texts"] = 1 / np.log(sum(sizes) + 1)
    for name, suffix in (("cosine", ""), ("found", "_found")):
        letters, meanings = (likeness[view + suffix].astype(np.float32) for view in ("letters", "meanings"))
        evidence[name] = np.where(meanings > 0, (1 - _MEANINGS) * letters + _MEANINGS * meanings, letters)
    return evidence


def has_link(judged: JudgedEdges, log_odds: Array, is_measured: Array) -> Array:
    """For each edge, whether words alone have given its document an abstract in its own language."""
    graph = judged.graph
    chances = propagate_beliefs(graph.exclusive(judged.takes_many), log_odds) * ~is_measured
    return (np.bincount(graph.documents, chances) > _LINKED)[graph.documents]


def across_languages(
    judged: JudgedEdges,
    log_odds: Array,
    likeness: Array,
    languages: tuple[Array, Array],
    complete: bool,
    embed: EmbedPassages | None = None,
    model: Model | None = None,
) -> Array:
    """Raises the `log_odds` that words alone have given. `languages` has a number for each item's."""
    log_odds, is_linked = log_odds.copy(), has_link(judged, log_odds, likeness["letters"] > 0)
    for edges, items, own in by_languages(judged, likeness, languages, is_linked):
        odds = calibrate(own, complete and not is_linked[edges[0]], ACROSS_LANGUAGES, model)
        odds -= _lack_of_evidence(own) * (not complete)
        if embed:
            odds += second_opinion(own.graph, own.takes_many, odds, functools.partial(_embed_among, embed, items))
        log_odds[edges] = np.maximum(log_odds[edges], odds)
    return log_odds


def _lack_of_evidence(judged: JudgedEdges) -> Array:
    """Among a few texts, chance alone gives one a lead over its rivals, and no decoy shows that."""
    shortfall = np.log(_TELLING_COSINE / judged.evidence["cosine"]).clip(0) * ~(judged.is_pinned | judged.is_claimed)
    return 4 * shortfall * min(_FEW_TEXTS / sum(judged.graph.shape), 1)


def _embed_among(embed: EmbedPassages, items: tuple[Array, Array], side: int, rows: Array) -> Array:
    return embed(side, items[side][rows])


def translated_versions(graph: Graph, log_odds: Array, languages: Array) -> Pairs:
    """Pairs of abstracts that sum up one document in different languages. `languages` are the abstracts'."""
    edges = np.flatnonzero(log_odds > _NEGLIGIBLE)
    kinds, slots = np.unique(pair_codes(graph.documents[edges], languages[graph.abstracts[edges]]), return_inverse=True)
    one_per_language = Graph(slots.astype(np.int32), graph.abstracts[edges], (len(kinds), graph.shape[1]))
    links = graph.take(edges[propagate_beliefs(one_per_language, log_odds[edges]) > _VERSION])
    repeats = np.flatnonzero(np.diff(links.documents) == 0)
    return links.abstracts[repeats], links.abstracts[repeats + 1]
