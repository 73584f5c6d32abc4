"""One call's arguments → settings, locations and the inputs that are in memory."""

import dataclasses
from typing import Any

import pyarrow as pa

from keymatch.formats.columns import wanted_in
from keymatch.formats.typed import wanted_columns
from keymatch.functions.inputs import location_of, refuse_if_path, table_of, whole_table, words_of
from keymatch.functions.results import Tables
from keymatch.functions.small import SmallCorpus, read_rows, read_small
from keymatch.quiet import quiet_beam
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.ingest import IngestSettings
from keymatch.schemas.settings.match import LinkSettings, SearchSettings
from keymatch.schemas.settings.options import Group, is_path, settings_of
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.tables.side_tables import OPTIONAL_COLUMNS, SIDE_TABLES

_WORD_LISTS = ("stop_words", "black_list", "white_list")


class Call:
    """Where an input is in memory, its location is a name such as `<documents>`, until a run needs a file."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._given = dict(given)
        self._held: dict[str, pa.Table | list[str]] = {}
        self._collections: list[Collection] = []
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
        return settings_of(group, self._given | located)

    def collection(self, name: str, **properties: Any) -> str:
        value = self._given[name]
        if (location := location_of(value)) is not None:
            if not location or "\n" in location or len(location.encode(errors="replace").rpartition(b"/")[2]) > 255:
                raise UsageError(f"{name}: a plain string is a path here, and this is none; pass texts as a list")
            self._has_files = True
            return location
        collection = self.reading.applied_to(Collection(name.removesuffix("s"), f"<{name}>", **properties))
        self._collections.append(collection)
        return self._hold(name, table_of(name, value, wanted_in(collection), row_numbers=not collection.id_column))

    def both_sides(self, group: str | None) -> tuple[str, str]:
        is_one_table = self._given["documents"] is self._given["abstracts"]
        documents = self.collection("documents", group_column=group, holds_abstracts=is_one_table)
        return documents, self.collection("abstracts", group_column=group)

    def delivery(self) -> tuple[str, dict[str, Any]]:
        """The store, and the settings that are given; the store has the others."""
        given = {name: value for name, value in self._given.items() if value is not None}
        for name in {"store", "pinned", "forbidden"} & given.keys():
            if (location := location_of(given[name])) is None:
                raise UsageError(f"{name} must be a path, which the store keeps")
            given[name] = location
        for name in {"documents", "abstracts"} & given.keys():
            # A store may keep the name of any column, so all are passed on.
            if location_of(given[name]) is None:
                given[name] = self._hold(name, whole_table(name, given[name]))
            else:
                given[name] = self.collection(name)
        settings: dict[str, Any] = {}
        for group in (IngestSettings, ReadSettings, SearchSettings, LinkSettings):
            settings |= {name: value for name, value in vars(settings_of(group, given)).items() if name in given}
        return given["store"], settings

    def texts(self) -> str:
        """The documents of a job for which a plain string is a text."""
        if isinstance(text := self._given["documents"], str):
            refuse_if_path("documents", text)
            self._given["documents"] = [("0", text)]
        return self.collection("documents")

    def queries(self) -> str | None:
        """One query becomes a setting. In a list, each query is its own id."""
        value = self._given["queries"]
        if isinstance(value, str):
            refuse_if_path("queries", value, is_query=True)
            self._given["query"] = value
            return None
        if isinstance(value, list | tuple) and all(isinstance(query, str) for query in value):
            self._given["queries"] = {query or str(place): query for place, query in enumerate(value)}
        return self._side_input("queries")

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
