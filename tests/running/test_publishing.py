"""Publishing is many file operations; it must survive a stop, or a twin, at each of them."""

import contextlib
import itertools
import os

import pyarrow as pa
import pytest

from keymatch.algorithms.stages.results import Output, Staged
from keymatch.schemas.errors import InputError, OutputError, UsageError
from keymatch.storage import files, publishing
from keymatch.storage.staging import store_results
from keymatch.storage.workspace import Workspace
from small_job import contents_of, names_in, squares_in


class Killed(BaseException):
    pass


def stage(out, run_id, tables):
    """Leaves a finished job's files in the workspace, and returns the task that publishes them."""
    workspace = Workspace.of(str(out), run_id=run_id)
    workspace.claim()
    results = [
        store_results(workspace, f"{square}", [Staged(output=Output.of({table: pa.table({"square": [square]})}))])[0]
        for table, squares in tables.items()
        for square in squares
    ]
    return lambda: publishing.publish(results, str(out), workspace, {"job": "square", "inputs": {}, "settings": {}})


def at_each_operation(tmp_path, monkeypatch, action):
    """Replaces a result once per file operation, with `action(task)` just before that operation."""
    monkeypatch.setattr(publishing, "_COPIES_AT_ONCE", 1)
    for point in itertools.count():
        out = tmp_path / str(point)
        stage(out, "old", {"squares": [1, 4], "dropped": [0]})()
        task, operations = stage(out, "new", {"squares": [4, 9, 16]}), itertools.count()

        def watched(operation, point=point, task=task, operations=operations):
            def call(*arguments, **keywords):
                action(task, next(operations) - point)
                return operation(*arguments, **keywords)

            return call

        with monkeypatch.context() as patch:
            for name in ("link", "remove", "rename", "replace", "rmdir", "unlink"):
                patch.setattr(os, name, watched(getattr(os, name)))
            with contextlib.suppress(Killed, FileNotFoundError):
                task()
        if next(operations) <= point:
            assert point > 10
            return
        yield out, task


def test_a_kill_at_any_point_leaves_the_old_result_or_the_new_or_none_and_a_retry_completes(tmp_path, monkeypatch):
    def kill(task, operations_since):
        if operations_since >= 0:
            raise Killed

    states = []
    for out, task in at_each_operation(tmp_path, monkeypatch, kill):
        states.append(squares_in(out) if (out / "run.json").exists() else None)
        task()
        assert squares_in(out) == [4, 9, 16]
        assert names_in(out) == ["run.json", "squares"]
    assert [state for state, _ in itertools.groupby(states)] == [[1, 4], None, [4, 9, 16]]


def test_a_twin_that_overtakes_at_any_point_changes_nothing(tmp_path, monkeypatch):
    def run_twin(task, operations_since):
        if operations_since == 0:
            task()

    for out, _ in at_each_operation(tmp_path, monkeypatch, run_twin):
        assert squares_in(out) == [4, 9, 16]
        assert names_in(out) == ["run.json", "squares"]


def test_a_late_retry_touches_neither_its_own_result_nor_a_newer_one(tmp_path):
    first = stage(tmp_path, "first", {"squares": [1]})
    text = first()
    second = stage(tmp_path, "second", {"squares": [4]})
    assert first() == text
    second()
    before = contents_of(tmp_path)
    with pytest.raises(OutputError, match="another run"):
        first()
    assert contents_of(tmp_path) == before


def test_the_old_result_stays_if_a_part_of_the_new_one_is_lost(tmp_path):
    stage(tmp_path, "old", {"squares": [1]})()
    task = stage(tmp_path, "new", {"squares": [4, 9]})
    next(tmp_path.rglob("*.pending")).unlink()
    with pytest.raises(OutputError, match="run it again"):
        task()
    assert squares_in(tmp_path) == [1]


def test_publishing_needs_no_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    stage(tmp_path, "run", {"squares": [1, 4]})()
    assert squares_in(tmp_path) == [1, 4]


def test_a_result_that_has_lost_a_part_is_not_read(tmp_path):
    stage(tmp_path, "run", {"squares": [1, 4]})()
    next(tmp_path.rglob("*.parquet")).unlink()
    with pytest.raises(InputError, match="damaged"):
        squares_in(tmp_path)


def test_a_failed_write_leaves_no_file(tmp_path):
    with pytest.raises(Killed), files.create(str(tmp_path / "file")) as file:
        file.write(b"half")
        raise Killed
    assert names_in(tmp_path) == []


def test_an_unknown_file_system_is_named():
    with pytest.raises(UsageError, match="no file system for s4://"):
        files.absolute("s4://bucket/out")
