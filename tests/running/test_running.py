"""What a run promises about its output folder, whatever happens to it."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import PipelineResult, PipelineRunner, PipelineState
from apache_beam.transforms.environments import EmbeddedPythonEnvironment

import small_job
from keymatch import cli
from keymatch.schemas.errors import InputError, OutputError, UsageError
from keymatch.storage.workspace import WORK_FOLDER, Workspace
from small_job import contents_of, manifest_in, names_in, square, squares_in
from support import EXAMPLES, ROOT


@pytest.fixture
def out(tmp_path):
    # Brackets and stars mean something in a pattern.
    return tmp_path / "out [1]*"


@pytest.fixture
def between_stages(monkeypatch):
    return lambda action: monkeypatch.setattr(small_job, "between_stages", action)


def raising(error):
    def action():
        raise error

    return action


def events_of(caplog):
    records = [record for record in caplog.records if record.name == "keymatch.progress"]
    return {(record.stage, record.event) for record in records if record.event != "planned"}


def test_a_result_is_replaced_only_on_request_and_foreign_files_stay(out):
    square([1, 2, 3], out)
    shutil.copytree(out / "squares", out / "my copy")
    (out / "notes.txt").write_text("mine")
    (out / "squares" / "_notes.txt").write_text("mine too")
    before = contents_of(out)
    with pytest.raises(OutputError, match="--overwrite"):
        square([4], out)
    assert contents_of(out) == before

    assert square([3, 4], out, overwrite=True) == manifest_in(out)
    assert squares_in(out) == [9, 16]

    square([5], out, overwrite=True, table="other")
    assert names_in(out) == ["my copy", "notes.txt", "other", "run.json", "squares"]
    assert names_in(out / "squares") == ["_notes.txt"]
    assert len(names_in(out / "my copy")) == 3


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("run.json", "not written by keymatch"),
        ("squares/mine.parquet", "would be read as part of the table"),
        ("squares/old/mine.parquet", "would be read as part of the table"),
        ("squares", "is a file"),
        ("", "is a file"),
    ],
)
def test_a_foreign_file_in_the_way_stops_the_run_before_any_work(tmp_path, out, path, message):
    (out / path).parent.mkdir(parents=True, exist_ok=True)
    (out / path).write_text("mine")
    with pytest.raises(OutputError, match=message):
        square([1], out, overwrite=True)
    assert contents_of(tmp_path) == {out / path: b"mine"}


@pytest.mark.parametrize("error", [InputError("bad input"), OSError(28, "No space left on device")])
def test_a_failed_run_leaves_the_old_result(out, between_stages, error):
    square([1, 2], out)
    before = contents_of(out)
    between_stages(raising(error))
    with pytest.raises(type(error), match=error.args[-1]):
        square([3, 4], out, overwrite=True)
    assert {path: data for path, data in contents_of(out).items() if WORK_FOLDER not in path.parts} == before


def test_bad_input_leaves_the_folder_as_it_was(tmp_path, out, between_stages):
    between_stages(raising(InputError("bad input")))
    with pytest.raises(InputError):
        square([1], out, "--temp_location", str(tmp_path))
    assert names_in(tmp_path) == []
    out.mkdir()
    with pytest.raises(InputError):
        square([1], out)
    assert names_in(out) == []


def test_a_killed_run_leaves_no_result_blocks_nothing_and_resumes(out, between_stages, caplog):
    script = (
        "import os, sys, small_job\n"
        "small_job.between_stages = lambda: os.kill(os.getpid(), 9)\n"
        "small_job.square([3], sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, out], cwd=ROOT / "tests").returncode == -signal.SIGKILL
    assert names_in(out) == [WORK_FOLDER]
    assert not list(out.rglob("*.parquet"))

    between_stages(raising(InputError("a slip in the command")))
    with pytest.raises(InputError):
        square([7], out)

    between_stages(None)
    caplog.clear()
    with caplog.at_level(logging.DEBUG, "keymatch.progress"):
        square([3], out)
    assert events_of(caplog) == {("Storing", "resumed"), ("Squaring", "started"), ("Squaring", "finished")}
    assert squares_in(out) == [9]
    assert names_in(out) == ["run.json", "squares"]


def test_temporary_files_that_outlive_their_output_folder_are_not_trusted(tmp_path, out, between_stages):
    calls = iter([lambda: None, raising(RuntimeError("crash"))])
    between_stages(lambda: next(calls)())
    arguments = "--temp_location", str(tmp_path / "temp"), "--direct_num_workers=1"
    with pytest.raises(RuntimeError, match="crash"):
        square([1, 2], out, *arguments)
    shutil.rmtree(out)
    between_stages(None)
    square([1, 2], out, *arguments)
    assert squares_in(out) == [1, 4]
    assert names_in(tmp_path / "temp") == []


def test_of_two_local_runs_the_second_stops(out, between_stages):
    reached, go_on = threading.Event(), threading.Event()
    between_stages(lambda: (reached.set(), go_on.wait(60)))
    first = threading.Thread(target=square, args=([1, 2], out))
    first.start()
    try:
        assert reached.wait(60)
        with pytest.raises(OutputError, match="another run is writing"):
            square([3], out, overwrite=True)
    finally:
        go_on.set()
        first.join()
    assert squares_in(out) == [1, 4]


@pytest.mark.parametrize("has_finished", [False, True])
def test_a_run_whose_workspace_was_taken_over_publishes_nothing(out, between_stages, has_finished):
    rival = Workspace.of(str(out), run_id="rival")
    between_stages(rival.remove if has_finished else rival.claim)
    with pytest.raises(OutputError, match="another run has taken over"):
        square([1], out)
    assert not list(out.rglob("*.parquet"))
    assert rival.owner() == (None if has_finished else "rival")


def test_bundles_that_run_three_times_change_nothing(out):
    manifest = square([1, 2, 3], out, "--direct_runner_bundle_repeat=2")
    assert (manifest["counts"], manifest["tables"]) == ({"numbers": 3}, {"squares": 3})
    assert squares_in(out) == [1, 4, 9]
    assert names_in(out) == ["run.json", "squares"]


@pytest.mark.parametrize("arguments", [(), ("--runner", "DirectRunner")])
def test_a_local_run_opens_no_port_and_starts_no_process(out, between_stages, arguments):
    process, seen = psutil.Process(os.getpid()), []
    before = process.net_connections(), process.children()
    between_stages(lambda: seen.append((process.net_connections(), process.children())))
    square([1], out, *arguments)
    assert seen == [before]


def test_a_dry_run_touches_nothing(tmp_path, out):
    assert square([1], out, "--dry_run")["launch"] == square([1], out, "--dry_run", "true")["launch"] == "dry run"
    assert names_in(tmp_path) == []
    assert square([1], out, "--dry_run=false") == manifest_in(out)


def test_an_output_folder_that_cannot_be_made_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="cannot write to"):
        square([1], "file/out")
    with pytest.raises(UsageError, match="empty"):
        square([1], "")


class LaterRunner(PipelineRunner):
    """Only keeps the graph, as a template's launcher does."""

    graph = None

    def run_pipeline(self, pipeline, options):
        LaterRunner.graph = pipeline.to_runner_api(default_environment=EmbeddedPythonEnvironment.default())
        return PipelineResult(PipelineState.PENDING)  # Waiting for this raises.


