"""The worked examples are those of the DEFT 2011 slides and of Pianta and Tonelli (2010)."""

import dataclasses
import math

import numpy as np
import pytest

from keymatch.algorithms.concepts.kx import kx_concepts, rerank_nested
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import ngrams_of
from keymatch.schemas.settings.match import KxRules
from support import tokens_of

COUNTS_ONLY = KxRules(
    min_corpus=8, idf=False, length_weight=False, position_weight=False, subsumption=False, boosting="none"
)
SHORT, LONG = "expression verbale", "expression verbale des émotions"


def concepts(*texts, language="en", black_list=(), limit=100, **rules):
    """The first text's concepts and their scores."""
    tokens = tokens_of(*texts, language=language)
    rules = dataclasses.replace(COUNTS_ONLY, **rules)
    frequencies = Frequencies.of(ngrams_of(tokens, rules.max_words))
    offsets, firsts, lengths, scores = kx_concepts(tokens, frequencies, rules, limit, black_list)
    written = tokens.written(firsts, firsts + lengths - 1).to_pylist()
    return dict(zip(written[: offsets[1]], scores.tolist(), strict=False))


def slides_text(shorts, longs):
    return f"{SHORT}. " * shorts + f"{LONG}. " * longs


def test_length_multiplies_frequency():
    assert concepts(slides_text(6, 5), language="fr") == {SHORT: 6, LONG: 5}
    assert concepts(slides_text(6, 5), language="fr", length_weight=True) == {SHORT: 12, LONG: 20}


def test_a_more_frequent_longer_concept_subsumes_a_shorter():
    assert concepts(slides_text(4, 6), language="fr", subsumption=True) == {LONG: 10}
    scores = np.array([4.0, 6.0])
    rerank_nested(scores, np.array([0]), np.array([1]), KxRules())
    assert scores.tolist() == [0, 10]


@pytest.mark.parametrize(("rule", "short", "long"), [("mean", 1, 5), ("copy", 6, 6), ("none", 6, 4)])
def test_a_less_frequent_longer_concept_is_boosted(rule, short, long):
    assert concepts(slides_text(6, 4), language="fr", subsumption=True, boosting=rule) == {SHORT: short, LONG: long}


def test_a_phrase_needs_min_doc_or_min_corpus():
    text = "tide mill. " * 2
    assert concepts(text) == {"tide": 2, "mill": 2}
    assert concepts(text, min_doc=2) == {"tide mill": 2}
    assert concepts(text, "tide mill. " * 6) == {"tide mill": 2}
    assert concepts(text, "tide mill. " * 5) == {"tide": 2, "mill": 2}


def test_of_two_overlapping_phrases_the_commoner_wins():
    text = "spring tide mill. " + "spring tide. " * 4 + "tide mill. " * 5
    assert concepts(text) == {"tide mill": 6, "spring tide": 4, "spring": 1}


def test_phrases_stop_at_max_words():
    text = "old salt tide mill pond. " * 4
    assert max(len(concept.split()) for concept in concepts(text)) == 4
    assert max(len(concept.split()) for concept in concepts(text, max_words=2)) == 2


def test_black_list_bars_words_in_any_form_and_whole_phrases():
    text = "tide mills. " * 4 + "salt marsh. " * 4
    assert concepts(text, black_list=["Mill", "salt marshes"]) == {"tide": 4, "salt": 4, "marsh": 4}


def test_idf_and_position():
    assert concepts("tide, mill", "mill", "pond", idf=True) == pytest.approx({"tide": math.log(4), "mill": math.log(2)})
    assert concepts("tide, and a mill", position_weight=True) == {"tide": 1, "mill": (1 / 4) ** 2}


def test_limit_keeps_the_best():
    assert list(concepts("pond. mill, mill. tide, tide, tide", limit=2)) == ["tide", "mill"]
