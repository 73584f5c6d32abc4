"""One call's arguments → settings, locations and the inputs that are in memory."""

import contextlib
import dataclasses
import functools
import time
import uuid
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from keymatch.formats.columns import choose, wanted_in
from keymatch.formats.records import UnreadableError
from keymatch.formats.typed import wanted_columns
from keymatch.functions.given import Given, as_given
from keymatch.functions.inputs import (
    location_of,
    records_of,
    refuse_if_path,
    row_places,
    table_of,
    tells_rows_apart,
    whole_table,
    words_of,
)
from keymatch.functions.ordering import in_order
from keymatch.functions.results import Origin, Tables
from keymatch.functions.small import SmallCorpus, read_rows, read_small
from keymatch.quiet import quiet_beam
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.ingest import IngestSettings
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import LinkSettings, SearchSettings
from keymatch.schemas.settings.options import Group, is_path, settings_of
from keymatch.schemas.settings.reading import Collection, ReadSettings, read_together
from keymatch.schemas.tables.side_tables import OPTIONAL_COLUMNS, SIDE_TABLES

_WORD_LISTS = ("stop_words", "black_list", "white_list")


class Call:
    """Where an input is in memory, its location is a name such as `<documents>`, until a run needs a file."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._given = dict(given)
        self._held: dict[str, Any] = {}  # tables and word lists
        self._collections: list[Collection] = []
        self._records: dict[str, Given] = {}  # by side
        self._delivered: dict[str, pa.Table] = {}  # for `ingest`, by side
        self._settings: dict[str, Any] = {}
        self._has_files = False
        self.reading = self.settings(ReadSettings)
        self._overwrite = given.get("overwrite", False)
        if not isinstance(self._overwrite, bool):
            raise UsageError("overwrite must be true or false")
        if given.get("ntcir") and given.get("output") is None:
            raise UsageError("ntcir writes a file, so it needs output")

    def settings(self, group: type[Group]) -> Group:
        paths = [field.name for field in dataclasses.fields(group) if is_path(field)]
        located = {name: self._side_input(name) for name in paths if self._given.get(name) is not None}
        settings = settings_of(group, self._given | located)
        self._settings |= vars(settings)
        return settings

    def collection(self, name: str, **properties: Any) -> str:
        return self._locations({name: properties})[0]

    def both_sides(self, group: str | None, keep: KeepSettings, is_audit: bool = False) -> list[str]:
        if is_audit and self._given.get("abstracts") is None:
            self._given["abstracts"] = self._given["documents"]
        sides: dict[str, dict[str, Any]] = {
            f"{side}s": {"group_column": group, "kept_columns": keep.columns_of(side)}
            for side in ("document", "abstract")
        }
        sides["abstracts"]["may_lack_texts"] = is_audit
        locations = self._locations(sides)
        if is_audit and locations[1] == "<documents>" and self._given.get("links") is None:
            self._claim_rows()
        return locations

    def _locations(self, inputs: Mapping[str, Mapping[str, Any]]) -> list[str]:
        """`inputs` has the properties of each Collection. One table that is given for both sides is held once."""
        collections = []
        for name, properties in inputs.items():
            holder = next(other for other in inputs if self._given[other] is self._given[name])
            collection = Collection(name.removesuffix("s"), self._path(name) or f"<{holder}>", **properties)
            collections.append(self.reading.applied_to(collection))
        collections = read_together(collections)
        for name in inputs:
            if own := [one for one in collections if one.location == f"<{name}>"]:
                table = records_of(name, self._given[name], own)
                self._hold(name, table)
                self._collections += own
                self._records |= {one.side: Given.of(table, _places(one, table)) for one in own}
        return [one.location for one in collections]

    def _claim_rows(self) -> None:
        """Each row is a claim. Where the ids cannot say so, the job knows the rows by their places."""
        documents, abstracts = self._records.values()
        if documents.keys.equals(abstracts.keys) and tells_rows_apart(documents.keys):
            return
        table, places = self._held["<documents>"], row_places(len(documents.keys))
        for column in {_places(one, table)["id"] for one in self._collections}:
            table = table.set_column(column, table.column_names[column], places)
        self._hold("documents", table)
        self._records = {side: dataclasses.replace(given, keys=places) for side, given in self._records.items()}

    def _path(self, name: str) -> str | None:
        if (location := location_of(self._given[name])) is not None:
            if not location or "\n" in location or len(location.encode(errors="replace").rpartition(b"/")[2]) > 255:
                raise UsageError(f"{name}: a plain string is a path here, and this is none; pass texts as a list")
            self._has_files = True
        return location

    def delivery(self) -> tuple[str, dict[str, Any]]:
        """The store, and the settings that are given; the store has the others."""
        given = {name: value for name, value in self._given.items() if value is not None}
        for name in {"store", "pinned", "forbidden"} & given.keys():
            if (location := location_of(given[name])) is None:
                raise UsageError(f"{name} must be a path, which the store keeps")
            given[name] = location
        is_one_table = given.get("documents") is given.get("abstracts") is not None
        for name in sorted({"documents", "abstracts"} & given.keys())[is_one_table:]:
            # A store may keep the name of any column, so all are passed on.
            given[name] = self._path(name) or self._hold(name, whole_table(name, given[name]))
        if is_one_table:
            given["abstracts"] = given["documents"]
        self._delivered = {
            name[:-1]: self._held[given[name]] for name in ("documents", "abstracts") if given.get(name) in self._held
        }
        settings: dict[str, Any] = {}
        for group in (IngestSettings, KeepSettings, ReadSettings, SearchSettings, LinkSettings):
            settings |= {name: value for name, value in vars(settings_of(group, given)).items() if name in given}
        return given["store"], settings

    def texts(self, **properties: Any) -> str:
        """The documents of a job for which a plain string is a text."""
        if isinstance(text := self._given["documents"], str):
            refuse_if_path("documents", text)
            self._given["documents"] = [("0", text)]
        return self.collection("documents", **properties)

    def queries(self) -> str | None:
        """One query becomes a setting. In a list, each query is its own id. A lone input is the documents."""
        if "documents" not in self._given:
            self._given["documents"] = self._given.pop("queries", None)
        if (value := self._given.get("queries")) is None:
            return None
        if isinstance(value, str):
            refuse_if_path("queries", value, is_query=True)
            self._given["query"] = value
            return None
        if isinstance(value, list | tuple) and all(isinstance(query, str) for query in value):
            self._given["queries"] = {query or str(place): query for place, query in enumerate(value)}
        location = self._side_input("queries")
        if (table := self._held.get(location)) is not None:
            self._records["query"] = Given.of(
                table, choose(wanted_columns(SIDE_TABLES["queries"], ()), table.column_names)
            )
        return location

    def word_lists(self) -> dict[str, list[str]]:
        return {name: self._held[f"<{name}>"] for name in _WORD_LISTS if f"<{name}>" in self._held}

    def side_tables(self) -> dict[str, pa.Table]:
        held = {name: schema for name, schema in SIDE_TABLES.items() if f"<{name}>" in self._held}
        return {
            name: read_rows(f"<{name}>", self._held[f"<{name}>"], wanted_columns(schema, OPTIONAL_COLUMNS), schema)
            for name, schema in held.items()
        }

    def small_corpus(self) -> SmallCorpus | None:
        """The collections, if they are small and the call needs no file. Comes after all inputs and settings."""
        if self._has_files or self._given.get("output") is not None or self._given.get("beam_options"):
            return None
        return read_small({one: self._held[one.location] for one in self._collections}, self.reading)

    def run(self, pipeline: str, *arguments: Any) -> Tables:
        """Runs the job of the pipeline's module."""
        output, options = self._given.get("output"), self._given.get("beam_options") or ()
        if output is not None and (output := location_of(output)) is None:
            raise UsageError("output must be a path")
        if isinstance(options, str) or not all(isinstance(option, str) for option in options):
            raise UsageError('beam_options must be a list of strings, such as ["--runner=FlinkRunner"]')
        with quiet_beam():
            from keymatch.functions.graphs import run_graph

            return run_graph(pipeline, arguments, self._held, output, self._overwrite, tuple(options))

    def result(self, tables: Tables) -> Tables:
        """The job's tables with ids and kept columns as they were given, and with what a report needs."""
        records = dict(self._records)
        order = records["document"].keys if "document" in records else None
        for side, table in self._delivered.items():
            collection = settings_of(ReadSettings, tables.run["settings"]).applied_to(Collection(side, ""))
            with contextlib.suppress(UnreadableError):  # An empty delivery needs no columns.
                records[side] = Given.of(table, _places(collection, table))
        held = {one: self._held[one.location] for one in self._collections}
        inputs = {name.strip("<>"): name for name in self._held} | {f"{one.side}s": one.location for one in held}
        description = {
            "run_id": uuid.uuid4().hex,
            "finished": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "inputs": inputs,
            "settings": self._settings,
        }
        origin = Origin(tables, held, description, location_of(self._given.get("output")))
        loaders = {name: functools.partial(_load_as_given, tables, name, order, records) for name in tables}
        return Tables(loaders, tables.run, origin)

    def _side_input(self, name: str) -> str:
        value = self._given[name]
        if (location := location_of(value)) is not None:
            self._has_files = True
            return location
        if f"<{name}>" in self._held:  # An iterator can be read only once.
            return f"<{name}>"
        if name in _WORD_LISTS:
            return self._hold(name, words_of(name, value))
        if name not in SIDE_TABLES:
            raise UsageError(f"{name} must be a path")
        return self._hold(name, table_of(name, value, wanted_columns(SIDE_TABLES[name], OPTIONAL_COLUMNS)))

    def _hold(self, name: str, value: pa.Table | list[str]) -> str:
        self._held[f"<{name}>"] = value
        return f"<{name}>"


def _load_as_given(tables: Tables, name: str, order: pa.Array | None, records: Mapping[str, Given]) -> pa.Table:
    return as_given(in_order(tables[name], order), records)


def _places(collection: Collection, table: pa.Table) -> dict[str, int]:
    return choose(wanted_in(collection), table.column_names)
