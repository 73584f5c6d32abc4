"""Any reader's columns → clean texts and rejects. Like `columns`, it works without Beam and without files."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.reading.markup import strip_all_markup
from keymatch.algorithms.text.languages import detect_languages, language_code
from keymatch.formats.fields import clean_authors, clean_dois, joined_names, years_of
from keymatch.formats.tex import strip_all_tex
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.keep import output_name
from keymatch.schemas.settings.reading import Collection
from keymatch.schemas.tables.corpus import FIELDS, KEPT, NO_TEXT, ONLY_TITLE, REJECTS, TEXTS

# Beside the wanted columns, a reader's tables have these, under names that no role can have.
SOURCE, POSITION, PROBLEM = "@source", "@position", "@problem"
UNDECODABLE = "not valid text; pass --encoding"
# Starts the reason of a file that may be readable later, though it has not changed.
UNOPENED = "cannot be opened"
BATCH_BYTES = 12 << 20
RECORD_BYTES = 128 << 20
TOO_LARGE = f"larger than the limit of {RECORD_BYTES >> 20} MB"


class UnreadableError(Exception):
    """The message says what is wrong with the file, without naming it."""


def array_of(values: Sequence[Any]) -> pa.Array:
    """Strings; or lists of strings, if any value is a list."""
    if list not in set(map(type, values)):
        return pa.array(list(map(_string, values)), pa.large_binary()).view(pa.large_string())
    lists = [value if value is None or isinstance(value, list) else [value] for value in values]
    return pa.array([items and [_string(one) or b"" for one in items] for items in lists], pa.list_(pa.large_string()))


def _string(value: Any) -> bytes | None:
    if isinstance(value, dict | list):
        value = "\n\n".join(_paragraphs(value))
    # Half of an emoji, which JSON can hold and UTF-8 cannot, becomes a question mark.
    return None if value is None else str(value).encode(errors="replace")


def _paragraphs(nested: Any) -> Iterator[str]:
    """Of an object, such as a section or {"$oid": ...}, the part called "text" counts; without one, all parts."""
    waiting = [nested]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting.append(value.get("text", list(value.values())))
        elif isinstance(value, list):
            waiting += reversed(value)
        elif value:
            yield str(value)


def as_strings(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.Array | None]:
    """Any column as valid large strings, a list's items as paragraphs; and, if some are not, what is wrong by row."""
    if pa.types.is_nested(column.type):
        return pa.chunked_array([map(_string, column.to_pylist())], pa.large_string()), None
    if isinstance(column.type, pa.UuidType):
        column = pa.chunked_array([array_of(column.to_pylist())])
    elif pa.types.is_floating(column.type):  # pandas turns whole numbers into floats where one is missing.
        column = pa.chunked_array(
            [array_of([None if x is None or x != x else f"{x}".removesuffix(".0") for x in column.to_pylist()])]
        )
    try:
        strings = column.cast(pa.large_string())
        strings.validate(full=True)  # Parquet's strings are not checked when they are read.
    except pa.ArrowInvalid:
        values = column.cast(pa.large_binary()).to_pylist()
        texts = [None if value is None else value.decode(errors="replace") for value in values]
        faults = [
            UNDECODABLE if text and text.encode() != value else None for text, value in zip(texts, values, strict=True)
        ]
        return pa.chunked_array([texts], pa.large_string()), pa.array(faults, pa.string())
    return strings, None


def kept_roles(collection: Collection) -> list[str]:
    return [KEPT + name for name in collection.kept_columns]


def record_sizes(records: pa.Table) -> Array:
    """The bytes that a batch has to work on."""
    sizes = [pc.binary_length(records[role]).fill_null(0).to_numpy() for role in ("text", "title", "authors")]
    return np.array(sizes, np.int64).sum(axis=0)


def schema_of(collection: Collection) -> pa.Schema:
    roles = [
        "id",
        "text",
        "language",
        "group",
        *FIELDS,
        *collection.extra_columns,
        *kept_roles(collection),
        SOURCE,
        PROBLEM,
    ]
    return pa.schema([*((role, pa.large_string()) for role in dict.fromkeys(roles)), (POSITION, pa.int64())])


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Any reader's table with the same columns, all of them strings."""
    columns, problems = {POSITION: table[POSITION]}, table[PROBLEM]
    for role in set(schema.names) & set(table.column_names) - {POSITION, PROBLEM}:
        column = table[role]
        if (role == "authors" or role.startswith(KEPT)) and pa.types.is_nested(column.type):
            column = pa.chunked_array([array_of(list(map(joined_names, column.to_pylist())))])
        columns[role], faults = as_strings(column)
        if role.startswith(KEPT):
            columns[role] = columns[role].fill_null("")
        elif faults is not None and role not in ("language", *FIELDS):
            problems = pc.coalesce(problems, faults)
    if table.nbytes > RECORD_BYTES and "text" in columns:
        too_large = pc.greater(pc.binary_length(columns["text"]), RECORD_BYTES)
        texts = [None if skip else columns["text"][row].as_py() for row, skip in enumerate(too_large.to_pylist())]
        columns["text"] = pa.array(texts, pa.large_string())
        problems = pc.coalesce(problems, pc.if_else(too_large, TOO_LARGE, None))
    columns[PROBLEM] = problems.cast(pa.large_string())
    absent = pa.nulls(len(table), pa.large_string())
    return pa.table([columns.get(role, absent) for role in schema.names], schema=schema)


