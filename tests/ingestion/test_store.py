"""The store under crashes, failing writes and rival runs."""

import contextlib
import errno
import json
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from keymatch import cli
from keymatch.schemas.errors import BusyError
from keymatch.storage import durable, files
from keymatch.storage.store import Store, files_of
from landing import Landing, abstract, before_each_write, document, pairs, state_of
from support import ROOT

OLD, NEW = pairs(range(30)), pairs([*range(31), 50])
# The first call that matches each is a step of the commit, with the links that the store has just before it.
STEPS = {
    "texts": (r"replace .*/store/texts/", OLD),
    "tables": (r"replace .*/store/tables/.*links", OLD),
    "manifest": (r"link .*/store/manifests/", OLD),
    "garbage": (r"remove .*/store/tables/00000001", NEW),
    "output": (r"link .*/run\.json", NEW),
    "report": (r"replace .*\.reported$", NEW),
}
DOOMED = """
import os, re, signal, sys, landing
landing.before_each_write(setattr, lambda call: re.match(sys.argv[2], call) and os.kill(os.getpid(), signal.SIGKILL))
landing.Landing(sys.argv[1]).ingest()
"""


@pytest.fixture
def landing(landing):
    landing.deliver("second", [document(50), {"id": "blank", "text": ""}], [abstract(30)])
    return landing


def check_next_run(landing):
    landing.ingest()
    assert landing.links() == state_of(landing.store)[1] == NEW
    assert landing.changes() == sorted(("added", *pair) for pair in NEW - OLD)
    assert [row["id"] for row in landing.table("rejects")] == ["blank"]
    store = Store.open(landing.store)
    assert store.is_reported
    assert store.listing() - files_of(store.manifest()) == {"manifests/00000002.json", "manifests/00000002.reported"}


def test_the_store_is_whole_before_every_single_write(landing, monkeypatch):
    old, states, lock = state_of(landing.store), [], threading.Lock()

    def look(call):
        if "/store/" in call:
            with lock:
                states.append(state_of(landing.store))

    before_each_write(monkeypatch.setattr, look)
    landing.ingest()
    new = state_of(landing.store)
    assert (old[1], new[1]) == (OLD, NEW)
    assert states == [old] * states.count(old) + [new] * states.count(new)
    assert min(states.count(old), states.count(new)) > 5


@pytest.mark.parametrize("step", STEPS)
def test_a_run_killed_at_a_step_of_its_commit_loses_nothing(landing, step):
    pattern, links = STEPS[step]

    command = [sys.executable, "-c", DOOMED, landing.folder, pattern]
    assert subprocess.run(command, cwd=ROOT / "tests", capture_output=True).returncode == -signal.SIGKILL
    assert state_of(landing.store)[1] == links
    check_next_run(landing)


def test_runs_whose_writes_fail_lose_nothing(landing):
    for pattern, links in (STEPS["texts"], (r"replace .*/store/manifests/", OLD), STEPS["report"]):

        def fail(call, pattern=pattern):
            if re.match(pattern, call):
                raise OSError(errno.ENOSPC, "No space left on device")

        with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space left"):
            before_each_write(patch.setattr, fail)
            landing.ingest()
        assert state_of(landing.store)[1] == links
    check_next_run(landing)


def test_without_a_lock_the_run_that_commits_second_stops(landing, monkeypatch):
    create = durable.create_if_absent

    def rival_first(path, content):
        create(path, json.dumps(Store.open(landing.store).manifest() | {"run_id": "rival"}).encode())
        create(path, content)

    monkeypatch.setattr(durable, "create_if_absent", rival_first)
    with pytest.raises(BusyError, match="another run has committed"):
        landing.ingest()
    assert (Store.open(landing.store).run_id, state_of(landing.store)[1], landing.links()) == ("rival", OLD, OLD)


def test_a_very_late_commit_is_refused_and_garbage_collection_spares_other_runs(tmp_path):
    empty = Store(str(tmp_path))
    second = empty.commit(empty.manifest() | {"run_id": "first"}).commit(empty.manifest() | {"run_id": "second"})
    (tmp_path / "texts").mkdir()
    names = [f"texts/{generation:08}-{'a' * 24}.parquet" for generation in (2, 3)] + ["texts/mine.parquet"]
    for name in names:
        (tmp_path / name).touch()
    second.collect_garbage()
    assert second.listing() == {"manifests/00000002.json", *names[1:]}
    with pytest.raises(BusyError):
        empty.commit(empty.manifest() | {"run_id": "late"})
    assert Store.open(str(tmp_path)).run_id == "second"


def test_exit_codes(landing, capsys):
    def fails(code, message, store=landing.store, output=landing.output):
        assert cli.main(["ingest", str(store), "-o", output]) == code
        assert message in capsys.readouterr().err

    with files.exclusive(landing.store):
        fails(75, "another run is at work")
    fails(2, "outside the store", output=landing.store)
    fails(3, "there is no store", landing.folder / "misspelt")
    fails(5, "is no store, and holds other files", landing.folder / "documents")

    manifest = Path(landing.store, "manifests", "00000001.json")
    text = manifest.read_text()
    manifest.write_text(text.replace('"format": 2', '"format": 3'))
    fails(5, "newer format")
    manifest.write_text(text[:100])
    fails(5, "is damaged")
    manifest.write_text(text)
    shutil.rmtree(Path(landing.store, "texts"))
    fails(5, "is missing")


def test_a_lost_cache_is_rebuilt(landing):
    next(Path(landing.store, "cache").iterdir()).unlink()
    assert landing.ingest()["full_pass_because"] == "the cache is damaged or incomplete"
    assert landing.links() == NEW


def test_damage_to_any_file_of_the_cache_is_seen_and_loses_no_link(landing, tmp_path):
    saved = shutil.copytree(landing.store, tmp_path / "saved")
    reasons = set()
    for name in sorted(path.name for path in (saved / "cache").iterdir()):
        shutil.rmtree(landing.store)
        path = shutil.copytree(saved, Path(landing.store)) / "cache" / name
        with path.open("r+b") as file:
            file.seek(64)
            file.write(bytes(range(32)))
        reasons.add(landing.ingest()["full_pass_because"])
        assert landing.changes() == sorted(("added", *pair) for pair in NEW - OLD)
    assert reasons == {"the cache is damaged or incomplete"}


def test_the_cache_may_be_deleted_after_a_killed_run(landing):
    command = [sys.executable, "-c", DOOMED, landing.folder, STEPS["texts"][0]]
    assert subprocess.run(command, cwd=ROOT / "tests", capture_output=True).returncode == -signal.SIGKILL
    shutil.rmtree(Path(landing.store, "cache"))
    check_next_run(landing)


def test_a_commit_that_is_retried_after_two_others_stops_and_spares_the_store(landing, monkeypatch):
    successor = Store.successor

    def on_second_try(store, run_id):
        monkeypatch.setattr(Store, "successor", successor)
        rival = Landing(landing.folder)
        rival.output += "-rival"
        for number in (60, 61):
            rival.deliver(f"day{number}", [document(number)], [abstract(number)])
            rival.ingest()
        with pytest.raises(BusyError):  # The first try, whose manifest had been there and gone.
            store.commit(Store(landing.store).manifest() | {"run_id": run_id})
        return successor(store, run_id)

    monkeypatch.setattr(files, "exclusive", lambda folder: contextlib.nullcontext())
    monkeypatch.setattr(Store, "successor", on_second_try)
    with pytest.raises(BusyError):
        landing.ingest()
    assert state_of(landing.store)[1] == NEW | pairs([60, 61])
