"""An edge as the model sees it: its own evidence, and its lead over the other candidates at both its ends."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.top_k import top_per_item

Columns = dict[str, Array]

_LEADS = "lead_over_first", "lead_over_second", "lead_over_rest", "crowd"
_RIVALS, _CROWD = 6, 4


@dataclass(frozen=True)
class Measures:
    """What a model is shown of an edge's evidence."""

    file: str  # of its fitted networks
    similarities: Callable[[Array], Columns]  # logs, each 0 for texts with nothing in common
    weights: Mapping[str, float]  # of those, in a sum that tells which edges deserve a closer look
    own_features: Callable[[Array], Columns]
    conductance: Callable[[Array, Array], Array]  # how much some edges say that their ends are of one kind
    # What is compared with the neighbourhood, and its usual variance, for neighbourhoods that are too small to tell.
    compared: Mapping[str, float]
    detailed: Sequence[str]  # those of them whose neighbourhood's mean and spread are shown too
    passed_on: Sequence[str]  # to the second network

    @property
    def second_inputs(self) -> tuple[str, ...]:
        leading = next(iter(self.weights))
        at_ends = (f"{side}_{name}" for side in SIDES for name in (f"{leading}_lead_over_rest", "few_rivals"))
        return "odds", *self.passed_on, "abstract_words", "document_words", "few_texts", "takes_many", *at_ends


@dataclass(frozen=True)
class Similarities:
    columns: Columns
    overall: Array

    @classmethod
    def of(cls, evidence: Array, measures: Measures) -> "Similarities":
        columns = measures.similarities(evidence)
        return cls(columns, np.add.reduce([columns[name] * weight for name, weight in measures.weights.items()]))

    def among_rivals(self, graph: Graph, edges: Array, is_rival: tuple[Array, Array]) -> Columns:
        """For `edges`. `is_rival` marks, for each side, the edges that count at their end on that side."""
        columns = {name: values.take(edges) for name, values in self.columns.items()}
        for side, (items, count), counts in zip(SIDES, graph.sides(), is_rival, strict=True):
            for name, values in self.columns.items():
                best = top_per_item(items, count, np.where(counts, values, -np.inf), _RIVALS + 1)
                leads, best_values = np.empty((4, len(edges)), np.float32), np.append(values, np.float32(0)).take(best)
                _leads(items.astype(np.int32, copy=False), values, counts, edges, best_values, leads)
                columns |= {f"{side}_{name}_{lead}": column for lead, column in zip(_LEADS, leads, strict=True)}
            rivals = np.bincount(items, counts, count).astype(np.float32)[items[edges]] - counts[edges]
            columns[f"{side}_few_rivals"] = 1 / (1 + np.minimum(rivals, _RIVALS))
        return columns


@kernel
def _leads(items: Array, values: Array, is_rival: Array, edges: Array, best: Array, leads: Array) -> None:
    for at, edge in enumerate(edges):
        item, own, rest, crowd = items[edge], values[edge], np.float32(0), np.float32(0)
        for place in range(_RIVALS):
            # The edge itself is among the best, and is stepped over.
            rival = best[item, place + (is_rival[edge] and best[item, place] <= own)]
            if place < 2:
                leads[place, at] = own - rival
            else:
                rest += rival
            crowd += rival * rival * (place < _CROWD)
        leads[2, at], leads[3, at] = own - rest / (_RIVALS - 2), crowd / _CROWD


def rows_of(columns: Columns, rows: slice | Array) -> Columns:
    return {name: column[rows] for name, column in columns.items()}
