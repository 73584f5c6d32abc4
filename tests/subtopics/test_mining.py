import json
import math
import random

import pyarrow as pa
import pytest

from keymatch.algorithms.subtopics.hits import best_hits, closest_matches
from keymatch.algorithms.subtopics.mining import Query, mine_subtopics
from keymatch.algorithms.subtopics.retrieval import retrieve
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import stems_of
from keymatch.schemas.settings.subtopics import SubtopicSettings
from support import EXAMPLES, tokens_of

TEXTS = [json.loads(line)["text"] for line in (EXAMPLES / "subtopics/documents.jsonl").read_text().splitlines()]
MERCURY = TEXTS[:18]


def mine(query, texts, language="en", suggestions=(), dimensions=(), **settings):
    queries = [Query("q", query, range(len(texts)), suggestions, dimensions)]
    ids, tokens = [str(number) for number in range(len(texts))], tokens_of(*texts, language=language)
    return mine_subtopics(queries, ids, tokens, SubtopicSettings(**settings))["subtopics"].to_pylist()


def senses(rows):
    return {row["label"]: [int(id_) for id_ in row["document_ids"]] for row in rows if row["level"] == 1}


def children(rows, label):
    (parent,) = (row["subtopic_id"] for row in rows if row["level"] == 1 and row["label"] == label)
    return [row["label"] for row in rows if row["parent_id"] == parent]


def test_each_sense_gets_its_documents_and_its_phrases():
    rows = mine("mercury", MERCURY)
    assert list(senses(rows).values()) == [[0, 1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14], [15, 16, 17]]
    assert {"orbit of Mercury", "craters on Mercury"} <= set(children(rows, "planet Mercury"))
    assert "mercury in fish" in children(rows, "mercury poisoning")


@pytest.mark.parametrize(
    ("language", "query", "texts", "expected"),
    [
        (
            "ja",
            "マウス",
            [
                "無線マウスをパソコンに接続する。",
                "パソコンの無線マウスは電池で動く。",
                "実験マウスの遺伝子を調べる。",
                "遺伝子の研究には実験マウスを使う。",
            ],
            {"無線マウス": [0, 1], "実験マウス": [2, 3]},
        ),
        (
            "zh",
            "苹果",
            ["苹果手机的屏幕很大。", "这款苹果手机换了屏幕。", "果园里有很多苹果品种。", "农民在果园试种苹果品种。"],
            {"苹果手机": [0, 1], "苹果品种": [2, 3]},
        ),
    ],
)
def test_senses_in_japanese_and_chinese(language, query, texts, expected):
    assert senses(mine(query, texts, language)) == expected


def test_the_preset_makes_parents_of_keywords_and_groups_by_correlation():
    texts = [
        "Jaguar cars. Jaguar car prices. Jaguar dealers.",
        "Jaguar car parts. Jaguar dealers.",
        "The wild jaguar habitat. Jaguar prey.",
        "Jaguar habitat. Jaguar habitat loss.",
    ]
    rows = mine("jaguar", texts, preset="kle", first_level=2)
    assert sorted(senses(rows).items()) == [("jaguar car", [0, 1]), ("jaguar habitat", [2, 3])]
    assert "Jaguar dealers" in children(rows, "jaguar car")
    assert "Jaguar prey" in children(rows, "jaguar habitat")


def test_a_suggestion_leads_the_sense_whose_documents_support_it():
    rows = mine("mercury", MERCURY, suggestions=["mercury magnetic field", "mercury insurance", "mercury"])
    assert children(rows, "planet Mercury")[0] == "mercury magnetic field"
    assert not any("insurance" in row["label"] for row in rows)


def test_the_preset_keeps_a_suggestion_that_no_document_supports():
    rows = mine("mercury", MERCURY, suggestions=["mercury insurance"], preset="kle")
    assert max((row for row in rows if row["level"] == 2), key=lambda row: row["score"])["label"] == "mercury insurance"


@pytest.mark.parametrize("preset", [None, "kle"])
def test_only_a_dimension_that_has_a_mined_item_adds_its_others(preset):
    rows = mine("mercury", MERCURY, dimensions=[["fish", "tuna"], ["opera", "ballet"]], preset=preset)
    labels = {row["label"] for row in rows}
    assert "mercury tuna" in labels
    assert "mercury opera" not in labels


