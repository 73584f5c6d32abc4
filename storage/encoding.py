"""Stages' results as bytes: a JSON tree, and the buffers of its arrays. Unlike a pickle, it can run no code."""

import ast
import dataclasses
import functools
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from keymatch.algorithms.arrays import Array, one_chunk, read_only
from keymatch.algorithms.stages.results import Bulk, Staged

_ALIGNMENT = 64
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
    head = json.dumps([_tree(value, buffers, with_outputs), [len(buffer) for buffer in buffers]]).encode()
    pieces = [memoryview(len(head).to_bytes(8, "little") + head), *buffers]
    return [one for piece in pieces for one in (piece, memoryview(bytes(-len(piece) % _ALIGNMENT)))]


def decode(data: pa.Buffer) -> Any:
    """Arrays are read-only, and most are views of `data`."""
    end = 8 + int.from_bytes(data[:8], "little")
    tree, sizes = json.loads(data[8:end].to_pybytes())
    buffers = []
    for size in sizes:
        start = end + -end % _ALIGNMENT
        buffers.append(data[start : (end := start + size)])
    return _value(tree, buffers)


def _tree(value: Any, buffers: list[memoryview], with_outputs: bool) -> Any:
    def add(data: Any) -> int:
        buffers.append(memoryview(data).cast("B") if len(data) else memoryview(b""))
        return len(buffers) - 1

    tree = functools.partial(_tree, buffers=buffers, with_outputs=with_outputs)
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
    return [
        "object",
        type(value).__module__,
        type(value).__name__,
        {name: tree(getattr(value, name)) for name in names},
    ]


def _value(tree: Any, buffers: list[pa.Buffer]) -> Any:
    value = functools.partial(_value, buffers=buffers)
    match tree:
        case ["array", kind, length, *parts]:
            return read_only(_unpacked(_dtype(kind), length, *(buffers[part] for part in parts)))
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
            return _class(module, name)(**{field: value(item) for field, item in fields.items()})
    return tree


@functools.cache
def _dtype(description: str) -> np.dtype:
    return np.lib.format.descr_to_dtype(ast.literal_eval(description))


def _class(module: str, name: str) -> type:
    kind = getattr(sys.modules[module], name)
    is_class = isinstance(kind, type) and dataclasses.is_dataclass(kind)
    if not is_class or not (module.startswith("keymatch.") or issubclass(kind, Staged)):
        raise TypeError(f"{module}.{name} is no result of a stage")
    return kind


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
