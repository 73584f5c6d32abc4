"""Runs jobs through deploy/flink/run.py: on Prism, or on Flink if given its jar."""

import contextlib
import functools
import subprocess
import sys
import time

import psutil

from keymatch import cli
from keymatch.storage.publishing import read_manifest, read_table
from support import EXAMPLES, ROOT, without_sources

MATCH = ["match", str(EXAMPLES / "documents.jsonl"), str(EXAMPLES / "abstracts.jsonl")]


@functools.cache
def prism():
    return subprocess.check_output([ROOT / "deploy/prism.sh"], text=True).strip()


@contextlib.contextmanager
def on_job_server(arguments, folder, jar=None):
    """Yields the script's process. Its errors go to the file `stderr` in the folder."""
    arguments = ["--jar", jar, *arguments] if jar else [*arguments, f"--prism_location={prism()}"]
    command = [sys.executable, ROOT / "deploy/flink/run.py", *arguments]
    with (folder / "stderr").open("w") as errors:
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait(30)


def run_on_job_server(arguments, folder, jar=None):
    """The exit code, and what was printed as errors."""
    with on_job_server(arguments, folder, jar) as script:
        return script.wait(600), (folder / "stderr").read_text()


def wait_for(condition, process, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


def tables_in(output):
    tables = read_manifest(str(output))["tables"]
    return {table: sorted(without_sources(read_table(str(output), table).to_pylist()), key=repr) for table in tables}


def tables_of_local_run(arguments, output):
    assert cli.main([*arguments, "-o", str(output)]) == 0
    return tables_in(output)
