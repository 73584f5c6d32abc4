"""Reading from an object store: a Beam file system that keeps its objects in a dictionary."""

import gzip
import io
from unittest.mock import Mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.io.filesystem import FileMetadata, FileSystem

from keymatch.schemas.errors import InputError

OBJECTS = {}


class MemoryStore(FileSystem):
    @classmethod
    def scheme(cls):
        return "memory"

    def has_dirs(self):
        return False

    def exists(self, path):
        return path in OBJECTS

    def metadata(self, path):
        return FileMetadata(path, len(OBJECTS[path]), 1.0)

    def _list(self, prefix):
        return [self.metadata(path) for path in OBJECTS if path.startswith(prefix)]

    def open(self, path, *_, **__):
        return io.BytesIO(OBJECTS[path])

    join = split = mkdirs = create = copy = rename = size = last_updated = checksum = delete = None


@pytest.mark.parametrize(
    ("location", "ids"),
    [
        ("in [1]", ["1", "2", "3", "sub/d"]),
        ("in [1]/", ["1", "2", "3", "sub/d"]),
        ("in [1]/*.csv*", ["1", "2"]),
        ("in [1]/a.csv", ["1"]),
        ("in [1]/sub/d.txt", ["d"]),
    ],
)
def test_objects_prefixes_and_globs(location, ids, read):
    pq.write_table(pa.table({"id": ["3"], "text": ["words"]}), parquet := io.BytesIO())
    contents = {
        "in [1]/": b"",
        "in [1]/a.csv": b"id,text\n1,words",
        "in [1]/b.csv.gz": gzip.compress(b"id,text\n2,words"),
        "in [1]/c.parquet": parquet.getvalue(),
        "in [1]/sub/d.txt": b"words",
        "in [1]/.hidden/e.txt": b"words",
        "in [1] too/f.txt": b"words",
    }
    OBJECTS.update({f"memory://bucket/{name}": content for name, content in contents.items()})
    assert read(f"memory://bucket/{location}").texts == dict.fromkeys(ids, "words")


class ForbiddenError(Exception):
    code = 403


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet"])
def test_a_refused_object_is_not_a_damaged_one_and_a_failing_network_is_neither(name, read, monkeypatch):
    OBJECTS.update({f"memory://other/{name}": b"a few more words", "memory://other/b.txt": b"words"})
    monkeypatch.setattr(MemoryStore, "open", Mock(side_effect=ForbiddenError))
    assert read("memory://other/b.txt").reasons == {1: "cannot be opened: Permission denied"}
    with pytest.raises(InputError, match=f"{name}: cannot be opened: Permission denied"):
        read(f"memory://other/{name}")
    monkeypatch.setattr(MemoryStore, "open", Mock(side_effect=ConnectionResetError))
    with pytest.raises(ConnectionResetError):
        read(f"memory://other/{name}")
