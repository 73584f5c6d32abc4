"""Candidate pairs, and the same with their evidence."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.background import Background
from keymatch.algorithms.matching.evidence import EVIDENCE
from keymatch.algorithms.matching.fields.agreement import AGREEMENT, measure_agreement
from keymatch.algorithms.matching.graph import pair_codes
from keymatch.algorithms.matching.key_concepts import KeyConcepts
from keymatch.algorithms.matching.overlap import measure_overlap
from keymatch.algorithms.matching.records import Records
from keymatch.algorithms.matching.translation.likeness import LIKENESS
from keymatch.algorithms.matching.weighing import weigh_evidence
from keymatch.algorithms.threads import in_threads
from keymatch.algorithms.top_k import top_per_item


@dataclass(frozen=True)
class Candidates:
    documents: Array  # numbers
    abstracts: Array
    strengths: Array  # in the search; infinite for a pair that was asked for
    crosses_groups: Array
    routes: Array  # the kind of terms that found it

    def take(self, pairs: Array) -> "Candidates":
        return Candidates(*(array[pairs] for array in vars(self).values()))

    def strongest(self, limit: int) -> Array:
        """Each document's best pairs by each route, in its group and outside, and those that were asked for.

        They come in a Graph's order.
        """
        order = np.argsort(pair_codes(self.documents, self.abstracts), kind="stable")
        kinds = pair_codes(self.documents, 2 * self.routes.astype(np.int32) + self.crosses_groups)
        lists = np.unique(kinds[order], return_inverse=True)[1]
        best = top_per_item(lists, lists.max(initial=0) + 1, self.strengths[order], limit)
        is_kept = np.isinf(self.strengths[order])
        is_kept[best[best >= 0]] = True
        return order[is_kept]


@dataclass(frozen=True)
class Edges:
    documents: Array
    abstracts: Array
    strengths: Array
    precision: Array
    recall: Array
    evidence: Array
    routes: Array
    agreement: Array  # of the fields
    likeness: Array  # across languages

    def __len__(self) -> int:
        return len(self.documents)

    def arrays(self) -> list[Array]:
        return [getattr(self, field.name) for field in dataclasses.fields(self)]

    @property
    def candidates(self) -> Candidates:
        crosses_groups = self.evidence["crosses_groups"] > 0
        return Candidates(self.documents, self.abstracts, self.strengths, crosses_groups, self.routes)

    @property
    def f1(self) -> Array:
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-30)

    def take(self, edges: Array) -> "Edges":
        return Edges(*(array.take(edges) for array in self.arrays()))

    @classmethod
    def none(cls) -> "Edges":
        kinds = np.int32, np.int32, *[np.float32] * 3, EVIDENCE, np.uint8, AGREEMENT, LIKENESS
        return cls(*(np.zeros(0, kind) for kind in kinds))

    @classmethod
    def concatenate(cls, parts: Sequence["Edges"]) -> "Edges":
        return cls(*map(np.concatenate, zip(*(part.arrays() for part in parts), strict=True)))

    @classmethod
    def in_order(cls, parts: Sequence["Edges"], forbidden: Array) -> tuple["Edges", Array]:
        """One edge per allowed pair, sorted as a Graph's, and where each is among all parts' edges.

        Where two searches have a pair, the first one's edge stays, unless the other has crossed languages.
        """
        parts = [cls.none(), *parts]
        ranks = np.concatenate([4 * pair_codes(part.documents, part.abstracts) + _rank_of(part) for part in parts])
        order = np.argsort(ranks, kind="stable")
        codes = ranks[order] >> 2
        order = order[(np.diff(codes, prepend=-1) > 0) & ~np.isin(codes, forbidden)]
        # Each part goes straight to its places, as a second copy of all edges would be the run's peak of memory.
        places = np.full(len(ranks), len(order))
        places[order] = np.arange(len(order))
        arrays = [np.empty(len(order) + 1, array.dtype) for array in parts[0].arrays()]

        def place(number: int) -> None:
            for array, own in zip(arrays, parts[number].arrays(), strict=True):
                array.view(f"V{array.itemsize}").put(by_part[number], own.view(f"V{own.itemsize}"))

        by_part = np.split(places, np.cumsum([len(part) for part in parts]))
        in_threads(place, range(len(parts)), len(order))
        return cls(*(array[:-1] for array in arrays)), order


def _rank_of(edges: Edges) -> Array:
    return np.where(edges.likeness["letters"] > 0, 0, 1 + (edges.evidence["found_late"] > 0))


def score_pairs(
    candidates: Candidates,
    documents: tuple[Records, Array],
    concepts: tuple[KeyConcepts, Array],
    abstracts: tuple[Records, Array],
    background: Background,
) -> tuple[Edges, Array]:
    """The edges, and each one's `Overlap.shared`. The candidates are sorted by their documents' rows.

    Records and concepts come with each candidate's row in them.
    """
    (own, other), pairs = (documents[0], abstracts[0]), (documents[1], abstracts[1])
    evidence = weigh_evidence(own.tokens, other.tokens, background, pairs)
    evidence["crosses_groups"] = candidates.crosses_groups
    overlap = measure_overlap(concepts[0], other.tokens.bags, (concepts[1], abstracts[1]))
    agreement, likeness = np.zeros(len(evidence), AGREEMENT), np.zeros(len(evidence), LIKENESS)
    if own.fields is not None and other.fields is not None:
        agreement = measure_agreement(own.fields, other.fields, pairs, background.abstracts)
    found = candidates.documents, candidates.abstracts, candidates.strengths
    edges = Edges(*found, overlap.precision, overlap.recall, evidence, candidates.routes, agreement, likeness)
    return edges, overlap.shared
