"""Parquet, cut at row groups. Only the wanted columns are read."""

import contextlib
import io
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from keymatch.formats.columns import Wanted, choose_all, role_of
from keymatch.formats.finding import File
from keymatch.formats.nested import unnested
from keymatch.formats.opening import is_about_content, opening
from keymatch.formats.parts import Part, records
from keymatch.formats.records import BATCH_BYTES, RECORD_BYTES, TOO_LARGE, UnreadableError, array_of
from keymatch.formats.streams import read_whole
from keymatch.storage import files

# A dictionary-encoded column is far larger than its stated size, so rows are decoded a few at a time.
_STEP_BYTES, _STEP_ROWS = BATCH_BYTES // 8, 1024
_BYTES_PER_ROW = 64


def cut(whole: Part, wanted: Sequence[Wanted]) -> Iterator[Part]:
    with _open(whole.file) as file:
        names, before = _names(file, wanted), 0
        sizes = _sizes(file, range(file.num_row_groups), names)
        for group in range(file.num_row_groups):
            rows = file.metadata.row_group(group).num_rows
            yield Part(whole.file, sizes[group] + rows * _BYTES_PER_ROW, None, group, group + 1, before)
            before += rows


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    if not part.file.size and not read_whole(part.file):  # A pipe has no size either, nor a file that has gone.
        return
    with _open(part.file) as file:
        names, position = _names(file, wanted), part.before + 1
        if not file.metadata.num_rows:
            yield records(part.file, {}, [])
        groups = range(file.num_row_groups)[part.start : part.stop]
        for group, size in zip(groups, _sizes(file, groups, names), strict=True):
            row_bytes = size // max(file.metadata.row_group(group).num_rows, 1)
            if row_bytes > RECORD_BYTES:
                raise UnreadableError(f"from row {position} on, its records are {TOO_LARGE}")
            step = min(_STEP_BYTES // (row_bytes + 1) + 1, _STEP_ROWS)
            for batch in file.iter_batches(step, [group], sorted(set(names.values())), use_threads=False):
                columns = {label: _column(role_of(label), batch[name]) for label, name in names.items()}
                yield records(part.file, columns, position + np.arange(len(batch)))
                position += len(batch)


@contextlib.contextmanager
def _open(file: File) -> Iterator[pq.ParquetFile]:
    try:
        with (
            opening(file.path),
            pa.BufferReader(read_whole(file)) if file.is_packed else files.open_for_arrow(file.path) as source,
        ):
            yield pq.ParquetFile(source, pre_buffer=False, buffer_size=0 if files.is_local(file.path) else BATCH_BYTES)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError) as error:
        if isinstance(error, OSError) and not is_about_content(error):
            raise
        raise UnreadableError(f"it cannot be read as Parquet: {' '.join(str(error).split())}") from None


def _names(file: pq.ParquetFile, wanted: Sequence[Wanted]) -> dict[str, str]:
    header = file.schema_arrow.names
    return {label: header[place] for label, place in choose_all(wanted, header).items()}


def _column(role: str, column: pa.Array) -> pa.Array:
    if role in ("title", "authors", "text") and pa.types.is_nested(column.type):
        return array_of(unnested(role, column.to_pylist()))
    return column


class _NoData(io.RawIOBase):
    """A file that ends the reading at its first byte."""

    def readable(self) -> bool:
        return True

    def seek(self, *_: int) -> int:
        return 0

    def tell(self) -> int:
        return 1 << 62

    def read(self, *_: int) -> bytes:
        raise BlockingIOError


def _check_footer(file: pq.ParquetFile, groups: range, names: dict[str, str]) -> None:
    """Arrow aborts the process when Python asks about a damaged column chunk, but raises when it plans to read one."""
    with contextlib.suppress(BlockingIOError):
        planner = pq.ParquetFile(_NoData(), metadata=file.metadata, pre_buffer=True)
        next(planner.iter_batches(1, groups, sorted(set(names.values())), use_threads=False), None)


def _sizes(file: pq.ParquetFile, groups: range, names: dict[str, str]) -> list[int]:
    """Of these columns, unpacked."""
    _check_footer(file, groups, names)
    leaves = [leaf for leaf, path in enumerate(file.reader.column_paths) if path[0] in names.values()]
    return [
        sum(group.column(leaf).total_uncompressed_size for leaf in leaves)
        for group in map(file.metadata.row_group, groups)
    ]
