"""What people and disks do to a landing folder between runs."""

import os
import shutil
from pathlib import Path

import pytest

import keymatch
from keymatch.schemas.errors import InputError, UsageError
from landing import abstract, document, pairs, state_of
from support import write_jsonl

ALL = pairs(range(30))


def as_text_file(landing, name, number):
    path = landing.folder / "documents" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(document(number)["text"])
    return path


def rejected(landing):
    return sorted((Path(row["source"]).name, row["position"]) for row in landing.table("rejects"))


def test_files_that_cannot_be_opened_stop_no_later_run_and_are_read_once_they_can_be(landing, monkeypatch):
    landing.deliver("second", abstracts=map(abstract, range(60, 65)))
    for number in range(60, 65):
        as_text_file(landing, f"d{number}.txt", number)

    def refuse(path):
        if path.endswith(".txt"):
            raise PermissionError(13, "Permission denied", path)
        return open(path, "rb")

    with monkeypatch.context() as patch:
        patch.setattr("keymatch.storage.files.open_binary", refuse)
        landing.ingest(max_rejected=1)
        assert not landing.ingest()["committed"]
        assert len(rejected(landing)) == 5
    landing.ingest()
    assert (landing.links(), rejected(landing)) == (ALL | pairs(range(60, 65)), [])


def test_bad_files_and_rows_are_listed_until_they_are_mended_or_removed(landing):
    (landing.folder / "documents" / "broken.xml").write_text("<article>")
    landing.deliver("second", [{"id": "d50", "text": ""}, document(51)])
    landing.ingest()
    assert landing.ingest()["counts"]["document_files_read"] == 0
    assert rejected(landing) == [("broken.xml", 1), ("second.jsonl", 1)]
    landing.deliver("second", [document(50), document(51)])
    (landing.folder / "documents" / "broken.xml").unlink()
    landing.ingest()
    assert (landing.changes(), rejected(landing)) == ([("added", "d50", "a50")], [])


def test_a_renamed_file_keeps_its_link_and_under_sync_takes_it_to_its_new_id(landing):
    path = as_text_file(landing, "paper.txt", 50)
    landing.ingest()
    os.renames(path, path.parent / "archive" / "a paper.txt")
    os.renames(path.parent / "first.jsonl", path.parent / "archive" / "2027.jsonl")
    landing.ingest()
    assert (landing.changes(), landing.links()) == ([], ALL | {("paper", "a50")})
    landing.ingest(sync=True)
    assert landing.changes() == [("removed", "paper", "a50"), ("added", "archive/a paper", "a50")]


@pytest.mark.parametrize("change", ["rename", "copy", "rename and append", "other settings"])
def test_deleted_and_corrected_records_do_not_come_back(landing, change):
    landing.deliver("correction", [document(50) | {"id": "d1"}])
    landing.ingest(delete=["document=d2"])
    before, old, new = state_of(landing.store), landing.folder / "documents", landing.folder / "moved"
    if change == "other settings":
        landing.ingest(language="de")
    else:
        (shutil.copytree if change == "copy" else os.rename)(old, new)
        if change == "rename and append":
            write_jsonl(new / "first.jsonl", [*map(document, range(40)), {"id": "blank", "text": ""}])
        landing.ingest(documents=str(new))
    assert (landing.changes(), state_of(landing.store)) == ([], before)


def test_an_id_column_that_would_give_stored_records_other_ids_is_refused(landing):
    landing.deliver("first", [document(number) | {"doi": f"10.1/{number}"} for number in range(40)])
    landing.ingest(id_column=["id"])
    with pytest.raises(UsageError, match="other ids"):
        landing.ingest(id_column=["document=doi"])
    landing.deliver("first", [document(number) | {"doi": f"10.1/{number}"} for number in [*range(40), 50]])
    landing.ingest()
    assert landing.changes() == [("added", "d50", "a50")]


def test_rows_that_share_an_id_are_rejects_and_the_rest_is_delivered(landing):
    clashes = [document(60 + at) | {"id": name} for at, name in enumerate(["d1", "d1", "new", "new"])]
    landing.deliver("second", [*clashes, document(50), document(50)])
    landing.ingest()
    assert landing.changes() == [("added", "d50", "a50")]
    assert [position for _, position in rejected(landing)] == [1, 2, 3, 4, 6]


def test_sync_mirrors_removals_and_an_older_record_replaces_a_withdrawn_correction(landing):
    landing.deliver("correction", [document(50) | {"id": "d1"}])
    landing.deliver("first", abstracts=map(abstract, [*range(1, 30), 50]))
    landing.ingest(sync=True)
    assert landing.changes() == [("removed", "d0", "a0"), ("removed", "d1", "a1"), ("added", "d1", "a50")]
    (landing.folder / "documents" / "correction.jsonl").unlink()
    landing.ingest(sync=True)
    assert landing.links() == pairs(range(1, 30))
    assert "a0" not in state_of(landing.store)[0]


def test_sync_never_empties_the_store(landing):
    before, folder = state_of(landing.store), landing.folder / "documents"
    for leave, message in (
        (lambda: (folder / "first.jsonl").write_text(""), "will not empty"),
        ((folder / "first.jsonl").unlink, "will not empty"),
        (folder.rmdir, "does not exist"),
    ):
        leave()
        with pytest.raises(InputError, match=message):
            landing.ingest(sync=True)
    assert state_of(landing.store) == before


def test_a_run_that_would_lose_many_sure_links_stops_unless_it_is_allowed(landing):
    # Each newcomer has more of its document's words than the stored abstract has, and none of its wording.
    rivals = [{"id": f"r{n}", "text": " ".join(document(n)["text"].split()[60:200])} for n in range(15)]
    landing.deliver("second", abstracts=rivals)
    before = state_of(landing.store)
    with pytest.raises(InputError, match=r"would remove \d+ of the 30 sure links .* --max-removed 1"):
        landing.ingest()
    assert state_of(landing.store) == before
    assert landing.ingest(max_removed=1)["counts"]["links_removed"] > 6


def test_links_that_people_remove_stop_nothing(landing):
    rows = [{"document_id": f"D{number}", "abstract_id": f"a{number}"} for number in range(10)]
    forbidden = write_jsonl(landing.folder / "forbidden.jsonl", rows)
    landing.ingest(forbidden=forbidden, delete=[f"abstract=a{number}" for number in range(10, 20)])
    assert landing.links() == pairs(range(20, 30))


def test_the_function_takes_paths_and_records_in_memory(landing):
    matches = keymatch.ingest(Path(landing.store), [document(50)], landing.folder / "abstracts", rebuild_after=9)
    assert {(row["document_id"], row["abstract_id"]) for row in matches.to_pylist()} == ALL | pairs([50])
    tables = keymatch.tables_of(matches)
    assert (tables["changes"]["document_id"].to_pylist(), tables.run["pass"]) == (["d50"], "incremental")
    assert len(keymatch.ingest(landing.store, delete="document=d50")) == 30
    for text in ("A text without an id goes by a digest.", "So the next one does not replace it."):
        counts = keymatch.tables_of(keymatch.ingest(landing.store, [text])).run["counts"]
        assert (counts["documents_added"], counts["documents_replaced"]) == (1, 0)
