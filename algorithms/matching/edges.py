"""From a batch of documents and a shard of the abstracts to scored edges."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.matching.background import Background
from keymatch.algorithms.matching.candidates import AbstractIndex, candidate_lists
from keymatch.algorithms.matching.content_tokens import ContentTokens, TermBags
from keymatch.algorithms.matching.evidence import EVIDENCE, term_likelihoods, weigh_evidence
from keymatch.algorithms.matching.graph import Pairs, best_edges, pair_codes, pairs_of
from keymatch.algorithms.matching.key_concepts import KeyConcepts
from keymatch.algorithms.matching.overlap import measure_overlap


@dataclass(frozen=True)
class Documents:
    content: ContentTokens
    concepts: KeyConcepts
    numbers: Array
    groups: Array


@dataclass(frozen=True)
class Edges:
    documents: Array  # numbers
    abstracts: Array
    strengths: Array  # in the search; infinite for a pair that was asked for
    f1: Array
    precision: Array
    recall: Array
    evidence: Array

    def arrays(self) -> tuple[Array, ...]:
        return self.documents, self.abstracts, self.strengths, self.f1, self.precision, self.recall, self.evidence

    @property
    def lists(self) -> Array:
        return candidate_lists(self.documents, self.evidence["crosses_groups"])

    def take(self, edges: Array) -> "Edges":
        return Edges(*(array.take(edges) for array in self.arrays()))

    @classmethod
    def none(cls) -> "Edges":
        return cls(*(np.zeros(0, kind) for kind in (np.int32, np.int32, *[np.float32] * 4, EVIDENCE)))

    @classmethod
    def concatenate(cls, parts: list["Edges"]) -> "Edges":
        return cls(*map(np.concatenate, zip(*(part.arrays() for part in parts), strict=True)))

    def distinct(self, forbidden: Array | None = None) -> Array:
        """One edge per allowed pair, sorted as a Graph's. Where two searches found a pair, the first one's stays."""
        codes = pair_codes(self.documents, self.abstracts)
        order = np.argsort(2 * codes + (self.evidence["found_late"] > 0), kind="stable")
        order = order[np.diff(codes[order], prepend=-1) > 0]
        return order if forbidden is None else order[~np.isin(codes[order], forbidden)]

    def strongest(self, limit: int) -> Array:
        """What one search of all shards would have found: each document's best edges, and those asked for."""
        order = np.argsort(pair_codes(self.documents, self.abstracts), kind="stable")
        rows, strengths = np.unique(self.lists[order], return_inverse=True)[1], self.strengths[order]
        best = best_edges(rows, rows.max(initial=0) + 1, strengths, limit)
        is_kept = np.isinf(strengths)
        is_kept[best[best >= 0]] = True
        return order[is_kept]


def find_edges(
    documents: Documents, rows: Array, index: AbstractIndex, background: Background, required: Pairs
) -> tuple[Edges, Array]:
    """The edges of the documents in `rows`, and each edge's `Overlap.shared`.

    `required` are pairs of numbers that get an edge in any case, if this batch and this shard hold them.
    """
    content, concepts = documents.content.take(rows), documents.concepts
    bags, log_frequencies = TermBags.of(content), background.of_stems(content.stem_keys).log_frequencies
    if index.reach.every_term:
        query = bags.offsets, bags.keys, term_likelihoods(content, bags, log_frequencies)
    else:
        lengths, keys, scores = concepts.queries(rows)
        query = offsets_of(lengths), keys, scores
    found = index.search(*query, documents.groups[rows])

    asked = _rows_of(required[0], documents.numbers[rows]), _rows_of(required[1], index.numbers)
    is_here = (asked[0] >= 0) & (asked[1] >= 0)
    codes = np.concatenate([pair_codes(asked[0][is_here], asked[1][is_here]), pair_codes(found[0], found[1])])
    codes, firsts = np.unique(codes, return_index=True)
    strengths = np.concatenate([np.full(is_here.sum(), np.inf, np.float32), found[2]])[firsts]
    searched, abstracts = pairs_of(codes)

    evidence = weigh_evidence(content, bags, log_frequencies, index.terms, (searched, abstracts))
    evidence["found_late"] = index.reach.every_term
    evidence["crosses_groups"] = (documents.groups[rows[searched]] != index.groups[abstracts]) & np.isfinite(strengths)
    overlap = measure_overlap(concepts, index.terms, (rows[searched].astype(np.int32), abstracts))
    ends = documents.numbers[rows[searched]], index.numbers[abstracts]
    return Edges(*ends, strengths, overlap.f1, overlap.precision, overlap.recall, evidence), overlap.shared


def _rows_of(wanted: Array, numbers: Array) -> Array:
    """Where each wanted number is among `numbers`, or -1."""
    return pc.index_in(wanted, pa.array(numbers)).fill_null(-1).to_numpy() if len(wanted) else wanted
