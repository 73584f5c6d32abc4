"""Settings of `keymatch subtopics`."""

from dataclasses import dataclass
from typing import Any

from keymatch.schemas.settings.options import Settings, option

NTCIR_RUN = "keymatch-ntcir.txt"
RETRIEVED = 100
# Grouping compares every pair of a query's documents.
MOST_RESULTS = 2000


@dataclass(frozen=True, kw_only=True)
class SubtopicSettings(Settings):
    query: str | None = option(None, "one query, in place of QUERIES", metavar="TEXT")
    preset: str | None = option(None, "kle: the KLE system for the NTCIR-11 IMine task", choices=["kle"])
    first_level: int = option(5, "most first-level subtopics per query", minimum=1)
    second_level: int = option(10, "most children per first-level subtopic", minimum=1)
    results: int | None = option(
        None,
        f"top documents per query (default: all search results, or {RETRIEVED} retrieved)",
        minimum=1,
        maximum=MOST_RESULTS,
    )
    suggestions: str | None = option(None, "suggested queries: query_id, suggestion, rank", metavar="FILE")
    dimensions: str | None = option(None, "query dimensions: query_id, dimension, item", metavar="FILE")
    ntcir: bool = option(False, f"also write the result as an IMine run, OUT/{NTCIR_RUN}")


def search_results(has_queries: bool) -> dict[str, Any]:
    """What the documents' Collection takes. A lone query is always searched for, so then no id may recur."""
    return {"extra_columns": ("query_id", "rank"), "unique_within": "query_id" if has_queries else None}
