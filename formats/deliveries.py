"""What a run is given: the files that are new or changed, and the ids to delete."""

import contextlib
import dataclasses
import glob
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.formats.finding import find_files, printable
from keymatch.formats.tables import read_columns
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.schemas.tables.ingest import FILES
from keymatch.storage import files
from keymatch.storage.store import Store


@dataclass(frozen=True)
class Delivery:
    """For one side."""

    collection: Collection | None = None  # of the files to read, if there are any
    to_read: tuple[tuple[str, int, float, str], ...] = ()  # source, size, modified and reading, as in FILES
    present: tuple[str, ...] | None = None  # None if the side's location was not given
    deleted: tuple[str, ...] = ()


def find_delivery(store: Store, collection: Collection, settings: ReadSettings) -> Delivery:
    location = collection.location
    found = [file for file in find_files(location) if not file.path.startswith(store.path(""))]
    if files.is_local(location) and not os.path.exists(location) and glob.escape(location) == location:
        raise InputError(f"no {collection.side}s: {location} does not exist")
    reading = json.dumps([settings.applied_to(collection).text_column, settings.language, settings.encoding])
    known = set(
        zip(*store.table("files", FILES.remove(FILES.get_field_index("digests"))).to_pydict().values(), strict=True)
    )
    states = {file.path: (printable(file.path), file.size, file.modified, reading) for file in found}
    changed = {path: state for path, state in states.items() if (collection.side, *state) not in known}
    # A later file may correct an earlier one, so an id has to be unique only within its file.
    wanted = dataclasses.replace(collection, only_files=tuple(changed), may_be_empty=True, unique_within="source")
    return Delivery(wanted if changed else None, tuple(changed.values()), tuple(state[0] for state in states.values()))


def ids_to_delete(values: Sequence[str]) -> dict[str, tuple[str, ...]]:
    ids: dict[str, set[str]] = {side: set() for side in SIDES}
    for value in values:
        side, _, name = value.partition("=")
        if name and side in SIDES:
            ids[side].add(name)
            continue
        if not find_files(value):
            raise InputError(f"--delete {value} is no file; to name one item, write document=ID or abstract=ID")
        for side, column in zip(SIDES, _read_ids(value).columns, strict=True):
            ids[side].update(column.drop_null().to_pylist())
    return {side: tuple(sorted(ids[side])) for side in SIDES}


def _read_ids(location: str) -> pa.Table:
    """One of the two columns has to be there."""
    with contextlib.suppress(InputError):
        return read_columns(location, PAIRS, optional=["document_id"])
    try:
        return read_columns(location, PAIRS, optional=["abstract_id"])
    except InputError as error:
        raise InputError(f"--delete needs a table with the column document_id or abstract_id: {error}") from None
