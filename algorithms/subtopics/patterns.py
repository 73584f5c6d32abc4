"""Second-level candidates, from the four patterns of Kim, Shin and Lee's poster (NTCIR-11 IMine).

    P1: before? query after?                    before: ADJ? NN+ non-NN?
    P2: before? q_left word* q_right after?     after:  non-NN? ADJ? NN+
    P3: q_right after
    P4: before q_left

A match is rewritten with the whole query: for "porridge diet", "diet plan" gives "porridge diet plan". The rewriting
and the choice of the partial queries are reconstructed, as the poster does not give them.
"""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, ranges
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.subtopics.results import Keywords, Results, Subtopic
from keymatch.algorithms.text.segmenting import SEGMENTED
from keymatch.algorithms.text.tags import Tag

_LONGEST_GAP = 2
_CHARACTER_BYTES = 3
# What joins two nouns into a phrase. Other prepositions and particles mostly join them into a clause.
_LINKS = {"en": "of in on for", "ja": "の", "zh": "的"}
_ADDRESS_PARTS = "http https www com org html"
# A token's symbol: noun, adjective, link, word of the query, or other.
_NOUN, _ADJECTIVE, _LINK, _QUERY, _OTHER = b"NALQx"
# What may stand beside the query. Both expressions read outwards from it.
_BEFORE, _AFTER = re.compile(b"[ALx]?N{1,4}A?"), re.compile(b"[ALx]?A?N{1,4}")


class Match(NamedTuple):
    pattern: int  # 1 to 4
    document: int
    label: str
    before: Keywords
    after: Keywords
    is_linked: bool  # whether a link follows `before`


def partial_queries(results: Results) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """q_left and q_right: the query's shortest beginning and end that half of the results contain, or nothing."""
    keys, keywords = results.query.keys, results.query.keywords

    def shortest(parts: Iterator[tuple[int, ...]]) -> tuple[int, ...]:
        for part in parts:
            is_partial = part[0] in keywords or part[-1] in keywords
            if is_partial and 2 * len(set(results.documents[results.find(part)].tolist())) >= len(results):
                return part
        return ()

    if len(keywords) < 2:
        return (), ()
    sizes = range(1, len(keys))
    return shortest(keys[:size] for size in sizes), shortest(keys[-size:] for size in sizes)


@functools.cache
def _keys_of(stems: str) -> list[int]:
    return string_keys(pa.array(stems.split(), pa.string())).tolist()


def symbols_of(results: Results) -> Array:
    tags, sizes = results.tags, results.ends - results.starts
    is_word = ~results.is_stop & (sizes > 1) & ~results.marks(_keys_of(_ADDRESS_PARTS))
    if results.language in SEGMENTED:  # One character after a number is a unit, as in 1990年.
        is_word &= ~((np.roll(tags, 1) == Tag.NUMERAL) & ~results.breaks & (sizes == _CHARACTER_BYTES))
    is_link = results.marks(_keys_of(_LINKS.get(results.language, "")))
    cases = [is_link, results.in_query, is_word & (tags == Tag.NOUN), is_word & (tags == Tag.ADJECTIVE)]
    return np.select(cases, [_LINK, _QUERY, _NOUN, _ADJECTIVE], _OTHER).astype(np.uint8)


def _cores(results: Results, symbols: Array) -> Iterator[tuple[int, Array, Array]]:
    """Each pattern's number, and the first and last tokens of what stands for the query in it."""
    size = len(results.query.keys)
    whole = results.find(results.query.keys)
    yield 1, whole, whole + size - 1
    left, right = partial_queries(results)
    if not left and not right:
        return
    taken = np.zeros(len(symbols), np.bool_)
    taken[ranges(whole, np.full(len(whole), size))] = True

    def free(part: tuple[int, ...]) -> Array:
        found = results.find(part) if part else whole[:0]
        return found[~taken[found]]

    clauses = np.cumsum(results.breaks)
    for gap in range(_LONGEST_GAP + 1 if left and right else 0):
        firsts = np.intersect1d(free(left), free(right) - gap - len(left))
        width = len(left) + gap + len(right)
        firsts = firsts[clauses[firsts] == clauses[firsts + width - 1]]
        taken[ranges(firsts, np.full(len(firsts), width))] = True
        yield 2, firsts, firsts + width - 1

    firsts = free(right)
    yield 3, firsts, firsts + len(right) - 1
    lasts = free(left) + len(left) - 1
    yield 4, lasts - len(left) + 1, lasts


