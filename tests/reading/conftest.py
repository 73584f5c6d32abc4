from typing import NamedTuple

import pytest

from keymatch.algorithms.stages.corpus import rejects_of
from keymatch.formats.batches import read_batches
from keymatch.formats.sources import plan_splits
from keymatch.schemas.settings.reading import Collection, ReadSettings


class Read(NamedTuple):
    records: list
    rejects: list
    splits: list
    batch_bytes: list

    @property
    def texts(self):
        return {record["id"]: record["text"] for record in self.records}

    @property
    def reasons(self):
        return {reject["position"]: reject["reason"] for reject in self.rejects}


@pytest.fixture
def read():
    """Reads a location as a job does, but without a pipeline."""

    def read(location, side="document", settings=None, **fields):
        settings = settings or ReadSettings()
        splits = list(plan_splits(settings.applied_to(Collection(side, str(location), **fields))))
        batches = [batch for split in splits for batch in read_batches(split, settings)]
        return Read(
            [row for batch in batches for row in batch.texts.get().to_pylist()],
            rejects_of(batches).to_pylist(),
            splits,
            [batch.size for batch in batches],
        )

    return read


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
