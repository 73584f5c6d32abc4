"""A review from its first search to the corrected result, in headless Chromium."""

import json
import os
import re

import pytest

from keymatch.cli import main
from reviewing import ends, find, pairs_in, press, save, shown, states
from support import EXAMPLES, records, rows_of, write_jsonl

INPUTS = [str(EXAMPLES / name) for name in ("documents.jsonl", "abstracts.jsonl")]
GOLD = set(map(ends, records("gold.jsonl")))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def example(tmp_path):
    assert main(["match", *INPUTS, "-o", "example"]) == 0
    return tmp_path / "example"


def test_an_audits_command_gives_the_collections_links_with_the_corrections(visit, tmp_path):
    claims = GOLD - {("paper-10", "abstract-h"), ("paper-05", "abstract-a")} | {("paper-05", "abstract-f")}
    write_jsonl(tmp_path / "links.jsonl", [{"document_id": one, "abstract_id": other} for one, other in claims])
    assert main(["audit", *INPUTS, "--links", "links.jsonl", "-o", "out"]) == 0
    page, _ = visit(tmp_path / "out")
    page.select_option("#filter", "unclaimed")
    assert page.locator("#list > li:visible").count() == 2
    press(page, "aa")
    page.select_option("#filter", "all")
    find(page, "paper-01")
    press(page, "r")
    (tmp_path / "downloads").mkdir()
    os.chdir("downloads")
    assert main(save(page, tmp_path / "downloads")) == 0
    assert set(map(ends, rows_of(tmp_path / "out", "corrected_links"))) == GOLD - {("paper-01", "abstract-b")}
    verdicts = {ends(row): row["verdict"] for row in rows_of(tmp_path / "out", "audit")}
    assert verdicts == dict.fromkeys(claims, "confirmed") | dict.fromkeys(
        [("paper-01", "abstract-b"), ("paper-05", "abstract-f")], "wrong"
    )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("paper-11", ["Lichens as a record", "Not linked: "]),
        ("lichens glacier", ["paper-11", "Not linked: "]),
        ("abstract-b", ["Tide mills", "keymatch linked these two"]),
        ("“Bus bunching”", ["abstract-h", "keymatch linked these two"]),
    ],
)
def test_the_search_finds_items_outside_the_queue(example, visit, words, expected):
    page, _ = visit(example, "--limit", 1)
    find(page, words)
    assert all(part in shown(page) for part in expected)


def test_only_shows_an_unmatched_item(example, visit):
    page, _ = visit(example, "--only", "paper-11")
    assert "Lichens as a record" in shown(page) and "Not linked: " in shown(page)


def test_a_document_is_linked_to_an_abstract_of_ones_choice_which_stays_ones_own(example, visit, tmp_path):
    page, _ = visit(example)
    find(page, "paper-11")
    press(page, "l")
    page.keyboard.insert_text("abstract-f")
    page.click("#partners .choices button")
    assert "You accepted this pair." in shown(page)
    find(page, "paper-02")
    press(page, "r")
    assert main(save(page, tmp_path)) == 0
    assert pairs_in(tmp_path / "pinned.csv") == {("paper-11", "abstract-f")}

    page, _ = visit(example)
    assert "1 link added, 1 removed" in page.inner_text("#round")
    for state, name in (("accepted", "paper-11"), ("rejected", "paper-02")):
        page.select_option("#filter", state)
        assert page.locator("#list > li:visible").count() == 1
        assert name in shown(page) and f"You {state} this pair in an earlier round." in shown(page)


def test_breaking_a_link_is_announced_and_leads_to_it(example, visit):
    page, _ = visit(example)
    find(page, "paper-11")
    press(page, "l")
    page.keyboard.insert_text("abstract-b")
    page.click("#partners .choices button")
    assert "Tide mills" in page.inner_text("#breaking") and set(states(page)) == {"open"}
    page.click("#break")
    assert "paper-01" in shown(page) and "You accepted paper-11 ↔ abstract-b in its place" in shown(page)


def test_a_double_click_is_one_decision(example, visit):
    page, _ = visit(example)
    page.select_option("#filter", "link")
    page.dblclick("button.accept")
    assert states(page).count("accepted") == 1


def test_an_earlier_review_outlasts_taking_it_over_and_undoing_that(out, visit):
    press(visit(out)[0], "r")
    manifest = json.loads((out / "run.json").read_text())
    (out / "run.json").write_text(json.dumps(manifest | {"run_id": "later", "finished": "2999-01-01T00:00:00Z"}))
    page, _ = visit(out)
    page.get_by_text("Take them over").click()
    press(page, "z")
    page.reload()
    page.get_by_text("Take them over").click()
    page.reload()
    assert states(page)[0] == "rejected" and not page.inner_text("#notices")


def test_a_store_keeps_the_decisions_once_their_files_are_gone(visit, tmp_path):
    run = ["ingest", "store", "--documents", INPUTS[0], "--abstracts", INPUTS[1], "-o", "out"]
    assert main(run) == 0
    page, _ = visit(tmp_path / "out")
    assert "10 links added" in page.inner_text("#round")
    find(page, "paper-02")
    press(page, "r")
    assert main(save(page, tmp_path)) == 0
    for name in ("pinned.csv", "forbidden.csv"):
        (tmp_path / name).unlink()
    for options in ([], ["--rebuild-after", "0"]):
        assert main([*run, *options]) == 0
        assert set(map(ends, rows_of("out", "matches"))) == GOLD - {("paper-02", "abstract-g")}


def test_fields_versions_and_kept_columns_are_shown_and_apostrophes_are_alike(visit, tmp_path, capsys):
    title, text = "The miller’s share of the tide", records("documents.jsonl")[0]["text"]
    documents = [{"id": name, "title": title, "year": 2020, "text": text} for name in ("first", "second")]
    catalogue = [{"id": "record", "title": title, "year": 2020, "shelf": "TC 147"}]
    inputs = write_jsonl(tmp_path / "documents.jsonl", documents), write_jsonl(tmp_path / "catalogue.jsonl", catalogue)
    assert main(["match", *inputs, "-o", "out", "--keep", "abstract=shelf"]) == 0
    expected = re.search("Expected to be wrong, in all: (.*)", capsys.readouterr().out)[1]
    page, data = visit(tmp_path / "out")
    assert dict(data["figures"])["expected to be wrong"] == expected
    find(page, '"miller\'s share"')
    assert all(part in shown(page) for part in ("Same title, year", "shelf: TC 147", "other versions: second"))


def test_both_wordings_of_a_translated_concept_are_marked(visit, tmp_path):
    assert main(["match", INPUTS[0], str(EXAMPLES / "languages/abstracts.jsonl"), "-o", "out"]) == 0
    page, _ = visit(tmp_path / "out", "--only", "de-1")
    chip = page.locator(".card >> nth=0 >> .chip", has_text=" = ").first
    chip.hover()
    assert set(chip.inner_text().lower().split(" = ")) <= set(
        map(str.lower, page.locator("mark.lit").all_inner_texts())
    )


def test_summaries_are_listed_by_title_and_never_by_a_heading(report, tmp_path):
    text = "1 Introduction\n\nTide mills store sea water behind a dam. Their ponds silt up over the years."
    inputs = write_jsonl(
        tmp_path / "in.jsonl", [{"id": "a", "text": text, "title": "Mills"}, {"id": "b", "text": text}]
    )
    assert main(["summarize", inputs, "-o", "out"]) == 0
    assert [item["title"][:10] for item in report(tmp_path / "out")["items"]] == ["Mills", "Tide mills"]
