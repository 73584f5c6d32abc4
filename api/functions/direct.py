"""`concepts` and `summarize` on a few texts in memory: the pipeline's functions, called in turn without Beam."""

import functools
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.text.frequencies import Frequencies, count_frequencies
from keymatch.algorithms.text.terms import Stems, Terms
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.functions.results import Tables
from keymatch.schemas.settings.concepts import ConceptSettings
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.schemas.tables.corpus import DOCUMENT_FREQUENCIES
from keymatch.transforms.reading.columns import choose, wanted_in
from keymatch.transforms.reading.records import (
    POSITION,
    PROBLEM,
    SOURCE,
    check_language,
    commonest_language,
    conformed,
    schema_of,
    sort_out,
)


class SmallCorpus(NamedTuple):
    ids: pa.ChunkedArray
    tokens: Tokens
    language: str
    rejects: pa.Table


def read_small(table: pa.Table, collection: Collection, settings: ReadSettings) -> SmallCorpus | None:
    """None for input that is refused, so that the pipeline says why."""
    check_language(settings.language)
    columns = {role: table[place] for role, place in choose(wanted_in(collection), table.column_names).items()}
    columns[SOURCE], columns[POSITION] = pa.repeat(collection.location, len(table)), np.arange(1, len(table) + 1)
    columns[PROBLEM] = pa.nulls(len(table), pa.string())
    texts, rejects = sort_out(conformed(pa.table(columns), schema_of(collection)), collection, settings.language)
    tolerated = 0 if settings.strict else settings.tolerated_rejects(len(table))
    if not len(texts) or len(rejects) > tolerated or len(pc.unique(texts["id"])) < len(texts):
        return None
    language = commonest_language(Counter(texts["language"].drop_null().to_pylist()))
    tokens = tokenize(texts["text"], texts["language"].fill_null(language).to_pylist())
    return SmallCorpus(texts["id"], tokens, language, rejects)


def concepts_of(corpus: SmallCorpus, settings: ConceptSettings, lists: dict[str, list[str]]) -> Tables:
    from keymatch.algorithms.concepts.extraction import extract_concepts
    from keymatch.algorithms.concepts.lists import WordLists

    stems = Stems()(corpus.tokens)
    concepts = extract_concepts(corpus.ids, corpus.tokens, settings, Frequencies.of(stems), WordLists(**lists))
    return _tables("concepts", corpus, {"concepts": concepts}, lambda: stems)


def summaries_of(corpus: SmallCorpus, scoring: ScoreSettings, summary: SummarySettings) -> Tables:
    from keymatch.algorithms.sentences.summaries import summarize
    from keymatch.algorithms.sentences.terms import TermDefinition

    terms = functools.partial(TermDefinition(scoring.terms, scoring.sentence_per_line), corpus.tokens)
    return _tables("summarize", corpus, summarize(corpus.ids, corpus.tokens, scoring, summary), terms)


def _tables(job: str, corpus: SmallCorpus, tables: dict[str, pa.Table], terms: Callable[[], Terms]) -> Tables:
    def frequencies() -> pa.Table:
        return count_frequencies(terms()).select(DOCUMENT_FREQUENCIES.names).cast(DOCUMENT_FREQUENCIES).sort_by("term")

    loaders = {name: table.slice for name, table in (tables | {"rejects": corpus.rejects}).items()}
    return Tables(loaders | {"document_frequencies": frequencies}, {"job": job, "language": corpus.language})
