"""Options that all commands share, and `keymatch show`."""

import csv
import io
import json
import re
import subprocess
import sys

import pytest

from keymatch.cli import main, parse
from support import EXAMPLES, write_jsonl

DOCUMENTS = str(EXAMPLES / "documents.jsonl")


def test_settings_file_resolves_paths_and_yields_to_the_command_line(tmp_path, capsys):
    (tmp_path / "black.txt").write_text("water\n")
    (tmp_path / "job.toml").write_text('top = 3\nmax-words = 2\nblack_list = "black.txt"\noutput = "out"\n')
    assert main(["concepts", DOCUMENTS, "--settings", str(tmp_path / "job.toml"), "--top", "2", "--json", "-q"]) == 0
    printed = capsys.readouterr()
    manifest = json.loads(printed.out)
    assert manifest == json.loads((tmp_path / "out" / "run.json").read_text())
    assert (manifest["settings"]["top"], manifest["settings"]["max_words"], printed.err) == (2, 2, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [("tops = 3", "no setting 'tops'"), ('top = "3"', "whole number"), ("top = true", "whole number"), ("top", "line")],
)
def test_bad_settings_are_errors(text, message, tmp_path, capsys):
    (tmp_path / "job.toml").write_text(text + "\n")
    assert main(["concepts", DOCUMENTS, "-o", str(tmp_path / "out"), "--settings", str(tmp_path / "job.toml")]) == 2
    assert message in capsys.readouterr().err


def test_show_keeps_text_as_text(tmp_path, capsys):
    ids, out = ["\x1b[2Jx", "-2+3", "=1+1"], str(tmp_path / "out")
    documents = write_jsonl(tmp_path / "in.jsonl", [{"id": one, "text": "Marshes store carbon."} for one in ids])
    assert main(["summarize", documents, "-o", out, "--quiet"]) == 0
    assert capsys.readouterr() == ("", "")
    assert main(["show", out]) == 0
    shown = capsys.readouterr().out
    assert "\x1b" not in shown
    assert "3 of 3 rows of summaries" in shown
    assert main(["show", out, "sentences", "--csv", "--columns", "document_id,rank"]) == 0
    rows = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert rows == [["document_id", "rank"], [ids[0], "1"], ["'-2+3", "1"], ["'=1+1", "1"]]


def test_csv_has_no_formula_wherever_a_spreadsheet_splits_it(tmp_path, capsys):
    ids = ["x;=2+2;y", "x\t@SUM(1)", 'x; "+1', "x\n-1", "x|=1", '"=1', "x;＝1", "a-b; c"]
    documents = write_jsonl(tmp_path / "in.jsonl", [{"id": one, "text": "Marshes store carbon."} for one in ids])
    assert main(["summarize", documents, "-o", str(tmp_path / "out"), "--quiet"]) == 0
    assert main(["show", str(tmp_path / "out"), "sentences", "--csv", "--columns", "rank,document_id"]) == 0
    shown = capsys.readouterr().out
    assert not re.search(r'[,;|\t\n][\s"]*[=+@＝-]', shown)
    assert sorted(row[1].replace("'", "") for row in csv.reader(io.StringIO(shown))) == sorted([*ids, "document_id"])
    assert '"a-b; c"' in shown


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("subtopics in", "--query"),
        ("subtopics in", "--suggestions"),
        ("match in in", "--pinned"),
        ("match in in", "--forbidden"),
        ("match in in", "--group-by"),
        ("audit in in", "--links"),
        ("concepts in", "--black-list"),
        ("ingest store", "--documents"),
        ("evaluate out", "--gold"),
        ("report out", "--abstracts"),
    ],
)
def test_an_input_is_neither_replaced_by_a_second_nor_left_empty(command, option, capsys):
    assert vars(parse([*command.split(), option, "a", option, "a"]))[option[2:].replace("-", "_")] == "a"
    for values, message in [([option, "a", f"{option}=b"], "was given 'a' and 'b'"), ([option, ""], "is empty")]:
        with pytest.raises(SystemExit, match="2"):
            parse([*command.split(), *values])
        assert re.search(f"{option}: .*{message}", capsys.readouterr().err)


