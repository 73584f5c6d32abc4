"""Small inputs that a job needs whole: pairs, queries, gold labels and word lists."""

import dataclasses
from collections.abc import Sequence

import apache_beam as beam
import pyarrow as pa

from keymatch.schemas.errors import InputError
from keymatch.transforms import files
from keymatch.transforms.reading.finding import File, find_files
from keymatch.transforms.reading.parts import Part
from keymatch.transforms.reading.sources import naming, read_table
from keymatch.transforms.reading.streams import read_text
from keymatch.transforms.reading.typed import typed_rows, wanted_columns
from keymatch.transforms.spreading import Only
from keymatch.transforms.staging import Result, Workspace
from keymatch.transforms.steps import Step


def read_columns(location: str, schema: pa.Schema, optional: Sequence[str] = ()) -> pa.Table:
    """The schema's columns from a file, folder or glob. An empty cell is null, as is an absent optional column.

    There is no table of rejects here, so a bad row is an error.
    """
    wanted = wanted_columns(schema, optional)
    tables = [schema.empty_table()]
    for file in _existing(location):
        part = Part(dataclasses.replace(file, format="delimited") if file.format in ("text", None) else file, 0)
        for table in read_table(part, wanted):
            tables.append(typed_rows(file.path, table, schema))
    return pa.concat_tables(tables)


def read_word_list(location: str) -> list[str]:
    """One entry per line, trimmed, without the empty lines."""
    words: list[str] = []
    for file in _existing(location):
        with naming(file):
            words += filter(None, map(str.strip, read_text(file, None).splitlines()))
    return words


def _existing(location: str) -> list[File]:
    if not (found := find_files(location)):
        raise InputError(f"{location} does not exist or holds no files")
    return found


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
    return location, _existing(location)


def _stage_table(
    source: tuple[str, list[File]], columns: Sequence[tuple[str, pa.DataType]], optional: Sequence[str]
) -> Result:
    return Result(tables={"rows": read_columns(source[0], pa.schema(columns), optional)})


def _stage_words(source: tuple[str, list[File]]) -> Result:
    return Result(tables={"words": pa.table({"word": pa.array(read_word_list(source[0]), pa.string())})})
