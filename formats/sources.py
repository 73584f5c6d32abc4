"""Cuts a collection's files into splits of even size, and reads a split's records."""

import contextlib
import dataclasses
import importlib
import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.formats.columns import Wanted, wanted_in
from keymatch.formats.documents import UNKNOWN_FORMAT, read_documents
from keymatch.formats.finding import File, find_files
from keymatch.formats.parts import Part
from keymatch.formats.records import BATCH_BYTES, TOO_LARGE, UnreadableError
from keymatch.formats.streams import check_packing
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection

_READERS = {"parquet": "parquet", "json": "json_records", "delimited": "delimited", "workbook": "workbooks"}
_PACKING = 3
# Opening a file costs about as much as reading this many bytes.
_BYTES_PER_FILE = 2048
_PLANNING_THREADS = 4
# Each batch looks all its distinct words up, in every stage. So a corpus with batches to spare gets larger ones.
_ENOUGH_BATCHES, _LARGEST_BATCH = 64, 20 << 20


@dataclasses.dataclass(frozen=True)
class Split:
    """A piece of work for one reader. Its `repr` changes when one of its files does."""

    collection: Collection
    parts: tuple[Part, ...]
    batch_bytes: int


def plan_splits(collection: Collection) -> Iterator[Split]:
    """There is always a split, so that the job has a batch to take its empty tables from."""
    found = find_files(collection.location)
    if not found and not collection.may_be_empty:
        raise InputError(f"no {collection.side}s: {collection.location} does not exist or holds no files")
    if len(found) == 1:
        found = [_as_table_if_it_is_one(found[0], collection)]
    if collection.only_files is not None:
        chosen = set(collection.only_files)
        found = [file for file in found if file.path in chosen]
    collection = dataclasses.replace(collection, only_files=None)
    wholes = [Part(file, _weight(file), collection.encoding) for file in found]
    large = [whole for whole in wholes if _is_worth_cutting(whole)]
    with ThreadPoolExecutor(_PLANNING_THREADS) as pool:
        cuts = dict(zip(large, pool.map(_cut, large, itertools.repeat(wanted_in(collection))), strict=True))
    parts = [part for whole in wholes for part in cuts.get(whole, [whole])]
    weights = np.array([part.weight for part in parts])
    batch_bytes = batch_bytes_for(weights)
    for start, stop in itertools.pairwise(even_bounds(weights, batch_bytes)):
        yield Split(collection, _joined(parts[start:stop]), batch_bytes)


def batch_bytes_for(sizes: Array) -> int:
    return int(np.clip(sizes.sum() // _ENOUGH_BATCHES, BATCH_BYTES, _LARGEST_BATCH))


def even_bounds(sizes: Array, batch_bytes: int) -> list[int]:
    """Where to cut a run of items into pieces that are about equal, and about one batch each."""
    total = max(int(sizes.sum()), 1)
    pieces = (np.cumsum(sizes) - sizes / 2) * max(round(total / batch_bytes), 1) // (total + 1)
    return [0, *(np.flatnonzero(np.diff(pieces)) + 1).tolist(), len(sizes)]


def read_split(split: Split) -> Iterator[pa.Table]:
    """Tables of a few MB, with a column per role that was found, and those of `parts`."""
    wanted = wanted_in(split.collection)
    for is_table, parts in itertools.groupby(split.parts, lambda part: part.file.is_table):
        if is_table:
            for part in parts:
                yield from read_table(part, wanted)
        else:
            yield from read_documents((part.file for part in parts), split.collection)


def read_table(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    """A table that cannot be read stops the job: nobody can tell how many records would be lost."""
    with naming(part.file):
        if part.file.is_packed:
            check_packing(part.file)
        yield from _reader(part.file).read(part, wanted)


@contextlib.contextmanager
def naming(file: File) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise InputError(f"{file.path}: {error}") from None
    except MemoryError:
        raise InputError(f"{file.path}: memory ran out while reading it; a record may be {TOO_LARGE}") from None


def _reader(file: File) -> ModuleType:
    """Imported on first use, like the libraries behind it."""
    if file.format not in _READERS:
        raise UnreadableError(UNKNOWN_FORMAT if file.format is None else "not a table")
    return importlib.import_module(f"{__package__}.{_READERS[file.format]}")


def _weight(file: File) -> int:
    return _BYTES_PER_FILE + file.size * (_PACKING if file.is_packed or file.format in ("parquet", "workbook") else 1)


def _is_worth_cutting(whole: Part) -> bool:
    file = whole.file
    return file.format in ("parquet", "json", "delimited") and not file.is_packed and whole.weight > BATCH_BYTES // 2


def _cut(whole: Part, wanted: Sequence[Wanted]) -> list[Part]:
    with naming(whole.file):
        return list(_reader(whole.file).cut(whole, wanted))


def _joined(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Neighbours in one file become one part, so that it is opened once."""
    runs = (list(run) for _, run in itertools.groupby(parts, lambda part: part.file))
    return tuple(dataclasses.replace(run[0], stop=run[-1].stop) if len(run) > 1 else run[0] for run in runs)


def _as_table_if_it_is_one(file: File, collection: Collection) -> File:
    """Excel saves a sheet as "Unicode Text" in a .txt file."""
    if file.format == "text":
        table = dataclasses.replace(file, format="delimited")
        with contextlib.suppress(UnreadableError):
            if _reader(table).read_header(Part(table, 0, collection.encoding), wanted_in(collection), depth=1):
                return table
    return file
