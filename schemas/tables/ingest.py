"""Tables of `ingest` and of its store. A stored one may gain a column, which older stores then lack."""

import pyarrow as pa

from keymatch.schemas.tables.columns import column
from keymatch.schemas.tables.corpus import PAIRS, TEXTS

_SIDE = column("side", pa.string(), "`document` or `abstract`.")

LINKS = pa.schema([*PAIRS, column("confidence", pa.float32(), "Probability that the two belong together.")])

CHANGES = pa.schema(
    [
        column("change", pa.string(), "`added` or `removed`."),
        *PAIRS,
        column("confidence", pa.float32(), "The link's confidence; for a removed one, what it was."),
    ]
)

CATALOG = pa.schema(
    [
        _SIDE,
        column("id", pa.string(), "The record."),
        column("digest", pa.uint64(), "Of its id, text, language, group, fields and kept columns."),
        column("bytes", pa.int64(), "Size of its text, title and authors."),
        column("segment", pa.string(), "The file of texts that holds it."),
        column("row", pa.int64(), "Its row there, from 0."),
    ]
)

# Records as they are delivered, with the name of their batch as the `segment`, and their digest of format 1.
ARRIVALS = pa.schema(
    [*CATALOG, TEXTS.field("source"), TEXTS.field("position"), ("id_digest", pa.uint64()), ("text_digest", pa.uint64())]
)

FILES = pa.schema(
    [
        _SIDE,
        column("source", pa.string(), "A file that has been read."),
        column("size", pa.int64(), "Its size at that time."),
        column("modified", pa.float64(), "Its time of modification, in seconds since 1970."),
        column("reading", pa.string(), "The settings that its texts were read with."),
        column("digests", pa.list_(pa.uint64()), "Of the records that it held."),
        column("ids", pa.list_(pa.uint64()), "Digests of their ids; null where keymatch 0.1.0 has read it."),
    ]
)
