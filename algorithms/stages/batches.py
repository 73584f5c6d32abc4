"""A batch on its way through `match`: first its tokens and their counts, then its key-concepts, then its edges."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeGuard

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8, one_chunk
from keymatch.algorithms.matching.content_tokens import OVERLONG, ContentTokens, Spans
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.fields.table import fields_of, has_fields, most_terms, terms_of
from keymatch.algorithms.matching.fields.titles import specific_words
from keymatch.algorithms.matching.id_index import members_of
from keymatch.algorithms.matching.key_concepts import KeyConcepts
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, settled_texts, tokens_in
from keymatch.algorithms.stages.frequencies import IN_ABSTRACTS, Counts, FrequencyShard, blocks_of, count_terms
from keymatch.algorithms.stages.results import Bulk, Staged
from keymatch.algorithms.text.terms import Ngrams, Stems
from keymatch.algorithms.text.transliteration import plain_words
from keymatch.schemas.settings.match import KxRules

_LONGEST_GENERIC = 60  # bytes of a title


@dataclass(frozen=True)
class TokenizedBatch(Staged):
    key: str  # the batch's name
    side: str
    tokens: Bulk[ContentTokens]
    members: Bulk[pa.Table]
    catalog: Bulk[pa.Table]  # the batch's
    words: int
    terms: int  # the sum of each abstract's distinct ones
    fields: Bulk[pa.Table] | None  # from `fields_of`, where the abstracts have any
    texts: Bulk[pa.Table] | None  # `text` and `title`: of abstracts; for an encoder, also the openings of documents
    spans: Bulk[Spans] | None  # Documents that an earlier run has left have none,
    source: Batch | None  # and no such batch has this.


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


def matched_texts(records: pa.Table) -> pa.Array:
    """A title stands in for a missing text, unless it is as generic as "Editorial"."""
    texts, titles = one_chunk(records["text"]), one_chunk(records["title"])
    lacks_text = pc.equal(texts, "")
    if not lacks_text.true_count:
        return texts
    is_short = pc.and_(lacks_text, pc.less(pc.binary_length(titles), _LONGEST_GENERIC)).fill_null(False)
    is_generic = pc.replace_with_mask(
        is_short, is_short, pa.array(specific_words(plain_words(titles.filter(is_short))) == 0)
    )
    return pc.if_else(pc.and_not(lacks_text, is_generic), titles, texts)


def with_matched_texts(batch: Batch) -> tuple[Batch, Array]:
    """Also marks the records that have no text of their own."""
    records = batch.texts.get()
    lacks_text = np.asarray(pc.equal(records["text"], ""))
    if lacks_text.any():
        records = records.set_column(records.column_names.index("text"), "text", matched_texts(records))
    return dataclasses.replace(batch, texts=Bulk(records), marks=None if lacks_text.any() else batch.marks), lacks_text


def written_words(abstracts: TokenizedBatch, tokens: ContentTokens) -> pa.Array:
    """Each text's content words as it has them."""
    assert abstracts.texts and abstracts.spans
    spans, texts = abstracts.spans.get(), Utf8.of(matched_texts(abstracts.texts.get()))
    starts, widths = spans.starts(), spans.widths[tokens.words]
    return pa.LargeListArray.from_arrays(tokens.offsets, texts.slices(starts, starts + widths * (widths < OVERLONG)))


def tokenize_batch(batch: Batch, statistics: CorpusStatistics, rules: KxRules | None) -> TokenizedBatch:
    (matched, lacks_text), is_document = with_matched_texts(batch), batch.side == "document"
    texts = settled_texts(matched, statistics)
    tokens = tokens_in(texts)
    # An abstract has to show whether it contains the paper's longer concepts.
    content, spans = ContentTokens.of(tokens, max(2, rules.max_words) if rules and not is_document else 2)
    # The paper's system knows texts alone.
    fields = fields_of(texts) if has_fields(texts) and not is_document and not rules else None
    return TokenizedBatch(
        key=batch.name,
        side=batch.side,
        tokens=Bulk(content),
        members=Bulk(members_of(texts, content, tokens.languages, lacks_text)),
        catalog=batch.catalog,
        words=len(content.words),
        terms=0 if is_document else len(content.bags.keys) + (0 if fields is None else most_terms(fields)),
        fields=None if fields is None else Bulk(fields),
        texts=None if is_document else batch.texts,
        spans=Bulk(spans),
        source=batch,
    )


def count_batch(result: Staged, statistics: CorpusStatistics, rules: KxRules | None, labels: bool) -> Iterator[Counts]:
    """An earlier run's frequencies are one more block."""
    if isinstance(result, FrequencyShard):
        yield Counts(result.kind, result.shard, result.texts, result.counts.get(), is_update=True)
    elif isinstance(result, TokenizedBatch) and result.source and result.source.is_counted:
        tokens = result.tokens.get()
        if result.side == "abstract":
            terms = [tokens.bags.keys, *([terms_of(result.fields.get()).keys] if result.fields else [])]
            keys, documents = np.unique(np.concatenate(terms), return_counts=True)
            counts = pa.table({"key": keys, "documents": documents.astype(np.int32)})
            yield from blocks_of(IN_ABSTRACTS, counts, len(tokens), statistics)
            return
        yield from blocks_of(Stems.name, tokens.stem_frequencies(labels), len(tokens), statistics)
        if rules:
            yield from count_terms(with_matched_texts(result.source)[0], Ngrams(rules.max_words), statistics)
