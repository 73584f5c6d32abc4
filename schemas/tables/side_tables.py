"""The small tables that jobs take besides their texts, by the name of their option."""

from keymatch.schemas.tables.corpus import PAIRS
from keymatch.schemas.tables.subtopics import DIMENSIONS, QUERIES, SUGGESTIONS

SIDE_TABLES = {
    "pinned": PAIRS,
    "forbidden": PAIRS,
    "links": PAIRS,
    "queries": QUERIES,
    "suggestions": SUGGESTIONS,
    "dimensions": DIMENSIONS,
}
OPTIONAL_COLUMNS = ("query_id", "rank")
