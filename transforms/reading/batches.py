"""A split's records → batches of clean texts, and the rejects."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk
from keymatch.algorithms.reading.markup import strip_all_markup
from keymatch.algorithms.text.languages import detect_languages, language_code
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.tables.corpus import REJECTS, TEXTS
from keymatch.transforms.reading.fingerprints import files_stamp, texts_checksum
from keymatch.transforms.reading.parts import POSITION, PROBLEM, SOURCE, as_strings, place
from keymatch.transforms.reading.sources import Split, even_bounds, read_split
from keymatch.transforms.reading.streams import BATCH_BYTES, RECORD_BYTES, TOO_LARGE
from keymatch.transforms.staging import Result


def read_batches(split: Split, settings: ReadSettings, only_ids: pa.Array | None = None) -> Iterator[Result]:
    """At least one batch, even if it is empty."""
    collection, side = split.collection, split.collection.side
    for number, records in enumerate(_in_batches(read_split(split), collection)):
        if only_ids is not None:
            records = records.filter(pc.is_in(records["id"], only_ids))
        texts, rejects = _sort_out(records, collection, settings.language)
        if settings.strict and len(rejects):
            first = rejects.slice(0, 1).to_pylist()[0]
            raise InputError(f"{place(first['source'], first['position'])}: {first['reason']} (--strict)")
        size = pc.sum(pc.binary_length(texts["text"]), min_count=0).as_py()
        fingerprint = {"files": 0 if number else files_stamp(split), "texts": texts_checksum(texts)}
        yield Result(
            tables={"texts": texts, "catalog": texts.drop_columns("text")},
            outputs={"rejects": rejects},
            facts={"side": side, "rows": len(texts), "bytes": size, "fingerprint": fingerprint},
            counts={f"{side}_records": len(texts), f"{side}_rejects": len(rejects)},
        )


def _in_batches(tables: Iterable[pa.Table], collection: Collection) -> Iterator[pa.Table]:
    roles = ["id", "text", "language", "group", "title", *collection.extra_columns, SOURCE, PROBLEM]
    schema = pa.schema([*((role, pa.large_string()) for role in dict.fromkeys(roles)), (POSITION, pa.int64())])
    waiting, size = [schema.empty_table()], 0
    for table in tables:
        waiting.append(_conformed(table, schema))
        size += waiting[-1].nbytes
        if size > 2 * BATCH_BYTES:
            *full, rest = _cut(waiting)
            yield from full
            waiting, size = [rest], rest.nbytes
    yield from _cut(waiting)


def _cut(tables: list[pa.Table]) -> list[pa.Table]:
    table = pa.concat_tables(tables)
    sizes = pc.binary_length(table["text"]).fill_null(0).to_numpy()
    return [table[start:stop] for start, stop in itertools.pairwise(even_bounds(sizes + 1))]


def _conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Any reader's table with the same columns, all of them strings."""
    columns, problems = {POSITION: table[POSITION]}, table[PROBLEM]
    for role in set(schema.names) & set(table.column_names) - {POSITION, PROBLEM}:
        columns[role], faults = as_strings(table[role])
        if faults is not None and role not in ("title", "language"):
            problems = pc.coalesce(problems, faults)
    if table.nbytes > RECORD_BYTES and "text" in columns:
        too_large = pc.greater(pc.binary_length(columns["text"]), RECORD_BYTES)
        texts = [None if skip else columns["text"][row].as_py() for row, skip in enumerate(too_large.to_pylist())]
        columns["text"] = pa.array(texts, pa.large_string())
        problems = pc.coalesce(problems, pc.if_else(too_large, TOO_LARGE, None))
    columns[PROBLEM] = problems.cast(pa.large_string())
    absent = pa.nulls(len(table), pa.large_string())
    return pa.table([columns.get(role, absent) for role in schema.names], schema=schema)


def _sort_out(records: pa.Table, collection: Collection, language: str | None) -> tuple[pa.Table, pa.Table]:
    """The texts, and the rejects."""
    text = strip_all_markup(one_chunk(records["text"]).cast(pa.string()))
    reasons = pc.coalesce(
        records[PROBLEM].cast(pa.string()),
        pc.if_else(_is_blank(records["id"]), "no id", None),
        pc.if_else(_is_blank(text), "no text", None),
    )
    columns = {name: records[name] for name in ("id", "language", "group", "title", *collection.extra_columns)}
    table = pa.table({**columns, "text": text, "source": records[SOURCE], "position": records[POSITION]})
    rejects = table.append_column("reason", reasons).append_column("side", pa.repeat(collection.side, len(table)))
    rejects = rejects.select(REJECTS.names).filter(reasons.is_valid()).cast(REJECTS)
    if len(rejects):
        table = table.filter(reasons.is_null())
    columns = dict(zip(table.column_names, table.columns, strict=True))
    columns["language"] = _languages(table, language)
    columns["title"] = strip_all_markup(one_chunk(_or_null(table["title"])).cast(pa.string()))
    extras = [pa.field(name, pa.string()) for name in collection.extra_columns if name not in TEXTS.names]
    columns |= {name: _or_null(columns[name]) for name in ("group", *(field.name for field in extras))}
    schema = pa.schema([*TEXTS, *extras])
    return pa.table([columns[name] for name in schema.names], schema.names).cast(schema), rejects


def _is_blank(strings: pa.Array) -> pa.Array:
    return pc.or_(pc.equal(pc.binary_length(strings), 0), pc.utf8_is_space(strings)).fill_null(True)


def _or_null(strings: pa.Array) -> pa.Array:
    return pc.if_else(_is_blank(strings), None, strings)


def _languages(table: pa.Table, language: str | None) -> pa.Array:
    """The option, else the record's own column, else what its text shows."""
    given = [language] * len(table) if language else table["language"].to_pylist()
    codes = np.array([(name and language_code(name)) or None for name in given], object)
    unknown = np.flatnonzero([code is None for code in codes])
    if len(unknown):
        codes[unknown] = detect_languages(table["text"] if len(unknown) == len(table) else table["text"].take(unknown))
    return pa.array(codes, pa.string())
