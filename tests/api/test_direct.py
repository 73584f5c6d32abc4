"""A small call in memory, the default local runner and Beam's own runner all give the same tables."""

import numpy as np
import pytest
from synthetic import make_pairs

import keymatch
from keymatch.algorithms.text import segmenting
from support import records

pytestmark = pytest.mark.filterwarnings("ignore::keymatch.RejectsWarning")

TEXTS = [record["text"] for record in records("documents.jsonl")]
RESULTS, QUERIES = records("subtopics/documents.jsonl"), records("subtopics/queries.jsonl")
RANKED = [
    row | {"query_id": query["id"], "rank": -place}
    for query in QUERIES
    for place, row in enumerate(RESULTS)
    if query["query"] in row["text"].lower()
]
UNSPACED = [
    "金星は太陽に近い惑星で、金星の大気は厚い雲に覆われている。",
    "金星の探査機が大気の温度を測り、雲の動きを調べた。",
    "相撲では平幕の力士が横綱に勝つことを金星と呼ぶ。",
    "力士は横綱から金星を挙げて、相撲の歴史に名を残した。",
    "图书馆今天开放，很多学生在图书馆里学习和研究历史。",
    "The planet Venus is close to the Sun, and the clouds that cover it are thick.",
    "金星",
]


def assert_same_tables(function, *inputs, **settings):
    direct = keymatch.tables_of(function(*inputs, **settings))
    assert "run_id" not in direct.run
    for option in ("--direct_num_workers=2", "--runner=DirectRunner"):
        piped = keymatch.tables_of(function(*inputs, beam_options=[option], **settings))
        assert list(direct) == list(piped)
        for name in direct:
            assert direct[name].to_pylist() == piped[name].to_pylist(), name
            assert direct[name].schema == piped[name].schema
        assert direct.run["counts"] == piped.run["counts"]
    return direct


@pytest.mark.parametrize(
    ("function", "settings"),
    [
        (keymatch.concepts, {}),
        (keymatch.concepts, {"top": 4, "black_list": ["water"], "white_list": ["of the"], "stop_words": {"été"}}),
        (keymatch.summarize, {"sentences": 2}),
        (keymatch.summarize, {"terms": "5gram_sent", "scorer": "similarity", "sentence_per_line": True}),
    ],
)
def test_concepts_and_summaries(function, settings):
    texts = [*TEXTS, "", "Le chat noir dort sur le toit de la vieille maison, et <b>le chien</b> aboie.", "Ok"]
    with pytest.warns(keymatch.RejectsWarning, match=f"1, such as <documents>:{len(TEXTS) + 1}: no text"):
        assert_same_tables(function, [*texts, *UNSPACED], **settings)


def untidy_pairs(seed):
    """With orphans, copies, a text of stop words, a reject, and groups; in no order."""
    documents, abstracts = make_pairs(60, seed, document_words=150, abstract_words=12)
    documents = [*documents[:50], documents[3] | {"id": "copy"}, {"id": "stop", "text": "of the"}]
    abstracts = [*abstracts[:40], *abstracts[50:], abstracts[5] | {"id": "twin"}, {"id": "blank", "text": " "}]
    random = np.random.default_rng(seed)
    return [
        [row | {"journal": "AB"[row["id"][-1] in "0248"]} for row in random.permutation(side)]
        for side in (documents, abstracts)
    ]


@pytest.mark.parametrize(
    ("seed", "settings"),
    [
        (0, {}),
        (1, {"complete": True, "key_concepts": 5}),
        (2, {"group_by": "journal", "min_confidence": 0.1, "selection": "local"}),
        (3, {"pinned": [("copy", "a003"), ("d010", "a055"), ("gone", "a001")], "forbidden": [("d007", "a007")]}),
    ],
)
def test_matches(seed, settings):
    tables = assert_same_tables(keymatch.match, *untidy_pairs(seed), **settings)
    assert len(tables["matches"]) > 20
    assert "other_version" in tables["unmatched"]["reason"].to_pylist()


def test_audits():
    links = [("d001", "a001"), ("d002", "a004"), ("copy", "a003"), ("stop", "twin"), ("d009", None)]
    assert (
        len(assert_same_tables(keymatch.audit, *untidy_pairs(0), links=links)["audit"]) == 6
    )  # with the blank abstract
    assert len(assert_same_tables(keymatch.audit, UNSPACED, UNSPACED[::-1])["audit"]) == len(UNSPACED)


def test_sides_with_nothing_to_search():
    assert not len(assert_same_tables(keymatch.match, ["Of the."], TEXTS[:2], complete=True)["matches"])


@pytest.mark.parametrize(
    ("queries", "documents", "settings"),
    [
        (QUERIES, [*RANKED, RANKED[0] | {"query_id": "unknown"}], {"results": 10}),
        (["crane", "mercury", "absent"], [row["text"] for row in RESULTS], {"preset": "kle"}),
        ("crane", [row["text"] for row in RESULTS], {"suggestions": [{"suggestion": "crane hire", "rank": "1"}]}),
        ("金星", UNSPACED, {}),
    ],
)
def test_subtopics(queries, documents, settings):
    assert len(assert_same_tables(keymatch.subtopics, queries, documents, **settings)["subtopics"])


def test_a_job_segments_each_text_once(tmp_path, monkeypatch):
    pieces, marks = [], segmenting._marks
    monkeypatch.setattr(segmenting, "_marks", lambda language, own: pieces.extend(own) or marks(language, own))
    keymatch.subtopics("金星", UNSPACED[:4], output=tmp_path)
    assert sorted(piece for piece in pieces if piece != "金星") == sorted(UNSPACED[:4])
