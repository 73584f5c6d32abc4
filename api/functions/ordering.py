"""The order of a result's rows, which does not depend on how they were computed."""

import pyarrow as pa
import pyarrow.compute as pc


def in_order(table: pa.Table, document_ids: pa.Array | pa.ChunkedArray | None) -> pa.Table:
    """That of the documents in memory, or else of the ids."""
    key = table.column_names[0]
    if key == "query_id" and "rank" in table.column_names and table["rank"].null_count:  # an outline's results
        key = "document_id"
    if key == "source":
        return table.sort_by([(key, "ascending"), ("position", "ascending")])
    if key in ("document_id", "query_id"):
        ids = document_ids if key == "document_id" and document_ids is not None else pc.unique(table[key]).sort()
        return table.take(pc.sort_indices(pc.index_in(table[key], ids)))
    return table.sort_by(key) if key == "term" else table