def test_a_later_output_or_number_replaces_an_earlier_one():
    assert parse(["report", "out", "-o", "a", "-o", "b"]).output == "b"
    arguments = parse(["concepts", "in", "-o", "a", "--top", "1", "-o", "b", "--top", "2"])
    assert (arguments.output, arguments.top) == ("b", 2)


def test_an_empty_table_of_pairs_is_an_error_and_a_header_alone_pins_nothing(tmp_path, capsys):
    inputs, out = [DOCUMENTS, str(EXAMPLES / "abstracts.jsonl")], str(tmp_path / "out")
    empty, header, array = (tmp_path / name for name in ("empty.csv", "header.csv", "array.jsonl"))
    empty.write_text("")
    header.write_text("\ufeffdocument_id,abstract_id\r\n", "utf-8")
    array.write_text("[]\n")
    assert main(["match", *inputs, "-o", out, "-q", "--pinned", str(header), "--forbidden", str(array)]) == 0
    for arguments, message in [
        (["match", *inputs, "-o", f"{out}2", "--pinned", empty], "empty.csv is empty"),
        (["audit", *inputs, "-o", f"{out}3", "--links", empty], "empty.csv is empty"),
        (["evaluate", out, "--gold", empty], "empty.csv is empty"),
        (["evaluate", out, "--gold", header], "header.csv has no rows"),
    ]:
        assert main([*map(str, arguments), "-q"]) == 3
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line


def test_options_may_stand_between_the_inputs(tmp_path, capsys):
    queries, documents = (str(EXAMPLES / "subtopics" / name) for name in ("queries.jsonl", "documents.jsonl"))
    assert main(["subtopics", queries, "-o", str(tmp_path), "-q", documents, "--direct_num_workers", "1"]) == 0
    assert main(["show", str(tmp_path), "--csv", "queries", "--columns", "query"]) == 0
    assert sorted(capsys.readouterr().out.split()) == ['"crane"', '"mercury"', '"query"']


def test_an_input_after_two_hyphens_is_no_option():
    assert parse(["concepts", "-o", "out", "--", "-papers.csv"]).documents == "-papers.csv"


def test_evaluate_refuses_the_options_of_another_job(tmp_path, capsys):
    assert main(["concepts", DOCUMENTS, "-o", str(tmp_path), "-q"]) == 0
    assert main(["evaluate", str(tmp_path), "--gold", "gold.csv", "--grid", "grid"]) == 2
    assert "--grid is for a result of summarize" in capsys.readouterr().err


def test_show_fits_a_terminal_and_names_what_it_leaves_out(tmp_path, capsys, monkeypatch):
    assert main(["match", DOCUMENTS, str(EXAMPLES / "abstracts.jsonl"), "-o", str(tmp_path)]) == 0
    assert f"keymatch report {tmp_path}" in capsys.readouterr().out
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert main(["show", str(tmp_path)]) == 0
    *table, hidden, _ = capsys.readouterr().out.splitlines()
    assert table[0].split() == ["document_id", "abstract_id", "score", "confidence"]
    assert max(map(len, table)) <= 80
    assert hidden.startswith("No room for shared_concepts, ")
    assert main(["show", str(tmp_path), "--columns", "document_id,abstract_id,score,shared_concepts"]) == 0
    assert "No room" not in capsys.readouterr().out


def test_a_summary_is_printed_where_the_output_is_not_unicode(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    documents = write_jsonl(tmp_path / "in.jsonl", [{"id": "Łódź", "text": "The soil of tidal marshes."}])
    command = [sys.executable, "-m", "keymatch", "concepts", documents, "-o", tmp_path / "out"]
    assert b"\\u0141\xf3d\\u017a: " in subprocess.run(command, check=True, capture_output=True).stdout
