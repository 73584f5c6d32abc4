"""What a run is given: the files that are new or changed, and the ids to delete."""

import contextlib
import dataclasses
import glob
import json
import os
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.ingestion.history import holds_any
from keymatch.algorithms.ingestion.records import is_in
from keymatch.algorithms.ingestion.sides import Delivery
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.formats.finding import find_files, printable
from keymatch.formats.records import UNOPENED
from keymatch.formats.tables import read_columns
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.tables.corpus import PAIRS, REJECTS
from keymatch.schemas.tables.ingest import CATALOG
from keymatch.storage import files
from keymatch.storage.store import Store


def find_delivery(store: Store, collection: Collection, settings: ReadSettings, is_mirrored: bool) -> Delivery:
    side, location = collection.side, collection.location
    found = [file for file in find_files(location) if not file.path.startswith(store.path(""))]
    if files.is_local(location) and not os.path.exists(location) and glob.escape(location) == location:
        raise InputError(f"no {side}s: {location} does not exist")
    collection = dataclasses.replace(collection, is_delivery=True)
    columns = settings.applied_to(collection)
    reading = json.dumps(
        [columns.text_column, settings.language, settings.encoding, *sorted(collection.kept_columns), columns.id_column]
    )
    states = {file.path: (printable(file.path), file.size, file.modified, reading) for file in found}

    known, rejects = (
        one.filter(pc.field("side") == side) for one in (store.files(), store.table("standing_rejects", REJECTS))
    )
    current, read_before = set(states.values()), zip(*(one.to_pylist() for one in known.columns[1:5]), strict=True)
    known = known.filter(pa.array([state in current for state in read_before], pa.bool_()))
    # A file that yielded nothing is tried again, unless it is known what is wrong with its content.
    is_retried = (pc.list_value_length(known["digests"]).to_numpy() == 0) & ~is_in(known["source"], rejects["source"])
    is_retried |= is_in(known["source"], rejects["source"].filter(pc.starts_with(rejects["reason"], UNOPENED)))
    if is_mirrored:
        stored = store.table("catalog", CATALOG).filter(pc.field("side") == side)["digest"]
        if not is_in(stored, pc.list_flatten(known["digests"])).all():
            # Where a correction has gone, an older file's record takes its place.
            is_retried |= holds_any(known, stored, invert=True)
    settled, retried = (set(known["source"].filter(flags).to_pylist()) for flags in (~is_retried, is_retried))
    wanted = {path: state for path, state in states.items() if state[0] not in settled}
    return Delivery(
        collection=dataclasses.replace(collection, only_files=tuple(wanted), may_be_empty=True) if wanted else None,
        to_read=tuple(wanted.values()),
        unchanged=tuple(sorted(retried)),
        present=tuple(state[0] for state in states.values()),
        is_mirrored=is_mirrored,
    )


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
        return read_columns(location, PAIRS, optional=["document_id"], may_be_blank=True)
    try:
        return read_columns(location, PAIRS, optional=["abstract_id"], may_be_blank=True)
    except InputError as error:
        raise InputError(f"--delete needs a table with the column document_id or abstract_id: {error}") from None
