"""Each job on a small corpus in memory: the pipeline's functions, called in turn without Beam."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from keymatch.algorithms.stages.corpus import SideTable
from keymatch.algorithms.stages.datasets import InMemory
from keymatch.algorithms.stages.results import Bulk, Output, Staged
from keymatch.algorithms.text.frequencies import Frequencies, count_frequencies
from keymatch.algorithms.text.terms import Terms, stems_of
from keymatch.functions.results import Tables
from keymatch.functions.small import SmallCorpus
from keymatch.schemas.settings.concepts import ConceptSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, SearchSettings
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
    from keymatch.pipelines.matching import Method, choose_matching, find_edges

    method = Method(search, links, is_audit=audit is not None, abstract_bytes=corpus.batches[1].size)
    tables = {name: InMemory([SideTable(name, f"<{name}>", Bulk(rows))]) for name, rows in pairs.items()}
    edges = find_edges(InMemory(corpus.batches), corpus.statistics, tables, method)
    datasets = edges.frequencies, edges.index, edges.concepts, choose_matching(edges, method)
    results = InMemory[Staged]([]).union(*datasets).items
    return _tables("audit" if audit else "match", corpus, [result.output for result in results])


def concepts_of(corpus: SmallCorpus, lists: Mapping[str, list[str]], settings: ConceptSettings) -> Tables:
    from keymatch.algorithms.concepts.extraction import extract_concepts
    from keymatch.algorithms.concepts.lists import WordLists
    from keymatch.algorithms.concepts.table import concept_counts

    records, tokens = corpus.documents()
    stems = stems_of(tokens)
    concepts = extract_concepts(records["id"], tokens, settings, Frequencies.of(stems), WordLists(**lists))
    output = Output.of({"concepts": concepts}, concept_counts(concepts, len(records)))
    return _tables("concepts", corpus, [output], lambda: stems)


def summaries_of(corpus: SmallCorpus, scoring: ScoreSettings, summary: SummarySettings) -> Tables:
    from keymatch.algorithms.sentences.summaries import summarize, summary_counts
    from keymatch.algorithms.sentences.terms import TermDefinition

    records, tokens = corpus.documents()
    terms = functools.partial(TermDefinition(scoring.terms, scoring.sentence_per_line), tokens)
    tables = summarize(records["id"], tokens, scoring, summary, titles=records["title"])
    return _tables("summarize", corpus, [Output.of(tables, summary_counts(tables["summaries"]))], terms)


def subtopics_of(corpus: SmallCorpus, resources: Mapping[str, pa.Table], settings: SubtopicSettings) -> Tables:
    from keymatch.algorithms.subtopics.hits import choose_hits, find_hits
    from keymatch.algorithms.subtopics.mining import mine_subtopics, queries_with, query_counts
    from keymatch.algorithms.subtopics.queries import plan_queries

    records, tokens = corpus.documents()
    catalog, frequencies = records.drop_columns("text"), Frequencies.of(stems_of(tokens))
    plan, unused = plan_queries(settings, resources, [catalog])
    hits, rejects = find_hits(plan, catalog, lambda: (tokens, frequencies))
    best = choose_hits(plan, [hits])
    queries = queries_with(plan.queries, best["query"].to_numpy(), best["row"].to_numpy())
    tables = mine_subtopics(queries, catalog["id"].to_pylist(), tokens, settings, frequencies)
    counts = query_counts(queries) | {"unused_resource_rows": unused}
    return _tables("subtopics", corpus, [Output.of(tables | {"rejects": rejects}, counts)])


def outline_of(corpus: SmallCorpus, settings: SubtopicSettings) -> Tables:
    from keymatch.pipelines.outline import outline_batches

    results = InMemory[Staged]([]).union(*outline_batches(InMemory(corpus.batches), corpus.statistics, settings)).items
    return _tables("subtopics", corpus, [result.output for result in results])


def _tables(job: str, corpus: SmallCorpus, outputs: list[Output], terms: Callable[[], Terms] | None = None) -> Tables:
    """`terms` are those of `document_frequencies`, which is then counted only if it is asked for."""
    parts, counts, facts = defaultdict(list), dict[str, int](), dict[str, Any]()
    for output in (*(batch.output for batch in corpus.batches), *outputs):
        counts, facts = {**counts, **output.counts}, {**facts, **output.facts}
        for name, part in output.tables.items():
            parts[name].append(part.get().replace_schema_metadata())
    loaders: dict[str, Callable[[], pa.Table]] = {
        name: functools.partial(pa.concat_tables, own) for name, own in parts.items()
    }
    if terms:
        loaders["document_frequencies"] = lambda: (
            count_frequencies(terms()).select(DOCUMENT_FREQUENCIES.names).cast(DOCUMENT_FREQUENCIES)
        )
    return Tables(
        loaders,
        {
            "job": job,
            "language": corpus.statistics.languages[0],
            "languages": corpus.statistics.languages,
            **facts,
            "counts": counts,
        },
    )
