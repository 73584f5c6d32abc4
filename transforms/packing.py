"""Dataclasses of numpy arrays as Arrow tables, which a step can store and the next can map without a copy."""

import ast
import dataclasses
import functools
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

Packed = TypeVar("Packed")


def pack(arrays: Any) -> pa.Table:
    """One row, with each field's bytes in a column."""
    fields, columns = [], []
    for field in dataclasses.fields(arrays):
        array = np.ascontiguousarray(getattr(arrays, field.name))
        kind = repr(np.lib.format.dtype_to_descr(array.dtype))
        buffers = [None, pa.py_buffer(np.array([0, array.nbytes], np.int64)), pa.py_buffer(array.view(np.uint8))]
        fields.append(pa.field(field.name, pa.large_binary(), metadata={"dtype": kind}))
        columns.append(pa.Array.from_buffers(pa.large_binary(), 1, buffers))
    return pa.table(columns, schema=pa.schema(fields))


@functools.cache
def _dtype(description: bytes) -> np.dtype:
    return np.lib.format.descr_to_dtype(ast.literal_eval(description.decode()))


def unpack(kind: type[Packed], table: pa.Table) -> Packed:
    arrays = {}
    for field in table.schema:
        dtype = _dtype(field.metadata[b"dtype"])
        column = table[field.name].chunk(0)  # Its one value, as a scalar, would be a copy.
        arrays[field.name] = np.frombuffer(
            (column.buffers()[2] or pa.py_buffer(b""))[: column.total_values_length], dtype
        )
        # Mapped files are read-only and others are not; treating all alike compiles each kernel once.
        arrays[field.name].flags.writeable = False
    return kind(**arrays)
