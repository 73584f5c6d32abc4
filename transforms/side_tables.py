"""Small inputs that a job needs whole: pairs, queries and word lists."""

from collections.abc import Sequence

import apache_beam as beam
import pyarrow as pa

from keymatch.formats.finding import File
from keymatch.formats.tables import existing_files, read_columns, read_word_list
from keymatch.storage import files
from keymatch.storage.staging import Result, Workspace
from keymatch.transforms.spreading import Only
from keymatch.transforms.steps import Step


class ReadSideTable(beam.PTransform):
    """The pipeline's root → one Staged with the table "rows", as `read_columns` gives it."""

    def __init__(self, location: str, schema: pa.Schema, workspace: Workspace, optional: Sequence[str] = ()) -> None:
        super().__init__()
        self.location, self.workspace = files.absolute(location), workspace
        self.columns, self.optional = tuple((field.name, field.type) for field in schema), tuple(optional)

    def expand(self, root: beam.pvalue.PBegin) -> beam.PCollection:
        stage = Step("Reading", _stage_table, self.workspace, columns=self.columns, optional=self.optional)
        return root | Only(self.location) | beam.Map(_with_files) | stage


class ReadWordList(beam.PTransform):
    """The pipeline's root → one Staged with the table "words", whose column "word" `read_word_list` gives."""

    def __init__(self, location: str, workspace: Workspace) -> None:
        super().__init__()
        self.location, self.workspace = files.absolute(location), workspace

    def expand(self, root: beam.pvalue.PBegin) -> beam.PCollection:
        stage = Step("Reading", _stage_words, self.workspace)
        return root | Only(self.location) | beam.Map(_with_files) | stage


def _with_files(location: str) -> tuple[str, list[File]]:
    """The files' sizes and times make the result's name change with them."""
    return location, existing_files(location)


def _stage_table(
    source: tuple[str, list[File]], columns: Sequence[tuple[str, pa.DataType]], optional: Sequence[str]
) -> Result:
    return Result(tables={"rows": read_columns(source[0], pa.schema(columns), optional)})


def _stage_words(source: tuple[str, list[File]]) -> Result:
    return Result(tables={"words": pa.table({"word": pa.array(read_word_list(source[0]), pa.string())})})