def sort_out(records: pa.Table, collection: Collection, language: str | None) -> tuple[pa.Table, pa.Table]:
    """The texts, and the rejects."""
    text = strip_all_markup(one_chunk(records["text"]).cast(pa.string()), collection.keeps_lines)
    text = strip_all_tex(text, collection.keeps_lines)
    title = _or_null(strip_all_tex(strip_all_markup(one_chunk(records["title"]).cast(pa.string()))))
    lacks_text = _is_blank(text)
    is_empty = lacks_text if collection.holds_documents else pc.and_(lacks_text, title.is_null())
    reasons = pc.coalesce(
        records[PROBLEM].cast(pa.string()),
        pc.if_else(_is_blank(records["id"]), "no id", None),
        pc.if_else(is_empty, NO_TEXT, None),
        pc.if_else(pc.and_(lacks_text, collection.needs_text), ONLY_TITLE, None),
    )
    others = [*collection.extra_columns, *kept_roles(collection)]
    columns = {name: records[name] for name in ("id", "language", "group", *FIELDS, *others)}
    columns |= {"text": pc.if_else(lacks_text, "", text) if lacks_text.true_count else text, "title": title}
    table = pa.table({**columns, "source": records[SOURCE], "position": records[POSITION]})
    rejects = table.append_column("reason", reasons).append_column("side", pa.repeat(collection.side, len(table)))
    rejects = rejects.select(REJECTS.names).filter(reasons.is_valid()).cast(REJECTS)
    if len(rejects):
        table = table.filter(reasons.is_null())
    columns = dict(zip(table.column_names, table.columns, strict=True))
    columns["language"] = _languages(table, language)
    columns |= {"authors": clean_authors(table["authors"]), "year": years_of(table["year"])}
    columns["doi"] = clean_dois(table["doi"])
    extras = [pa.field(name, pa.string()) for name in collection.extra_columns if name not in TEXTS.names]
    columns |= {name: _or_null(columns[name]) for name in ("group", *(field.name for field in extras))}
    for role in kept_roles(collection):
        # So `--keep year` also finds what an export calls "PY" or "Publication Year".
        if (field := output_name(role.removeprefix(KEPT)).removeprefix("kept_")) in FIELDS:
            columns[role] = pc.coalesce(columns[role], columns[field].cast(pa.large_string()))
        extras.append(pa.field(role, pa.string()))
    if collection.holds_documents:
        columns |= dict.fromkeys(FIELDS, pa.nulls(len(table)))
    schema = pa.schema([*TEXTS, *extras])
    return pa.table([columns[name] for name in schema.names], schema.names).cast(schema), rejects


def _is_blank(strings: pa.Array) -> pa.Array:
    return pc.or_(pc.equal(pc.binary_length(strings), 0), pc.utf8_is_space(strings)).fill_null(True)


def _or_null(strings: pa.Array) -> pa.Array:
    return pc.if_else(_is_blank(strings), None, strings)


def _languages(table: pa.Table, language: str | None) -> pa.Array:
    """The option, else the record's own column, else what its text shows, or its title."""
    given = [language] * len(table) if language else table["language"].to_pylist()
    codes = np.array([(name and language_code(name)) or None for name in given], object)
    unknown = np.flatnonzero([code is None for code in codes])
    if len(unknown):
        texts = table["text"]
        if pc.any(lacks_text := pc.equal(texts, "")).as_py():
            texts = pc.if_else(lacks_text, table["title"], texts)
        codes[unknown] = detect_languages(texts if len(unknown) == len(table) else texts.take(unknown))
    return pa.array(codes, pa.string())


def repeated_ids(texts: pa.Table, collection: Collection) -> pa.Table:
    """Each with its value of `unique_within`."""
    key = ["id", *filter(None, [collection.unique_within])]
    if len(pc.unique(texts["id"])) == len(texts):  # Grouping would load Arrow's query engine.
        return texts.select(key)[:0]
    counts = texts.group_by(key, use_threads=False).aggregate([([], "count_all")])
    return counts.filter(pc.greater(counts["count_all"], 1)).select(key)


def check_language(language: str | None) -> None:
    if language and not language_code(language):
        raise UsageError(f"--language {language} is not a supported language")
