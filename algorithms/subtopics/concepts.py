"""Candidates from the documents' key-concepts, which need not touch the query: "cigarettes" for "Camel"."""

from collections.abc import Iterator

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.subtopics.patterns import Sides, commonest
from keymatch.algorithms.subtopics.results import Documents, Results, Subtopic, number_keys

_LONGEST = 3
_PER_SENSE = 15


class SharedConcepts:
    """Whole noun phrases, and their heads, that are made of their document's key words."""

    def __init__(self, results: Results, symbols: Array, is_key: Array, weights: Array) -> None:
        """`is_key` has a value for each token, and `weights` for each term."""
        self._results = results
        is_noun, is_adjective = symbols == ord("N"), symbols == ord("A")
        continues = is_noun & np.roll(is_noun | is_adjective, 1) & ~results.breaks
        edges = np.append(np.flatnonzero(~continues), len(symbols))
        firsts, ends = edges[:-1], edges[1:]
        kept = is_noun[ends - 1] & (ends - firsts <= _LONGEST)
        heads = ends[kept & (ends - firsts > 1)] - 1
        firsts, ends = np.append(firsts[kept], heads), np.append(ends[kept], heads + 1)

        def totals(values: Array) -> Array:
            running = np.cumsum(np.append(values.dtype.type(0), values), dtype=values.dtype)
            return running[ends] - running[firsts]

        kept = totals(is_key.astype(np.int64)) == ends - firsts
        # A sum of keys, so that word order makes no new concept; never 0, as keys must not be.
        concepts, examples = number_keys(totals(results.keys)[kept] | np.uint64(1))
        self._weights = (totals(weights[results.terms].astype(np.float64)) / (ends - firsts))[kept][examples].round(6)
        firsts, ends = firsts[kept], ends[kept]
        pairs = np.sort(concepts.astype(np.int64) * len(results) + results.documents[firsts])
        self._posting_terms, self._posting_documents = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(results))
        self._totals = np.bincount(self._posting_terms)
        order = np.argsort(concepts, kind="stable")
        self._offsets = offsets_of(np.bincount(concepts)).data
        self._firsts, self._ends = firsts[order].data, ends[order].data

    def of(self, documents: Documents, sides: Sides) -> Iterator[Subtopic]:
        """The group's best concepts, attached to the query. Two snippets must share each, or three long documents."""
        results = self._results
        is_member = np.zeros(len(results), np.bool_)
        is_member[list(documents)] = True
        inside = np.bincount(self._posting_terms[is_member[self._posting_documents]], minlength=len(self._totals))
        merits = (
            (inside >= min(3 if results.are_long else 2, len(documents))) * inside**2 / self._totals * self._weights
        )
        shared = np.flatnonzero(merits)
        keys, starts, ends, owners = results.keys.data, results.starts.data, results.ends.data, results.documents.data
        for concept in shared[np.argsort(-merits[shared], kind="stable")[:_PER_SENSE]].tolist():
            own = slice(self._offsets[concept], self._offsets[concept + 1])
            spans = list(zip(self._firsts[own], self._ends[own], strict=True))
            words = " ".join(commonest([results.text(starts[first], ends[end - 1]) for first, end in spans]).split())
            if len(words) > 1:
                keywords, documents = (
                    frozenset(keys[slice(*spans[0])]),
                    frozenset([owners[first] for first, _ in spans]),
                )
                yield Subtopic(sides.attach(words, keywords), keywords, documents, self._weights.item(concept))
