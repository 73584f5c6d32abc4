"""Reads the inputs of a call that has all of them in memory, as the pipeline's readers would."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, sample_of, settled_texts, tokens_in
from keymatch.algorithms.text.tokens import Tokens
from keymatch.formats.checks import check_corpus, check_strictly
from keymatch.formats.columns import Wanted, choose, choose_all, wanted_in
from keymatch.formats.in_memory import as_records, with_roles
from keymatch.formats.records import (
    check_language,
    conformed,
    schema_of,
    sort_out,
)
from keymatch.formats.typed import typed_rows
from keymatch.schemas.settings.reading import Collection, ReadSettings

# An estimate of where the pipeline's batches and threads begin to save more time than its graph costs.
MOST_BYTES = 16 << 20


class SmallCorpus(NamedTuple):
    batches: Sequence[Batch]  # one per collection
    statistics: CorpusStatistics

    def documents(self) -> tuple[pa.Table, Tokens]:
        texts = settled_texts(self.batches[0], self.statistics)
        return texts, tokens_in(texts)


def read_small(tables: Mapping[Collection, pa.Table], settings: ReadSettings) -> SmallCorpus | None:
    """None for input that is too large."""
    if sum(table.nbytes for table in tables.values()) > MOST_BYTES:
        return None
    check_language(settings.language)
    batches = []
    for collection, table in tables.items():
        texts, rejects = read_held(table, collection, settings)
        check_strictly(rejects, settings)
        batches.append(Batch.of(collection.side, texts, rejects, sample=sample_of(texts, collection)))
    return SmallCorpus(batches, check_corpus(batches, list(tables), settings))


def read_held(
    table: pa.Table, collection: Collection, settings: ReadSettings, only_ids: pa.Array | None = None
) -> tuple[pa.Table, pa.Table]:
    """The texts, and the rejects."""
    rows = as_records(table, choose_all(wanted_in(collection), table.column_names), None, collection.location)
    records = conformed(rows, schema_of(collection))
    if only_ids is not None:
        records = records.filter(pc.is_in(records["id"], only_ids))
    return sort_out(records, collection, settings.language)


def read_rows(source: str, table: pa.Table, wanted: Sequence[Wanted], schema: pa.Schema) -> pa.Table:
    return typed_rows(source, with_roles(table, choose(wanted, table.column_names), None, source), schema)
