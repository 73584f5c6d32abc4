"""Tables that all jobs share."""

import pyarrow as pa

from keymatch.schemas.tables.columns import column

TEXTS = pa.schema(
    [
        column("id", pa.string(), "The record's id, exactly as written."),
        column("text", pa.string(), "The text that offsets refer to; empty where the record has only a title."),
        column("language", pa.string(), "ISO 639-1 code; null where the text is too short to tell."),
        column("group", pa.string(), "Value of the `--group-by` column."),
        column("source", pa.string(), "File that the record came from."),
        column("position", pa.int64(), "Line or row in that file, from 1."),
        column("title", pa.string(), "The record's title, where it has one."),
        column("authors", pa.string(), "Their names, separated by `; `."),
        column("year", pa.int16(), "The year of its date."),
        column("doi", pa.string(), "In lower case, from `10.` on."),
    ]
)
FIELDS = ("title", "authors", "year", "doi")  # what a record may have besides its text
# With the name that `--keep` gives, that of a further column of TEXTS. It is null where the input lacks the column.
KEPT = "@kept "

NO_TEXT = "no text"  # the reason for rejecting a record whose text is blank
ONLY_TITLE = "no text, only a title"  # where the job needs a text
NEEDS_OCR = "needs OCR"  # starts the reason for rejecting a scanned or garbled PDF
REJECTS = pa.schema(
    [
        column("source", pa.string(), "File that the record came from."),
        column("position", pa.int64(), "Line or row in that file, from 1."),
        column("reason", pa.string(), "Why the record was not used."),
        column("side", pa.string(), "The input that it belongs to: `document` or `abstract`."),
        column("id", pa.string(), "Its id, if that could be read."),
    ]
)

DOCUMENT_FREQUENCIES = pa.schema(
    [
        column("term", pa.string(), "The term; a phrase is its stems joined by spaces."),
        column("documents", pa.int64(), "Documents that contain it."),
        column("occurrences", pa.int64(), "Occurrences in all documents."),
    ]
)

CONCEPTS = pa.schema(
    [
        column("document_id", pa.string(), "The document."),
        column("rank", pa.int32(), "Rank in the document, from 1."),
        column("concept", pa.string(), "The concept as written in the text."),
        column("score", pa.float32(), "Its weight; comparable within one document."),
        column("start", pa.int32(), "Where it first occurs, in characters: `text[start:end]` is the concept."),
        column("end", pa.int32(), "Where that occurrence ends."),
    ]
)

PAIRS = pa.schema(
    [
        column("document_id", pa.string(), "The document."),
        column("abstract_id", pa.string(), "The abstract."),
    ]
)
