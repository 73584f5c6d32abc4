"""The poster's experiment: every kind of term with every scorer."""

from collections.abc import Iterator
from dataclasses import replace

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.sentences.summaries import rate_sentences, weigh_terms
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.settings.summarize import SCORERS, TERM_KINDS, ScoreSettings


def grid_scores(tokens: Tokens, settings: ScoreSettings) -> Iterator[tuple[str, str, Array]]:
    """Kind of term, scorer and scores, for texts with a sentence per line that are their own background corpus."""
    sentences = split_sentences(tokens, per_line=True)
    form = Form(tokens, sentences)
    for terms in TERM_KINDS:
        relevance = weigh_terms(tokens, sentences, replace(settings, terms=terms))
        for scorer in SCORERS:
            yield terms, scorer, rate_sentences(form, relevance, replace(settings, scorer=scorer)).scores
