"""The result that a report is about, and the way back to its texts."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.sentences.cues import SECTIONS
from keymatch.algorithms.text.languages import settle_languages
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.formats.finding import find_files
from keymatch.formats.lookup import look_up
from keymatch.schemas.errors import InputError, UsageError
from keymatch.schemas.settings.options import settings_of
from keymatch.schemas.settings.reading import Collection, ReadSettings, read_together
from keymatch.schemas.settings.report import ReportSettings
from keymatch.schemas.tables.ingest import CATALOG
from keymatch.storage import files
from keymatch.storage.publishing import read_table
from keymatch.storage.store import Store

Row = dict[str, Any]
LISTED = 100
_TITLE = 160
_HEADING = re.compile(rf"(\d[\d.]?|I\.)\s|(?i:{SECTIONS['opening']})\w*\W*$")


class Subject:
    def __init__(self, output: str, settings: ReportSettings, manifest: Row) -> None:
        self.output, self.settings, self.manifest = output, settings, manifest
        # What the reader of the page has to be told.
        self.notices: list[str] = []

    def table(self, name: str, columns: list[str] | None = None, where: pc.Expression | None = None) -> pa.Table:
        return read_table(self.output, name, columns, where)

    def location(self, source: str) -> str | None:
        return getattr(self.settings, source) or self.manifest["inputs"].get(source)

    def check_only(self, known: Iterable[str], what: str) -> None:
        for unknown in sorted(set(self.settings.only).difference(known)):
            raise UsageError(f"--only {unknown}: the result has no {what} with this id")

    def records(self, side: str, ids: Iterable[str], **details: Any) -> list[Row]:
        """The records with these ids, read as the run read them. `details` go to the Collection."""
        ids = set(ids)
        if self.settings.no_texts or not ids:
            return []
        is_stored = "store" in self.manifest["inputs"]
        records, has_changed = self._from_store(side, ids) if is_stored else self._from_input(side, ids, details)
        if has_changed and not self.settings.allow_changed:
            source = "store" if is_stored else f"{side}s"
            raise InputError(
                f"the {side}s at {self.location(source)} have changed since the run; run {self.manifest['job']} again, "
                f"point at the old ones with --{source} PATH, or pass --allow-changed"
            )
        if has_changed:
            self.notices.append(f"The {side}s have changed since the run. Texts are as they are now; figures are not.")
        if missing := ids.difference(record["id"] for record in records):
            self.notices.append(f"No text was found for {len(missing):,} of the {side}s, such as {min(missing)}.")
        return records

    def _existing(self, source: str) -> str:
        location = self.location(source)
        if location and find_files(location):
            return location
        if getattr(self.settings, source):
            raise InputError(f"--{source} {location} does not exist or holds no files")
        gone = f"{location} is gone" if location else f"the run names no file of {source}"
        raise InputError(f"{gone}; say where it is now with --{source} PATH, or pass --no-texts")

    def _from_input(self, side: str, ids: set[str], details: Row) -> tuple[list[Row], bool]:
        inputs = self.manifest["inputs"]
        details = details | {"keeps_lines": self.manifest["settings"].get("sentence_per_line", False)}
        sides = [Collection(one, inputs[f"{one}s"], **details) for one in SIDES if f"{one}s" in inputs]
        (collection,) = (one for one in read_together(sides) if one.side == side)
        collection = dataclasses.replace(collection, location=self._existing(f"{side}s"))
        fingerprint = self.manifest.get("fingerprints", {}).get(side)
        return look_up(collection, settings_of(ReadSettings, self.manifest["settings"]), ids, fingerprint)

    def _from_store(self, side: str, ids: set[str]) -> tuple[list[Row], bool]:
        """The inputs of `ingest` are only its latest delivery."""
        store = Store.open(files.absolute(self._existing("store")))
        is_wanted = pc.field("id").isin(pa.array(ids, pa.string()))
        catalog = store.table("catalog", CATALOG).filter(is_wanted & (pc.field("side") == side))
        segments = (store.read(name).filter(is_wanted) for name in catalog["segment"].unique().to_pylist())
        return [row for rows in segments for row in rows.to_pylist()], store.generation != self.manifest["generation"]

    def tokens(self, records: Sequence[Row]) -> Tokens:
        texts = pa.array([record["text"] or record["title"] for record in records], pa.large_string())
        table = pa.table({"text": texts, "language": pa.array([record["language"] for record in records], pa.string())})
        languages = self.manifest.get("languages", [self.manifest["language"]])
        return tokenize(texts, settle_languages(table, languages).to_pylist())


def titles_of(records: Sequence[Row]) -> dict[str, str]:
    """A record's own title, else its first line, unless that is long, a heading, or one that many have."""
    lines = {record["id"]: record["text"].lstrip()[: _TITLE + 1].partition("\n")[0] for record in records}
    uses = Counter(lines.values())
    guesses = {
        name: line for name, line in lines.items() if len(line) <= _TITLE and uses[line] < 3 and not is_heading(line)
    }
    return {record["id"]: shortened(record["title"] or guesses.get(record["id"], ""), 2 * _TITLE) for record in records}


def is_heading(line: str) -> bool:
    return bool(_HEADING.match(line))


def shortened(text: str, size: int) -> str:
    return " ".join(text[:size].split()) + "…" * (len(text) > size)


def listing(title: str, name: str, table: pa.Table) -> list[Row]:
    """The first rows of a table, for the foot of the page; nothing if it has none."""
    rows = table.sort_by([(column, "ascending") for column in table.column_names])[:LISTED].to_pylist()
    cells = [list(row.values()) for row in rows]
    return [{"title": title, "table": name, "total": len(table), "columns": table.column_names, "rows": cells}] * bool(
        rows
    )
