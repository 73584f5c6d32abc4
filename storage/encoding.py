"""Stages' results as bytes: a JSON tree, and the buffers of its arrays. Unlike a pickle, it can run no code."""

import ast
import dataclasses
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from keymatch.algorithms.arrays import Array, one_chunk, read_only
from keymatch.algorithms.stages.results import Bulk, Staged

ALIGNMENT = 64
_PROSE_BYTES = 200  # per row. Other tables would gain too little from compression.
_FEW = 4096


def checksum_of(*buffers: Any) -> str:
    checksum = xxhash.xxh3_128()
    for buffer in buffers:
        checksum.update(buffer)
    return checksum.hexdigest()[:24]


def digest(*values: Any) -> str:
    """Of all that the values say. A result's output does not count, as it holds times."""
    return checksum_of(*encode(values, with_outputs=False))


def encode(value: Any, with_outputs: bool = True) -> list[memoryview]:
    """Pieces to write end to end."""
    buffers: list[memoryview] = []

    def add(data: Any) -> int:
        buffers.append(memoryview(data).cast("B") if len(data) else memoryview(b""))
        return len(buffers) - 1

    def tree(value: Any) -> Any:
        match value:
            case None | str() | int() | float():
                return value
            case np.generic():
                return value.item()
            case np.ndarray():
                kind = repr(np.lib.format.dtype_to_descr(value.dtype))
                return ["array", kind, len(value), *(add(part.view(np.uint8)) for part in _packed(value))]
            case pa.Table():
                return ["table", add(_serialized(value))]
            case pa.Array():
                return ["column", add(_serialized(pa.table({"": value})))]
            case Bulk():
                return ["bulk", value.is_message, tree(value.source)]
            case Mapping():
                return ["dict", *([tree(key), tree(item)] for key, item in value.items())]
            case list() | tuple():
                return ["list" if isinstance(value, list) else "tuple", *map(tree, value)]
        names = [field.name for field in dataclasses.fields(value) if with_outputs or field.compare]
        fields = {name: tree(getattr(value, name)) for name in names}
        return ["object", type(value).__module__, type(value).__name__, fields]

    head = json.dumps([tree(value), [len(buffer) for buffer in buffers]]).encode()
    pieces = [memoryview(len(head).to_bytes(8, "little") + head), *buffers]
    return [one for piece in pieces for one in (piece, memoryview(bytes(-len(piece) % ALIGNMENT)))]


def decode(data: pa.Buffer) -> Any:
    """Arrays are read-only, and most are views of `data`."""
    end = 8 + int.from_bytes(data[:8], "little")
    root, sizes = json.loads(data[8:end].to_pybytes())
    buffers = []
    for size in sizes:
        start = end + -end % ALIGNMENT
        buffers.append(data[start : (end := start + size)])

    def value(tree: Any) -> Any:
        match tree:
            case ["array", kind, length, *parts]:
                dtype = np.lib.format.descr_to_dtype(ast.literal_eval(kind))
                return read_only(_unpacked(dtype, length, *(buffers[part] for part in parts)))
            case ["table", part]:
                return pa.ipc.open_stream(buffers[part], options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
            case ["column", part]:
                return one_chunk(value(["table", part])[0])
            case ["bulk", is_message, source]:
                return Bulk(None, is_message, value(source))
            case ["dict", *items]:
                return {value(key): value(item) for key, item in items}
            case ["list" | "tuple" as kind, *items]:
                return (list if kind == "list" else tuple)(map(value, items))
            case ["object", module, name, fields]:
                kind = getattr(sys.modules[module], name)
                if not dataclasses.is_dataclass(kind) or not (module.startswith("keymatch.") or Staged in kind.__mro__):  # type: ignore[union-attr]
                    raise TypeError(f"{module}.{name} is no result of a stage")
                return kind(**{field: value(item) for field, item in fields.items()})  # type: ignore[operator]
        return tree

    return value(root)


def bulks_in(value: Any) -> Iterator[Bulk[Any]]:
    """Not those of its output, nor those inside another."""
    if isinstance(value, Bulk):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from bulks_in(item)
    elif dataclasses.is_dataclass(value):
        yield from bulks_in([getattr(value, field.name) for field in dataclasses.fields(value) if field.compare])


def _serialized(table: pa.Table) -> pa.Buffer:
    is_prose = table.get_total_buffer_size() > _PROSE_BYTES * len(table) + _FEW
    options, sink = (
        pa.ipc.IpcWriteOptions(compression="lz4" if is_prose else None, use_threads=False),
        pa.BufferOutputStream(),
    )
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def _packed(array: Array) -> list[Array]:
    """Flags take a bit. Integers that are mostly small take one or two bytes, and the exceptions follow."""
    if array.dtype == np.bool_:
        return [np.packbits(array)]
    if array.dtype == np.int32 and len(array) > _FEW:
        wide = array.view(np.uint32)
        for narrow in (np.uint8, np.uint16):
            escape = np.iinfo(narrow).max
            if np.mean(wide[:: len(wide) // _FEW] >= escape) < 0.2:
                packed = np.minimum(wide, escape, out=np.empty(len(wide), narrow), casting="unsafe")
                return [packed, array[packed == escape]]
    return [np.ascontiguousarray(array)]


def _unpacked(dtype: np.dtype, length: int, data: pa.Buffer, exceptions: pa.Buffer | None = None) -> Array:
    if dtype == np.bool_:
        return np.unpackbits(np.frombuffer(data, np.uint8), count=length).view(np.bool_)
    if exceptions is None:
        return np.frombuffer(data, dtype)
    packed = np.frombuffer(data, f"u{len(data) // length}")
    array = packed.astype(dtype)
    array[packed == np.iinfo(packed.dtype).max] = np.frombuffer(exceptions, dtype)
    return array
