"""The poster's measures of sentence scores against people's votes."""

import math

import numpy as np
from scipy.stats import rankdata

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.evaluation.sets import precision_recall_f1


def agreement(scores: Array, votes: Array, offsets: Array) -> dict[str, float]:
    """Each measure's mean over the documents. Document `d` owns `offsets[d]:offsets[d + 1]`."""
    documents = [_measure(*pair) for pair in zip(*(np.split(x, offsets[1:-1]) for x in (scores, votes)), strict=True)]
    return {name: float(np.mean([figures[name] for figures in documents])) for name in documents[0]}


def _measure(scores: Array, votes: Array) -> dict[str, float]:
    figures = {"spearman": _pearson(rankdata(scores), rankdata(votes)), "pearson": _pearson(scores, votes)}
    order, tenth = np.argsort(-scores, kind="stable"), math.ceil(len(scores) / 10)
    # Votes tie often, and the gold tenth takes in all that tie with it. That is how precision and recall differ.
    ascending = np.sort(votes)
    for name, found, gold in (
        ("best_10", order[:tenth], votes >= ascending[-tenth]),
        ("worst_10", order[-tenth:], votes <= ascending[tenth - 1]),
    ):
        measures = precision_recall_f1(set(found), set(np.flatnonzero(gold)))
        figures |= {f"{name}_{measure}": value for measure, value in measures.items()}
    return figures


def _pearson(first: Array, second: Array) -> float:
    """0 where either side is constant."""
    if first.min() == first.max() or second.min() == second.max():
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])
