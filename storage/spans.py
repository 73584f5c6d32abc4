"""Where a Bulk lies in a file. Kernels check no bounds, so nothing reaches them before its checksum is right."""

import contextlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from keymatch.schemas.errors import DamageError
from keymatch.storage import files
from keymatch.storage.encoding import checksum_of, decode, digest

Create = Callable[[str], AbstractContextManager[BinaryIO]]


@dataclass(frozen=True)
class Span:
    path: str
    start: int
    size: int
    checksum: str

    def read(self) -> pa.Buffer:
        data = pa.py_buffer(b"")
        with contextlib.suppress(FileNotFoundError), files.open_for_arrow(self.path) as file:
            if not files.is_local(self.path) or self.start <= file.size():
                file.seek(self.start)
                data = file.read_buffer(self.size)
        if checksum_of(data) != self.checksum:
            del data
            files.remove([self.path])  # So the next try makes it anew.
            raise DamageError(f"{self.path} was damaged or deleted; run the same command again")
        return data

    def load(self) -> Any:
        return decode(self.read())


@dataclass(frozen=True)
class Carried:
    """A small message, which travels in its element."""

    data: pa.Array  # one value

    def load(self) -> Any:
        return decode(self.data[0].as_buffer())


@dataclass(frozen=True)
class TablePart(Span):
    """A Parquet file that waits to be published."""

    rows: int
    has_metadata: bool

    def load(self) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(self.read())).read()


def write_spans(payloads: Sequence[Sequence[Any]], path_for: Callable[[str], str], create: Create) -> list[Span]:
    """Into one file that is named after its content, so that two workers who write it at once agree."""
    checksums, spans, start = [checksum_of(*pieces) for pieces in payloads], [], 0
    if payloads:
        with create(path := path_for(digest(checksums))) as file:
            for pieces, checksum in zip(payloads, checksums, strict=True):
                spans.append(Span(path, start, sum(map(file.write, pieces)), checksum))
                start += spans[-1].size
    return spans


def write_part(table: pa.Table, path_for: Callable[[str], str], create: Create) -> TablePart:
    sink, repeating = pa.BufferOutputStream(), [name for name in table.column_names if name.endswith("_id")]
    pq.write_table(table, sink, use_dictionary=repeating, write_statistics=False, write_page_checksum=True)
    (span,) = write_spans([[sink.getvalue()]], path_for, create)
    return TablePart(**vars(span), rows=len(table), has_metadata=bool(table.schema.metadata))
