"""Finds the texts that are versions of one work.

Versions matter only where they compete for a partner, so only rivals are compared.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.graph import Graph, Pairs
from keymatch.algorithms.matching.id_index import IdIndex, IdIndexes
from keymatch.algorithms.matching.sketches import resemblances
from keymatch.algorithms.matching.traits import Trait
from keymatch.algorithms.top_k import top_per_item

Works = tuple[Array, Array]  # for each item of each side, the lowest number among its versions

# The resemblance that versions have at least, by their number of content words. Short texts are alike by chance.
_WORDS, _ALIKE = (5, 12, 60, 300), (0.8, 0.5, 0.42, 0.35)
_COMPARED = 3  # of a partner's best candidates, with each of its good ones
_CONTAINED, _SMALLEST_PART = 0.8, 0.3
# Shares of the best edge's cosine. Records made from one template are alike too, but their rare words differ.
_FITS_AS_WELL, _FITS_BOTH_WAYS = 0.6, 0.8
_PER_FIELD_ODDS = np.float32(0.05)  # as a cosine
_TELLING_FIELDS = 0.6  # log odds


def find_works(
    graph: Graph, cosines: Array, field_odds: Array, id_indexes: IdIndexes, pinned: Pairs, translated: Pairs
) -> Works:
    """`translated` are abstracts that are known to be versions. Exact copies need no edges of their own."""
    scores = cosines + _PER_FIELD_ODDS * field_odds.clip(0)
    bests = [top_per_item(items, count, scores, 1)[:, 0] for items, count in graph.sides()]
    documents, abstracts = (_rival_versions(side, graph, scores, field_odds, bests, id_indexes) for side in range(2))
    abstracts = np.append(abstracts[0], translated[0]), np.append(abstracts[1], translated[1])
    return _join(id_indexes[0], documents, pinned[0]), _join(id_indexes[1], abstracts, pinned[1])


def _rival_versions(
    side: int, graph: Graph, scores: Array, field_odds: Array, bests: list[Array], id_indexes: IdIndexes
) -> Pairs:
    (items, _), (partners, count) = graph.sides()[side], graph.sides()[1 - side]
    leaders, own_bests = bests[1 - side][partners], bests[side][items]
    is_good = scores >= _FITS_AS_WELL * np.maximum(scores[own_bests], scores[leaders])
    # Two revisions may each be like the original, and unlike each other.
    best = top_per_item(partners, count, np.where(is_good, scores, -np.inf), _COMPARED)
    good = np.flatnonzero(is_good)
    ones, others = np.repeat(good, _COMPARED), best[partners[good]].ravel()
    pairs = np.array([ones, others])[:, (others >= 0) & (ones != others)]
    pairs = pairs[:, _are_alike(id_indexes[side], *items[pairs])]
    # Two like texts that each have a partner of their own are siblings, unless those partners are versions too.
    own = own_bests[pairs]
    are_partnered = (leaders[own] == own).all(axis=0)
    is_one_work = _are_alike(id_indexes[1 - side], *partners[own])
    is_one_work &= scores[pairs].min(axis=0) >= _FITS_BOTH_WAYS * scores[own].min(axis=0)
    # Like titles are a weak sign, which other authors or another year overrule.
    differ = np.abs(field_odds[pairs[0]] - field_odds[pairs[1]]) >= _TELLING_FIELDS
    differ &= are_partnered | id_indexes[side].has(Trait.ONLY_TITLE | Trait.PLACEHOLDER)[items[pairs]].any(axis=0)
    ones, others = items[pairs[:, (~are_partnered | is_one_work) & ~differ]]
    return ones, others


def _are_alike(id_index: IdIndex, ones: Array, others: Array) -> Array:
    """Whether they share most of their wording, or one is a large part of the other."""
    shares = resemblances(id_index.sketches, ones, others)
    shorter, longer = np.sort([id_index.words[ones], id_index.words[others]], axis=0)
    is_part = (shares * (shorter + longer) >= _CONTAINED * (1 + shares) * shorter) & (
        shorter >= _SMALLEST_PART * longer
    )
    return (shares >= np.interp(shorter, _WORDS, _ALIKE)) | (is_part & (shorter >= _WORDS[1]))


def _join(id_index: IdIndex, pairs: Pairs, pinned: Array) -> Array:
    size, pinned = len(id_index), np.unique(pinned)
    ends = np.append(pairs[0], np.arange(size)), np.append(pairs[1], id_index.originals)
    labels = connected_components(coo_array((np.ones(len(ends[0])), ends), (size, size)), directed=False)[1]
    # Pins that give versions different partners say that they are different works.
    apart = pinned[np.bincount(labels[pinned])[labels[pinned]] > 1]
    labels[apart] = size + apart
    _, firsts, kinds = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[kinds].astype(np.int32)
