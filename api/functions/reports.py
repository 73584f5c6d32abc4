"""The report on a function's result, whose tables and texts may be in memory only."""

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.functions.results import Origin
from keymatch.functions.small import read_held
from keymatch.reporting.subject import Row, Subject
from keymatch.schemas.settings.options import settings_of
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.settings.report import ReportSettings
from keymatch.storage.publishing import VERSION


class HeldSubject(Subject):
    def __init__(self, origin: Origin, settings: ReportSettings) -> None:
        tables = origin.tables
        manifest = {"version": VERSION} | origin.description | tables.run
        manifest["inputs"] = manifest["inputs"] | origin.description["inputs"]
        if "tables" not in manifest:
            manifest["tables"] = {name: len(tables[name]) for name in tables if name != "document_frequencies"}
        super().__init__(origin.folder or "result", settings, manifest)
        self.origin = origin

    def table(self, name: str, columns: list[str] | None = None, where: pc.Expression | None = None) -> pa.Table:
        table = self.origin.tables[name]
        table = table if where is None else table.filter(where)
        return table.select(columns or table.column_names)

    def location(self, source: str) -> str | None:
        location = super().location(source)
        return None if location and location.startswith("<") else location

    def _from_input(self, side: str, ids: set[str], details: Row) -> tuple[list[Row], bool]:
        for collection, table in self.origin.held.items():
            if collection.side == side and not getattr(self.settings, f"{side}s"):
                reading = settings_of(ReadSettings, self.manifest["settings"])
                return read_held(table, collection, reading, pa.array(ids, pa.large_string()))[0].to_pylist(), False
        return super()._from_input(side, ids, details)
