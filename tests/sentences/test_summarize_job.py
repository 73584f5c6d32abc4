import csv
import json
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats

from keymatch.algorithms.evaluation.sentences import agreement
from keymatch.algorithms.sentences.summaries import summarize
from keymatch.cli import main
from keymatch.schemas.settings.summarize import SCORERS, TERM_KINDS, ScoreSettings, SummarySettings
from support import EXAMPLES, SHARED, needs_corpora, rows_of, tokens_of, write_jsonl

ARTICLES, VOTES = (str(EXAMPLES / "summarize" / name) for name in ("articles.jsonl", "votes.jsonl"))
OPTIONS = ["--terms", "5gram_sent", "--scorer", "similarity"]


def read_jsonl(path):
    with open(path, encoding="utf-8") as file:
        return list(map(json.loads, file))


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("summarize") / "out")
    assert main(["summarize", ARTICLES, "-o", folder, *OPTIONS]) == 0
    return folder


def test_the_pipeline_equals_the_function_however_the_input_is_cut(tmp_path):
    (tmp_path / "in").mkdir()
    articles = [*read_jsonl(ARTICLES)[:2], {"id": "tiny", "text": "Hello."}]
    for article in articles:
        write_jsonl(tmp_path / f"in/{article['id']}.jsonl", [article])
    assert main(["summarize", str(tmp_path / "in"), "-o", str(tmp_path / "out"), "--sentences", "2"]) == 0
    ids, texts = ([article[name] for article in articles] for name in ("id", "text"))
    expected = summarize(pa.array(ids), tokens_of(*texts), ScoreSettings(), SummarySettings(sentences=2))
    for name, table in expected.items():
        assert sorted(rows_of(tmp_path / "out", name), key=repr) == sorted(table.to_pylist(), key=repr)
    assert "The harbour bridge will close" in expected["summaries"]["summary"][0].as_py()


def test_an_earlier_run_serves_as_the_background(output, tmp_path):
    one = write_jsonl(tmp_path / "one.jsonl", read_jsonl(ARTICLES)[:1])
    assert main(["summarize", one, "-o", str(tmp_path / "out"), "--frequencies", output, *OPTIONS]) == 0
    expected = [row for row in rows_of(output, "sentences") if row["document_id"] == "bridge"]
    assert rows_of(tmp_path / "out", "sentences") == expected


@pytest.mark.parametrize(("options", "cause"), [([], "5gram_sent"), ([*OPTIONS, "--language", "fr"], "language")])
def test_a_background_that_does_not_fit_is_refused(output, tmp_path, capsys, options, cause):
    assert main(["summarize", ARTICLES, "-o", str(tmp_path / "out"), "--frequencies", output, *options]) == 3
    assert cause in capsys.readouterr().err


def test_one_evaluation_gives_the_grid(output, tmp_path, capsys):
    assert main(["evaluate", output, "--gold", VOTES, "--grid", str(tmp_path)]) == 0
    with open(tmp_path / "grid.csv") as file:
        grid = {(row["terms"], row["scorer"]): float(row["spearman"]) for row in csv.DictReader(file)}
    assert set(grid) == {(terms, scorer) for terms in TERM_KINDS for scorer in SCORERS}
    assert f"Spearman {grid['5gram_sent', 'similarity']:.4f}" in capsys.readouterr().out
    assert {f"{rho:.3f}" for rho in grid.values()} <= set(ElementTree.parse(tmp_path / "grid.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"position": 99}, "sentence 99 of 'bridge' is not in the result"),
        ({"position": 1}, "more than once"),
        ({"votes": None}, "no number of votes"),
        ({"text": "Another sentence."}, "another text"),
    ],
)
def test_votes_that_do_not_fit_are_refused(output, tmp_path, capsys, change, cause):
    first, *others = read_jsonl(VOTES)
    assert main(["evaluate", output, "--gold", write_jsonl(tmp_path / "gold.jsonl", [first | change, *others])]) == 3
    assert cause in capsys.readouterr().err


def test_correlations_agree_with_scipy():
    chance, offsets = np.random.default_rng(0), np.array([0, 12, 50, 70])
    scores, votes = chance.integers(0, 9, 70) / 7, chance.integers(0, 4, 70)
    figures = agreement(scores, votes, offsets)
    for name, measure in (("spearman", stats.spearmanr), ("pearson", stats.pearsonr)):
        parts = zip(np.split(scores, offsets[1:-1]), np.split(votes, offsets[1:-1]), strict=True)
        assert figures[name] == pytest.approx(np.mean([measure(*part).statistic for part in parts]))


def test_best_and_worst_tenths_take_in_tied_votes():
    votes = np.array([5, 1, 4, 4, *[1] * 8, *[0] * 8])
    figures = agreement(-np.arange(20.0), votes, np.array([0, 20]))
    assert [figures[f"best_10_{name}"] for name in ("precision", "recall", "f1")] == [1 / 2, 1 / 3, 2 / 5]
    assert [figures[f"worst_10_{name}"] for name in ("precision", "recall", "f1")] == [1, 1 / 4, 2 / 5]


@needs_corpora
@pytest.mark.parametrize("corpus", ["pcc-de", "hiersum-en"])
def test_the_default_beats_the_poster_and_sentence_length(corpus):
    gold = pq.read_table(SHARED / f"sentences/{corpus}.parquet")
    documents = {}
    for row in gold.to_pylist():
        documents.setdefault(row["document_id"], []).append(row["text"])
    tokens = tokens_of(*map("\n".join, documents.values()), language=corpus[-2:])

    def rho(scores):
        return agreement(np.asarray(scores), gold["votes"].to_numpy(), np.cumsum([0, *map(len, documents.values())]))

    figures = {}
    for scorer in SCORERS:
        scoring = ScoreSettings(sentence_per_line=True, scorer=scorer)
        sentences = summarize(pa.array(list(documents)), tokens, scoring, SummarySettings())["sentences"]
        figures[scorer] = rho(sentences["score"])["spearman"]
    length = rho([len(text) for text in gold["text"].to_pylist()])["spearman"]
    assert figures.pop("combined") >= 1.1 * max(length, *figures.values())
