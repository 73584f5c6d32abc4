"""Runs jobs through deploy/flink/run.py: on Flink if FLINK_JOB_SERVER_JAR names its jar, else on Beam's job service."""

import contextlib
import os
import subprocess
import sys
import time

import psutil

from keymatch import cli
from keymatch.storage.publishing import read_manifest, read_table
from support import EXAMPLES, ROOT

MATCH = ["match", str(EXAMPLES / "documents.jsonl"), str(EXAMPLES / "abstracts.jsonl")]


@contextlib.contextmanager
def on_job_server(arguments, folder):
    """Yields the script's process. Its errors go to the file `stderr` in the folder."""
    jar = os.environ.get("FLINK_JOB_SERVER_JAR")
    command = [sys.executable, ROOT / "deploy/flink/run.py", *(["--jar", jar] if jar else []), *arguments]
    with (folder / "stderr").open("w") as errors:
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait(30)


def wait_for(condition, process, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


def tables_in(output):
    tables = read_manifest(str(output))["tables"]
    return {table: sorted(read_table(str(output), table).to_pylist(), key=repr) for table in tables}


def tables_of_local_run(arguments, output):
    assert cli.main([*arguments, "-o", str(output)]) == 0
    return tables_in(output)
