"""Small tables that a job needs whole: pairs, queries, gold labels."""

from collections.abc import Sequence

import apache_beam as beam
import pyarrow as pa

from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection
from keymatch.transforms import files
from keymatch.transforms.reading.sources import Split, plan_splits, read_split
from keymatch.transforms.staging import Result, Workspace
from keymatch.transforms.steps import Step


def read_columns(location: str, schema: pa.Schema, optional: Sequence[str] = ()) -> pa.Table:
    """The schema's columns from a file, folder or glob. An optional column that is absent is all null."""
    parts = []
    for split in plan_splits(Collection("row", location)):
        table = read_split(split)
        for name in schema.names:
            if name not in table.column_names:
                if name not in optional:
                    raise InputError(f"{split.path} has no column {name!r}; it has {', '.join(table.column_names)}")
                table = table.append_column(name, pa.nulls(len(table)))
        parts.append(table.select(schema.names).cast(schema))
    return pa.concat_tables([schema.empty_table(), *parts])


def read_word_list(location: str) -> list[str]:
    """One entry per line, trimmed, without the empty lines."""
    texts = (files.read_bytes(split.path).decode("utf-8-sig") for split in plan_splits(Collection("word", location)))
    return [line.strip() for text in texts for line in text.splitlines() if line.strip()]


class ReadSideTable(beam.PTransform):
    """The pipeline's root → one Staged with the table "rows", as `read_columns` gives it."""

    def __init__(self, location: str, schema: pa.Schema, workspace: Workspace, optional: Sequence[str] = ()) -> None:
        super().__init__()
        self.location, self.workspace = files.absolute(location), workspace
        self.columns, self.optional = tuple((field.name, field.type) for field in schema), tuple(optional)

    def expand(self, root: beam.pvalue.PBegin) -> beam.PCollection:
        stage = Step("Reading", _stage_table, self.workspace, columns=self.columns, optional=self.optional)
        return root | beam.Create([self.location]) | beam.Map(_with_splits) | stage


class ReadWordList(beam.PTransform):
    """The pipeline's root → one Staged with the table "words", whose column "word" `read_word_list` gives."""

    def __init__(self, location: str, workspace: Workspace) -> None:
        super().__init__()
        self.location, self.workspace = files.absolute(location), workspace

    def expand(self, root: beam.pvalue.PBegin) -> beam.PCollection:
        stage = Step("Reading", _stage_words, self.workspace)
        return root | beam.Create([self.location]) | beam.Map(_with_splits) | stage


def _with_splits(location: str) -> tuple[str, list[Split]]:
    """The splits make the result's name change with the files."""
    return location, list(plan_splits(Collection("row", location)))


def _stage_table(
    source: tuple[str, list[Split]], columns: Sequence[tuple[str, pa.DataType]], optional: Sequence[str]
) -> Result:
    return Result(tables={"rows": read_columns(source[0], pa.schema(columns), optional)})


def _stage_words(source: tuple[str, list[Split]]) -> Result:
    return Result(tables={"words": pa.table({"word": pa.array(read_word_list(source[0]), pa.string())})})
