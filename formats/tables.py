"""Small inputs that a job needs whole: pairs, queries, gold labels and word lists."""

import dataclasses
from collections.abc import Sequence

import pyarrow as pa

from keymatch.formats.finding import File, find_files
from keymatch.formats.parts import Part
from keymatch.formats.reading import naming, read_table
from keymatch.formats.roles import merged
from keymatch.formats.streams import read_text
from keymatch.formats.typed import typed_rows, wanted_columns
from keymatch.schemas.errors import InputError


def read_columns(
    location: str, schema: pa.Schema, optional: Sequence[str] = (), may_be_blank: bool = False
) -> pa.Table:
    """The schema's columns from a file, folder or glob. An empty cell is null, as is an absent optional column.

    There is no table of rejects here, so a bad row is an error. So is a file without even a header, which is what a
    failed export leaves.
    """
    wanted = wanted_columns(schema, optional)
    tables = [schema.empty_table()]
    for file in existing_files(location):
        part = Part(dataclasses.replace(file, format="delimited") if file.format in ("text", None) else file, 0)
        for table in read_table(part, wanted):
            tables.append(typed_rows(file.path, merged(table), schema))
    if len(tables) == 1 and not may_be_blank:
        raise InputError(f"{location} is empty; a table without rows still needs its header, or [] in JSON")
    return pa.concat_tables(tables)


def read_word_list(location: str) -> list[str]:
    """One entry per line, trimmed, without the empty lines."""
    words: list[str] = []
    for file in existing_files(location):
        with naming(file):
            words += filter(None, map(str.strip, read_text(file, None).splitlines()))
    return words


def existing_files(location: str) -> list[File]:
    if not (found := find_files(location)):
        raise InputError(f"{location} does not exist or holds no files")
    return found
