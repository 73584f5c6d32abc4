"""From a batch of queries and their documents to the job's tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.subtopics.kle import mine_kle
from keymatch.algorithms.subtopics.ranking import Resources
from keymatch.algorithms.subtopics.results import Results, Subtopic, Wording, wordings
from keymatch.algorithms.subtopics.senses import Grouping
from keymatch.algorithms.subtopics.tree import Background, mine_tree
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.languages import corpus_languages
from keymatch.algorithms.text.tagging import tag_tokens
from keymatch.algorithms.text.terms import stems_of
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.schemas.settings.subtopics import SubtopicSettings
from keymatch.schemas.tables.subtopics import QUERY_SUMMARIES, RESULTS, SUBTOPICS

TABLES = {"subtopics": SUBTOPICS, "results": RESULTS, "queries": QUERY_SUMMARIES}


@dataclass(frozen=True)
class Query:
    id: str
    text: str
    rows: Sequence[int]  # of its documents in the batch, best first
    suggestions: Sequence[str] = ()  # most popular first
    dimensions: Sequence[Sequence[str]] = ()


def queries_with(planned: pa.Table, numbers: Array, rows: Array) -> list[Query]:
    """`numbers` ascend, and say to which of the planned queries each of the documents in `rows` belongs."""
    by_query = np.split(rows, np.searchsorted(numbers, np.arange(1, len(planned))))
    return [Query(rows=own.tolist(), **fields) for own, fields in zip(by_query, planned.to_pylist(), strict=True)]


def query_counts(queries: Sequence[Query]) -> dict[str, int]:
    return {"queries": len(queries), "queries_without_documents": sum(not query.rows for query in queries)}


def mine_subtopics(
    queries: Sequence[Query],
    document_ids: Sequence[str],
    tokens: Tokens,
    settings: SubtopicSettings,
    frequencies: Frequencies | None = None,
    grouping: Grouping | None = None,
) -> dict[str, pa.Table]:
    """The rows of `TABLES`. `frequencies` counts the stems of the whole corpus, if that is more than the batch."""
    frequencies, grouping = frequencies or Frequencies.of(stems_of(tokens)), grouping or Grouping()
    tags = tag_tokens(tokens)
    background = None if settings.preset == "kle" else Background.of(tokens, tags, frequencies)
    # A query is too short to tell its language, so it takes its documents'.
    languages = {query.id: corpus_languages(tokens.languages[row] for row in query.rows)[0] for query in queries}
    read = _read_wordings(queries, languages)
    rows: dict[str, list[tuple[Any, ...]]] = {table: [] for table in TABLES}
    for query in queries:
        tree: list[Subtopic] = []
        if query.rows:
            language = languages[query.id]
            results = Results(read[language][query.text], language, tokens, tags, np.array(query.rows))
            resources = Resources(
                [read[language][text] for text in query.suggestions],
                [[read[language][text] for text in items] for items in query.dimensions],
            )
            if background is None:
                tree = mine_kle(results, resources, settings)
            else:
                tree = mine_tree(results, background, resources, settings, grouping)
        ids = [document_ids[row] for row in query.rows]
        homes = _homes(tree)
        rows["subtopics"] += _tree_rows(query.id, tree, ids)
        rows["results"] += [
            (query.id, id_, place + 1, *homes.get(place, (None, None))) for place, id_ in enumerate(ids)
        ]
        rows["queries"].append((query.id, query.text, len(ids), len(ids) - len(homes)))
    return {
        table: pa.table(list(zip(*rows[table], strict=True)), schema=schema) if rows[table] else schema.empty_table()
        for table, schema in TABLES.items()
    }


def _read_wordings(queries: Sequence[Query], languages: dict[str, str]) -> dict[str, dict[str, Wording]]:
    """By language and text."""
    texts: dict[str, list[str]] = defaultdict(list)
    for query in queries:
        if query.rows:
            items = [item for items in query.dimensions for item in items]
            texts[languages[query.id]] += [query.text, *query.suggestions, *items]
    return {
        language: dict(zip(own, wordings(own, tokenize(pa.array(own), [language] * len(own))), strict=True))
        for language, own in texts.items()
    }


def _homes(tree: Sequence[Subtopic]) -> dict[int, tuple[str, str | None]]:
    """The ids of each placed document's best parent, and of that one's best child."""
    homes: dict[int, tuple[str, str | None]] = {}
    for rank, parent in reversed(list(enumerate(tree, 1))):
        homes |= dict.fromkeys(parent.documents, (str(rank), None))
        for place, child in reversed(list(enumerate(parent.children, 1))):
            homes |= dict.fromkeys(child.documents, (str(rank), f"{rank}.{place}"))
    return homes


def _tree_rows(
    query_id: str, siblings: Sequence[Subtopic], ids: Sequence[str], parent_id: str | None = None
) -> Iterator[tuple[Any, ...]]:
    for rank, one in enumerate(siblings, 1):
        own_id, level = (f"{parent_id}.{rank}", 2) if parent_id else (str(rank), 1)
        documents = [ids[document] for document in sorted(one.documents)]
        yield query_id, own_id, parent_id, level, rank, one.label, one.score, documents, len(documents)
        yield from _tree_rows(query_id, one.children, ids, own_id)
