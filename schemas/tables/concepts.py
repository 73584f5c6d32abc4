"""The gold of `keymatch evaluate` for `concepts`."""

import pyarrow as pa

from keymatch.schemas.tables.columns import column

KEYPHRASES = pa.schema(
    [
        column("id", pa.string(), "The document. It may have several rows."),
        column("document_id", pa.string(), "Another name for `id`."),
        column("keyphrases", pa.list_(pa.string()), "Its keyphrases; `|` separates the accepted variants of one."),
        column("lang", pa.string(), "Language of the stemmer (default: that of the corpus)."),
        column("stemmed", pa.bool_(), "Whether the keyphrases are stems already (default: false)."),
    ]
)

# The same, with each keyphrase as a list of its variants.
NESTED_KEYPHRASES = KEYPHRASES.set(2, KEYPHRASES.field(2).with_type(pa.list_(pa.list_(pa.string()))))
