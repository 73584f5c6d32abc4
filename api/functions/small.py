"""Reads the inputs of a call that has all of them in memory, as the pipeline's readers would."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, settled_texts, tokens_in
from keymatch.algorithms.text.languages import corpus_languages
from keymatch.algorithms.text.tokens import Tokens
from keymatch.formats.columns import Wanted, choose, wanted_in
from keymatch.formats.in_memory import with_roles
from keymatch.formats.records import (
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
    batches: Sequence[Batch]  # one per collection
    statistics: CorpusStatistics

    def documents(self) -> tuple[pa.Table, Tokens]:
        texts = settled_texts(self.batches[0], self.statistics)
        return texts, tokens_in(texts)


def read_small(tables: Mapping[Collection, pa.Table], settings: ReadSettings) -> SmallCorpus | None:
    """None for input that is too large; also for input that is refused, so that the pipeline says why."""
    if sum(table.nbytes for table in tables.values()) > MOST_BYTES:
        return None
    check_language(settings.language)
    batches = []
    for collection, table in tables.items():
        rows = with_roles(table, choose(wanted_in(collection), table.column_names), None, collection.location)
        texts, rejects = sort_out(conformed(rows, schema_of(collection)), collection, settings.language)
        tolerated = 0 if settings.strict else settings.tolerated_rejects(len(table))
        if not len(texts) or len(rejects) > tolerated or len(repeated_ids(texts, collection)):
            return None
        batches.append(Batch.of(collection.side, texts, rejects))
    languages = corpus_languages(code for batch in batches for code in batch.texts.get()["language"].to_pylist())
    rows, sizes = ({batch.side: getattr(batch, name) for batch in batches} for name in ("rows", "size"))
    return SmallCorpus(batches, CorpusStatistics(languages, rows, sizes))


def read_rows(source: str, table: pa.Table, wanted: Sequence[Wanted], schema: pa.Schema) -> pa.Table:
    return typed_rows(source, with_roles(table, choose(wanted, table.column_names), None, source), schema)
