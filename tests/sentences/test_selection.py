import random

import pyarrow as pa
import pytest

from keymatch.algorithms.sentences.summaries import summarize
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from support import tokens_of

PROSE = [
    "Tides follow the moon and rise twice a day along most of the coasts of the world.",
    "Storms can push the water much higher than any printed table predicts.",
    "Harbours therefore keep their own gauges and publish the readings every hour.",
    "Pilots rely on them when they bring deep ships over the bar at night.",
]


def tables(text, scorer="location", per_line=False, **settings):
    scoring = ScoreSettings(scorer=scorer, sentence_per_line=per_line)
    return summarize(pa.array(["d"]), tokens_of(text), scoring, SummarySettings(**settings))


def chosen(*arguments, **settings):
    return [row["text"] for row in tables(*arguments, **settings)["sentences"].to_pylist() if row["selected"]]


@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        ({"sentences": 2}, [0, 1]),
        ({"sentences": 9}, [0, 1, 2, 3]),
        ({"ratio": 0.75}, [0, 1, 2]),
        ({"ratio": 0.01}, [0]),
        ({"words": 29}, [0, 1]),
        ({"words": 13}, [1]),
        ({"words": 3}, []),
    ],
)
def test_budgets(budget, expected):
    assert chosen(" ".join(PROSE), **budget) == [PROSE[place] for place in expected]


def test_two_budgets_are_refused():
    with pytest.raises(UsageError, match="--sentences and --words"):
        SummarySettings(sentences=2, words=50)


def test_a_summary_is_in_document_order_and_unwrapped():
    text = "Ünïcödé 😀 first. " + " ".join(PROSE).replace(" the ", "\nthe ")
    result = tables(text, "combined", sentences=3, by_rank=True)
    rows = result["sentences"].to_pylist()
    assert [text[row["start"] : row["end"]] for row in rows] == [row["text"] for row in rows]
    assert [row["rank"] for row in sorted(rows, key=lambda row: -row["score"])] == [1, 2, 3, 4, 5]
    expected = " ".join(row["text"].replace("\n", " ") for row in rows if row["rank"] <= 3)
    assert result["summaries"]["summary"].to_pylist() == [expected]


def test_near_repeats_are_left_out():
    repeat = "Along most coasts, the tide rises twice a day, following the moon."
    text = " ".join([PROSE[0], repeat, *PROSE])
    assert chosen(text, sentences=2) == PROSE[:2]
    assert chosen(text, sentences=3, max_overlap=1) == [PROSE[0], repeat, PROSE[0]]


def test_selection_equals_a_plain_greedy_search():
    chance, words = random.Random(2), [f"word{letter}x" for letter in "abcdefghijkl"]
    lines, expected = [" ".join(chance.sample(words, chance.randint(2, 6))) for _ in range(200)], []
    for line in lines:
        own = set(line.split())
        if all(2 * len(own & set(other.split())) <= 0.6 * (len(own) + len(other.split())) for other in expected):
            expected.append(line)
    assert chosen("\n".join(lines), per_line=True, ratio=1) == expected


@pytest.mark.parametrize(
    "debris",
    [
        "2 Tides and Harbours",
        "Table 2: Tides at three harbours.",
        "Dover 5.9 6.7 0.8 Hull 6.4 7.5 1.1.",
        "h = a * cos(w t + p) + b.",
        "of the moon and the sun.",
        "References\n\nDarwin wrote the standard book on tides.",
    ],
)
def test_debris_stays_out_of_a_summary(debris):
    text = "\n\n".join([*PROSE, debris])
    assert chosen(text, ratio=1) == PROSE
    assert len(chosen(text, ratio=1, keep_fragments=True)) > len(PROSE)


def test_a_transcript_without_capitals_or_full_stops_is_summarized():
    lines = [line.lower().rstrip(".") for line in PROSE]
    assert chosen("\n".join(lines), per_line=True, sentences=2) == lines[:2]


def test_the_default_finds_a_papers_conclusion():
    conclusion = "Our results show that harbour gauges predict storm tides better than printed tables."
    paper = ["Introduction", *PROSE, "Methods", "Gauges were cleaned and oiled weekly (see Table 1).", "Conclusion"]
    assert chosen("\n".join([*paper, conclusion]), "combined", sentences=1) == [conclusion]


def test_the_default_takes_sentences_by_priority():
    rows = tables(" ".join(PROSE), "combined", sentences=2)["sentences"].sort_by([("priority", "descending")])
    assert rows["selected"].to_pylist() == [True, True, False, False]


@pytest.mark.parametrize("budget", [{"sentences": 2}, {"ratio": 0.5}, {"words": 30}])
def test_a_summary_does_not_open_with_a_sentence_that_leans_back(budget):
    lines = ["But the sea does not read tables.", PROSE[1], "They flood the quays of low towns almost every winter."]
    assert chosen(" ".join(lines), **budget) == lines[1:]
    assert chosen(" ".join(lines), keep_fragments=True, **budget)[0] == lines[0]


def test_a_text_in_which_every_sentence_leans_back_still_has_a_summary():
    assert chosen("He sailed at dawn. She stayed ashore.", sentences=1) == ["He sailed at dawn."]


def test_the_opening_rule_holds_for_any_ranking_and_batch():
    chance = random.Random(5)

    def line():
        words = (f"word{chance.randrange(400)}x" for _ in range(chance.randint(3, 9)))
        return f"{chance.choice(['But', 'They', 'The'])} {' '.join(words)}."

    texts = ["\n".join(line() for _ in range(chance.randrange(9))) for _ in range(80)]
    scoring = ScoreSettings(sentence_per_line=True, scorer="similarity")
    ids, settings = pa.array(map(str, range(len(texts)))), SummarySettings(sentences=3, max_overlap=1)
    found = summarize(ids, tokens_of(*texts), scoring, settings)["sentences"].to_pylist()
    for name in ids.to_pylist():
        rows = sorted((row for row in found if row["document_id"] == name), key=lambda row: row["rank"])
        free = [row for row in rows if row["text"].startswith("The ")]
        if free:
            opening = min((row for row in free if row["rank"] <= 3), key=lambda row: row["position"], default=free[0])
            rest = [
                row for row in rows if row is not opening and (row in free or row["position"] > opening["position"])
            ]
        expected = [opening, *rest[:2]] if free else rows[:3]
        assert {row["position"] for row in rows if row["selected"]} == {row["position"] for row in expected}


def test_a_figures_panel_is_no_sentence_of_a_summary():
    prose = "Tide mills store sea water. Their ponds silt up. Millers flush them in spring. The mills closed later."
    tables = summarize(
        pa.array(["d"]),
        tokens_of(f"{prose} (B) Silt depth in the ponds of the mills."),
        ScoreSettings(),
        SummarySettings(),
    )
    assert tables["summaries"]["summary"].to_pylist() == [prose]
