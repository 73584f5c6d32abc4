"""Gives users the texts that a result's offsets refer to."""

import os
from typing import Any

from keymatch.schemas.settings.reading import Collection, ReadSettings


def read_texts(
    location: str | os.PathLike[str], side: str = "document", sentence_per_line: bool = False, **options: Any
) -> dict[str, str]:
    """By id, as a job reads them. `options` are the run's reading options, such as `text_column=("body",)`."""
    from keymatch.formats.batches import read_batches
    from keymatch.formats.sources import plan_splits

    settings = ReadSettings(**options)
    collection = settings.applied_to(Collection(side, os.fspath(location), keeps_lines=sentence_per_line))
    tables = [batch.texts.get() for split in plan_splits(collection) for batch in read_batches(split, settings)]
    return {row["id"]: row["text"] for table in tables for row in table.select(["id", "text"]).to_pylist()}
