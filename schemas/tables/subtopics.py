"""Tables that `keymatch subtopics` reads and writes, and the gold tables that score it."""

import pyarrow as pa

from keymatch.schemas.tables.columns import column

_QUERY_ID = column("query_id", pa.string(), "The query; `*` in an outline.")

QUERIES = pa.schema([column("id", pa.string(), "The query's id."), column("query", pa.string(), "Its text.")])

SUGGESTIONS = pa.schema(
    [
        _QUERY_ID,
        column("suggestion", pa.string(), "A query that a search engine suggests."),
        column("rank", pa.float64(), "Its place among the suggestions; lower is more popular."),
    ]
)

DIMENSIONS = pa.schema(
    [
        _QUERY_ID,
        column("dimension", pa.string(), "Name of a list of alternatives, such as colours."),
        column("item", pa.string(), "One of them."),
    ]
)

SUBTOPICS = pa.schema(
    [
        _QUERY_ID,
        column("subtopic_id", pa.string(), "Its place in the query's tree: 2, or 2.3 for that one's third child."),
        column("parent_id", pa.string(), "The parent's `subtopic_id`; null on the first level."),
        column("level", pa.int32(), "1 or 2."),
        column("rank", pa.int32(), "Rank among its siblings, from 1."),
        column("label", pa.string(), "A phrase that names it."),
        column("score", pa.float32(), "Its weight; comparable within one query and level."),
        column(
            "document_ids", pa.list_(pa.string()), "Its documents, by rank; in an outline, the 100,000 most typical."
        ),
        column("size", pa.int64(), "How many documents it has."),
    ]
)

RESULTS = pa.schema(
    [
        _QUERY_ID,
        column("document_id", pa.string(), "A document that the query's subtopics were mined from."),
        column("rank", pa.int32(), "Rank among the query's documents, from 1; null in an outline."),
        column("subtopic_id", pa.string(), "The best first-level subtopic that holds it; null if none does."),
        column("child_id", pa.string(), "The best of that subtopic's children that holds it; null if none does."),
    ]
)

QUERY_SUMMARIES = pa.schema(
    [
        _QUERY_ID,
        column("query", pa.string(), "Its text."),
        column("documents", pa.int32(), "Documents that were given or found for it."),
        column("unplaced", pa.int32(), "Those of them that are in no subtopic."),
    ]
)

GOLD_SUBTOPICS = pa.schema(
    [
        _QUERY_ID,
        column("subtopic_id", pa.string(), "A true subtopic."),
        column("document_id", pa.string(), "A document that belongs to it."),
        column("label", pa.string(), "A string that expresses it."),
        column("parent_id", pa.string(), "Its parent; null on the first level."),
        column("probability", pa.float64(), "The share of searchers who mean it."),
        column("kind", pa.string(), "Of the query: `ambiguous` or `broad`."),
    ]
)

HIERARCHY_JUDGMENTS = pa.schema(
    [
        _QUERY_ID,
        column("first", pa.string(), "A first-level label."),
        column("second", pa.string(), "A second-level label."),
        column("correct", pa.bool_(), "Whether the second belongs under the first."),
    ]
)
