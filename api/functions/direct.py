"""Each job on a small corpus in memory: the pipeline's functions, called in turn without Beam."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from keymatch.algorithms.text.frequencies import Frequencies, count_frequencies
from keymatch.algorithms.text.terms import Terms, stems_of
from keymatch.functions.ordering import in_order
from keymatch.functions.results import Tables
from keymatch.functions.small import SmallCorpus
from keymatch.schemas.settings.concepts import ConceptSettings
from keymatch.schemas.settings.match import DEFAULT_KEY_CONCEPTS, AuditSettings, LinkSettings, SearchSettings
from keymatch.schemas.settings.subtopics import SubtopicSettings
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.schemas.tables.corpus import DOCUMENT_FREQUENCIES


def matches_of(
    corpus: SmallCorpus,
    pairs: Mapping[str, pa.Table],
    search: SearchSettings,
    links: LinkSettings,
    audit: AuditSettings | None = None,
) -> Tables:
    from keymatch.algorithms.matching.one_batch import Candidates, Side
    from keymatch.algorithms.matching.outcome import choose_matching

    documents, abstracts = map(Side, corpus.records, corpus.tokens)
    limit = search.key_concepts or DEFAULT_KEY_CONCEPTS
    found = Candidates(documents, abstracts, limit, links, pairs, corpus.rejects if audit else None)
    outcome = choose_matching(*found.edges(), found.id_indexes, found.constraints, links, unchecked=found.unchecked)
    counts = outcome.counts | {"documents": len(documents.records), "abstracts": len(abstracts.records)}
    tables, terms = outcome.tables | found.tables, functools.partial(stems_of, documents.tokens)
    return _tables("audit" if audit else "match", corpus, tables, terms, counts, **outcome.facts)


def concepts_of(corpus: SmallCorpus, lists: Mapping[str, list[str]], settings: ConceptSettings) -> Tables:
    from keymatch.algorithms.concepts.extraction import extract_concepts
    from keymatch.algorithms.concepts.lists import WordLists
    from keymatch.algorithms.concepts.table import concept_counts

    (records,), (tokens,) = corpus.records, corpus.tokens
    stems = stems_of(tokens)
    concepts = extract_concepts(records["id"], tokens, settings, Frequencies.of(stems), WordLists(**lists))
    return _tables("concepts", corpus, {"concepts": concepts}, lambda: stems, concept_counts(concepts, len(records)))


def summaries_of(corpus: SmallCorpus, scoring: ScoreSettings, summary: SummarySettings) -> Tables:
    from keymatch.algorithms.sentences.summaries import summarize, summary_counts
    from keymatch.algorithms.sentences.terms import TermDefinition

    (records,), (tokens,) = corpus.records, corpus.tokens
    terms = functools.partial(TermDefinition(scoring.terms, scoring.sentence_per_line), tokens)
    tables = summarize(records["id"], tokens, scoring, summary)
    return _tables("summarize", corpus, tables, terms, summary_counts(tables["summaries"]))


def subtopics_of(corpus: SmallCorpus, resources: Mapping[str, pa.Table], settings: SubtopicSettings) -> Tables:
    from keymatch.algorithms.subtopics.hits import choose_hits, find_hits
    from keymatch.algorithms.subtopics.mining import mine_subtopics, queries_with, query_counts
    from keymatch.algorithms.subtopics.queries import plan_queries

    (records,), (tokens,) = corpus.records, corpus.tokens
    catalog, frequencies = records.drop_columns("text"), Frequencies.of(stems_of(tokens))
    plan, unused = plan_queries(settings, resources, [catalog])
    hits, rejects = find_hits(plan, catalog, lambda: (tokens, frequencies))
    best = choose_hits(plan, [hits])
    queries = queries_with(plan.queries, best["query"].to_numpy(), best["row"].to_numpy())
    tables = mine_subtopics(queries, catalog["id"].to_pylist(), tokens, settings, frequencies)
    counts = query_counts(queries) | {"unused_resource_rows": unused}
    return _tables("subtopics", corpus, tables | {"rejects": rejects}, None, counts)


def _tables(
    job: str,
    corpus: SmallCorpus,
    tables: dict[str, pa.Table],
    terms: Callable[[], Terms] | None,
    counts: dict[str, int],
    **facts: Any,
) -> Tables:
    """`terms` are those of `document_frequencies`, which is counted only if it is asked for."""
    rejects = pa.concat_tables([corpus.rejects, tables.get("rejects", corpus.rejects[:0])])
    ids = corpus.records[0]["id"]
    loaders: dict[str, Callable[[], pa.Table]] = {
        name: functools.partial(in_order, table, ids) for name, table in (tables | {"rejects": rejects}).items()
    }
    if terms:
        loaders["document_frequencies"] = lambda: in_order(
            count_frequencies(terms()).select(DOCUMENT_FREQUENCIES.names).cast(DOCUMENT_FREQUENCIES), ids
        )
    return Tables(loaders, {"job": job, "language": corpus.language, **facts, "counts": corpus.counts | counts})
