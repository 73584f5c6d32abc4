"""Reads a few records of a finished run's input again, without a pipeline."""

import dataclasses
from collections.abc import Mapping, Set

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.formats.batches import read_batches
from keymatch.formats.fingerprints import files_stamp, total
from keymatch.formats.parts import Part
from keymatch.formats.sources import plan_splits
from keymatch.schemas.settings.reading import Collection, ReadSettings


def look_up(
    collection: Collection, settings: ReadSettings, ids: Set[str], fingerprint: Mapping[str, str] | None
) -> tuple[list[dict[str, str]], bool]:
    """The records with these ids, and whether the input's records differ from those that have the fingerprint.

    While the files have their old names, sizes and times, only as much is read as it takes to find the ids.
    """
    splits = list(plan_splits(settings.applied_to(collection)))
    is_trusted = fingerprint is None or total(map(files_stamp, splits)) == fingerprint["files"]
    settings, wanted = dataclasses.replace(settings, strict=False), pa.array(ids, pa.large_string())
    records, checksums = [], []
    for split in splits:
        if is_trusted and not split.collection.id_column:
            split = dataclasses.replace(split, parts=tuple(part for part in split.parts if _may_hold(part, ids)))
        for batch in read_batches(split, settings, only_ids=wanted if is_trusted else None):
            texts = batch.texts.get()
            records += texts.filter(pc.is_in(texts["id"], wanted)).to_pylist()
            checksums.append(batch.checksums)
            if is_trusted and len(records) >= len(ids) and not collection.unique_within:
                return records, False
    if is_trusted or fingerprint is None:
        return records, False
    return records, any(
        total(one[kind] for one in checksums) != fingerprint[kind] for kind in fingerprint.keys() - {"files"}
    )


def _may_hold(part: Part, ids: Set[str]) -> bool:
    """A text or a PDF has its file's name for an id. An XML file may hold many articles."""
    return part.file.is_table or part.file.format == "article" or part.file.name in ids
