"""Tables of `keymatch summarize`."""

import pyarrow as pa

from keymatch.schemas.tables.columns import column

SENTENCES = pa.schema(
    [
        column("document_id", pa.string(), "The document."),
        column("position", pa.int32(), "Place among the document's sentences, from 0."),
        column("text", pa.string(), "The sentence as written."),
        column("score", pa.float32(), "Its relevance; comparable within one document."),
        column("rank", pa.int32(), "Rank by score in the document, from 1."),
        column("selected", pa.bool_(), "Whether it is in the summary."),
        column("start", pa.int32(), "Where it begins in the document, in characters."),
        column("end", pa.int32(), "Where it ends."),
        column("priority", pa.float32(), "Its worth to a summary, which takes the highest first."),
    ]
)

SUMMARIES = pa.schema(
    [
        column("document_id", pa.string(), "The document."),
        column("summary", pa.string(), "The selected sentences, in document order."),
        column("sentences", pa.int32(), "How many they are."),
        column("words", pa.int32(), "Their words."),
        column("language", pa.string(), "The language that the document was read in."),
        column("title", pa.string(), "The document's title, if the input gives one."),
    ]
)

TERMS = pa.schema(
    [
        column("document_id", pa.string(), "The document."),
        column("rank", pa.int32(), "Rank in the document, from 1."),
        column(
            "term", pa.string(), "The term in lower case: a stem's commonest word, or an n-gram with `_` for a space."
        ),
        column("score", pa.float32(), "Its relevance."),
        column("occurrences", pa.int32(), "Occurrences in the document."),
        column("documents", pa.int64(), "Documents of the background corpus that contain it; 0 for an unknown term."),
        column("stem", pa.string(), "The term as `document_frequencies` lists it."),
    ]
)

VOTES = pa.schema(
    [
        column("document_id", pa.string(), "The document."),
        column("position", pa.int64(), "Place among the document's sentences, from 0."),
        column("votes", pa.float64(), "How relevant people found the sentence; more is better."),
        column("text", pa.string(), "The sentence; optional, and checked against the result."),
    ]
)
