import json

import pyarrow.parquet as pq
import pytest

from keymatch.algorithms.evaluation.keyphrases import Gold, scores_at
from keymatch.cli import main
from keymatch.evaluation.keyphrases import evaluate
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.evaluate import EvaluateSettings
from support import EXAMPLES, SHARED, needs_corpora, rows_of, write_jsonl

DOCUMENTS, GOLD = EXAMPLES / "concepts/documents.jsonl", EXAMPLES / "concepts/gold.csv"
RECORDS = [json.loads(line) for line in DOCUMENTS.read_text("utf-8").splitlines()]


def run(documents, output, *options):
    assert main(["concepts", str(documents), "-o", str(output), *map(str, options)]) == 0
    return sorted(rows_of(output, "concepts"), key=lambda row: (row["document_id"], row["rank"]))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    output = tmp_path_factory.mktemp("concepts") / "out"
    return output, run(DOCUMENTS, output, "--top", 10)


def test_sharding_and_order_have_no_say(example, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    for number, record in enumerate(RECORDS[::-1]):
        write_jsonl(tmp_path / f"in/{number}.jsonl", [record])
    assert run(tmp_path / "in", tmp_path / "out", "--top", 10) == example[1]
    assert "sourdough: rye bread;" in capsys.readouterr().out


def test_stored_frequencies_give_one_document_its_rows_again(example, tmp_path):
    one = write_jsonl(tmp_path / "one.jsonl", RECORDS[:1])
    expected = [row for row in example[1] if row["document_id"] == RECORDS[0]["id"]]
    assert run(one, tmp_path / "out", "--top", 10, "--frequencies", example[0]) == expected


def test_lists_are_read_from_files(tmp_path, capsys):
    documents = write_jsonl(tmp_path / "in.jsonl", [RECORDS[0], {"id": "bare", "text": "The of."}])
    options = []
    for name, entries in {"stop-words": "tidal", "black-list": "wake\n\nTURBINES", "white-list": "dam"}.items():
        (tmp_path / f"{name}.txt").write_text(entries)
        options += [f"--{name}", tmp_path / f"{name}.txt"]
    found = [row["concept"].lower() for row in run(documents, tmp_path / "out", *options)]
    assert found[0] == "dam"
    assert not {"tidal", "wake", "turbine", "turbines"} & set(" ".join(found).split())
    assert "Documents without a concept: 1" in capsys.readouterr().out


def test_scores_follow_the_semeval_rules():
    golds = [Gold([["tidal power", "power of tides"], ["dam"]], "en"), Gold([["turbin blade"]], "en", is_stemmed=True)]
    rankings = [["Tidal Power", "power of tides", "moon", "dams"], ["turbine-blades"]]
    assert scores_at(3, rankings, golds) == pytest.approx({"precision": 2 / 6, "recall": 2 / 3, "f1": 4 / 9})


@pytest.mark.parametrize(
    "rows",
    [
        [{"id": "sourdough", "keyphrases": ["lactic acid bacteria|LAB", "moon"]}],
        [{"id": "sourdough", "keyphrases": [["LAB", "lactic acid bacteria"], ["moon"]]}],
        [{"document_id": "sourdough", "keyphrases": phrase} for phrase in ("Lactic acid bacteria", "moon")],
    ],
)
def test_forms_of_gold(example, tmp_path, rows):
    figures = evaluate(str(example[0]), EvaluateSettings(gold=write_jsonl(tmp_path / "gold.jsonl", rows)))
    assert [(scores["top"], scores["precision"], scores["recall"]) for scores in figures["scores"]] == [
        (5, 1 / 5, 1 / 2),
        (10, 1 / 10, 1 / 2),
    ]


def test_gold_for_other_documents_is_refused(example, tmp_path):
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"id": "other", "keyphrases": ["moon"]}])
    with pytest.raises(InputError, match="none of the documents"):
        evaluate(str(example[0]), EvaluateSettings(gold=gold))


def test_the_example_can_be_evaluated(example, capsys):
    assert main(["evaluate", str(example[0]), "--gold", str(GOLD)]) == 0
    assert "Over 3 documents" in capsys.readouterr().out


@needs_corpora
@pytest.mark.parametrize(("name", "least"), [("semeval2010-train", 0.275), ("inspec-dev", 0.33), ("wikinews-fr", 0.33)])
def test_accuracy_on_real_keyphrases(tmp_path, name, least):
    corpus = SHARED / f"keyphrases/{name}.parquet"
    run(corpus, tmp_path / "out")
    figures = evaluate(str(tmp_path / "out"), EvaluateSettings(gold=str(corpus)))
    assert figures["documents"] == pq.read_metadata(corpus).num_rows
    assert figures["scores"][-1]["f1"] >= least