@pytest.mark.parametrize("preset", [None, "kle"])
@pytest.mark.parametrize("seed", range(25))
def test_any_text_gives_a_well_formed_tree(seed, preset):
    generator = random.Random(seed)
    words = [*" ".join(TEXTS[:8]).split(), "\n\n", "!", "3"]
    texts = [" ".join(generator.choices(words, k=generator.choice([0, 1, 20, 150]))) for _ in range(1 + seed * 2)]
    query = generator.choice(["mercury", "planet Mercury", "the", "?", "orbit of the Sun", "absent"])
    rows = mine(query, texts, preset=preset, first_level=3, second_level=4)
    by_id = {row["subtopic_id"]: row for row in rows}
    for parent in {row["parent_id"] for row in rows}:
        siblings = [row for row in rows if row["parent_id"] == parent]
        assert [row["rank"] for row in siblings] == list(range(1, min(len(siblings), 4 if parent else 3) + 1))
        assert [row["score"] for row in siblings] == sorted((row["score"] for row in siblings), reverse=True)
        assert len({row["label"] for row in siblings}) == len(siblings)
        for row in siblings:
            assert set() < set(row["document_ids"]) <= set(by_id.get(parent, row)["document_ids"])


@pytest.mark.parametrize("preset", [None, "kle"])
@pytest.mark.parametrize("texts", [[], [""], ["the of"], ["Mercury"], ["Mercury"] * 30])
def test_texts_that_add_nothing_to_the_query_give_no_subtopics(texts, preset):
    assert mine("mercury", texts, preset=preset) == []


def found(query, texts, limit=100):
    tokens, ids = tokens_of(*texts), pa.array([f"{number:03}" for number in range(len(texts))])
    hits = retrieve(pa.array([query]), ids, tokens, Frequencies.of(stems_of(tokens)), limit)
    return closest_matches(best_hits([hits.append_column("id", ids.take(hits["row"]))], limit))["row"].to_pylist()


def test_one_word_is_ranked_by_bm25():
    generator = random.Random(1)
    texts = [generator.choices(["tide", "moon", "sea", "salt"], k=generator.randint(1, 12)) for _ in range(60)]
    mean = sum(map(len, texts)) / len(texts)
    scores = [text.count("tide") / (text.count("tide") + 1.2 * (0.25 + 0.75 * len(text) / mean)) for text in texts]
    expected = sorted(range(60), key=lambda row: -scores[row])[:10]
    ranked = found("tides", [" ".join(text) for text in texts], 10)
    assert all(math.isclose(scores[one], scores[other]) for one, other in zip(ranked, expected, strict=True))


def test_the_phrase_comes_first_and_one_word_of_two_is_no_match():
    texts = ["Heart rate, heart size, renal failure.", "A long and slow decline into heart failure.", "A heart."]
    assert found("heart failure", texts) == [1, 0]
    assert found("heart failure", texts + ["Heart failure."] * 20) == [*range(3, 23), 1]
    assert found("the", texts) == []


FACETS = {
    "dependency": "arcs, heads, spanning trees, projectivity",
    "chart": "edges, agendas, pruning, figures of merit",
    "semantic": "logical forms, databases, questions, lambda calculus",
}


@pytest.mark.parametrize("query", ["parsing", "linguistics"])
def test_a_broad_query_falls_into_facets_whether_or_not_its_documents_name_it(query):
    generator, shared = random.Random(0), "the accuracy, the treebank, the grammar, the sentences, the model"
    texts = [
        f"On {facet} parsing: {', '.join(generator.sample(words.split(', '), 3))}, {shared}."
        for facet, words in FACETS.items()
        for _ in range(10)
    ]
    expected = {f"{facet} parsing": list(range(10 * at, 10 * at + 10)) for at, facet in enumerate(FACETS)}
    assert senses(mine(query, texts)) == expected


def test_every_label_stands_in_one_of_its_documents():
    for query in ("mercury", "crane"):
        texts = [text for text in TEXTS if query in text.lower()]
        rows = mine(query, texts)
        assert len(rows) > 5
        assert all(any(row["label"] in texts[int(id_)] for id_ in row["document_ids"]) for row in rows)
