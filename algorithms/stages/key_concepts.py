"""Each document's key-concepts."""

import dataclasses

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Utf8, offsets_of, one_chunk, owners
from keymatch.algorithms.concepts.kx import kx_concepts
from keymatch.algorithms.concepts.table import concept_table
from keymatch.algorithms.matching.fields.table import fields_of
from keymatch.algorithms.matching.key_concepts import KeyConcepts, best_terms
from keymatch.algorithms.matching.shown_concepts import shown_places
from keymatch.algorithms.matching.translation.passages import PASSAGE_CHARACTERS
from keymatch.algorithms.stages.batches import DocumentBatch, TokenizedBatch, with_matched_texts
from keymatch.algorithms.stages.corpus import CorpusStatistics, SideTable, settled_texts, tokens_in
from keymatch.algorithms.stages.corpus_index import CorpusIndex, load_background, shards_of
from keymatch.algorithms.stages.frequencies import frequencies_of
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess
from keymatch.algorithms.text.terms import Ngrams
from keymatch.algorithms.text.wrapping import unwrapped
from keymatch.schemas.settings.match import KxRules

_load_phrases = PerProcess(lambda index: frequencies_of(shards_of(index, Ngrams.name)))


def extract_key_concepts(
    batch: TokenizedBatch,
    index: CorpusIndex,
    limit: int,
    keeps_openings: bool = False,
    rules: KxRules | None = None,
    statistics: CorpusStatistics | None = None,
    black_list: SideTable | None = None,
) -> DocumentBatch:
    """The best stems and pairs of stems; or, with the last three arguments, the paper's phrases."""
    if isinstance(batch, DocumentBatch):
        return batch
    assert batch.source and batch.spans
    content, spans, (matched, lacks_text) = batch.tokens.get(), batch.spans.get(), with_matched_texts(batch.source)
    starts, texts = spans.starts(), matched.texts.get()
    if rules and statistics:
        tokens, barred = tokens_in(settled_texts(matched, statistics)), black_list.words() if black_list else []
        offsets, first_tokens, lengths, scores = kx_concepts(tokens, _load_phrases(index), rules, limit, barred)
        firsts, lasts = (
            np.searchsorted(starts, tokens.starts[at]) for at in (first_tokens, first_tokens + lengths - 1)
        )
    else:
        offsets, firsts, lasts, scores = best_terms(content, spans.widths, load_background(index).documents, limit)
    utf8, languages = Utf8.of(texts["text"]), texts["language"].to_pylist()
    places = firsts if rules else shown_places(content, starts, utf8, languages, (offsets, firsts, lasts))
    is_shown = places >= 0
    begins, finals = places[is_shown], (places + lasts - firsts)[is_shown]
    ends, shown_offsets = starts[finals] + spans.widths[content.words[finals]], offsets_of(is_shown)[offsets]
    table = concept_table(texts["id"], utf8, shown_offsets, starts[begins], ends, scores[is_shown])
    written = unwrapped(one_chunk(table["concept"]))
    if not is_shown.all():
        written = written.take(pa.array(np.cumsum(is_shown) - 1, mask=~is_shown))
    if index.keeps_fields:
        batch = dataclasses.replace(batch, fields=Bulk(fields_of(texts, has_page=~lacks_text)))
    if keeps_openings:
        openings = pc.utf8_slice_codeunits(texts["text"], 0, PASSAGE_CHARACTERS)
        batch = dataclasses.replace(batch, texts=Bulk(pa.table({"text": openings, "title": texts["title"]})))
    if lacks_text.any():  # Offsets refer to a text, so a title's concepts are not listed.
        table = table.filter(~lacks_text[owners(shown_offsets)])
    return DocumentBatch(
        **{field.name: getattr(batch, field.name) for field in dataclasses.fields(batch) if field.name != "output"},
        concepts=Bulk(KeyConcepts.at(content, offsets, firsts, lasts - firsts + 1, scores)),
        written_concepts=Bulk(written),
        output=Output.of({"concepts": table}),
    )
