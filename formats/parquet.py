"""Parquet, cut at row groups. Only the wanted columns are read."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from keymatch.formats.columns import Wanted, choose
from keymatch.formats.finding import File
from keymatch.formats.opening import is_about_content, opening
from keymatch.formats.parts import Part, records
from keymatch.formats.records import BATCH_BYTES, RECORD_BYTES, TOO_LARGE, UnreadableError
from keymatch.formats.streams import read_whole
from keymatch.storage import files

# A dictionary-encoded column is far larger than its stated size, so rows are decoded a few at a time.
_STEP_BYTES, _STEP_ROWS = BATCH_BYTES // 8, 1024
_BYTES_PER_ROW = 64


def cut(whole: Part, wanted: Sequence[Wanted]) -> Iterator[Part]:
    with _open(whole.file) as file:
        names, before = _names(file, wanted), 0
        for group in range(file.num_row_groups):
            rows = file.metadata.row_group(group).num_rows
            yield Part(whole.file, _size(file, group, names) + rows * _BYTES_PER_ROW, None, group, group + 1, before)
            before += rows


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    if not part.file.size and not read_whole(part.file):  # A pipe has no size either, nor a file that has gone.
        return
    with _open(part.file) as file:
        names, position = _names(file, wanted), part.before + 1
        if not file.metadata.num_rows:
            yield records(part.file, {}, [])
        for group in range(file.num_row_groups)[part.start : part.stop]:
            row_bytes = _size(file, group, names) // max(file.metadata.row_group(group).num_rows, 1)
            if row_bytes > RECORD_BYTES:
                raise UnreadableError(f"from row {position} on, its records are {TOO_LARGE}")
            step = min(_STEP_BYTES // (row_bytes + 1) + 1, _STEP_ROWS)
            for batch in file.iter_batches(step, [group], sorted(set(names.values())), use_threads=False):
                columns = {role: batch[name] for role, name in names.items()}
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
    return {role: header[place] for role, place in choose(wanted, header).items()}


def _size(file: pq.ParquetFile, group: int, names: dict[str, str]) -> int:
    metadata, chosen = file.metadata.row_group(group), set(names.values())
    columns = (metadata.column(place) for place in range(metadata.num_columns))
    return sum(
        column.total_uncompressed_size
        for column in columns
        if column.path_in_schema in chosen or column.path_in_schema.partition(".")[0] in chosen
    )
