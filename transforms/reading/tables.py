"""Small inputs that a job needs whole: pairs, queries, gold labels and word lists."""

import dataclasses
import json
from collections.abc import Sequence

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.schemas.errors import InputError
from keymatch.transforms import files
from keymatch.transforms.reading.columns import Wanted
from keymatch.transforms.reading.finding import File, find_files
from keymatch.transforms.reading.parts import Part
from keymatch.transforms.reading.records import POSITION, PROBLEM, as_strings
from keymatch.transforms.reading.sources import naming, read_table
from keymatch.transforms.reading.streams import read_text
from keymatch.transforms.staging import Result, Workspace
from keymatch.transforms.steps import Step


def read_columns(location: str, schema: pa.Schema, optional: Sequence[str] = ()) -> pa.Table:
    """The schema's columns from a file, folder or glob. An empty cell is null, as is an absent optional column.

    There is no table of rejects here, so a bad row is an error.
    """
    wanted = [Wanted(name, [[name]], name not in optional) for name in schema.names]
    tables = [schema.empty_table()]
    for file in _existing(location):
        part = Part(dataclasses.replace(file, format="delimited") if file.format in ("text", None) else file, 0)
        for table in read_table(part, wanted):
            _check(file, table, table[PROBLEM])
            tables.append(pa.table([_column(file, table, field) for field in schema], schema=schema))
    return pa.concat_tables(tables)


def _check(file: File, table: pa.Table, problems: pa.Array | None) -> None:
    if problems is not None and problems.null_count < len(problems):
        row = pc.index(problems.is_valid(), True).as_py()
        raise InputError(f"{file.path}:{table[POSITION][row]}: {problems[row]}")


def _column(file: File, table: pa.Table, field: pa.Field) -> pa.Array:
    if field.name not in table.column_names:
        return pa.nulls(len(table), field.type)
    values = table[field.name]
    try:
        if pa.types.is_nested(values.type) and pa.types.is_nested(field.type):
            return values.cast(field.type)
        values, faults = as_strings(values)
        _check(file, table, faults)
        values = pc.if_else(pc.equal(values, ""), None, values)
        if pa.types.is_list(field.type):
            values = pa.array([cell and _items(cell) for cell in values.to_pylist()], pa.list_(pa.string()))
        elif pa.types.is_integer(field.type) or pa.types.is_floating(field.type):
            values = pc.replace_substring_regex(pc.utf8_trim_whitespace(values), r"\.0+$", "")
        return values.cast(field.type)
    except (ValueError, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise InputError(f"{file.path}: the column {field.name!r} cannot be used: {error}") from None


def _items(cell: str) -> list[str]:
    """A list in one cell: a JSON array, or items between semicolons."""
    if cell.startswith("[") and cell.endswith("]"):
        return json.loads(cell, parse_int=str, parse_float=str)
    return [item.strip() for item in cell.split(";") if item.strip()]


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
        return root | beam.Create([self.location]) | beam.Map(_with_files) | stage


class ReadWordList(beam.PTransform):
    """The pipeline's root → one Staged with the table "words", whose column "word" `read_word_list` gives."""

    def __init__(self, location: str, workspace: Workspace) -> None:
        super().__init__()
        self.location, self.workspace = files.absolute(location), workspace

    def expand(self, root: beam.pvalue.PBegin) -> beam.PCollection:
        stage = Step("Reading", _stage_words, self.workspace)
        return root | beam.Create([self.location]) | beam.Map(_with_files) | stage


def _with_files(location: str) -> tuple[str, list[File]]:
    """The files' sizes and times make the result's name change with them."""
    return location, _existing(location)


def _stage_table(
    source: tuple[str, list[File]], columns: Sequence[tuple[str, pa.DataType]], optional: Sequence[str]
) -> Result:
    return Result(tables={"rows": read_columns(source[0], pa.schema(columns), optional)})


def _stage_words(source: tuple[str, list[File]]) -> Result:
    return Result(tables={"words": pa.table({"word": pa.array(read_word_list(source[0]), pa.string())})})
