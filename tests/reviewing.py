"""What a reviewer does on the report's page."""

import csv
import json
import shlex


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def find(page, words):
    page.keyboard.press("/")
    page.keyboard.insert_text(words)
    page.keyboard.press("Enter")


def save(page, folder):
    """Downloads both files, and returns the command that the page gives."""
    press(page, "d")
    for name in ("pinned", "forbidden"):
        with page.expect_download() as download:
            page.click(f"#download-{name}")
        download.value.save_as(folder / download.value.suggested_filename)
    command = shlex.split(page.inner_text("#command"))
    press(page, ["Escape"])
    return command[1:]


def ends(pair):
    return pair["document_id"], pair["abstract_id"]


def pairs_in(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return set(map(ends, csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file)))


def states(page):
    return page.eval_on_selector_all("#list > li", "rows => rows.map(row => row.dataset.state)")


def shown(page):
    """The card of the pair in question."""
    return page.inner_text("#detail .card >> nth=0")
