"""The odds that a pair belongs together, calibrated on the run itself, without labels.

A first network judges each edge by its evidence and its rivals. It also judges decoys: each item's next candidate
once its best is taken away, which shows how an orphan scores here. A second network corrects the first from where
the edge stands between the decoys and the likely links of its neighbourhood. Both were fitted on other corpora.
"""

import functools
import json
from collections.abc import Callable
from importlib import resources
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.features import Columns, Similarities, own_features
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.neighbourhoods import Neighbourhoods, Sample
from keymatch.algorithms.matching.network import Network
from keymatch.algorithms.matching.roster import SIDES
from keymatch.algorithms.matching.shares import estimate_shares

HOPELESS = -30.0  # log odds
_PINNED = 150.0  # log odds that no text outweighs
_CLAIMED = np.log(20)  # a first guess at what a collection's own link says, which the second network corrects
_CONTENDERS = 3  # per item
_EDGES_AT_ONCE = 1 << 13
_LARGEST_ODDS = 15  # in logs, as an input
# What is compared with the neighbourhood, and its usual variance, for neighbourhoods that are too small to tell.
_COMPARED = {"odds": 3.0, "log_likelihood": 0.05, "log_flat_cosine": 0.06, "idf_found": 0.006, "pair_likelihood": 0.03}
_KEPT_FOR_SECOND = (
    *("log_likelihood", "log_flat_cosine", "log_cosine", "abstract_words", "document_words", "few_texts", "takes_many"),
    *(f"{side}_{name}" for side in SIDES for name in ("log_likelihood_lead_over_rest", "few_rivals")),
)


class Model(NamedTuple):
    first: Network
    second: Network


@functools.cache
def fitted_model() -> Model:
    """Written by benchmarks/fit_matching.py."""
    stored = json.loads(resources.files(__package__).joinpath("fitted.json").read_bytes())
    return Model(Network.of(stored["first"]), Network.of(stored["second"]))


class JudgedEdges(NamedTuple):
    graph: Graph
    evidence: Array
    takes_many: Array  # the edge's document may have several abstracts
    is_claimed: Array
    is_pinned: Array


def calibrate(edges: JudgedEdges, complete: bool, model: Model | None = None) -> Array:
    """Each edge's log odds against both its ends being orphans."""
    if not len(edges.graph):
        return np.zeros(0)
    model, run = model or fitted_model(), Calibration(edges)
    columns, odds, prior = run.second_inputs(run.judge(model.first), run.judge(model.first, decoys=True))
    odds += np.concatenate([model.second(_rows(columns, part)) for part in _parts(len(odds))])
    if complete:
        prior = np.maximum(prior, np.log(np.minimum(*run.neighbourhoods.sizes) + 1) + 2)
    log_odds = HOPELESS + run.scores.astype(np.float64)
    log_odds[run.contenders] = np.maximum(odds + prior, log_odds[run.contenders])
    return np.where(run.crosses_groups, -np.inf, log_odds)


def _parts(size: int) -> list[slice]:
    """Small enough for the processor's cache."""
    return [slice(start, start + _EDGES_AT_ONCE) for start in range(0, max(size, 1), _EDGES_AT_ONCE)]


def _rows(columns: Columns, rows: slice | Array) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


