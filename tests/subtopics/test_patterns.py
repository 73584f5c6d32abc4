import numpy as np
import pytest

from keymatch.algorithms.subtopics.patterns import Sides, find_matches, merge_variants, partial_queries, symbols_of
from keymatch.algorithms.subtopics.results import Results, wordings
from keymatch.algorithms.text.tagging import tag_tokens
from support import tokens_of


def results_of(query, *texts, language="en"):
    tokens, (wording,) = tokens_of(*texts, language=language), wordings([query], tokens_of(query, language=language))
    return Results(wording, language, tokens, tag_tokens(tokens), np.arange(len(texts)))


def matches_in(results):
    return list(find_matches(results, symbols_of(results)))


QUERIES = {"en": "porridge diet", "ja": "温泉旅館", "zh": "北京旅游"}


@pytest.mark.parametrize(
    ("language", "pattern", "sentence", "labels"),
    [
        ("en", 1, "Porridge diet recipes.", ["Porridge diet recipes"]),
        ("en", 1, "The hidden risks of porridge diets.", ["hidden risks of porridge diet"]),
        (
            "en",
            1,
            "The oat porridge diet for athletes.",
            ["porridge diet for athletes", "oat porridge diet", "oat porridge diet for athletes"],
        ),
        ("en", 2, "The porridge and milk diet menu.", ["porridge diet menu"]),
        ("en", 3, "The diet for young athletes.", ["porridge diet for young athletes"]),
        ("en", 4, "The price of porridge.", ["price of porridge diet"]),
        ("ja", 1, "温泉旅館の料理。", ["温泉旅館の料理"]),
        ("ja", 1, "箱根の温泉旅館。", ["箱根の温泉旅館"]),
        ("ja", 2, "温泉と旅館の予約。", ["温泉旅館の予約"]),
        ("ja", 3, "この旅館の朝食。", ["温泉旅館の朝食"]),
        ("ja", 4, "草津の温泉。", ["草津の温泉旅館"]),
        ("zh", 1, "北京旅游的路线。", ["北京旅游的路线"]),
        ("zh", 1, "冬季北京旅游。", ["冬季北京旅游"]),
        ("zh", 2, "北京冬季旅游的费用。", ["北京旅游的费用"]),
        ("zh", 3, "这些旅游地图。", ["北京旅游地图"]),
        ("zh", 4, "秋天的北京。", ["秋天的北京旅游"]),
    ],
)
def test_each_pattern(language, pattern, sentence, labels):
    results = results_of(QUERIES[language], sentence, QUERIES[language], language=language)
    assert [(match.pattern, match.label) for match in matches_in(results)] == [(pattern, one) for one in labels]


@pytest.mark.parametrize(
    ("query", "texts", "sizes"),
    [
        ("life on Mars", ["Life is hard.", "Mars is red."], (1, 1)),
        ("the little mermaid", ["The little mermaid.", "The end.", "The start."], (0, 0)),
        ("the little mermaid", ["The little mermaid.", "The little boat."], (2, 1)),
        ("jaguar", ["Jaguar cars."], (0, 0)),
    ],
)
def test_partial_queries_are_the_shortest_that_half_of_the_results_hold(query, texts, sizes):
    assert tuple(map(len, partial_queries(results_of(query, *texts)))) == sizes


def test_no_phrase_crosses_punctuation_or_documents():
    assert matches_in(results_of("jaguar", "Cars, jaguar. Cats", "Big cats", "Jaguar", "Dealers")) == []


@pytest.mark.parametrize(
    ("query", "sentence", "label"),
    [
        ("jaguar", "Lions and jaguar.", "Lions and jaguar"),
        ("heart failure", "Heart failure. The renal failure rate.", "heart failure rate"),
        ("depression", "The Beck depression inventory.", "Beck depression"),
    ],
)
def test_the_patterns_take_pieces_of_clauses_and_compounds(query, sentence, label):
    results = results_of(query, sentence)
    assert label in {match.label for match in matches_in(results)}


def test_variants_merge_under_their_commonest_wording():
    texts = "Jaguar history.", "The history of jaguar.", "The history of jaguars.", "Jaguar car histories."
    merged = {one.label: one.documents for one in merge_variants(matches_in(results_of("jaguar", *texts)))}
    assert merged == {"history of jaguar": {0, 1, 2, 3}, "Jaguar car histories": {3}}


def test_a_keyword_is_attached_on_its_usual_side():
    results = results_of("crane", "A tower crane.", "A tower crane.", "A crane tower.", "A crane operator.")
    sides = Sides(results, matches_in(results))
    words = wordings(["tower", "operator"], tokens_of("tower", "operator"))
    assert [sides.attach(word.text, word.keywords) for word in words] == ["tower crane", "crane operator"]
