"""Small inputs that a job needs whole: pairs, queries and word lists."""

from collections.abc import Mapping

import apache_beam as beam
import pyarrow as pa

from keymatch.algorithms.stages.corpus import READING, SideTable
from keymatch.algorithms.stages.results import Bulk
from keymatch.formats.finding import File
from keymatch.formats.tables import existing_files, read_columns, read_word_list
from keymatch.schemas.tables.side_tables import OPTIONAL_COLUMNS, SIDE_TABLES
from keymatch.storage import files
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import Step


class ReadSideTable(beam.PTransform):
    """The pipeline's root → one SideTable. `name` is one of SIDE_TABLES, or else that of a word list."""

    def __init__(self, name: str, location: str, workspace: Workspace) -> None:
        super().__init__(f"Read{name.title().replace('_', '')}")
        self.name, self.location, self.workspace = name, files.absolute(location), workspace

    def expand(self, root: beam.pvalue.PBegin) -> beam.PCollection:
        read = Step(READING, _read_table, self.workspace, self.name)
        return root | beam.Create([self.location]) | beam.Map(_with_files) | read


def read_side_tables(
    root: beam.Pipeline, locations: Mapping[str, str | None], workspace: Workspace
) -> dict[str, beam.PCollection]:
    """Those that have a location."""
    return {name: root | ReadSideTable(name, location, workspace) for name, location in locations.items() if location}


def _with_files(location: str) -> tuple[str, list[File]]:
    """The files' sizes and times make the task's name change with them."""
    return location, existing_files(location)


def _read_table(source: tuple[str, list[File]], name: str) -> SideTable:
    if name in SIDE_TABLES:
        return SideTable(name, source[0], Bulk(read_columns(source[0], SIDE_TABLES[name], OPTIONAL_COLUMNS)))
    return SideTable(name, source[0], Bulk(pa.table({"word": pa.array(read_word_list(source[0]), pa.string())})))
