"""A collection's two-level outline: found in a sample, and then used to place any number of documents."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.subtopics.communities import find_communities, membership
from keymatch.algorithms.subtopics.naming import Namer
from keymatch.algorithms.subtopics.phrases import Phrases
from keymatch.algorithms.subtopics.results import Keywords, Results, Wording, bags_of, number_keys
from keymatch.algorithms.subtopics.roles import capitals_of, roles_of
from keymatch.algorithms.subtopics.vectors import in_focus, prefix_keys
from keymatch.algorithms.text.lexicon import CONTENT
from keymatch.algorithms.text.tagging import tag_tokens
from keymatch.algorithms.text.terms import Bags
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.top_k import top_per_row

_TERMS = 80  # per document
_MOST_NEIGHBOURS = 20
_ROWS_AT_ONCE = 512
_ROUNDS = 5


@dataclasses.dataclass(frozen=True)
class Outline:
    """Its topics are numbered in reading order: each parent, and then its children."""

    keys: Array  # of the terms
    weights: Array
    labels: Sequence[str] = ()
    parents: Sequence[int] = ()  # -1 on the first level
    shares: Sequence[float] = ()  # of the sample
    centres: tuple[Array, ...] = ()  # the arrays of a sparse matrix, with a row for each topic

    def vectors(self, bags: Bags) -> sparse.csr_array:
        """Each document's best terms by TF-IDF, at unit length."""
        columns = KeyIndex.of(self.keys).find(bags.keys)
        values = (1 + np.log(bags.counts)) * np.append(self.weights, 0)[columns]
        kept, offsets = top_per_row(values, bags.offsets, _TERMS)
        return _unit(sparse.csr_array((values[kept], columns[kept], offsets), (len(offsets) - 1, len(self.keys))))

    def place(self, tokens: Tokens) -> tuple[Array, Array]:
        """Each document's nearest topic on each level, or -1; and its cosines with them. Both have two rows."""
        topics, cosines = np.full((2, len(tokens)), -1), np.zeros((2, len(tokens)))
        if self.labels:
            centres = sparse.csr_array(tuple(self.centres), (len(self.labels), len(self.keys)))
            with_all, above = (self.vectors(_terms_of(tokens)) @ centres.T).toarray(), np.full(len(tokens), -1)
            for level in range(2):
                allowed = with_all * (np.array(self.parents) == above[:, None])
                topics[level], cosines[level] = _nearest(allowed), allowed.max(axis=1)
                above = topics[level]
        return topics, cosines


def find_outline(sample: Tokens, first_level: int, second_level: int) -> Outline:
    bags = _terms_of(sample)
    numbers, firsts = number_keys(bags.keys)
    counts = np.bincount(numbers)
    outline = Outline(bags.keys[firsts[counts > 1]], np.log((len(sample) + 1) / counts[counts > 1]))
    vectors, namer, everything = outline.vectors(bags), _namer_of(sample), np.arange(len(sample))

    def divide(rows: Array, limit: int, fewest: int) -> list[tuple[str, Array, sparse.csr_array]]:
        """The label, the rows and the centre of each group, largest first."""
        own, labels = vectors[rows], {}
        groups = _group(own, limit)
        sizes = np.bincount(groups[groups >= 0])
        for group in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]:
            if name := namer.name(np.isin(everything, rows[groups == group])):
                labels[group] = name.label
        if len(labels) < fewest:
            return []
        centres = _centres(own, groups)[list(labels)]
        groups = _nearest((own @ centres.T).toarray())
        parts = [(label, rows[groups == at], centres[[at]]) for at, label in enumerate(labels.values())]
        return sorted((part for part in parts if len(part[1])), key=lambda part: -len(part[1]))

    topics: list[tuple[str, int, float, sparse.csr_array]] = []
    for label, rows, centre in divide(everything, first_level, 1):
        parent = len(topics)
        topics.append((label, -1, len(rows) / len(sample), centre))
        topics += [(name, parent, len(own) / len(sample), at) for name, own, at in divide(rows, second_level, 2)]
    if not topics:
        return outline
    labels, parents, shares, centres = zip(*topics, strict=True)
    stacked = sparse.vstack(centres, "csr")
    arrays = stacked.data, stacked.indices, stacked.indptr
    return Outline(outline.keys, outline.weights, labels, parents, shares, arrays)


def _terms_of(tokens: Tokens) -> Bags:
    """The stems of content words, and their prefixes."""
    vocabulary = tokens.vocabulary
    kept = np.flatnonzero(vocabulary.kinds[tokens.words] == CONTENT)
    keys = np.column_stack([vocabulary.stem_keys, prefix_keys(tokens)])[tokens.words[kept]]
    return bags_of(2 * np.searchsorted(kept, tokens.offsets), keys.ravel())


def _namer_of(sample: Tokens) -> Namer:
    tags = tag_tokens(sample)
    results = Results(Wording("", (), Keywords()), "", sample, tags, np.arange(len(sample)))
    phrases = Phrases(results, roles_of(sample, tags), capitals_of(sample), in_focus(results))
    return Namer(results, phrases, np.log1p(len(sample) / results.document_counts), trust=1)


def _unit(vectors: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data = vectors.data / np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def _centres(vectors: sparse.csr_array, groups: Array) -> sparse.csr_array:
    return _unit(membership(groups) @ vectors)


def _nearest(cosines: Array) -> Array:
    return np.where(cosines.any(axis=1), cosines.argmax(axis=1), -1)


def _group(vectors: sparse.csr_array, limit: int) -> Array:
    """Communities in the graph of nearest neighbours, then a few rounds of spherical k-means."""
    size, transposed, parts = vectors.shape[0], vectors.T.tocsr(), []
    for start in range(0, size, _ROWS_AT_ONCE):
        cosines = vectors[start : start + _ROWS_AT_ONCE] @ transposed
        is_other = cosines.indices != start + owners(cosines.indptr)
        kept, offsets = top_per_row(cosines.data * is_other, cosines.indptr, min(round(size**0.5), _MOST_NEIGHBOURS))
        parts.append(sparse.csr_array((cosines.data[kept], cosines.indices[kept], offsets), cosines.shape))
    graph = sparse.vstack(parts, "csr")
    groups = find_communities(graph + graph.T, vectors, limit)
    for _ in range(_ROUNDS if groups.max() >= 0 else 0):
        groups = _nearest((vectors @ _centres(vectors, groups).T).toarray())
    return groups
