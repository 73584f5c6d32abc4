"""One query's documents, in the form in which they are mined."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, owners, ranges
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.text.lexicon import STOP
from keymatch.algorithms.text.terms import Bags, Terms, count_terms
from keymatch.algorithms.text.tokens import Tokens

_LONGEST_SNIPPET = 60
_MOST = 0.8
# Among more results, what only one document has is an outlier.
FEW_RESULTS = 20

# Documents are numbered by rank, from 0. A keyword is the key of a stem.
Documents = frozenset[int]
Keywords = frozenset[int]


@dataclass(frozen=True)
class Wording:
    """A short text: a query, a suggested query or a dimension's item."""

    text: str
    keys: tuple[int, ...]  # of all its words, in order
    keywords: Keywords  # without stop words


def wordings(texts: Iterable[str], tokens: Tokens) -> list[Wording]:
    keys, is_stop = tokens.vocabulary.stem_keys[tokens.words], tokens.vocabulary.kinds[tokens.words] == STOP
    spans = map(slice, tokens.offsets, tokens.offsets[1:])
    return [
        Wording(" ".join(text.split()), tuple(keys[span].tolist()), frozenset(keys[span][~is_stop[span]].tolist()))
        for text, span in zip(texts, spans, strict=True)
    ]


class Subtopic(NamedTuple):
    label: str
    keywords: Keywords  # what it adds to the query
    documents: Documents
    score: float = 1.0
    children: tuple["Subtopic", ...] = ()


def bags_of(offsets: Array, keys: Array) -> Bags:
    """Counts keys that need no labels."""
    return count_terms(Terms(offsets, keys, pa.array))


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Each key's number, in the order of first occurrence, and the positions of those occurrences."""
    return KeyIndex(len(keys)).add(keys)


class Results:
    """The tokens of a query's documents, end to end. A term is a stem's position in `stems`."""

    def __init__(self, query: Wording, language: str, tokens: Tokens, tags: Array, rows: Array) -> None:
        lengths = tokens.offsets[rows + 1] - tokens.offsets[rows]
        own = ranges(tokens.offsets[rows], lengths)
        self.places, self.words = own, (words := tokens.words[own])  # in the batch, and in its vocabulary
        self.query, self.size, self.language = query, len(rows), language
        self.offsets = offsets_of(lengths)
        self.are_long = bool(2 * np.count_nonzero(lengths > _LONGEST_SNIPPET) > len(rows))
        self.documents = owners(self.offsets)
        self.keys, self.tags, self.breaks = tokens.vocabulary.stem_keys[words], tags[own], tokens.breaks[own]
        self.starts, self.ends, self._data = tokens.starts[own], tokens.ends[own], tokens.texts.data
        self.is_stop = tokens.vocabulary.kinds[words] == STOP
        self.terms, self.firsts = number_keys(self.keys)
        self.stems = self.keys[self.firsts]
        self.term_of = dict(zip(self.stems.tolist(), range(len(self.stems)), strict=True))
        self.in_query = self.marks(query.keys)
        bags = bags_of(self.offsets, self.keys)
        self._posting_terms, self._posting_documents = self.terms[bags.firsts], owners(bags.offsets)
        self.document_counts = np.bincount(self._posting_terms)
        self._postings: dict[int, Documents] = {}
        # Documents that lack the query's words were chosen for their subject, and cannot show senses of the words.
        self.hold_query = bool(query.keywords) and len(self.holding(query.keywords)) >= _MOST * self.size

    def __len__(self) -> int:
        return self.size

    def text(self, start: int, end: int) -> str:
        """What is written between two byte positions."""
        return str(self._data.data[start:end], "utf-8")

    def opens_line(self) -> Array:
        return self._data[self.starts - 1] == ord("\n")

    def marks(self, keys: Iterable[int]) -> Array:
        """Whether each token has one of these stems."""
        is_marked = np.zeros(len(self.stems), np.bool_)
        is_marked[[self.term_of[key] for key in keys if key in self.term_of]] = True
        return is_marked[self.terms]

    def counts_in(self, is_member: Array) -> Array:
        """How many of some documents hold each term."""
        return np.bincount(self._posting_terms[is_member[self._posting_documents]], minlength=len(self.stems))

    def holding(self, keywords: Iterable[int]) -> Documents:
        """The documents that contain all of the keywords, anywhere."""
        return frozenset.intersection(*map(self._holding, keywords))

    def _holding(self, keyword: int) -> Documents:
        if keyword not in self._postings:
            self._postings[keyword] = frozenset(
                self._posting_documents[self._posting_terms == self.term_of.get(keyword, -1)].tolist()
            )
        return self._postings[keyword]

    def find(self, keys: tuple[int, ...]) -> Array:
        """The first token of each occurrence of a sequence of stems."""
        found = np.flatnonzero(self.keys[: max(len(self.keys) - len(keys) + 1, 0)] == np.uint64(keys[0]))
        for step, key in enumerate(keys[1:], 1):
            found = found[self.keys[found + step] == np.uint64(key)]
        return found[self.documents[found] == self.documents[found + len(keys) - 1]]