@pytest.mark.parametrize("detach", ["--no_wait_until_finish", "--template_location=template.json"])
def test_a_job_that_is_not_waited_for_finishes_its_output_itself(out, monkeypatch, detach):
    monkeypatch.setattr(small_job, "LaterRunner", LaterRunner, raising=False)
    launch = square([1, 2], out, "--runner=small_job.LaterRunner", detach)
    assert launch == {"job": "square", "output": str(out), "launch": "submitted"}
    assert names_in(out) == [WORK_FOLDER]
    FnApiRunner().run_via_runner_api(LaterRunner.graph, PipelineOptions([]))
    assert squares_in(out) == [1, 4]
    assert names_in(out) == ["run.json", "squares"]


class NamingRunner(PipelineRunner):
    """Answers as Dataflow does, and is interrupted while it waits."""

    def run_pipeline(self, pipeline, options):
        return SimpleNamespace(has_job=True, job_id=lambda: "job-17", wait_until_finish=raising(KeyboardInterrupt()))


def test_dataflows_id_of_the_job_is_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(small_job, "NamingRunner", NamingRunner, raising=False)
    command = ["concepts", str(EXAMPLES / "documents.jsonl"), "-o", str(tmp_path), "--runner=small_job.NamingRunner"]
    assert cli.main(command) == 130
    assert "Dataflow job job-17" in capsys.readouterr().err
    assert cli.main([*command, "--no_wait_until_finish"]) == 0
    assert "Submitted concepts as Dataflow job job-17." in capsys.readouterr().out
