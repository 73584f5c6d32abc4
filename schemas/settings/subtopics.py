"""Settings of `keymatch subtopics`."""

from dataclasses import dataclass
from typing import Any

from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.options import Settings, option

NTCIR_RUN = "keymatch-ntcir.txt"
OUTLINE_ID = "*"  # the `query_id` of an outline
RETRIEVED = 100
_PARENTS, _OUTLINE_PARENTS = 5, 10
# Grouping compares every pair of a query's documents.
MOST_RESULTS = 2000


@dataclass(frozen=True, kw_only=True)
class SubtopicSettings(Settings):
    query: str | None = option(None, "one query, in place of QUERIES", metavar="TEXT")
    preset: str | None = option(None, "kle: the KLE system for the NTCIR-11 IMine task", choices=["kle"])
    first_level: int | None = option(
        None,
        f"most first-level subtopics (default: {_PARENTS} per query, or {_OUTLINE_PARENTS} in an outline)",
        minimum=1,
    )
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

    def parents(self, is_outline: bool = False) -> int:
        return self.first_level or (_OUTLINE_PARENTS if is_outline else _PARENTS)

    def is_outline(self, has_queries: bool) -> bool:
        """Whether there is no query at all. Refuses what cannot be meant."""
        if has_queries and self.query is not None:
            raise UsageError("subtopics takes either QUERIES or --query TEXT, not both")
        is_outline = not has_queries and self.query is None
        for name in ("preset", "results", "suggestions", "dimensions", "ntcir"):
            if is_outline and getattr(self, name):
                raise UsageError(f"--{name} needs a query; without one, subtopics outlines the whole collection")
        return is_outline


def search_results(has_queries: bool) -> dict[str, Any]:
    """What the documents' Collection takes. A lone query is always searched for, so then no id may recur."""
    return {"extra_columns": ("query_id", "rank"), "unique_within": "query_id" if has_queries else None}
