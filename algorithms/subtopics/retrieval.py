"""Searches a batch for each query's top documents."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, owners
from keymatch.algorithms.matching.index import InvertedIndex, postings_of
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import count_terms, ngrams_of, stems_of
from keymatch.algorithms.text.tokens import Tokens, tokenize

_K1, _B = 1.2, 0.75
_LONGEST_PHRASE = 6
# Flipped in a term's key, this gives a second term that is only counted.
_TWIN = np.uint64(1 << 40)

# Text, key and weight of each term.
Entries = tuple[Array, Array, Array]


def retrieve(queries: pa.Array, ids: pa.Array, tokens: Tokens, frequencies: Frequencies, limit: int) -> pa.Table:
    """`query`, `row` and `score` of each query's top documents, among those with two thirds of its words.

    The score's whole part counts the query's words that the document holds, and one more if it holds the query as a
    phrase. The rest is BM25, scaled to below 1. Queries are read in each document's own language.
    """
    found, by_id = [], pc.sort_indices(ids).to_numpy().astype(np.int64)
    for language in sorted(set(tokens.languages)):
        asked = tokenize(queries, [language] * len(queries))
        held = _document_terms(tokens, asked, frequencies)
        index = InvertedIndex([postings_of(np.argsort(by_id), *_ragged(held, np.array(tokens.languages) == language))])
        wanted = _ragged(_query_terms(asked, frequencies), np.ones(len(asked), np.bool_))
        one_group = np.zeros(len(asked), np.uint64), np.zeros(len(ids), np.uint64)
        numbers, ranks, scores = index.search(*wanted, limit, one_group)
        rows = by_id[ranks].astype(np.int32)
        needed = np.ceil(2 * np.diff(count_terms(stems_of(asked)).offsets) / 3)
        found.append(pa.table({"query": numbers, "row": rows, "score": scores}).filter(scores >= needed[numbers]))
    return pa.concat_tables(found)


def _query_terms(queries: Tokens, frequencies: Frequencies) -> Iterator[Entries]:
    bags = count_terms(stems_of(queries))
    rows, in_documents = owners(bags.offsets), frequencies.document_frequencies(bags.keys)
    idf = np.log1p((frequencies.documents - in_documents + 0.5) / (in_documents + 0.5))
    yield rows, bags.keys, idf / np.bincount(rows, idf)[rows]
    yield rows, bags.keys ^ _TWIN, np.ones(len(rows))
    phrases, stems = ngrams_of(queries, _LONGEST_PHRASE), stems_of(queries)
    rows = owners(phrases.offsets)
    is_whole = (phrases.lengths > 1) & (phrases.first_tokens == stems.first_tokens[stems.offsets[rows]])
    is_whole &= phrases.first_tokens + phrases.lengths - 1 == stems.first_tokens[stems.offsets[rows + 1] - 1]
    yield rows[is_whole], phrases.keys[is_whole], np.ones(np.count_nonzero(is_whole))


def _document_terms(documents: Tokens, queries: Tokens, frequencies: Frequencies) -> Iterator[Entries]:
    """Only the terms that are made of the queries' words."""
    is_asked = np.isin(documents.vocabulary.stem_keys, queries.vocabulary.stem_keys)
    stems = stems_of(documents)
    bags = count_terms(stems)
    kept = is_asked[documents.words[stems.first_tokens[bags.firsts]]]
    rows, keys, counts = owners(bags.offsets)[kept], bags.keys[kept], bags.counts[kept]
    lengths = np.diff(stems.offsets) / max(frequencies.occurrences / frequencies.documents, 1)
    yield rows, keys, counts / (counts + _K1 * (1 - _B + _B * lengths[rows]))
    yield rows, keys ^ _TWIN, np.ones(len(rows))
    phrases = ngrams_of(documents, _LONGEST_PHRASE, ~is_asked)
    bags = count_terms(phrases)
    kept = phrases.lengths[bags.firsts] > 1
    yield owners(bags.offsets)[kept], bags.keys[kept], np.ones(np.count_nonzero(kept))


def _ragged(entries: Iterable[Entries], is_wanted: Array) -> tuple[Array, Array, Array]:
    """Offsets, keys and weights, as the index takes them, of the texts that `is_wanted` marks."""
    rows, keys, weights = map(np.concatenate, zip(*entries, strict=True))
    order = np.argsort(rows, kind="stable")
    order = order[is_wanted[rows[order]]]
    return offsets_of(np.bincount(rows[order], minlength=len(is_wanted))), keys[order], weights[order]
