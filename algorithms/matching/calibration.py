"""The odds that a pair belongs together, calibrated on the run itself, without labels.

A first network judges each contender by its evidence and its rivals, and judges the decoys in the same way. A second
corrects the first from the edge's context. Both were fitted on other corpora, and no run changes their weights.
"""

import functools
import json
from importlib import resources
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.contenders import HOPELESS, Contenders, JudgedEdges
from keymatch.algorithms.matching.context import context_of
from keymatch.algorithms.matching.features import Columns, Measures, rows_of
from keymatch.algorithms.matching.network import Network
from keymatch.algorithms.threads import in_threads

_EDGES_AT_ONCE = 1 << 13  # few enough for the processor's cache


class Model(NamedTuple):
    first: Network
    second: Network


@functools.cache
def fitted_model(file: str) -> Model:
    """Written by benchmarks/fit_matching.py or fit_translations.py."""
    stored = json.loads(resources.files(__package__).joinpath(file).read_bytes())
    return Model(Network.of(stored["first"]), Network.of(stored["second"]))


def calibrate(edges: JudgedEdges, complete: bool, measures: Measures, model: Model | None = None) -> Array:
    """Each edge's log odds against both its ends being orphans."""
    if not len(edges.graph):
        return np.zeros(0)
    model, contenders = model or fitted_model(measures.file), Contenders(edges, measures)
    columns, odds, prior = context_of(contenders, *first_opinions(contenders, model.first))
    odds += np.concatenate([model.second(rows_of(columns, part)) for part in _parts(len(odds))])
    if complete:
        prior = np.maximum(prior, np.log(np.minimum(*contenders.neighbourhoods.sizes) + 1) + 2)
    # The other edges keep their order, for the sake of runners-up.
    log_odds = HOPELESS + contenders.similarities.overall.astype(np.float64)
    log_odds[contenders.edges] = np.maximum(odds + prior, log_odds[contenders.edges])
    return np.where(edges.evidence["crosses_groups"] > 0, -np.inf, log_odds)


def first_opinions(contenders: Contenders, network: Network) -> list[Columns]:
    """The columns that the second step needs of the contenders, and those of the decoys."""
    names = {*contenders.measures.compared, *contenders.measures.second_inputs}

    def opinions(of_decoys: bool) -> Columns:
        describe, size = contenders.features(of_decoys), len(contenders.decoys if of_decoys else contenders.edges)
        needed = {name: np.empty(size, np.float32) for name in names}
        for part in _parts(size):
            columns = describe(part)
            columns["odds"] = network(columns)
            for name, column in needed.items():
                column[part] = columns[name]
        return needed

    return in_threads(opinions, (False, True), len(contenders.edges))


def _parts(size: int) -> list[slice]:
    return [slice(start, start + _EDGES_AT_ONCE) for start in range(0, size, _EDGES_AT_ONCE)]
