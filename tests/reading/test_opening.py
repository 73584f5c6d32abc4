"""Files that cannot be opened, whatever they hold."""

import errno
import os
from unittest.mock import Mock

import pyarrow as pa
import pytest

from keymatch.formats.records import UNOPENED
from keymatch.formats.sources import plan_splits, read_split
from keymatch.formats.tables import read_columns, read_word_list
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection

DOCUMENTS = ["a.txt", "a.md", "a.xml", "a.pdf", "a.txt.gz"]
TABLES = ["a.csv", "a.csv.gz", "a.jsonl", "a.json", "a.parquet", "a.parquet.zip", "a.xlsx"]
needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the system has no named pipes")


@pytest.fixture(params=[errno.ENOENT, errno.EACCES, errno.EIO], ids=["gone", "forbidden", "failing"])
def lose(request, monkeypatch):
    """Takes a file away once it is listed. Permissions would not stop root, so the system's answer is played."""

    def lose(path):
        (split,) = plan_splits(Collection("document", str(path.parent)))
        if request.param == errno.ENOENT:
            path.unlink()
        else:
            for name in ("open_binary", "open_for_arrow"):
                monkeypatch.setattr(f"keymatch.storage.files.{name}", Mock(side_effect=OSError(request.param, "")))
        return split, f"{UNOPENED}: {os.strerror(request.param)}"

    return lose


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_that_cannot_be_opened_is_a_reject_that_says_so(name, lose, write):
    split, reason = lose(write(name, "words"))
    assert [table["@problem"].to_pylist() for table in read_split(split)] == [[reason]]


@pytest.mark.parametrize("content", ["words", ""])
@pytest.mark.parametrize("name", TABLES)
def test_a_table_that_cannot_be_opened_stops_the_job(name, content, lose, write):
    split, reason = lose(write(name, content))
    with pytest.raises(InputError, match=f"{name}: {reason}$"):
        list(read_split(split))


def test_a_folder_that_cannot_be_listed_stops_the_job(read, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match=f"locked: {UNOPENED}: Permission denied"):
        patch.setattr("os.scandir", Mock(side_effect=PermissionError(errno.EACCES, "Permission denied", "locked")))
        read(tmp_path)


@needs_pipes
@pytest.mark.parametrize("name", [*DOCUMENTS, "pipe"])
def test_a_pipe_among_documents_is_a_reject(name, read, write, tmp_path):
    write("b.txt", "words")
    os.mkfifo(tmp_path / name)
    found = read(tmp_path)
    assert (found.texts, len(found.rejects)) == ({"b": "words"}, 1)
    assert found.reasons[1].startswith("not a known format" if name == "pipe" else "a pipe")


@needs_pipes
@pytest.mark.parametrize("name", TABLES)
def test_a_pipe_in_place_of_a_table_is_an_error(name, read, tmp_path):
    os.mkfifo(tmp_path / name)
    for location in (tmp_path, tmp_path / name):
        for reader in (read, read_word_list, lambda path: read_columns(path, pa.schema([("id", pa.string())]))):
            with pytest.raises(InputError, match=f"{name}: a pipe"):
                reader(str(location))