class Calibration:
    """The steps of `calibrate`, which the fit shares. No step looks further than a connected part of the graph."""

    def __init__(self, edges: JudgedEdges) -> None:
        graph, evidence, takes_many, is_claimed, is_pinned = edges
        self.graph, self.evidence, self.takes_many = graph, evidence, takes_many
        self.similarities = Similarities.of(evidence)
        self.scores = scores = self.similarities.overall
        self.crosses_groups = evidence["crosses_groups"] > 0
        self._is_best = graph.among_best(scores, 1)
        self._is_top = self._is_best[1] & (self._is_best[0] | takes_many)
        self.decoys = np.flatnonzero(np.logical_or(*graph.among_best(np.where(self._is_top, -np.inf, scores), 1)))

        is_contender = np.logical_or(*graph.among_best(scores, _CONTENDERS)) | is_claimed | is_pinned
        # An item whose best candidates are all taken, or in other groups, still gets its turn.
        is_taken = graph.exclusive(takes_many).touching(self._is_top & ~self.crosses_groups) & ~self._is_top
        for is_out in (is_taken | self.crosses_groups, self.crosses_groups)[: 1 + self.crosses_groups.any()]:
            is_contender |= np.logical_or(*graph.among_best(np.where(is_out, -np.inf, scores), 1))
        self.contenders = np.flatnonzero(is_contender)
        contest = graph.take(self.contenders)
        self.contest = contest.exclusive(takes_many[self.contenders])
        # Texts that share only a word or two may well be of different kinds.
        conductance = np.minimum(4 * evidence["stems_found"][self.contenders], 1) ** 3 + np.float32(1e-3)
        self.neighbourhoods = Neighbourhoods(contest, conductance)
        self._group_odds, self._is_claimed = self._odds_of_group(), is_claimed[self.contenders]
        # A claim within a group of one says nothing that the group does not.
        known = np.maximum(self._group_odds, self._is_claimed * np.float32(_CLAIMED))
        exceptions = [is_pinned[self.contenders], self.crosses_groups[self.contenders]]
        self.offsets = np.select(exceptions, [_PINNED, HOPELESS], known).astype(np.float32)

    def first_inputs(self, decoys: bool = False) -> Callable[[slice | Array], Columns]:
        """A function that describes some of the contenders, or of the decoys."""
        edges, is_rival = (self.decoys, ~self._is_top) if decoys else (self.contenders, np.ones_like(self._is_top))
        # A document's other summaries are no sign that this one is wrong.
        at_document = is_rival & ~(self.takes_many & self._is_top)
        relative = self.similarities.among_rivals(self.graph, edges, (at_document, is_rival))
        relative["takes_many"] = self.takes_many[edges]
        return lambda rows: _rows(relative, rows) | own_features(self.evidence.take(edges[rows]))

    def judge(self, network: Callable[[Columns], Array], decoys: bool = False) -> Columns:
        """The first network's "odds", and those of its inputs that the second needs."""
        describe, size = self.first_inputs(decoys), len(self.decoys if decoys else self.contenders)
        judged = {name: np.empty(size, np.float32) for name in (*_COMPARED, *_KEPT_FOR_SECOND)}
        for part in _parts(size):
            columns = describe(part)
            columns["odds"] = network(columns)
            for name, column in judged.items():
                column[part] = columns[name]
        return judged

    def second_inputs(self, contenders: Columns, decoys: Columns) -> tuple[Columns, Array, Array]:
        """From what `judge` gave: also the log odds that the second network corrects, and the shares' prior."""
        neighbourhoods, takes_many = self.neighbourhoods, self.takes_many[self.contenders]
        odds, lengths = contenders["odds"] + self.offsets, contenders["abstract_words"]
        shares = estimate_shares(
            neighbourhoods,
            (contenders["document_words"], lengths),
            takes_many,
            lambda prior: propagate_beliefs(self.contest, odds + prior, rounds=3),
        )
        prior = shares.prior(takes_many)
        contenders, decoys = (
            one | {"odds": np.clip(one["odds"], -_LARGEST_ODDS, _LARGEST_ODDS)} for one in (contenders, decoys)
        )
        columns = {name: contenders[name] for name in ("odds", *_KEPT_FOR_SECOND)}
        columns |= {
            "prior": prior,
            "imbalance": np.log(shares.documents / shares.abstracts),
            "few_items": 1 / np.sqrt(np.minimum(*neighbourhoods.sizes)),
            "group_odds": self._group_odds,
            "is_claimed": self._is_claimed,
        }
        for side, rivals in zip(SIDES, self.contest.rivals(odds), strict=True):
            columns[f"{side}_rival_odds"] = np.append(contenders["odds"], np.float32(-_LARGEST_ODDS))[rivals]

        documents = neighbourhoods.graph.documents
        chances = propagate_beliefs(self.contest, odds + prior).astype(np.float32)
        columns["claims_upheld"] = self._claims_upheld(chances)
        is_best = np.array(self._is_best, np.float32)[:, self.contenders].mean(axis=0)
        ones = np.ones(len(self.decoys), np.float32)
        links, bests = (Sample(neighbourhoods, documents, own, lengths, lengths) for own in (chances, is_best))
        nulls = Sample(neighbourhoods, self.graph.documents[self.decoys], ones, decoys["abstract_words"], lengths)
        for kind, sample, observed in (("links", links, contenders), ("decoys", nulls, decoys)):
            columns[f"{kind}_trust"] = trust = sample.sizes / (sample.sizes + 3)
            moments = sample.moments([observed[name] for name in _COMPARED])
            columns[f"{kind}_odds"], columns[f"{kind}_spread"] = trust * moments[0][0], trust * np.sqrt(moments[0][1])
            for (name, usual), (mean, variance) in zip(_COMPARED.items(), moments, strict=True):
                scale = trust / np.sqrt(trust * variance + (1.2 - trust) * usual)
                columns[f"{name}_against_{kind}"] = (contenders[name] - mean) * scale
                if sample is nulls:
                    # Next to 0 where no item has a partner, whatever the first network makes of this kind of text.
                    columns[f"{name}_of_best_against_decoys"] = (bests.means(contenders[name]) - mean) * scale
        return columns, odds, prior

    def _claims_upheld(self, chances: Array) -> Array:
        """For a claimed edge, the share of the claims around it that look right."""
        if not self._is_claimed.any():
            return np.zeros(len(chances), np.float32)
        upheld, claims = self.neighbourhoods.totals(
            self.neighbourhoods.graph.documents, [chances * self._is_claimed, self._is_claimed]
        )
        return self._is_claimed * (upheld + 1) / (claims + 2)

    def _odds_of_group(self) -> Array:
        """What being in one group says for each contender: little if the near misses around it are in it too."""
        if not self.crosses_groups.any():
            return np.zeros(len(self.contenders), np.float32)
        graph, neighbourhoods, is_inside = self.graph, self.neighbourhoods, ~self.crosses_groups
        inside, decoys = neighbourhoods.totals(
            graph.documents[self.decoys], [is_inside[self.decoys], np.ones(len(self.decoys))]
        )
        inside, misses = (inside + 1) / (decoys + 1) * _CONTENDERS, np.full(len(inside), _CONTENDERS)
        for (items, count), is_near in zip(graph.sides(), graph.among_best(self.scores, _CONTENDERS), strict=True):
            inside_here, here = (
                np.bincount(items, flags, count)[items[self.contenders]] - flags[self.contenders]
                for flags in (is_near & is_inside & ~self._is_top, is_near & ~self._is_top)
            )
            inside, misses = inside + inside_here, misses + here
        return np.log(misses / inside).astype(np.float32)
