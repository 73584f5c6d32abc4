"""Checks the queries, and gives each its suggestions and dimensions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.subtopics import MOST_RESULTS, RETRIEVED, SubtopicSettings
from keymatch.schemas.tables.subtopics import DIMENSIONS, SUGGESTIONS

_LONGEST_QUERY = 1000
_PLANNED = pa.schema(
    {
        "id": pa.string(),
        "text": pa.string(),
        "suggestions": pa.list_(pa.string()),
        "dimensions": pa.list_(pa.list_(pa.string())),
    }
)


@dataclass(frozen=True)
class Plan:
    queries: pa.Table  # `id`, `text`, `suggestions` and `dimensions`, in the order of the ids
    is_given: bool  # whether the documents are search results
    limit: int  # the most documents per query


def plan_queries(
    settings: SubtopicSettings, tables: Mapping[str, pa.Table], catalogs: Iterable[pa.Table]
) -> tuple[Plan, int]:
    """From any of the tables "queries", "suggestions" and "dimensions"; also how many of their rows fit no query."""
    lone = [{"id": settings.query, "query": settings.query}]
    texts = _checked(tables["queries"].to_pylist() if "queries" in tables else lone)
    suggested, unused_suggestions = _by_query(tables.get("suggestions", SUGGESTIONS.empty_table()), "suggestion", texts)
    listed, unused_items = _by_query(tables.get("dimensions", DIMENSIONS.empty_table()), "item", texts)
    planned = []
    for id_, text in sorted(texts.items()):
        ranked = sorted(suggested[id_], key=lambda row: math.inf if row["rank"] is None else row["rank"])
        items = defaultdict(list)
        for row in listed[id_]:
            items[row["dimension"] or ""].append(row["item"])
        own = [row["suggestion"] for row in ranked], [items[name] for name in sorted(items)]
        planned.append(dict(zip(_PLANNED.names, (id_, text, *own), strict=True)))
    is_given = "queries" in tables and any(catalog["query_id"].null_count < len(catalog) for catalog in catalogs)
    limit = settings.results or (MOST_RESULTS + 1 if is_given else RETRIEVED)
    return Plan(pa.Table.from_pylist(planned, _PLANNED), is_given, limit), unused_suggestions + unused_items


def _checked(queries: list[dict[str, Any]]) -> dict[str, str]:
    if not queries:
        raise InputError("no queries: the input has no records")
    for row in queries:
        if not (row["query"] or "").strip():
            raise InputError(f"the query with the id {row['id']!r} is empty")
        if not row["id"]:
            raise InputError(f"the query {row['query']!r} has no id")
        if len(row["query"]) > _LONGEST_QUERY:
            raise InputError(f"the query {row['query'][:30]!r}... is longer than {_LONGEST_QUERY} characters")
    if repeated := [id_ for id_, count in Counter(row["id"] for row in queries).items() if count > 1]:
        raise InputError(f"the query id {min(repeated)!r} occurs more than once")
    return {row["id"]: " ".join(row["query"].split()) for row in queries}


def _by_query(table: pa.Table, column: str, ids: dict[str, str]) -> tuple[dict[str, list[dict[str, Any]]], int]:
    """Each query's rows, in the order of the column. A lone query needs no `query_id`."""
    rows = defaultdict(list)
    for row in table.sort_by(column).to_pylist():
        if row[column]:
            if row["query_id"] is None and len(ids) > 1:
                raise InputError(f"the {column} {row[column]!r} has no query_id, and there are several queries")
            rows[row["query_id"] or next(iter(ids))].append(row)
    return rows, sum(len(own) for id_, own in rows.items() if id_ not in ids)
