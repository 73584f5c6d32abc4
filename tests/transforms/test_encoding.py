"""Results as bytes, and what happens when those are damaged."""

import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from keymatch.algorithms.stages.corpus import SideTable
from keymatch.algorithms.stages.results import Bulk, Output
from keymatch.schemas.errors import DamageError
from keymatch.storage.encoding import decode, digest, encode
from keymatch.storage.staging import store_results, stored_results
from keymatch.storage.workspace import Workspace


def again(value):
    return decode(pa.py_buffer(b"".join(encode(value))))


@pytest.mark.parametrize("seed", range(20))
def test_arrays_come_back_as_they_were(seed):
    random = np.random.default_rng(seed)
    size = random.choice([0, 1, 9, 5000, 20_001])
    numbers = random.integers(0, random.choice([200, 300, 60_000, 70_000, 2**31]), size).astype(np.int32)
    numbers[::50] = random.choice([-1, 255, 65_535, 2**31 - 1], len(numbers[::50]))
    records = np.rec.fromarrays([numbers, numbers / 3], names="key,weight").view(np.ndarray)
    for array in (numbers, numbers[::2], numbers % 3 == 0, numbers.astype(np.uint64), records):
        found = again(array)
        assert (found.dtype, found.tolist()) == (array.dtype, array.tolist())


def test_other_values_come_back_as_they_were_and_a_slice_takes_only_its_own_room():
    table = pa.table({"text": [f"{number} " * 200 for number in range(5000)]})
    value = {"a": [1, (2.5, None, "é\udc80")], 3: (table, table["text"].chunk(0)[7:9], table[:0], float("inf"))}
    assert again(value) == value
    assert sum(map(len, encode(table[7:9]))) < 4000


def test_a_digest_tells_values_apart_but_not_outputs():
    table = SideTable("pinned", "here", Bulk(None))
    assert digest(table) == digest(dataclasses.replace(table, output=Output(times={"Reading": (1, 2)})))
    assert len({digest(one) for one in (table, dataclasses.replace(table, name="links"), [1], (1,), "1", 1)}) == 6


def test_a_file_cannot_name_code_to_run():
    head = json.dumps([["object", "os", "getcwd", {}], []]).encode()
    with pytest.raises(TypeError, match="no result"):
        decode(pa.py_buffer(len(head).to_bytes(8, "little") + head))


@pytest.mark.parametrize("kind", ["bulk", "pending", "receipt"])
@pytest.mark.parametrize("damage", [lambda data: data[:70] + b"garbage" + data[77:], lambda data: data[:40], None])
def test_a_task_with_a_damaged_file_is_not_resumed(tmp_path, kind, damage):
    workspace, rows = Workspace.of(str(tmp_path)), pa.table({"word": ["tide"]})
    results = store_results(workspace, "task", [SideTable("words", "", Bulk(rows), output=Output.of({"words": rows}))])
    (travelled,) = pickle.loads(pickle.dumps(results))
    assert stored_results(workspace, "task") == results
    assert travelled.words() == ["tide"]

    (path,) = Path(workspace.scratch).glob(f"*.{kind}")
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    if kind == "bulk":
        with pytest.raises(DamageError, match="run the same command again"):
            travelled.words()
    assert stored_results(workspace, "task") is None
