"""The routes by which a document finds candidates: its words, its fields, and each bridge to another language.

They share one inverted index, in which each has terms of its own.
"""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.evidence import term_likelihoods
from keymatch.algorithms.matching.fields.table import no_fields, terms_of
from keymatch.algorithms.matching.index import POSTING, TermLists, postings_of
from keymatch.algorithms.matching.records import Records
from keymatch.algorithms.matching.scope import Scope
from keymatch.algorithms.matching.updates import Changes
from keymatch.algorithms.stages.batches import DocumentBatch, TokenizedBatch, written_words
from keymatch.algorithms.stages.corpus_index import Numbering, load_background
from keymatch.algorithms.stages.crossings import Crossing
from keymatch.algorithms.stages.results import PerProcess
from keymatch.algorithms.stages.searches import Search
from keymatch.algorithms.threads import lazy

WORDS, FIELDS, FIRST_BRIDGE = range(3)
_BY_FIELDS, _ACROSS = 4, 12  # candidates
_WORTH_SCORING = 0.3  # of the strength of the best candidate by fields


class Plan(NamedTuple):
    numbering: Numbering
    scope: Scope
    crossing: Crossing | None
    changes: Changes | None
    abstracts: list[TokenizedBatch]

    @property
    def required(self) -> Array:
        return self.crossing.scope.required if self.crossing else self.scope.required

    def covers(self, side: int) -> Array:
        return self.scope.sides[side] | self.crossing.scope.sides[side] if self.crossing else self.scope.sides[side]


@PerProcess
def load_plan(search: Search) -> Plan:
    index = search.index
    return Plan(
        index.numbering.get(),
        search.scope.get(),
        search.crossing.get() if search.crossing else None,
        index.changes.get() if index.changes else None,
        [*index.abstracts.get()],
    )


def records_of(abstracts: TokenizedBatch, search: Search) -> Records:
    tokens, fields = abstracts.tokens.get(), None
    if search.index.has_fields:
        fields = abstracts.fields.get() if abstracts.fields else no_fields(len(tokens))
    return Records(tokens, fields, written_words(abstracts, tokens) if search.crossing else None)


def searched_abstracts(batch: TokenizedBatch, search: Search) -> tuple[Array, Records, Array]:
    """The numbers and the records of those in the search's scope, and their postings."""
    plan = load_plan(search)
    rows = np.flatnonzero(plan.covers(1)[plan.numbering.by_batch[batch.key]])
    numbers, records = plan.numbering.by_batch[batch.key][rows], records_of(batch, search).take(rows)
    postings = [np.zeros(0, POSTING)]

    def tokens_of(is_wanted: Array) -> ContentTokens:
        return dataclasses.replace(records.tokens.take(np.flatnonzero(is_wanted)))  # A copy, which keeps the bags.

    if (plan.scope.document & plan.numbering.have_words[0]).any():
        is_wanted = plan.scope.abstract[numbers] & plan.numbering.have_words[1][numbers]
        postings.append(postings_of(numbers[is_wanted], *_word_postings(tokens_of(is_wanted), search)))
    if records.fields is not None and not search.round:
        postings.append(postings_of(numbers, *_rare_terms(terms_of(records.fields), search)))
    if crossing := plan.crossing:
        for language, bridge in {bridge.languages[1]: bridge for bridge in crossing.bridges}.items():
            if (is_wanted := crossing.speak(1, numbers, language)).any():
                postings += (postings_of(numbers[is_wanted], *own) for own in bridge.postings(tokens_of(is_wanted)))
    return numbers, records, postings[1] if len(postings) == 2 else np.concatenate(postings)


def _word_postings(tokens: ContentTokens, search: Search) -> TermLists:
    bags = tokens.bags
    is_followed = load_background(search.index).abstracts.document_frequencies(bags.keys) <= search.reach.max_frequency
    offsets, keys, counts = TermLists(bags.offsets, bags.keys, bags.counts).where(is_followed)
    # Repeats and length count for less than in the likelihood score: this finds more true pairs.
    lengths = np.repeat(np.diff(bags.offsets).astype(np.float32) ** 0.75, np.diff(offsets))
    return TermLists(offsets, keys, np.sqrt(counts, dtype=np.float32) / lengths)


def _rare_terms(terms: TermLists, search: Search) -> TermLists:
    frequencies = load_background(search.index).abstracts.document_frequencies(terms.keys).clip(1)
    rarities = np.log(np.float32(4 * search.reach.max_frequency) / frequencies)
    return terms._replace(weights=rarities).where(frequencies <= search.reach.max_frequency)


class Query(NamedTuple):
    route: int
    rows: Array  # of the batch
    terms: TermLists
    limit: int
    floor: float = 0  # as a share of the best candidate's strength


class Documents:
    """A batch of documents in one search. Each part of it is loaded once at most."""

    def __init__(self, batch: DocumentBatch, search: Search) -> None:
        self.batch, self.search, self.plan = batch, search, load_plan(search)
        self.numbers = self.plan.numbering.by_batch[batch.key]
        self.concepts = functools.cache(batch.concepts.get)
        self.fields = functools.cache(lambda: batch.fields.get() if batch.fields and search.index.has_fields else None)
        # A cached method would refer back to this, and so keep the tokens until the garbage collector runs.
        self._across: dict[int, tuple[Array, ContentTokens, list[csr_array]]] = {}
        self.rows = np.flatnonzero(self.plan.covers(0)[self.numbers])

    @lazy
    def covered_tokens(self) -> ContentTokens:
        return self.batch.tokens.get().take(self.rows)

    def queries(self) -> list[Query]:
        """Bridges come first, since a pair that they find is scored in any case."""
        crossing, queries = self.plan.crossing, []
        for number, bridge in enumerate(crossing.bridges if crossing else ()):
            rows, _, vectors = self.across(number)
            if len(rows):
                queries.append(Query(FIRST_BRIDGE + number, rows, bridge.queries(vectors), _ACROSS))
        is_searched = self.plan.scope.document[self.numbers]
        rows = np.flatnonzero(is_searched & self.plan.numbering.have_words[0][self.numbers])
        queries.append(Query(WORDS, rows, self._words(rows), self.search.reach.candidates))
        if not self.search.round and (fields := self.fields()) is not None:
            rows = np.flatnonzero(is_searched)
            queries.append(Query(FIELDS, rows, terms_of(fields.take(rows)), _BY_FIELDS, _WORTH_SCORING))
        return queries

    def _words(self, rows: Array) -> TermLists:
        if not self.search.reach.every_term:
            lengths, keys, scores = self.concepts().queries(rows)
            return TermLists(offsets_of(lengths), keys, scores)
        tokens = self.covered_tokens.take(np.searchsorted(self.rows, rows))
        log_frequencies = load_background(self.search.index).of_stems(tokens.stem_keys).log_frequencies
        return TermLists(tokens.bags.offsets, tokens.bags.keys, term_likelihoods(tokens, log_frequencies))

    def across(self, number: int) -> tuple[Array, ContentTokens, list[csr_array]]:
        """The rows that take a bridge, their tokens, and their vectors in each of its views."""
        assert self.plan.crossing
        if number not in self._across:
            bridge = self.plan.crossing.bridges[number]
            rows = np.flatnonzero(self.plan.crossing.speak(0, self.numbers, bridge.languages[0]))
            tokens = self.covered_tokens.take(np.searchsorted(self.rows, rows))
            self._across[number] = rows, tokens, [view.vectors(0, tokens) for view in bridge.views if len(rows)]
        return self._across[number]
