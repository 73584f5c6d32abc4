"""The page in headless Chromium."""

import json
import re
import shutil

import pytest
from synthetic import make_subject

from keymatch.cli import main
from reviewing import ends, find, pairs_in, press, save, states
from support import EXAMPLES, rows_of, write_jsonl

MARKUP = '</script><img src="x.png" onerror="document.title=1"><!-- $script'


def test_two_rounds_of_review_keep_all_decisions(out, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, data = visit(out)
    press(page, "a")
    find(page, "GALL corrosion")
    press(page, "r")
    accepted, rejected = ends(data["items"][0][0]), ("2023-128", "A-074")
    assert main(save(page, tmp_path)) == 0
    links = {ends(row): row["pinned"] for row in rows_of(out, "matches")}
    assert links[accepted] and rejected not in links

    for name in ("pinned.csv", "forbidden.csv"):
        (tmp_path / name).unlink()
    page, data = visit(out)
    assert not page.inner_text("#notices")
    find(page, "A-936")
    press(page, "a")
    save(page, tmp_path)
    assert pairs_in(tmp_path / "pinned.csv") == {accepted, ("2024-083", "A-936")}
    assert pairs_in(tmp_path / "forbidden.csv") == {rejected}


def test_an_item_keeps_one_partner_and_undo_brings_the_other_back(out, visit, tmp_path):
    page, data = visit(out)
    place = next(place for place, item in enumerate(data["items"]) if len(item) > 1)
    for key in "a1":
        page.click(f"#entry-{place}")
        press(page, key)
    if page.is_visible("#break"):
        page.click("#break")
    save(page, tmp_path)
    assert pairs_in(tmp_path / "pinned.csv") == {ends(data["items"][place][1])} and states(page)[place] == "replaced"
    press(page, "z")
    assert states(page)[place] == "accepted"
    press(page, "c")
    assert set(states(page)) == {"open"}


def test_a_review_survives_a_reload_and_a_second_tab(out, visit):
    page, _ = visit(out)
    press(page, "rr")
    page.reload()
    assert states(page)[:3] == ["rejected", "rejected", "open"]
    assert page.get_attribute("[aria-selected]", "id") == "entry-2"
    press(visit(out)[0], "r")
    page.wait_for_selector("#entry-2[data-state=rejected]")
    page.select_option("#filter", "rejected")
    assert page.locator("#list > li:visible").count() == 3


def test_a_replaced_result_outdates_the_open_page_and_offers_its_review(out, visit):
    old, _ = visit(out)
    press(old, "r")
    manifest = json.loads((out / "run.json").read_text())
    (out / "run.json").write_text(json.dumps(manifest | {"run_id": "later", "finished": "2999-01-01T00:00:00Z"}))
    new, _ = visit(out)
    old.get_by_text("This report is out of date").wait_for()
    assert states(new)[0] == "open"
    new.get_by_text("Take them over").click()
    assert states(new)[0] == "rejected"


def test_typing_in_the_search_decides_nothing(out, visit):
    page, _ = visit(out)
    press(page, "/arrz1")
    assert "Nothing fits" in page.inner_text("#detail")
    press(page, ["Enter", *"arcnjk1?"])
    assert set(states(page)) == {"open"} and "Undo" in page.inner_text("#help[open]")


@pytest.mark.parametrize(
    ("ids", "extension"),
    [
        (["007", "1e5", ' say "no", ', "NA", "__proto__", "é;日本🌊", "a-b"], "csv"),
        (["=1+1", "-5", "x;@y", "a,+b", "two\nlines", "'=1", MARKUP], "jsonl"),
    ],
)
def test_ids_come_back_exactly_and_never_as_formulas(ids, extension, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topics = ["glacier moraine", "sourdough yeast", "tram signal", "ink paper", "bee nectar", "mill pond", "lime tree"]
    rows = [{"id": name, "body": f"{topic}. " * 5, "title": MARKUP} for name, topic in zip(ids, topics, strict=True)]
    inputs = write_jsonl(tmp_path / "both.jsonl", rows)
    assert main(["match", inputs, inputs, "-o", "out", "--complete", "--text-column", "body"]) == 0
    page, _ = visit(tmp_path / "out")
    press(page, "r" + "a" * 6)
    command = save(page, tmp_path)
    pinned, forbidden = (tmp_path / f"{name}.{extension}" for name in ("pinned", "forbidden"))
    assert pairs_in(pinned) | pairs_in(forbidden) == {(name, name) for name in ids}
    assert not re.search(r'(^|[,;\t"])\s*[=+@-]', pinned.read_text("utf-8") + forbidden.read_text("utf-8"), re.M)
    assert not page.locator("img").count() and "--complete" in command
    assert main(command) == 0
    assert {ends(row) for row in rows_of("out", "matches") if row["pinned"]} == pairs_in(pinned)
    assert len(pairs_in(pinned)) == 6 and not rows_of("out", "rejects")


def test_an_audit_offers_its_suggestion_and_an_empty_download_is_read(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs = [str(EXAMPLES / name) for name in ("documents.jsonl", "abstracts.jsonl")]
    assert main(["audit", *inputs, "--links", str(EXAMPLES / "links.csv"), "-o", "out"]) == 0
    page, data = visit(tmp_path / "out")
    assert data["items"][0][0]["verdict"] == "wrong"
    find(page, "paper-05 abstract-k sleep")
    page.click("#list > li:visible:has-text('paper-05')")
    page.click(".card + .card:has-text('Suggested abstract') >> text=Accept this instead")
    assert main(save(page, tmp_path)) == 0
    assert [ends(row) for row in rows_of("out", "matches") if row["pinned"]] == [("paper-05", "abstract-a")]


def test_concepts_are_marked_and_markup_stays_text(visit, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/<b>a.txt").write_text("🌊 Tide mills store water. A tide mill needs a pond, if x <y & $z.", "utf-8")
    assert main(["concepts", str(tmp_path / "in"), "-o", str(tmp_path / "out")]) == 0
    page, _ = visit(tmp_path / "out")
    assert page.inner_text("#detail h2") == "<b>a" and page.inner_text(".text").endswith("if x <y & $z.")
    page.locator(".chip", has_text=re.compile("^tide mills?$", re.I)).hover()
    assert [text[:9] for text in page.locator("mark.lit").all_inner_texts()] == ["Tide mill", "tide mill"]


def test_summaries_are_underlined_and_need_no_input(visit, tmp_path):
    articles = shutil.copy(EXAMPLES / "summarize/articles.jsonl", tmp_path)
    assert main(["summarize", articles, "-o", str(tmp_path / "out"), "--sentences", "2"]) == 0
    (tmp_path / "articles.jsonl").unlink()
    page, data = visit(tmp_path / "out")
    press(page, "j")
    rows = [row for row in rows_of(tmp_path / "out", "sentences") if row["document_id"] == data["items"][1]["id"]]
    assert page.locator(".sentence.selected").all_inner_texts() == [row["text"] for row in rows if row["selected"]]
    shades = page.eval_on_selector_all(".sentence", "all => all.map(one => +one.style.getPropertyValue('--share'))")
    assert [sorted(shades, reverse=True).index(shade) + 1 for shade in shades] == [row["rank"] for row in rows]


def test_subtopics_form_a_tree_with_their_documents(visit, tmp_path):
    documents = EXAMPLES / "subtopics/documents.jsonl"
    assert main(["subtopics", "--query", "mercury", str(documents), "-o", str(tmp_path / "out")]) == 0
    page, _ = visit(tmp_path / "out")
    rows = rows_of(tmp_path / "out", "subtopics")
    for level, selector in ((1, "article > .branch"), (2, ".branch > .branch")):
        labels = page.locator(f"{selector} > summary bdi").all_text_contents()
        assert labels == [row["label"] for row in rows if row["level"] == level]
    texts = {row["id"]: row["text"] for row in map(json.loads, documents.read_text("utf-8").splitlines())}
    name, snippet = page.locator(".documents li").first.locator("bdi").all_text_contents()
    assert texts[name].split()[:5] == snippet.split()[:5]


def test_a_narrow_window_does_not_scroll_sideways_and_the_theme_is_kept(out, visit):
    page, _ = visit(out)
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    page.reload()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_with_many_abstracts_accepting_one_summary_keeps_the_documents_others(visit, tmp_path):
    documents, abstracts = make_subject(12)
    halves = {f"{name}-{part}": text[200 * part :][:200] for name, text in abstracts.items() for part in (0, 1)}
    inputs = [
        write_jsonl(tmp_path / f"{name}.jsonl", [{"id": key, "text": text} for key, text in side.items()])
        for name, side in (("documents", documents), ("abstracts", halves))
    ]
    assert main(["match", *inputs, "-o", str(tmp_path / "out"), "--many-abstracts", "--language=en"]) == 0
    page, _ = visit(tmp_path / "out", "--only", "0003")
    press(page, "aa")
    assert "--many-abstracts" in save(page, tmp_path)
    assert pairs_in(tmp_path / "pinned.csv") == {("0003", "0003-0"), ("0003", "0003-1")}
