"""A batch on its way through `match`: first its tokens and their counts, then its key-concepts, then its edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeGuard

import pyarrow as pa

from keymatch.algorithms.matching.content_tokens import ContentTokens, Spans
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.id_index import members_of
from keymatch.algorithms.matching.key_concepts import KeyConcepts
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, settled_texts, tokens_in
from keymatch.algorithms.stages.frequencies import IN_ABSTRACTS, Counts, FrequencyShard, blocks_of, count_terms
from keymatch.algorithms.stages.results import Bulk, Staged
from keymatch.algorithms.text.terms import Ngrams, Stems
from keymatch.schemas.settings.match import KxRules


@dataclass(frozen=True)
class TokenizedBatch(Staged):
    key: str  # the batch's name
    side: str
    tokens: Bulk[ContentTokens]
    members: Bulk[pa.Table]
    catalog: Bulk[pa.Table]  # the batch's
    words: int
    terms: int  # the sum of each abstract's distinct ones
    # A batch that an earlier run has left has neither.
    source: Batch | None
    spans: Bulk[Spans] | None


@dataclass(frozen=True)
class FoundEdges:
    """A batch's edges from one search."""

    edges: Bulk[Edges]
    shared_concepts: Bulk[pa.Array]
    count: int


@dataclass(frozen=True)
class DocumentBatch(TokenizedBatch):
    concepts: Bulk[KeyConcepts]
    written_concepts: Bulk[pa.Array]
    found: tuple[FoundEdges, ...] = ()  # per search; for one that is yet to come, from the last run


def is_documents(result: Staged) -> TypeGuard[TokenizedBatch]:
    return isinstance(result, TokenizedBatch) and result.side == "document"


def is_abstracts(result: Staged) -> TypeGuard[TokenizedBatch]:
    return isinstance(result, TokenizedBatch) and result.side == "abstract"


def tokenize_batch(batch: Batch, statistics: CorpusStatistics, rules: KxRules | None) -> TokenizedBatch:
    texts, is_document = settled_texts(batch, statistics), batch.side == "document"
    tokens = tokens_in(texts)
    # An abstract has to show whether it contains the paper's longer concepts.
    content, spans = ContentTokens.of(tokens, max(2, rules.max_words) if rules and not is_document else 2)
    return TokenizedBatch(
        key=batch.name,
        side=batch.side,
        tokens=Bulk(content),
        members=Bulk(members_of(texts, content, tokens.languages)),
        catalog=batch.catalog,
        words=len(content.words),
        terms=0 if is_document else len(content.bags.keys),
        source=batch,
        spans=Bulk(spans) if is_document else None,
    )


def count_batch(result: Staged, statistics: CorpusStatistics, rules: KxRules | None, labels: bool) -> Iterator[Counts]:
    """An earlier run's frequencies are one more block."""
    if isinstance(result, FrequencyShard):
        yield Counts(result.kind, result.shard, result.texts, result.counts.get(), is_update=True)
    elif isinstance(result, TokenizedBatch) and result.source and result.source.is_counted:
        tokens = result.tokens.get()
        if result.side == "abstract":
            yield from blocks_of(IN_ABSTRACTS, tokens.bags.frequencies(), len(tokens), statistics)
            return
        yield from blocks_of(Stems.name, tokens.stem_frequencies(labels), len(tokens), statistics)
        if rules:
            yield from count_terms(result.source, Ngrams(rules.max_words), statistics)
