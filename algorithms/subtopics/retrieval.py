"""Finds each query's top documents in a batch, and keeps the best over all batches."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, owners, ranks_within
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.matching.index import InvertedIndex
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import count_terms, stems_of
from keymatch.algorithms.text.tokens import Tokens, tokenize

_K1, _B = 1.2, 0.75
_SHARE_NEEDED = 2 / 3


def retrieve(
    queries: pa.Array, ids: pa.Array, tokens: Tokens, frequencies: Frequencies, limit: int
) -> tuple[Array, Array, Array]:
    """Query, document and score of each query's top documents, among those with two thirds of its words.

    The score is the number of the query's words that the document holds, plus its BM25 score scaled to below 1.
    Queries are read in each document's own language.
    """
    stems = stems_of(tokens)
    bags = count_terms(stems)
    rows = owners(bags.offsets)
    lengths = np.diff(stems.offsets) / max(frequencies.occurrences / frequencies.documents, 1)
    found = []
    for language in sorted(set(tokens.languages)):
        asked = count_terms(stems_of(tokenize(queries, [language] * len(queries))))
        wanted = KeyIndex()
        wanted.add(asked.keys)
        kept = (wanted.find(bags.keys) >= 0) & (np.array(tokens.languages) == language)[rows]
        saturation = bags.counts[kept] / (bags.counts[kept] + _K1 * (1 - _B + _B * lengths[rows[kept]]))
        offsets = offsets_of(np.bincount(rows[kept], minlength=len(tokens)))
        index = InvertedIndex(*_with_counters(offsets, bags.keys[kept], saturation), pc.rank(ids).to_numpy())
        holders = frequencies.look_up(asked.keys)[0]
        idf = np.log1p((frequencies.documents - holders + 0.5) / (holders + 0.5))
        shares = idf / np.bincount(owners(asked.offsets), idf)[owners(asked.offsets)]
        numbers, documents, scores = index.search(*_with_counters(asked.offsets, asked.keys, shares), limit)
        needed = np.array([math.ceil(size * _SHARE_NEEDED) for size in np.diff(asked.offsets)])
        is_enough = scores >= needed[numbers]
        found.append((numbers[is_enough], documents[is_enough], scores[is_enough]))
    numbers, documents, scores = map(np.concatenate, zip(*found, strict=True))
    return numbers, documents, scores


def _with_counters(offsets: Array, keys: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Gives each term a twin of weight 1, so that a search also counts the shared terms."""
    twins = np.column_stack([keys, keys ^ np.uint64(1 << 40)])
    return 2 * offsets, twins.ravel(), np.column_stack([weights, np.ones(len(keys))]).ravel()


def best_hits(parts: Iterable[pa.Table], limit: int) -> pa.Table:
    """Each `query`'s best rows, by `score` and then `id`, in that order, with their `rank` from 0."""
    held: list[pa.Table] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held[1:])) > len(held[0]):
            held = [_best(held, limit).drop_columns("rank")]
    return _best(held, limit)


def _best(parts: Sequence[pa.Table], limit: int) -> pa.Table:
    hits = pa.concat_tables(parts).sort_by([("query", "ascending"), ("score", "descending"), ("id", "ascending")])
    ranks = ranks_within(offsets_of(np.bincount(hits["query"].to_numpy())))
    return hits.append_column("rank", pa.array(ranks)).filter(ranks < limit)