def find_matches(results: Results, symbols: Array) -> Iterator[Match]:
    """A core with words on both sides also gives each side alone."""
    if not results.query.keys:
        return
    size, query = len(symbols), results.query.text
    forwards, backwards = symbols.tobytes(), symbols[::-1].tobytes()
    edges = np.append(np.flatnonzero(results.breaks), size)
    keys, starts, ends = results.keys.data, results.starts.data, results.ends.data

    folded, nothing = query.casefold(), Keywords()

    def keywords(start: int, end: int) -> Keywords:
        return frozenset([keys[token] for token in range(start, end) if forwards[token] in b"NA"])

    for pattern, firsts, lasts in _cores(results, symbols):
        floors, ceilings = edges[np.searchsorted(edges, firsts, "right") - 1], edges[np.searchsorted(edges, lasts + 1)]
        cores = np.column_stack([results.documents[firsts], floors, firsts, lasts + 1, ceilings]).tolist()
        for document, floor, first, end, ceiling in cores:
            before = pattern != 3 and _BEFORE.match(backwards, size - first, size - floor)
            after = pattern != 4 and _AFTER.match(forwards, end, ceiling)
            if not before and not after:
                continue
            written = results.text(starts[first], ends[end - 1])
            core = written if written.casefold() == folded and not written.isupper() else query
            if after:
                tail, right = results.text(ends[end - 1], ends[after.end() - 1]), keywords(end, after.end())
                yield Match(pattern, document, core + tail, nothing, right, False)
            if before:
                head, left = (
                    results.text(starts[size - before.end()], starts[first]),
                    keywords(size - before.end(), first),
                )
                is_linked = forwards[first - 1] == _LINK
                yield Match(pattern, document, head + core, left, nothing, is_linked)
                if after:
                    yield Match(pattern, document, head + core + tail, left, right, is_linked)


def commonest(labels: list[str]) -> str:
    """Among equals, the shortest, and the one in lower case."""
    if labels.count(labels[0]) * 2 > len(labels):
        return labels[0]
    return min((-count, len(label), label.swapcase(), label) for label, count in Counter(labels).items())[-1]


def merge_variants(matches: list[Match]) -> list[Subtopic]:
    """One candidate per set of keywords. It also covers the documents of candidates that add keywords to it."""
    labels: dict[Keywords, list[str]] = defaultdict(list)
    documents: dict[Keywords, set[int]] = defaultdict(set)
    for match in matches:
        keywords = match.before | match.after
        labels[keywords].append(match.label)
        documents[keywords].add(match.document)
    for keywords, own in documents.items():
        for size in range(1, min(len(keywords), 4)):
            for fewer in map(frozenset, itertools.combinations(keywords, size)):
                if fewer in documents:
                    documents[fewer] |= own
    return [
        Subtopic(" ".join(commonest(labels[keywords]).split()), keywords, frozenset(own))
        for keywords, own in documents.items()
    ]


class Sides:
    """On which side of the query each keyword usually stands."""

    def __init__(self, results: Results, matches: list[Match]) -> None:
        self._query, self._is_unspaced = results.query.text, results.language in SEGMENTED
        self._lean = Counter(keyword for match in matches if not match.is_linked for keyword in match.before)
        self._lean.subtract(keyword for match in matches for keyword in match.after)

    def attach(self, words: str, keywords: Keywords) -> str:
        if self._is_unspaced and self._query in words:  # a compound that the dictionary has as one word
            return words
        comes_first = sum([self._lean.get(keyword, 0) for keyword in keywords]) > 0
        return f"{words} {self._query}" if comes_first else f"{self._query} {words}"
