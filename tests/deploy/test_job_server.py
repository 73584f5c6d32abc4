"""Every job on a portable runner, whose workers are processes of their own, against a local run."""

import ipaddress
import os
import re
import shlex

import psutil
import pytest

from job_server import MATCH, on_job_server, run_on_job_server, tables_in, tables_of_local_run, wait_for
from keymatch.commands import COMMANDS
from keymatch.storage.publishing import read_manifest
from landing import Landing, abstract, document, state_of
from support import EXAMPLES

JAR = os.environ.get("FLINK_JOB_SERVER_JAR")
ON_FLINK = [pytest.mark.flink, pytest.mark.skipif(not JAR, reason="FLINK_JOB_SERVER_JAR names no jar")]
pytestmark = pytest.mark.parametrize(
    "jar",
    [
        pytest.param(None, id="prism", marks=pytest.mark.portable),
        pytest.param(JAR and os.path.abspath(JAR), id="flink", marks=ON_FLINK),
    ],
)
# `match` and `ingest` have tests of their own below.
EXAMPLE_OF = {
    job.name: shlex.split(job.example)[1:] for job in COMMANDS if job.is_job and job.name not in ("match", "ingest")
}
EXAMPLE_OF["match-preset"] = [*MATCH, "--preset=deft-full"]


def is_loopback(address):
    address = ipaddress.ip_address(address)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@pytest.mark.parametrize("job", EXAMPLE_OF)
def test_each_jobs_example_gives_a_local_runs_tables(tmp_path, monkeypatch, job, jar):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    expected = tables_of_local_run(EXAMPLE_OF[job], tmp_path / "local")  # A later -o replaces the example's.
    assert any(expected.values())
    status, errors = run_on_job_server([*EXAMPLE_OF[job], "-o", "out"], tmp_path, jar)
    assert status == 0, errors
    assert tables_in(tmp_path / "out") == expected


def test_match_with_a_partitioned_index_keeps_to_loopback_and_leaves_no_process(tmp_path, jar):
    arguments = [*MATCH, "--index-megabytes=0.01"]
    expected = tables_of_local_run(arguments, tmp_path / "local")
    assert expected["matches"]

    def workers():
        return [child for child in script.children(recursive=True) if "worker.py" in " ".join(child.cmdline())]

    with on_job_server([*arguments, "-o", "out"], tmp_path, jar) as script:
        wait_for(workers, script)
        processes = [script, *script.children(recursive=True)]
        sockets = [one for process in processes for one in process.net_connections() if one.status == "LISTEN"]
        assert script.wait(600) == 0, (tmp_path / "stderr").read_text()

    assert tables_in(tmp_path / "out") == expected
    assert not (tmp_path / "out/.keymatch-work").exists()
    assert len(sockets) >= 2 and all(is_loopback(one.laddr.ip) for one in sockets)
    assert not psutil.wait_procs(processes, timeout=30)[1]


def test_a_store_grows_as_it_does_locally(tmp_path, jar):
    landing = Landing(tmp_path)
    options = ["--language=en", "--rebuild-after=1000", "--overwrite"]
    options += [f"--{side}={tmp_path / side}" for side in ("documents", "abstracts")]
    deliveries = {"first": (range(20), range(19)), "second": ([20], [19, 20])}
    for name, (documents, abstracts) in deliveries.items():
        landing.deliver(name, map(document, documents), map(abstract, abstracts))
        expected = tables_of_local_run(["ingest", str(tmp_path / "local-store"), *options], tmp_path / "local")
        status, errors = run_on_job_server(["ingest", landing.store, *options, "-o", "out"], tmp_path, jar)
        assert status == 0, errors
        assert tables_in(landing.output) == expected
    assert read_manifest(landing.output)["pass"] == "incremental"
    assert sorted(landing.changes()) == [("added", "d19", "a19"), ("added", "d20", "a20")]
    assert state_of(landing.store) == state_of(tmp_path / "local-store")


def test_bad_input_on_a_worker_ends_in_one_line_and_its_exit_code(tmp_path, jar):
    (tmp_path / "wrong.csv").write_text("id,colour\n1,red\n")
    status, errors = run_on_job_server([*MATCH[:2], "wrong.csv", "-o", "out"], tmp_path, jar)
    assert status == 3
    assert re.fullmatch(r"keymatch: error: .*wrong\.csv.*\n", errors) and "while running" not in errors, errors
    assert not (tmp_path / "out").exists()
