"""What kind of text a document is, told from the text alone. Each array has one value per sentence."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.sentences.form import Form

KINDS = ("short", "long", "paper")
# Numbers of sentences between which one kind of text shades into the next.
_SHORT_TO_LONG, _NOTE_TO_ESSAY, _LONG_TO_PAPER = (14, 24), (40, 120), (120, 240)
# Likeness to the abstract, which a paper's weights were fitted to, does not ask that a sentence reads well.
_MOST_PAPER = 0.7
# How much a text reports where it begins to count as news, and where it is nothing else.
_OTHER_TO_NEWS = (1.0, 1.7)


def traits_of(form: Form, features: Mapping[str, Array]) -> dict[str, Array]:
    """Features of the whole document, which tell among other things whether its start carries the point."""
    sentences = form.sentences
    words = sentences.document_sum(sentences.words) + 20
    sections = sum(sentences.document_sum(marks) > 0 for name, marks in form.in_section.items() if name != "back")
    rates = ("speech", "day", "quotes", "authors", "finding", "brackets")
    return {
        "text_size": np.log(np.clip(sentences.document_sizes, 3, 300) / 30),
        "text_sections": np.asarray(sections >= 2),
        "text_words": np.clip(np.log(words / (sentences.document_sizes + 1) / 20), -1, 1),
        **{
            f"text_{name}": np.sqrt(np.minimum(100 * sentences.document_sum(form.counts[name]) / words, 5))
            for name in rates
        },
        **{
            f"first_{name}": sentences.document_sum(features["first"] * features[name])
            for name in ("length", "dominance", "capitals")
        },
    }


class Genre(NamedTuple):
    kinds: Array  # how far the document is of each of the `KINDS`; the shares add up to 1
    news: Array  # how far it reads like news
    leads: Array  # how far its start carries the point

    @classmethod
    def of(cls, form: Form, traits: Mapping[str, Array]) -> "Genre":
        sizes, has_sections = form.sentences.document_sizes, traits["text_sections"]
        long = np.interp(sizes, _SHORT_TO_LONG, (0, 1))
        paper = _MOST_PAPER * np.maximum(np.interp(sizes, _LONG_TO_PAPER, (0, 1)), has_sections)
        # News says who said what, and on which day.
        reports = traits["text_speech"] + traits["text_day"] + traits["text_quotes"] / 4
        news = np.interp(reports, _OTHER_TO_NEWS, (0, 1)) * (paper == 0)
        leads = np.maximum(news, np.interp(sizes, _NOTE_TO_ESSAY, (1, 0.25))) * ~has_sections
        kinds = [(1 - paper) * (1 - long), (1 - paper) * long, paper]
        return cls(np.array(kinds, np.float32), news.astype(np.float32), leads.astype(np.float32))
