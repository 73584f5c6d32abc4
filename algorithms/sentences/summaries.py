"""From a batch of texts to the tables of `keymatch summarize`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.sentences.fitted import Inputs, Ratings, shipped_model
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.relevance import Relevance, SentenceTerms
from keymatch.algorithms.sentences.scorers import FORMULAS
from keymatch.algorithms.sentences.selection import rank_order, select
from keymatch.algorithms.sentences.splitting import Sentences, split_sentences
from keymatch.algorithms.sentences.terms import TermDefinition
from keymatch.algorithms.sentences.top_terms import term_table
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.segmenting import SEGMENTED
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.schemas.tables.summarize import SENTENCES, SUMMARIES


def summarize(
    ids: pa.Array | pa.ChunkedArray,
    tokens: Tokens,
    scoring: ScoreSettings,
    summary: SummarySettings,
    background: Frequencies | None = None,
    titles: pa.ChunkedArray | None = None,
) -> dict[str, pa.Table]:
    """The tables "sentences", "summaries" and "terms". Without a background corpus, the batch is its own."""
    ids = one_chunk(ids)
    sentences = split_sentences(tokens, scoring.sentence_per_line)
    relevance, form = weigh_terms(tokens, sentences, scoring, background), Form(tokens, sentences)
    scores, priorities = rate_sentences(form, relevance, scoring)
    if summary.by_rank:
        priorities = scores
    stems = relevance.counted
    if scoring.terms != "stems":
        stems = SentenceTerms(TermDefinition("stems")(tokens), sentences)
    chosen = select(priorities, form, stems, summary)
    return {
        "sentences": _sentence_table(ids, tokens, sentences, Ratings(scores, priorities), chosen),
        "summaries": _summary_table(ids, titles or pa.nulls(len(ids)), tokens, sentences, chosen),
        "terms": term_table(ids, tokens, relevance, summary.top_terms, scoring.terms == "stems"),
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


def rate_sentences(form: Form, relevance: Relevance, settings: ScoreSettings) -> Ratings:
    if settings.scorer in FORMULAS:
        scores = FORMULAS[settings.scorer](relevance, settings).astype(np.float32)
        return Ratings(scores, scores)
    ratings = shipped_model()(Inputs.of(form, relevance))
    return Ratings(*(values * (form.sentences.words > 0) for values in ratings))


def _sentence_table(ids: pa.Array, tokens: Tokens, sentences: Sentences, ratings: Ratings, chosen: Array) -> pa.Table:
    ranks = np.empty(len(sentences), np.int32)
    ranks[rank_order(ratings.scores, sentences)] = sentences.positions + 1
    starts = tokens.texts.characters_before(sentences.starts, sentences.documents)
    ends = tokens.texts.characters_before(sentences.ends, sentences.documents)
    columns = [ids.take(sentences.documents), sentences.positions, sentences.texts, ratings.scores, ranks, chosen]
    return pa.table([*columns, starts, ends, ratings.priorities], schema=SENTENCES)


def _summary_table(ids: pa.Array, titles: pa.Array, tokens: Tokens, sentences: Sentences, chosen: Array) -> pa.Table:
    offsets = offsets_of(chosen)[sentences.offsets]
    unwrapped = pc.replace_substring_regex(sentences.texts.filter(chosen), r"\s*[\r\n]\s*", " ")
    spaces = pa.array(["" if language in SEGMENTED else " " for language in tokens.languages], pa.string())
    texts = pc.binary_join(pa.LargeListArray.from_arrays(offsets, unwrapped), spaces)
    words = np.diff(offsets_of(sentences.words * chosen)[sentences.offsets])
    return pa.table([ids, texts, np.diff(offsets), words, list(tokens.languages), titles], schema=SUMMARIES)
