"""Chosen spans of text as the `concepts` table."""

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8, one_chunk, owners, ranks_within
from keymatch.schemas.tables.corpus import CONCEPTS


def concept_table(ids: pa.Array, texts: Utf8, offsets: Array, starts: Array, ends: Array, scores: Array) -> pa.Table:
    """Text `t` owns the byte spans `offsets[t]:offsets[t + 1]`, best first."""
    rows = owners(offsets)
    concepts = texts.slices(starts, ends)
    first_characters = texts.characters_before(starts, rows)
    columns = {
        "document_id": one_chunk(ids).take(rows),
        "rank": ranks_within(offsets) + 1,
        "concept": concepts,
        "score": scores.astype("float32", copy=False),
        "start": first_characters,
        "end": first_characters + pc.utf8_length(concepts).to_numpy(),
    }
    return pa.table(columns, CONCEPTS)


def concept_counts(concepts: pa.Table, documents: int) -> dict[str, int]:
    return {"documents_without_concepts": documents - pc.count_distinct(concepts["document_id"]).as_py()}
