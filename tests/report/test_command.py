import json
import os
import shlex
import shutil

import pytest

from keymatch.cli import main
from keymatch.formats import documents
from keymatch.reporting import page
from support import rows_of, write_jsonl


def error_of(capsys, *arguments):
    assert main(["report", *map(str, arguments)]) != 0
    return capsys.readouterr().err


def lines_of(path):
    return path.read_text().splitlines(keepends=True)


def test_every_link_is_in_the_queue_with_its_own_texts(matched, out, report):
    texts = {row["id"]: row["text"] for path in matched.glob("*.jsonl") for row in map(json.loads, lines_of(path))}
    data, matches = report(out), rows_of(out, "matches")
    firsts = [item[0] for item in data["items"]]
    assert {(pair["document_id"], pair["abstract_id"]) for pair in firsts if pair["kind"] == "link"} == {
        (row["document_id"], row["abstract_id"]) for row in matches
    }
    assert "near miss" in {pair["kind"] for pair in firsts}
    assert sum(data["histogram"][0][1]) == dict(data["figures"])["links"] == len(matches)
    for pair in (pair for item in data["items"] for pair in item):
        assert "".join(text for text, _ in pair["shown"]["abstract"]) == texts[pair["abstract_id"]]
        assert "".join(text for text, _ in pair["shown"]["passage"]) in texts[pair["document_id"]]


def test_a_selection_is_stated(out, report, capsys):
    whole, part = report(out), report(out, "--limit", 2)
    assert [item[0]["document_id"] for item in part["items"]] == [item[0]["document_id"] for item in whole["items"][:2]]
    assert "the 2 most doubtful of" in part["selection"] and part["histogram"] == whole["histogram"]
    assert {item[0]["abstract_id"] for item in report(out, "--only", "A-074")["items"]} == {"A-074"}
    assert "--only A-999" in error_of(capsys, out, "--only", "A-999")


def test_inputs_that_are_gone_can_be_pointed_at_or_done_without(matched, out, report, tmp_path, capsys):
    expected = report(out)["items"]
    manifest = json.loads((out / "run.json").read_text())
    manifest["inputs"]["documents"] = str(tmp_path / "gone.jsonl")
    (out / "run.json").write_text(json.dumps(manifest))
    assert "gone.jsonl is gone; say where it is now with --documents" in error_of(capsys, out)
    assert "abstract" not in report(out, "--no-texts")["items"][0][0]["shown"]
    (tmp_path / "reordered.jsonl").write_text("".join(reversed(lines_of(matched / "documents.jsonl"))))
    assert report(out, "--documents", tmp_path / "reordered.jsonl")["items"] == expected


def test_changed_texts_are_refused_or_flagged(matched, out, report, tmp_path, capsys):
    changed = tmp_path / "abstracts.jsonl"
    changed.write_text("".join(lines_of(matched / "abstracts.jsonl")[1:]).replace("Lichens", "Mosses"))
    assert "have changed since the run" in error_of(capsys, out, "--abstracts", changed)
    assert not (out / "report.html").exists()
    has_changed, is_missing = report(out, "--abstracts", changed, "--allow-changed")["notices"]
    assert "have changed" in has_changed and "A-074" in is_missing


def test_only_the_chosen_files_are_opened_and_with_the_runs_settings(tmp_path, report, monkeypatch, capsys):
    (tmp_path / "in").mkdir()
    for name in "abc":
        (tmp_path / f"in/{name}.txt").write_bytes(f"The old mill of Łódź {name} stands.".encode("cp1250"))
    assert main(["concepts", str(tmp_path / "in"), "-o", str(tmp_path / "out"), "--encoding", "cp1250"]) == 0
    opened, read_text = [], documents.read_text
    monkeypatch.setattr(documents, "read_text", lambda file, *rest: opened.append(file.name) or read_text(file, *rest))
    (item,) = report(tmp_path / "out", "--only", "b")["items"]
    assert "Łódź b" in "".join(text for text, _ in item["text"]) and opened == ["b"]

    # An older file of the same size, put in another's place.
    shutil.copy(tmp_path / "in/a.txt", tmp_path / "in/c.txt")
    os.utime(tmp_path / "in/c.txt", (1e9, 1e9))
    assert "have changed" in error_of(capsys, tmp_path / "out", "--only", "b")


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_new_result_removes_the_old_report_but_no_other_file(matched, out, report, is_ours, capsys):
    if is_ours:
        report(out)
    else:
        (out / "report.html").write_text("my notes")
        assert "is not a report of keymatch" in error_of(capsys, out)
    assert main(["concepts", str(matched / "abstracts.jsonl"), "-o", str(out), "--overwrite"]) == 0
    assert (out / "report.html").exists() != is_ours


def test_a_result_that_is_replaced_meanwhile_gets_no_report(out, monkeypatch, capsys):
    render, manifest = page.render, json.loads((out / "run.json").read_text())

    def replace_and_render(data):
        (out / "run.json").write_text(json.dumps(manifest | {"run_id": "later"}))
        return render(data)

    monkeypatch.setattr(page, "render", replace_and_render)
    assert "was replaced" in error_of(capsys, out) and not (out / "report.html").exists()


def test_ingest_has_its_texts_from_the_store(matched, report, tmp_path, capsys):
    store, out = str(tmp_path / "store"), tmp_path / "out"
    for name in ("documents", "abstracts"):
        delivery = shutil.copy(matched / f"{name}.jsonl", tmp_path)
        assert main(["ingest", store, f"--{name}", delivery, "-o", str(out)]) == 0
        (tmp_path / f"{name}.jsonl").write_text("")
    data = report(out, "--only", "A-074")
    assert (
        data["directory"]["document"]["rows"] and "Iron gall" in json.dumps(data["items"][0][0]) and not data["notices"]
    )
    assert shlex.split(data["command"]) == ["keymatch", "ingest", store, "-o", str(out)]

    later = write_jsonl(tmp_path / "later.jsonl", [{"id": "A-074", "text": "Another abstract altogether."}])
    assert main(["ingest", store, "--abstracts", later, "-o", str(tmp_path / "other")]) == 0
    assert "have changed since the run; run ingest again" in error_of(capsys, out)


def test_the_page_can_go_elsewhere(out, tmp_path):
    assert main(["report", str(out), "-o", str(tmp_path / "new/page.html"), "--no-texts"]) == 0
    assert (tmp_path / "new/page.html").exists() and not (out / "report.html").exists()
