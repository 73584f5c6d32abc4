"""An edge as the model sees it: its own evidence, and its lead over the other candidates at both its ends."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.top_k import top_per_item

Columns = dict[str, Array]

# Evidence is rescaled so that it spreads about evenly.
_AS_IT_IS = (
    *("word_likelihood", "stem_likelihood", "pair_likelihood", "letters_likelihood", "abstract_idf", "stems_found"),
    *("idf_found", "letters_found", "topics_found", "opening_found", "lead_found", "window_found", "repeats_found"),
    *("unknown", "document_covered", "best_term_share"),
)
_BY_ROOT = "cosine", "flat_cosine", "letters_cosine", "pairs_found", "rare_pairs_found", "passages", "best_term"
_BY_LOG = (
    *("rare_found", "rare_missing", "numbers_found", "numbers_missing", "repeats_missing", "topic_missing"),
    *("abstract_words", "document_words"),
)
_LEADS = "lead_over_first", "lead_over_second", "lead_over_rest", "crowd"
_RIVALS, _CROWD = 6, 4


@dataclass(frozen=True)
class Similarities:
    """Logs of four measures for all edges, each 0 for texts with nothing in common."""

    columns: Columns

    @classmethod
    def of(cls, evidence: Array) -> "Similarities":
        measures = {
            "log_likelihood": likelihood_score(evidence) * 20,
            "log_cosine": evidence["cosine"] * 200,
            "log_flat_cosine": (evidence["flat_cosine"] + evidence["letters_cosine"]) * 200,
            "log_found": (evidence["topics_found"] + evidence["letters_found"]) * 20,
        }
        return cls({name: np.log(1 + values) for name, values in measures.items()})

    @property
    def overall(self) -> Array:
        """Good enough to tell which edges deserve a closer look."""
        return self.columns["log_likelihood"] + (self.columns["log_cosine"] + self.columns["log_flat_cosine"]) / 2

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


def own_features(evidence: Array) -> Columns:
    columns = {name: evidence[name] for name in _AS_IT_IS}
    columns |= {name: np.sqrt(evidence[name]) for name in _BY_ROOT}
    columns |= {name: np.log(1 + evidence[name]) for name in _BY_LOG}
    # In a handful of texts no word is rare, so the same evidence means something else.
    return columns | {"few_texts": 1 / (evidence["log_population"] - np.float32(0.5))}
