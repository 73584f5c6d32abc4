"""Results of the last run, kept in the store as they were staged. Only the code that made them ever reads them."""

import contextlib
import copy
import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any, TypeVar

from keymatch.algorithms.stages.results import Staged
from keymatch.schemas.errors import DamageError
from keymatch.storage import files
from keymatch.storage.encoding import bulks_in, digest, encode
from keymatch.storage.spans import Span, write_spans
from keymatch.storage.staging import code_digest
from keymatch.storage.store import Store

_TEXT_LIBRARIES = (
    "nltk",
    "PyStemmer",
    "stopwordsiso",
    "SudachiPy",
    "sudachidict-small",
    "rjieba",
    "mecab-ko",
    "pythainlp",
    "anyascii",
)

Value = TypeVar("Value")


def tag_of(*settings: object) -> str:
    """Changes with all that cached results depend on."""
    versions = {}
    for library in _TEXT_LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return digest(code_digest(), versions, settings)


@dataclass(frozen=True)
class Cache:
    """Its files have checksums, so they need not outlast a power cut."""

    store: Store
    tag: str

    def obstacle(self) -> str | None:
        """Why it cannot be used."""
        if not (contents := self.store.manifest()["cache"]):
            return "the store is new"
        if contents["tag"] != self.tag:
            return "keymatch or its settings have changed"
        with contextlib.suppress(DamageError):
            if set(contents["files"]) <= self.store.listing() and self.load():
                return None
        return "the cache is damaged or incomplete"

    def load(self) -> list[Staged]:
        results = self._here(Span(**self.store.manifest()["cache"]["results"])).load()
        for bulk in bulks_in(results):
            assert isinstance(bulk.source, Span)
            bulk.source = self._here(bulk.source)
        return results

    def keep(self, value: Value) -> Value:
        """The same, with each Bulk in the cache. Those that were elsewhere share one new file."""
        value, new = copy.deepcopy(value), []
        for bulk in bulks_in(value):
            assert isinstance(bulk.source, Span)
            if bulk.source != self._here(bulk.source):
                new.append((bulk, bulk.source.read()))
        for (bulk, _), span in zip(new, self._write([[data] for _, data in new]), strict=True):
            bulk.source = span
        return value

    def contents(self, results: Sequence[Any]) -> dict[str, Any]:
        """For the manifest, of results that have been kept."""
        (span,) = self._write([encode(list(results), with_outputs=False)])
        paths = {span.path, *(bulk.source.path for bulk in bulks_in(results) if isinstance(bulk.source, Span))}
        names = sorted(f"cache/{os.path.basename(path)}" for path in paths)
        return {"tag": self.tag, "results": vars(span) | {"path": os.path.basename(span.path)}, "files": names}

    def _write(self, payloads: Sequence[Sequence[Any]]) -> list[Span]:
        return write_spans(
            payloads, lambda name: self.store.path(f"cache/{self.store.new_name(name)}.bulk"), files.create
        )

    def _here(self, span: Span) -> Span:
        """The store may have moved."""
        return dataclasses.replace(span, path=self.store.path(f"cache/{os.path.basename(span.path)}"))
