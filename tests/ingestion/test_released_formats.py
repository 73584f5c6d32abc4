"""What keymatch 0.1.0 stored opens whole. The folder `released` was written by it, from the files in `landing`."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import keymatch
from keymatch import cli
from keymatch.storage.publishing import read_manifest, read_table
from landing import state_of
from support import records, write_jsonl

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def test_a_result_folder_opens_whole(released, capsys):
    result = str(released / "result")
    for table, rows in read_manifest(result)["tables"].items():
        assert read_table(result, table).equals(pq.read_table(released / "result" / table))
        assert cli.main(["show", result, table, "--json"]) == 0
        assert len(json.loads(capsys.readouterr().out)["rows"]) == rows
    sides = [f"--{side}={released / 'landing' / side}.jsonl" for side in ("documents", "abstracts")]
    assert cli.main(["report", result, *sides]) == 0
    assert "paper-01" in (released / "result" / "report.html").read_text(encoding="utf-8")


def test_its_frequencies_give_the_concepts_that_counting_again_gives(released):
    documents = released / "landing" / "documents.jsonl"
    assert keymatch.concepts(documents, frequencies=released / "result") == keymatch.concepts(documents)


def test_a_store_with_its_cache_opens_whole_and_remembers_what_was_deleted(released):
    store, landing = released / "store", released / "landing"
    texts, links = state_of(store)
    delivered = {row["id"]: row["text"] for row in records("documents.jsonl")[:4] + records("abstracts.jsonl")}
    assert texts == {name: text for name, text in delivered.items() if name != "paper-02"}
    matches = keymatch.ingest(store, landing / "documents.jsonl", landing / "abstracts.jsonl")
    assert len(keymatch.tables_of(matches)["changes"]) == 0
    assert state_of(store) == (texts, links)
    assert len(links) == 3


@pytest.mark.parametrize("sync", [False, True])
def test_its_records_gain_their_fields_without_counting_as_changed(released, sync):
    store, path = released / "store", released / "landing" / "documents.jsonl"
    before, rows = state_of(store), [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for year, replaced in ((2020, 0), (2021, 3)):
        write_jsonl(path, [row | {"year": year} for row in rows])
        tables = keymatch.tables_of(keymatch.ingest(store, path, keep="document=year", sync=sync))
        counts = [tables.run["counts"][f"documents_{kind}"] for kind in ("added", "replaced", "deleted")]
        assert tables["matches"]["document_year"].to_pylist()[:1] == [str(year)]
        if not replaced:
            assert (counts, len(tables["changes"]), state_of(store)) == ([0, 0, 0], 0, before)
        assert counts[1] == replaced
