"""An edge as the second network sees it: where it stands between the decoys and the likely links around it."""

import functools
import operator
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.contenders import Contenders
from keymatch.algorithms.matching.features import Columns, Measures
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.matching.neighbourhoods import Sample
from keymatch.algorithms.matching.shares import Shares, estimate_shares
from keymatch.algorithms.threads import in_threads

_LARGEST_ODDS = np.float32(15)  # in logs, as an input


class Context(NamedTuple):
    columns: Columns
    odds: Array  # the first network's, with what is known from outside the texts
    prior: Array


def context_of(contenders: Contenders, edges: Columns, decoys: Columns) -> Context:
    """`edges` and `decoys` have the columns that the measures compare or pass on."""
    graph, neighbourhoods = contenders.graph, contenders.neighbourhoods
    odds = edges["odds"] + contenders.known_odds
    shares = estimate_shares(
        neighbourhoods,
        (edges["document_words"], edges["abstract_words"]),
        contenders.takes_many,
        lambda prior: propagate_beliefs(graph, odds + prior, rounds=3),
    )
    prior = shares.prior(contenders.takes_many)
    chances = propagate_beliefs(graph, odds + prior).astype(np.float32)
    edges, decoys = (one | {"odds": np.clip(one["odds"], -_LARGEST_ODDS, _LARGEST_ODDS)} for one in (edges, decoys))
    columns = {name: edges[name] for name in contenders.measures.second_inputs} | {"prior": prior}
    for side, rivals in zip(SIDES, graph.rivals(odds), strict=True):
        columns[f"{side}_rival_odds"] = np.append(edges["odds"], -_LARGEST_ODDS)[rivals]
    parts = [
        functools.partial(_against_decoys, contenders, edges, decoys),
        functools.partial(_against_links, contenders, edges, chances),
        functools.partial(_circumstances, contenders, shares, chances),
    ]
    for part in in_threads(operator.call, parts, len(graph)):
        columns |= part
    return Context(columns, odds, prior)


def _circumstances(contenders: Contenders, shares: Shares, chances: Array) -> Columns:
    neighbourhoods, is_claimed, takes_many = contenders.neighbourhoods, contenders.is_claimed, contenders.takes_many
    abstracts, imbalance = contenders.graph.abstracts, shares.documents / shares.abstracts
    # A few siblings do not make two collections related, which only a wide view shows.
    wide_share = neighbourhoods.wide_mean(np.bincount(abstracts, chances)[abstracts]) * np.maximum(imbalance, 1)
    claims_upheld = np.zeros(len(chances), np.float32)
    if is_claimed.any():
        upheld, claims = neighbourhoods.totals(neighbourhoods.graph.documents, [chances * is_claimed, is_claimed])
        claims_upheld = is_claimed * (upheld + 1) / (claims + 2)
    return {
        "imbalance": np.log(imbalance),
        "wide_share": np.log(wide_share + 0.01),
        "few_items": 1 / np.sqrt(np.minimum(*neighbourhoods.sizes)),
        "group_odds": contenders.group_odds,
        "is_claimed": is_claimed,
        "claims_upheld": claims_upheld,
        "many_is_usual": neighbourhoods.wide_mean(takes_many) if takes_many.any() else takes_many,
    }


def _against_links(contenders: Contenders, edges: Columns, chances: Array) -> Columns:
    lengths, neighbourhoods = edges["abstract_words"], contenders.neighbourhoods
    links = Sample(neighbourhoods, neighbourhoods.graph.documents, chances, lengths, lengths)
    return _comparison("links", contenders.measures, links, edges, edges)


def _against_decoys(contenders: Contenders, edges: Columns, decoys: Columns) -> Columns:
    lengths, neighbourhoods = edges["abstract_words"], contenders.neighbourhoods
    at_decoys = contenders.judged.graph.documents[contenders.decoys]
    nulls = Sample(neighbourhoods, at_decoys, np.ones(len(at_decoys), np.float32), decoys["abstract_words"], lengths)
    bests = Sample(neighbourhoods, neighbourhoods.graph.documents, contenders.best_ends, lengths, lengths)
    return _comparison("decoys", contenders.measures, nulls, decoys, edges, bests)


def _comparison(
    kind: str, measures: Measures, sample: Sample, observed: Columns, edges: Columns, bests: Sample | None = None
) -> Columns:
    """In standard deviations, shrunk towards 0 where there is little to compare with."""
    trust = sample.sizes / (sample.sizes + 3)
    columns, moments = {f"{kind}_trust": trust}, sample.moments([observed[name] for name in measures.compared])
    for (name, usual), (mean, variance) in zip(measures.compared.items(), moments, strict=True):
        scale = trust / np.sqrt(trust * variance + (1.2 - trust) * usual)
        columns[f"{name}_against_{kind}"] = (edges[name] - mean) * scale
        if name in measures.detailed:
            columns[f"{kind}_{name}"], columns[f"{kind}_{name}_spread"] = trust * mean, trust * np.sqrt(variance)
        if bests:
            # Next to 0 where no item has a partner, whatever the first network makes of this kind of text.
            columns[f"{name}_of_best_against_{kind}"] = (bests.means(edges[name]) - mean) * scale
    return columns
