"""Finds phrases in a text by their stems, and cuts the text into marked and plain pieces."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.text.terms import stems_of
from keymatch.algorithms.text.tokens import Tokens, tokenize

# A mark is one of these, or the numbers of phrases, from 1, between spaces.
PLAIN, SHARED_WORD = "", "word"
# Pieces carry their own text, because JavaScript does not count characters as Python does.
Piece = tuple[str, str]


@dataclass(frozen=True)
class Text:
    """One text of a batch, as its words that are no stop words."""

    tokens: Tokens
    row: int
    keys: Array  # of their stems
    places: Array  # among the batch's tokens

    @property
    def bounds(self) -> tuple[int, int]:
        """In bytes."""
        start, stop = self.tokens.texts.offsets[self.row : self.row + 2].tolist()
        return start, stop

    def find(self, phrase: Array) -> Array:
        """The words at which the phrase begins. Punctuation ends a phrase, unless the text has it only that way."""
        firsts = np.flatnonzero(self.keys[: max(len(self.keys) - len(phrase) + 1, 0)] == phrase[0])
        for step in range(1, len(phrase)):
            firsts = firsts[self.keys[firsts + step] == phrase[step]]
        if len(phrase) == 1 or not len(firsts):
            return firsts
        spans = zip(self.places[firsts] + 1, self.places[firsts + len(phrase) - 1] + 1, strict=True)
        is_whole = np.array([not self.tokens.breaks[start:stop].any() for start, stop in spans], np.bool_)
        return firsts[is_whole] if is_whole.any() else firsts

    def written(self, start: int, stop: int) -> str:
        return self.tokens.texts.data[start:stop].tobytes().decode(errors="ignore")

    def marks(self, phrases: Sequence[Array], words: Array | None) -> list[tuple[int, int, str]]:
        """First word, last word and mark, in order. Where phrases overlap, the longer is marked and names both."""
        spans: dict[int, tuple[int, list[int]]] = {}
        owners = [-1] * len(self.keys)
        for number, phrase in sorted(enumerate(phrases, 1), key=lambda entry: -len(entry[1])):
            for first in self.find(phrase).tolist() if len(phrase) else ():
                if (owner := max(owners[first : first + len(phrase)])) < 0:
                    owners[first : first + len(phrase)] = [first] * len(phrase)
                    spans[first] = first + len(phrase) - 1, [number]
                else:
                    spans[owner][1].append(number)
        marks = [(first, last, " ".join(map(str, numbers))) for first, (last, numbers) in spans.items()]
        shared = [] if words is None else np.flatnonzero(np.isin(self.keys, words)).tolist()
        return sorted(marks + [(word, word, SHARED_WORD) for word in shared if owners[word] < 0])

    def pieces(self, start: int, stop: int, phrases: Sequence[Array], words: Array | None = None) -> list[Piece]:
        """The text between two byte positions, with the phrases and the single `words` marked."""
        inside = (self.tokens.starts[self.places] >= start) & (self.tokens.ends[self.places] <= stop)
        part = Text(self.tokens, self.row, self.keys[inside], self.places[inside])
        starts, ends = self.tokens.starts[part.places].tolist(), self.tokens.ends[part.places].tolist()
        spans = []
        for first, last, mark in part.marks(phrases, words):
            spans += [(start, starts[first], PLAIN), (starts[first], ends[last], mark)]
            start = ends[last]
        return [(self.written(begin, end), mark) for begin, end, mark in [*spans, (start, stop, PLAIN)] if begin < end]

    def opening(self, size: int, phrases: Sequence[Array], words: Array | None = None) -> tuple[list[Piece], bool]:
        """The pieces of the first `size` bytes, and whether more follows."""
        start, stop = self.bounds
        return self.pieces(start, min(stop, start + size), phrases, words), stop > start + size


def texts_in(tokens: Tokens) -> list[Text]:
    stems = stems_of(tokens)
    return [
        Text(tokens, row, stems.keys[start:stop], stems.first_tokens[start:stop])
        for row, (start, stop) in enumerate(itertools.pairwise(stems.offsets))
    ]


def phrases_of(lists: Sequence[Sequence[str]], languages: Sequence[str]) -> list[list[Array]]:
    """Lists of phrases as written, each list in one language → the keys of each phrase's stems."""
    written = pa.array(itertools.chain.from_iterable(lists), pa.string())
    codes = [language for phrases, language in zip(lists, languages, strict=True) for _ in phrases]
    texts = iter(texts_in(tokenize(written, codes)))
    return [[next(texts).keys for _ in phrases] for phrases in lists]
