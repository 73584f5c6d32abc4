"""Files that are a record each: text, Markdown, XML articles and PDFs."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from keymatch.algorithms.threads import cores
from keymatch.formats.catalogues.signatures import SIGNATURE_SIZE, format_of
from keymatch.formats.finding import File, printable
from keymatch.formats.pdf import read_pdf
from keymatch.formats.pdf_pool import POOL
from keymatch.formats.records import BATCH_BYTES, POSITION, PROBLEM, SOURCE, UnreadableError, array_of
from keymatch.formats.streams import read_text, read_whole
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection
from keymatch.schemas.tables.corpus import FIELDS, KEPT

UNKNOWN_FORMAT = "not a known format: Parquet, JSON, JSON Lines, CSV, TSV, xlsx, RIS, BibTeX, txt, md, XML or PDF"
_PDF_BYTES = 512 << 20
_PDFS_PER_CORE = 16
# Front matter and link targets.
_NOT_PROSE = re.compile(r"\A--- *\n(?=\w+:)(?s:.*?)\n--- *\n|(?<=\])\([^()\s]++(?: \"[^\"\n]*+\")?\)")

Row = dict[str, str | int | None]


def read_documents(found: Iterable[File], collection: Collection) -> Iterator[pa.Table]:
    """Many files go into one table, since making a table costs more than reading a small file."""
    waiting = iter(found)
    while rows := _next_rows(waiting, collection):
        yield _table(rows)


def _next_rows(waiting: Iterator[File], collection: Collection) -> list[Row]:
    rows: list[Row] = []
    size = 0
    # The processes are not kept across a `yield`, after which the caller may never come back.
    with POOL.kept(), ThreadPoolExecutor(cores()) as threads:
        while size <= BATCH_BYTES // 4 and (file := next(waiting, None)):
            if file.format == "pdf":  # Each thread waits for a process, so even a single split uses all cores.
                files = [file, *itertools.islice(waiting, _PDFS_PER_CORE * cores())]
                new = list(itertools.chain(*threads.map(lambda one: list(_rows(one, collection)), files)))
            else:
                new = list(_rows(file, collection))
            rows += new
            size += sum(len(str(row.get("text"))) for row in new)
    return rows


def _table(rows: Sequence[Row]) -> pa.Table:
    names = sorted({name for row in rows for name in row} - {POSITION, PROBLEM})
    columns = {name: array_of([row.get(name) for row in rows]) for name in names}
    problems = pa.array([row.get(PROBLEM) for row in rows], pa.string())
    return pa.table({**columns, POSITION: [row[POSITION] for row in rows], PROBLEM: problems})


def _rows(file: File, collection: Collection) -> Iterator[Row]:
    source = printable(file.path)
    try:
        documents = _fields(file, collection)
    except UnreadableError as error:
        yield {SOURCE: source, POSITION: 1, "id": file.name, PROBLEM: str(error)}
        return
    for position, fields in enumerate(documents, 1):
        name = file.name if len(documents) == 1 else fields["doi"] or f"{file.name}#{position}"
        # A column option may be meant for the tables of the other side.
        row: Row = {
            SOURCE: source,
            POSITION: position,
            "id": fields.get((collection.id_column or "").lower(), name),
            "text": fields.get((collection.text_column or "").lower(), fields["text"]),
        }
        if group := collection.group_column:
            if group.lower() not in fields:
                raise InputError(f"{file.path} has no field {group!r} to group by; it has {', '.join(fields)}")
            row["group"] = fields[group.lower()]
        row |= {KEPT + name: fields[name.lower()] for name in collection.kept_columns if name.lower() in fields}
        yield row | {name: fields[name] for name in (*FIELDS, "language", *collection.extra_columns) if name in fields}


def _fields(file: File, collection: Collection) -> list[dict[str, str]]:
    if file.format == "article":
        from keymatch.formats.articles import read_articles

        return [fields | _text(fields, collection) for fields in read_articles(read_whole(file))]
    if file.format == "pdf":
        return [read_pdf(read_whole(file, _PDF_BYTES))]
    if file.format is None:
        raise UnreadableError(UNKNOWN_FORMAT)
    text = read_text(file, collection.encoding)
    if file.format == "text" and format_of(text[:SIGNATURE_SIZE]):  # Among many texts, it has gone unnoticed so far.
        raise UnreadableError("an export of many records: pass it by itself, or name it .ris, .bib or .xml")
    if file.format == "markdown":  # Spaces keep the offsets.
        text = _NOT_PROSE.sub(lambda found: re.sub(".", " ", found[0]), text)
    return [{"text": text}]


def _text(article: dict[str, str], collection: Collection) -> dict[str, str]:
    """Only one side's text has the title: in both, it would confirm a wrong abstract."""
    field = "abstract" if collection.side == "abstract" else "body"
    text = article[field] and (article[field] if field == "abstract" else f"{article['title']}\n\n{article[field]}")
    column = (collection.text_column or "").lower()
    return {"text": text.lstrip(), "language": article.get(f"{column if column in article else field}_language", "")}
