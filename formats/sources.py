"""Cuts a collection's files into splits of even size, and reads a split's records."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.formats.columns import wanted_in_files
from keymatch.formats.documents import read_documents
from keymatch.formats.finding import File, find_files
from keymatch.formats.ids import with_ids
from keymatch.formats.parts import Part
from keymatch.formats.reading import cut_table, read_table
from keymatch.formats.records import BATCH_BYTES
from keymatch.formats.survey import Taken, choose_columns, recognised
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection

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
    taken: tuple[Taken, ...] = ()  # in the whole collection


def plan_splits(collection: Collection) -> Iterator[Split]:
    """There is always a split, so that the job has a batch to take its empty tables from."""
    found = find_files(collection.location)
    if not found and not collection.may_be_empty:
        raise InputError(f"no {collection.side}s: {collection.location} does not exist or holds no files")
    is_alone = len(found) == 1
    if collection.only_files is not None:
        chosen = set(collection.only_files)
        found = [file for file in found if file.path in chosen]
    collection = dataclasses.replace(collection, only_files=None)
    with ThreadPoolExecutor(_PLANNING_THREADS) as pool:
        found = recognised(found, collection, is_alone, pool)
        wholes = [Part(file, _weight(file), collection.encoding) for file in found]
        large = [whole for whole in wholes if _is_worth_cutting(whole)]
        cuts = dict(zip(large, pool.map(cut_table, large, itertools.repeat(wanted_in_files(collection))), strict=True))
        parts = [part for whole in wholes for part in cuts.get(whole, [whole])]
        ids, taken = choose_columns(parts, collection, pool)
    parts = [dataclasses.replace(part, ids=ids[part.file]) if part.file in ids else part for part in parts]
    weights = np.array([part.weight for part in parts])
    batch_bytes = batch_bytes_for(weights)
    for start, stop in itertools.pairwise(even_bounds(weights, batch_bytes)):
        yield Split(collection, _joined(parts[start:stop]), batch_bytes, taken)


def batch_bytes_for(sizes: Array) -> int:
    return int(np.clip(sizes.sum() // _ENOUGH_BATCHES, BATCH_BYTES, _LARGEST_BATCH))


def even_bounds(sizes: Array, batch_bytes: int) -> list[int]:
    """Where to cut a run of items into pieces that are about equal, and about one batch each."""
    total = max(int(sizes.sum()), 1)
    pieces = (np.cumsum(sizes) - sizes / 2) * max(round(total / batch_bytes), 1) // (total + 1)
    return [0, *(np.flatnonzero(np.diff(pieces)) + 1).tolist(), len(sizes)]


def read_split(split: Split) -> Iterator[pa.Table]:
    """Tables of a few MB, with a column per role that was found, and those of `parts`."""
    wanted = wanted_in_files(split.collection)
    for is_table, parts in itertools.groupby(split.parts, lambda part: part.file.is_table):
        if is_table:
            for part in parts:
                yield from (with_ids(table, part, split.collection) for table in read_table(part, wanted))
        else:
            yield from read_documents((part.file for part in parts), split.collection)


def _weight(file: File) -> int:
    return _BYTES_PER_FILE + file.size * (_PACKING if file.is_packed or file.format in ("parquet", "workbook") else 1)


def _is_worth_cutting(whole: Part) -> bool:
    file = whole.file
    return file.format in ("parquet", "json", "delimited") and not file.is_packed and whole.weight > BATCH_BYTES // 2


def _joined(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Neighbours in one file become one part, so that it is opened once."""
    runs = (list(run) for _, run in itertools.groupby(parts, lambda part: part.file))
    return tuple(dataclasses.replace(run[0], stop=run[-1].stop) if len(run) > 1 else run[0] for run in runs)
