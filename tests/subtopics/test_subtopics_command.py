import json

import pyarrow as pa
import pytest

from keymatch.algorithms.subtopics.queries import plan_queries
from keymatch.cli import main
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.subtopics import SubtopicSettings
from keymatch.schemas.tables.subtopics import QUERIES, SUGGESTIONS
from support import EXAMPLES, rows_of, write_jsonl

QUERIES_FILE, DOCUMENTS, GOLD = (str(EXAMPLES / f"subtopics/{name}.jsonl") for name in ("queries", "documents", "gold"))
RECORDS = [json.loads(line) for line in (EXAMPLES / "subtopics/documents.jsonl").read_text().splitlines()]


def run(*arguments):
    return main([str(argument) for argument in arguments])


def tree(output):
    return sorted(rows_of(output, "subtopics"), key=lambda row: (row["query_id"], row["subtopic_id"]))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    output = tmp_path_factory.mktemp("example") / "out"
    assert run("subtopics", "-o", output, QUERIES_FILE, DOCUMENTS, "--ntcir") == 0
    return output


def test_the_example_is_grouped_without_a_fault(example, capsys):
    assert run("evaluate", example, "--gold", GOLD) == 0
    assert "adjusted Rand index 1.0000  subtopic recall at 5 1.0000" in capsys.readouterr().out


def test_the_ntcir_run_has_a_line_for_each_child(example):
    description, *lines = (example / "keymatch-ntcir.txt").read_text().splitlines()
    fields = [line.split(";") for line in lines]
    assert description.startswith("<SYSDESC>")
    assert {len(line) for line in fields} == {10}
    assert sorted(line[6] for line in fields) == sorted(row["label"] for row in tree(example) if row["level"] == 2)
    ranks = sorted(int(line[7]) for line in fields if line[0] == "crane")
    assert ranks == list(range(1, len(ranks) + 1))


def test_labels_are_scored_by_the_gold_tree_or_by_judgments(example, tmp_path, capsys):
    truth = [("planet", None, "Planet  mercury"), ("orbit", "planet", "orbit of mercury")]
    rows = [{"query_id": "mercury", "subtopic_id": id_, "parent_id": up, "label": label} for id_, up, label in truth]
    gold = write_jsonl(tmp_path / "gold.jsonl", rows)
    siblings = sum(row["query_id"] == "mercury" and row["parent_id"] == "1" for row in tree(example))
    run("evaluate", example, "--gold", gold)
    shown = capsys.readouterr().out
    assert "(Fscore) 1.0000" in shown
    assert f"Hscore {1 / siblings / 4:.4f}" in shown
    wrong = {"query_id": "mercury", "first": "planet mercury", "second": "orbit of mercury", "correct": False}
    run("evaluate", example, "--gold", gold, "--hierarchy", write_jsonl(tmp_path / "pairs.jsonl", [wrong]))
    assert "Hscore 0.0000" in capsys.readouterr().out


def test_order_sharding_and_workers_change_nothing(example, tmp_path):
    (tmp_path / "in").mkdir()
    for part in range(3):
        write_jsonl(tmp_path / f"in/{part}.jsonl", RECORDS[::-1][part::3])
    run("subtopics", QUERIES_FILE, tmp_path / "in", "-o", tmp_path / "out", "--direct_num_workers=1")
    assert tree(tmp_path / "out") == tree(example)


def test_search_results_are_used_as_given(tmp_path, capsys):
    cranes = RECORDS[18:]
    results = [record | {"query_id": "1", "rank": 12 - place} for place, record in enumerate(cranes)]
    results += [cranes[0] | {"query_id": "2", "rank": 1}, cranes[0] | {"query_id": "stray", "rank": 1}]
    queries = [{"id": id_, "query": text} for id_, text in (("1", "crane"), ("2", "bird"), ("3", "wetlands"))]
    suggestions = write_jsonl(tmp_path / "s.jsonl", [{"query_id": "1", "suggestion": "crane concrete"}])
    inputs = write_jsonl(tmp_path / "q.jsonl", queries), write_jsonl(tmp_path / "d.jsonl", results)
    assert run("subtopics", *inputs, "-o", tmp_path / "out", "--results", 7, "--suggestions", suggestions) == 0
    used = sorted((row["query_id"], row["rank"], row["document_id"]) for row in rows_of(tmp_path / "out", "results"))
    assert used == [*(("1", rank, cranes[-rank]["id"]) for rank in range(1, 8)), ("2", 1, cranes[0]["id"])]
    assert [row["position"] for row in rows_of(tmp_path / "out", "rejects")] == [10]
    shown = capsys.readouterr().out
    assert "  1. tower crane (4)\n     - crane concrete (1)" in shown
    assert "wetlands: no documents, so no subtopics" in shown


def test_one_query_needs_no_file_and_an_old_run_does_not_linger(tmp_path, capsys):
    assert run("subtopics", "--query", "crane", DOCUMENTS, "-o", tmp_path, "--preset", "kle", "--ntcir") == 0
    assert "crane: 8 documents" in capsys.readouterr().out
    assert run("subtopics", DOCUMENTS, "--query", "quantum crane", "-o", tmp_path, "--overwrite") == 0
    assert rows_of(tmp_path, "subtopics") == []
    assert not (tmp_path / "keymatch-ntcir.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([QUERIES_FILE, DOCUMENTS, "--query", "crane"], "either QUERIES"),
        ([DOCUMENTS, "--preset", "kle"], "--preset needs a query"),
        ([DOCUMENTS, "--results", 5], "--results needs a query"),
        ([DOCUMENTS, "--ntcir"], "--ntcir needs a query"),
    ],
)
def test_options_that_cannot_be_meant_are_refused(arguments, message, tmp_path, capsys):
    assert run("subtopics", *arguments, "-o", tmp_path) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        ([], "no queries"),
        ([("1", " ")], "is empty"),
        ([(None, "crane")], "has no id"),
        ([("1", "crane"), ("1", "mercury")], "more than once"),
        ([("1", "crane " * 200)], "longer than"),
        ([("1", "crane"), ("2", "mercury")], "has no query_id"),
    ],
)
def test_bad_queries_are_named(queries, message):
    table = pa.Table.from_pylist([{"id": id_, "query": text} for id_, text in queries], QUERIES)
    with pytest.raises(InputError, match=message):
        suggestions = pa.Table.from_pylist([{"suggestion": "crane hire"}], SUGGESTIONS)
        plan_queries(SubtopicSettings(), {"queries": table, "suggestions": suggestions}, [])
