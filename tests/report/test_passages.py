import numpy as np
import pytest

from keymatch.algorithms.review.marking import SHARED_WORD, phrases_of, texts_in
from keymatch.algorithms.review.passages import PASSAGE_WORDS, best_window, compare, shared_concepts
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import stems_of
from support import tokens_of

FILLER = "The committee met again and approved the minutes. "
ABSTRACT = "A flushing sluice halves the silting of tide mills."


def compared(document, abstract=ABSTRACT, concepts=(), language="en"):
    documents, abstracts = tokens_of("First.", document, language=language), tokens_of(abstract, language=language)
    (phrases,) = phrases_of([concepts], [language])
    background = Frequencies.of(stems_of(abstracts))
    return compare(
        texts_in(documents)[1], split_sentences(documents), texts_in(abstracts)[0], (phrases, phrases), background
    )


def joined(pieces):
    return "".join(text for text, _ in pieces)


def marks(pieces):
    return [piece for piece in pieces if piece[1]]


@pytest.mark.parametrize("seed", range(30))
def test_the_best_window_is_the_one_that_brute_force_finds(seed):
    random = np.random.default_rng(seed)
    starts = np.unique(np.append(0, random.integers(0, 100, 15)))
    stops = np.maximum.accumulate(starts + random.integers(1, 20, len(starts)))
    places = np.sort(random.integers(0, 120, seed))
    keys, weight = random.integers(0, 8, seed), random.integers(1, 9, 8).astype(float)
    totals = [weight[np.unique(keys[(places >= a) & (places < b)])].sum() for a, b in zip(starts, stops, strict=True)]
    assert best_window(starts, stops, places, keys, weight[keys]) == np.argmax(totals)


def test_the_passage_is_whole_sentences_around_what_is_shared_and_repeats_do_not_count():
    wanted = "Silting of the tide mill was halved by its flushing sluice. "
    document = "Mills, mills and more mills. " * 30 + FILLER * 40 + wanted + FILLER * 40
    result = compared(document)
    passage = joined(result.passage)
    assert wanted in passage and passage.startswith(("The committee", "Silting")) and passage.endswith(". ")
    assert len(passage.split()) <= PASSAGE_WORDS
    assert document[round(result.extent[0] * len(document)) : round(result.extent[1] * len(document))] == passage


def test_a_text_without_full_stops_still_has_a_short_passage():
    passage = joined(compared("row cell " * 2000 + "flushing sluice " + "row cell " * 2000).passage)
    assert "flushing sluice" in passage and len(passage.split()) <= PASSAGE_WORDS


def test_concepts_are_marked_in_any_inflection_and_the_longer_wins():
    document = "🌊 Tide mill é: a high tide. Mills need sluices."
    result = compared(document, concepts=["mills", "tide mills", "of the"])
    assert joined(result.passage) == document and joined(result.abstract) == ABSTRACT
    assert marks(result.passage) == [
        ("Tide mill", "2 1"),
        ("tide", SHARED_WORD),
        ("Mills", "1"),
        ("sluices", SHARED_WORD),
    ]
    assert marks(result.abstract) == [("sluice", SHARED_WORD), ("tide mills", "2 1")]


def test_words_without_spaces_are_marked():
    result = compared("東京の図書館は古い写本を集めている。", "写本の研究。", ["写本"], "ja")
    assert marks(result.passage) == marks(result.abstract) == [("写本", "1")]


@pytest.mark.parametrize("document", ["...", "the of and " * 200, "Kefir. " * 300])
def test_texts_that_share_nothing_have_no_marks(document):
    result = compared(document, concepts=["sluice"])
    assert document.startswith(joined(result.passage)) and joined(result.passage) and not marks(result.passage)


def test_shared_concepts_prefer_rare_phrases_and_do_not_repeat_words():
    abstracts = tokens_of("Results for a flushing sluice in 1820.", "Results.", "More results.")
    (document,) = texts_in(tokens_of("Results of 1820: the Flushing sluice worked, as flushing sluices should. Ponds."))
    found = shared_concepts(document, texts_in(abstracts)[0], Frequencies.of(stems_of(abstracts)))
    assert found == ["Flushing sluice", "Results"]
