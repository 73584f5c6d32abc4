"""Reads the inputs of a call that has all of them in memory, as the pipeline's readers would."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.text.languages import corpus_languages, settle_languages
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.formats.columns import Wanted, choose, wanted_in
from keymatch.formats.records import (
    POSITION,
    PROBLEM,
    SOURCE,
    check_language,
    conformed,
    repeated_ids,
    schema_of,
    sort_out,
)
from keymatch.formats.typed import typed_rows
from keymatch.schemas.settings.reading import Collection, ReadSettings

# An estimate of where the pipeline's batches and threads begin to save more time than its graph costs.
MOST_BYTES = 16 << 20


class SmallCorpus(NamedTuple):
    records: Sequence[pa.Table]  # per collection
    tokens: Sequence[Tokens]
    language: str
    rejects: pa.Table
    counts: dict[str, int]


def read_small(tables: Mapping[Collection, pa.Table], settings: ReadSettings) -> SmallCorpus | None:
    """None for input that is too large; also for input that is refused, so that the pipeline says why."""
    if sum(table.nbytes for table in tables.values()) > MOST_BYTES:
        return None
    check_language(settings.language)
    records, rejects, counts = [], [], dict[str, int]()
    for collection, table in tables.items():
        rows = conformed(_with_roles(collection.location, table, wanted_in(collection)), schema_of(collection))
        texts, rejected = sort_out(rows, collection, settings.language)
        tolerated = 0 if settings.strict else settings.tolerated_rejects(len(table))
        if not len(texts) or len(rejected) > tolerated or len(repeated_ids(texts, collection)):
            return None
        records.append(texts)
        rejects.append(rejected)
        counts |= {f"{collection.side}_records": len(texts), f"{collection.side}_rejects": len(rejected)}
    languages = corpus_languages(code for texts in records for code in texts["language"].to_pylist())
    tokens = [tokenize(texts["text"], settle_languages(texts, languages).to_pylist()) for texts in records]
    return SmallCorpus(records, tokens, languages[0], pa.concat_tables(rejects), counts)


def read_rows(source: str, table: pa.Table, wanted: Sequence[Wanted], schema: pa.Schema) -> pa.Table:
    return typed_rows(source, _with_roles(source, table, wanted), schema)


def _with_roles(source: str, table: pa.Table, wanted: Sequence[Wanted]) -> pa.Table:
    columns = {role: table[place] for role, place in choose(wanted, table.column_names).items()}
    columns[SOURCE], columns[POSITION] = pa.repeat(source, len(table)), np.arange(1, len(table) + 1)
    return pa.table(columns | {PROBLEM: pa.nulls(len(table), pa.string())})
