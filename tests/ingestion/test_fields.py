"""The store keeps each record's fields and kept columns."""

import pytest

import keymatch
from landing import Landing, abstract, document, pairs


def test_kept_columns_outlast_runs_and_a_changed_field_is_a_changed_record(tmp_path):
    landing = Landing(tmp_path)
    documents = [document(n) | {"title": f"Title {n}", "year": 2000, "shelf": f"s{n}"} for n in range(8)]
    landing.deliver("old", documents[:4], map(abstract, range(8)))
    with pytest.raises(keymatch.InputError, match="no document or abstract has a column 'shlef'"):
        landing.ingest(keep=["shlef"])
    landing.ingest(delete=["document=d0"])
    landing.ingest(keep=["shelf"])
    landing.deliver("new", documents[4:])
    assert landing.ingest()["pass"] == "incremental"
    columns = "document_id", "document_title", "document_shelf", "document_source"
    assert [tuple(map(row.get, columns)) for row in landing.table("matches")] == [
        (f"d{n}", f"Title {n}", f"s{n}", str(tmp_path / "documents" / ("old.jsonl" if n < 4 else "new.jsonl")))
        for n in range(1, 8)
    ]

    changes = [{"year": 2001}, {"shelf": "moved"}, {"year": "2000-05-01"}, {"unread": 1}]
    landing.deliver("new", [row | change for row, change in zip(documents[4:], changes, strict=True)])
    assert landing.ingest()["counts"]["documents_replaced"] == 2
    assert landing.table("matches")[4]["document_shelf"] == "moved"
    assert (landing.links(), landing.changes()) == (pairs(range(1, 8)), [])
    landing.ingest(forget=["keep"])
    assert "document_shelf" not in landing.table("matches")[0]


def test_records_in_memory_keep_the_type_of_their_ids(tmp_path):
    documents, abstracts = ([make(n) | {"id": n} for n in range(6)] for make in (document, abstract))
    keymatch.ingest(tmp_path / "store", documents[:3], language="en")
    matches = keymatch.ingest(tmp_path / "store", documents[3:], abstracts)
    assert matches["document_id"].to_pylist() == matches["abstract_id"].to_pylist() == list(range(6))
    assert set(matches["document_source"].to_pylist()) == {"<documents>"}
    assert keymatch.report(matches, tmp_path / "page.html")
