import apache_beam as beam
import pytest

from keymatch.algorithms.stages.results import Output, Staged
from keymatch.pipelines.running import Job, run_job
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.running import Run
from keymatch.storage.encoding import digest
from keymatch.transforms.corpus import ReadCorpus
from keymatch.transforms.side_tables import ReadSideTable
from keymatch.transforms.steps import Step
from support import rows_of


def run(build, output):
    return run_job(Job("read", {}, [], [], build), Run(str(output), overwrite=True))


def read_job(output, *collections, **settings):
    return run(lambda root, space: list(root | ReadCorpus(collections, ReadSettings(**settings), space)), output)


def test_every_record_is_used_or_rejected_and_a_tiny_input_does_not_fail(write, tmp_path):
    path = write("a.csv", "id,text\n1,\n2,the of\n3,Hello.\n")
    sides = Collection("document", str(tmp_path)), Collection("abstract", str(tmp_path / "none"), may_be_empty=True)
    for _ in range(2):  # The second run finds the first one's output inside its input.
        counts = read_job(tmp_path / "out", *sides)["counts"]
        assert counts == {"document_records": 2, "document_rejects": 1, "abstract_records": 0, "abstract_rejects": 0}
    reject = {"source": str(path), "position": 2, "reason": "no text", "side": "document", "id": "1"}
    assert rows_of(tmp_path / "out", "rejects") == [reject]


def test_too_many_rejects_fail_the_run_unless_they_are_allowed(write, tmp_path):
    documents = Collection("document", str(write("a.csv", "id,text\n1,words\n2,\n3,\n4,\n5,\n,words\n")))
    with pytest.raises(InputError, match=r"5 of 6 document .* 4 of them like .*a\.csv:3: no text; pass --max-rej"):
        read_job(tmp_path / "out", documents)
    with pytest.raises(InputError, match=r"a\.csv:3: no text \(--strict\)"):
        read_job(tmp_path / "out", documents, strict=True)
    assert read_job(tmp_path / "out", documents, max_rejected=0.9)["counts"]["document_rejects"] == 5


def test_a_repeated_id_is_named_with_both_places(write, tmp_path):
    write("in/a.csv", "id,text,query_id\n1,words,q1\n2,words,q1\n")
    write("in/b.jsonl", '{"id": 2, "text": "words", "query_id": "q2"}')
    with pytest.raises(InputError, match=r"id '2' occurs more than once: at .*a\.csv:3 and .*b\.jsonl:1$"):
        read_job(tmp_path / "out", Collection("document", str(tmp_path / "in")))
    results = Collection("document", str(tmp_path / "in"), extra_columns=("query_id",), unique_within="query_id")
    assert read_job(tmp_path / "out", results)["counts"]["document_records"] == 3


def test_a_table_that_is_both_sides_needs_a_body(write, tmp_path):
    path = str(write("a.csv", "id,paper,abstract\n1,long,short\n"))
    with pytest.raises(InputError, match=r"'paper', 'abstract'; pass --text-column document=NAME"):
        read_job(tmp_path / "out", Collection("document", path), Collection("abstract", path))


def echo(table, words):
    return Staged(
        output=Output(facts={"name": digest(table), "rows": table.rows.get().to_pylist(), "words": words.words()})
    )


def test_side_files_reach_a_step_under_a_name_that_changes_with_them(write, tmp_path):
    def build(root, space):
        words = beam.pvalue.AsSingleton(root | ReadSideTable("stop_words", str(write("stop.txt", "of\n")), space))
        return [root | ReadSideTable("queries", str(tmp_path / "a.csv"), space) | Step("Echo", echo, space, words)]

    write("a.csv", "ID,Query\n007,crane\n")
    first = run(build, tmp_path / "out")
    assert (first["rows"], first["words"]) == ([{"id": "007", "query": "crane"}], ["of"])
    write("a.csv", "ID,Query\n0007,crane\n")
    assert run(build, tmp_path / "out")["name"] != first["name"]
