"""Results of the last run, kept in the store as they were staged. Only the code that made them ever reads them."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from keymatch.storage import durable, files
from keymatch.storage.staging import Staged, Workspace, code_digest, digest
from keymatch.storage.store import Store

_TEXT_LIBRARIES = "nltk", "PyStemmer", "stopwordsiso", "SudachiPy", "sudachidict-small", "rjieba"

Entry = dict[str, Any]  # "name", "facts" and "files"


def tag_of(*settings: object) -> str:
    """Changes with all that cached results depend on."""
    versions = {}
    for library in _TEXT_LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return digest(code_digest(), versions, settings)


@dataclass(frozen=True)
class Cache:
    store: Store
    tag: str

    def obstacle(self) -> str | None:
        """Why it cannot be used."""
        if not (contents := self.store.manifest()["cache"]):
            return "the store is new"
        if contents["tag"] != self.tag:
            return "keymatch or its settings have changed"
        return "the cache is incomplete" if set(contents["files"]) - self.store.listing() else None

    def contents(self) -> dict[str, Any]:
        return self.store.manifest()["cache"]

    def staged(self, entry: Entry) -> Staged:
        folder = self.store.path("cache")
        return Staged(Workspace(folder, folder), entry["name"], {}, entry["facts"], {})

    def load(self, name: str) -> Staged:
        return self.staged(self.contents()["entries"][name])

    def save(self, tables: Mapping[str, Staged], facts: dict[str, Any]) -> Entry:
        """Joins tables of staged results into one result."""
        name = self.store.new_name(digest(tables))
        own = {key: name for key in ("batch", "stream") if key in facts}
        entry: Entry = {
            "name": name,
            "facts": facts | own,
            "files": [f"cache/{name}.{table}.arrow" for table in tables],
        }
        for (table, source), target in zip(tables.items(), entry["files"], strict=True):
            with durable.create(self.store.path(target)) as file:
                file.write(files.read_bytes(source.table_path(table)))
        return entry
