"""From a batch of texts to the tables of `keymatch summarize`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk, owners, ranks_within
from keymatch.algorithms.sentences.features import features_of
from keymatch.algorithms.sentences.fitted import combine, text_kinds
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.relevance import Relevance, SentenceTerms
from keymatch.algorithms.sentences.scorers import FORMULAS
from keymatch.algorithms.sentences.selection import rank_order, select
from keymatch.algorithms.sentences.splitting import Sentences, split_sentences
from keymatch.algorithms.sentences.terms import TermDefinition
from keymatch.algorithms.sentences.weights import WEIGHTS
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.segmenting import SEGMENTED
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.top_k import top_per_row
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.schemas.tables.summarize import SENTENCES, SUMMARIES, TERMS


def summarize(
    ids: pa.Array | pa.ChunkedArray,
    tokens: Tokens,
    scoring: ScoreSettings,
    summary: SummarySettings,
    background: Frequencies | None = None,
) -> dict[str, pa.Table]:
    """The tables "sentences", "summaries" and "terms". Without a background corpus, the batch is its own."""
    ids = one_chunk(ids)
    sentences = split_sentences(tokens, scoring.sentence_per_line)
    relevance, form = weigh_terms(tokens, sentences, scoring, background), Form(tokens, sentences)
    scores = score_sentences(form, relevance, scoring)
    order = rank_order(scores, sentences)
    stems = relevance.counted
    if scoring.terms != "stems":
        stems = SentenceTerms(TermDefinition("stems")(tokens), sentences)
    chosen = select(order, form.is_prose | summary.keep_fragments, stems, summary)
    return {
        "sentences": _sentence_table(ids, tokens, sentences, scores, order, chosen),
        "summaries": _summary_table(ids, tokens, sentences, chosen),
        "terms": _term_table(ids, relevance, summary.top_terms),
    }


def summary_counts(summaries: pa.Table) -> dict[str, int]:
    sizes = summaries["sentences"].to_numpy()
    return {"selected_sentences": int(sizes.sum()), "empty_summaries": int(np.count_nonzero(sizes == 0))}


def weigh_terms(
    tokens: Tokens, sentences: Sentences, settings: ScoreSettings, background: Frequencies | None = None
) -> Relevance:
    terms = TermDefinition(settings.terms)(tokens, sentences)
    background = background or Frequencies.of(terms)
    return Relevance(SentenceTerms(terms, sentences), background, settings.unknown_terms == "rare")


def score_sentences(form: Form, relevance: Relevance, settings: ScoreSettings) -> Array:
    if settings.scorer in FORMULAS:
        return FORMULAS[settings.scorer](relevance, settings).astype(np.float32)
    scores = combine(features_of(form, relevance), text_kinds(form), WEIGHTS)
    return (scores * (form.sentences.words > 0)).astype(np.float32)


def _sentence_table(
    ids: pa.Array, tokens: Tokens, sentences: Sentences, scores: Array, order: Array, chosen: Array
) -> pa.Table:
    ranks = np.empty(len(order), np.int32)
    ranks[order] = sentences.positions + 1
    starts = tokens.texts.characters_before(sentences.starts, sentences.documents)
    ends = tokens.texts.characters_before(sentences.ends, sentences.documents)
    columns = [ids.take(sentences.documents), sentences.positions, sentences.texts, scores, ranks, chosen, starts, ends]
    return pa.table(columns, schema=SENTENCES)


def _summary_table(ids: pa.Array, tokens: Tokens, sentences: Sentences, chosen: Array) -> pa.Table:
    offsets = offsets_of(chosen)[sentences.offsets]
    unwrapped = pc.replace_substring_regex(sentences.texts.filter(chosen), r"\s*[\r\n]\s*", " ")
    spaces = pa.array(["" if language in SEGMENTED else " " for language in tokens.languages], pa.string())
    texts = pc.binary_join(pa.LargeListArray.from_arrays(offsets, unwrapped), spaces)
    words = np.diff(offsets_of(sentences.words * chosen)[sentences.offsets])
    return pa.table([ids, texts, np.diff(offsets), words, list(tokens.languages)], schema=SUMMARIES)


def _term_table(ids: pa.Array, relevance: Relevance, limit: int) -> pa.Table:
    bags = relevance.counted.bags
    best, offsets = top_per_row(relevance.weights, bags.offsets, limit)
    columns = [
        ids.take(owners(offsets)),
        ranks_within(offsets) + 1,
        relevance.counted.terms.labels(bags.firsts[best]),
        relevance.weights[best].astype(np.float32),
        bags.counts[best],
        relevance.in_documents[best].astype(np.int64),
    ]
    return pa.table(columns, schema=TERMS)
