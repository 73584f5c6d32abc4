"""Bulk data passes between stages as files; Beam's elements only refer to them."""

import functools
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.io.filesystems import FileSystems

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.storage import files

VERSION = version("keymatch")
WORK_FOLDER = ".keymatch-work"
_CLAIM = "owner"


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


@functools.cache
def code_digest() -> str:
    """Of the code and the fitted models, so that no result is taken from another version of them."""
    paths = (path for path in sorted(Path(__file__).parents[1].rglob("*")) if path.suffix in (".py", ".json"))
    return hashlib.blake2b(b"".join(path.read_bytes() for path in paths), digest_size=12).hexdigest()


@dataclass(frozen=True)
class Workspace:
    """Where a job keeps its files until it is done. It belongs to the run that claimed it last."""

    scratch: str
    # Output files wait on the output's own file system, where publishing them moves no data.
    pending: str
    # Tells one launch from the next. A pipeline that claims nothing has none.
    run_id: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, output: str, temp_location: str | None = None, run_id: str | None = None) -> "Workspace":
        pending = FileSystems.join(files.absolute(output), WORK_FOLDER)
        if temp_location is None:
            return cls(pending, pending, run_id)
        scratch = FileSystems.join(files.absolute(temp_location), f"{WORK_FOLDER}-{digest(pending)}")
        return cls(scratch, pending, run_id)

    def owner(self) -> str | None:
        claim = files.read_if_present(FileSystems.join(self.pending, _CLAIM))
        return claim.decode() if claim else None

    def claim(self) -> bool:
        """Takes the workspace over, and tells whether it holds the work of an unfinished run."""
        resumes = self.owner() is not None
        if not resumes:  # Anything here is left from a clean-up that was cut short, and may be incomplete.
            self.remove()
        for folder in {self.scratch, self.pending}:
            with files.create(FileSystems.join(folder, _CLAIM)) as file:
                file.write(str(self.run_id).encode())
        return resumes

    def create(self, path: str) -> AbstractContextManager[BinaryIO]:
        """A worker that outlives its run fails here, and does not bring a removed workspace back."""
        return files.create(path, make_folder=self.run_id is None)

    def remove(self) -> None:
        files.remove([FileSystems.join(self.pending, _CLAIM)])
        for folder in {self.scratch, self.pending}:
            files.remove_folder(folder)


@dataclass(frozen=True)
class Result:
    """What a step has computed."""

    # For later steps. A table given as a list can be read one piece at a time.
    tables: Mapping[str, pa.Table | list[pa.Table]] = field(default_factory=dict)
    # Parts of the job's output tables.
    outputs: Mapping[str, pa.Table] = field(default_factory=dict)
    # Small JSON values that travel in the element.
    facts: dict[str, Any] = field(default_factory=dict)
    # Added up in `run.json` and in Beam's counters.
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Staged:
    """A reference to a stored Result: the element of every PCollection."""

    workspace: Workspace
    # A digest of all that the result was computed from.
    name: str
    outputs: dict[str, int]  # rows per output table
    facts: dict[str, Any]
    counts: dict[str, int]
    # When each stage that led here began and ended.
    times: dict[str, tuple[float, float]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Staged({self.name})"

    @classmethod
    def store(cls, workspace: Workspace, name: str, result: Result) -> "Staged":
        rows = {table: len(part) for table, part in result.outputs.items()}
        staged = cls(workspace, name, rows, result.facts, result.counts)
        for table, pieces in result.tables.items():
            with workspace.create(staged.table_path(table)) as file:
                _write_pieces(file, pieces if isinstance(pieces, list) else [pieces])
        for table, part in result.outputs.items():
            with workspace.create(staged.output_path(table)) as file:
                repeating = [column for column in part.column_names if column.endswith("_id")]
                pq.write_table(part, file, use_dictionary=repeating, write_statistics=False)
        return staged

    def table_path(self, table: str) -> str:
        return FileSystems.join(self.workspace.scratch, f"{self.name}.{table}.arrow")

    def output_path(self, table: str) -> str:
        return FileSystems.join(self.workspace.pending, f"{self.name}.{table}.pending")

    def read(self, table: str, piece: int | None = None) -> pa.Table:
        with files.open_for_arrow(self.table_path(table)) as file:
            reader = pa.ipc.open_file(file)
            return reader.read_all() if piece is None else pa.Table.from_batches([reader.get_batch(piece)])

    def read_or_add(self, table: str, compute: Callable[[], pa.Table]) -> pa.Table:
        """For a table that follows from this result alone, and that only some jobs need."""
        if not FileSystems.exists(self.table_path(table)):
            Staged.store(self.workspace, self.name, Result(tables={table: compute()}))
        return self.read(table)

    def read_output(self, table: str) -> pa.Table:
        with files.open_for_arrow(self.output_path(table)) as file:
            return pq.ParquetFile(file).read()


def _write_pieces(file: Any, pieces: Sequence[pa.Table]) -> None:
    with pa.ipc.new_file(file, pieces[0].schema) as writer:
        for piece in pieces:
            writer.write_batch(pa.record_batch([one_chunk(column) for column in piece.columns], piece.schema))


def read_all(results: Iterable[Staged], table: str, piece: int | None = None) -> pa.Table:
    return pa.concat_tables(result.read(table, piece) for result in results)


def split_rows(table: pa.Table, piece_of_row: Array, pieces: int) -> list[pa.Table]:
    if pieces == 1:
        return [table]
    ordered = table.take(np.argsort(piece_of_row.astype(np.min_scalar_type(pieces)), kind="stable"))
    offsets = offsets_of(np.bincount(piece_of_row, minlength=pieces))
    return [ordered[offsets[piece] : offsets[piece + 1]] for piece in range(pieces)]


def merge_times(all_times: Iterable[dict[str, tuple[float, float]]]) -> dict[str, tuple[float, float]]:
    merged: dict[str, tuple[float, float]] = {}
    for times in all_times:
        for stage, (start, end) in times.items():
            first, last = merged.get(stage, (start, end))
            merged[stage] = min(first, start), max(last, end)
    return merged
