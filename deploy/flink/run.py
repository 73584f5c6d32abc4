"""Starts a job server and two worker processes on this machine, runs one keymatch job on them, and stops them.

    python deploy/flink/run.py [--jar FLINK_JOB_SERVER_JAR] match DOCUMENTS ABSTRACTS -o OUT

With --jar, the job server is Flink's, with an embedded cluster. Without, it is Beam's portable job service, which
speaks the same protocols and needs no Java. Everything listens on loopback only.
"""

# ruff: noqa: E402
import argparse
import contextlib
import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, ClassVar
from unittest import mock

# With any handler on the root logger, Beam stays quiet. The launcher reports a job's error.
logging.getLogger().addHandler(logging.NullHandler())

import grpc
from apache_beam.portability.api import beam_fn_api_pb2, beam_job_api_pb2
from apache_beam.runners.portability import local_job_service
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import worker_pool_main

from keymatch.pipelines.local_runner import LocalRunner

HOST = "127.0.0.1"
PARALLELISM = 2
RETRIES = 2
FLINK_CONFIGURATION = {
    "jobmanager.bind-host": HOST,
    "taskmanager.bind-host": HOST,
    "rest.bind-address": HOST,
    "rest.bind-port": 0,
}
WORKER = """
import logging, sys
logging.getLogger().addHandler(logging.NullHandler())
from apache_beam.runners.worker.sdk_worker import SdkHarness
SdkHarness(sys.argv[1], worker_id=sys.argv[2]).run()
"""


class Workers(worker_pool_main.BeamFnExternalWorkerPoolServicer):
    """Starts a Python process for each worker that the job server asks for."""

    # Beam keeps the one instance to itself.
    processes: ClassVar[list[subprocess.Popen[bytes]]] = []

    def StartWorker(self, request: Any, context: Any) -> Any:
        process = subprocess.Popen([sys.executable, "-c", WORKER, request.control_endpoint.url, request.worker_id])
        self.processes.append(process)
        print(f"Started a worker, process {process.pid}", file=sys.stderr, flush=True)
        return beam_fn_api_pb2.StartWorkerResponse()

    @classmethod
    def one_has_died(cls) -> bool:
        return any(process.poll() for process in cls.processes)

    @classmethod
    def stop_all(cls) -> None:
        while cls.processes:
            stop(cls.processes.pop())


class RestartingJob(local_job_service.BeamJob):
    """Beam's job service would wait for a dead worker for ever. This runs the graph again, as Flink does."""

    def _invoke_runner(self) -> Any:
        self.set_state(beam_job_api_pb2.JobState.RUNNING)
        for _ in range(1 + RETRIES):
            attempt: Future[Any] = Future()
            threading.Thread(target=self._attempt, args=(attempt,), daemon=True).start()
            while not wait([attempt], timeout=0.2).done and not Workers.one_has_died():
                pass
            if not Workers.one_has_died():
                return attempt.result()
            print("A worker has died; restarting the job", file=sys.stderr, flush=True)
            Workers.stop_all()
        raise RuntimeError(f"a worker has died in each of {1 + RETRIES} tries")

    def _attempt(self, outcome: Future[Any]) -> None:
        runner = LocalRunner(provision_info=self._provision_info)
        runner._num_workers = PARALLELISM
        try:
            outcome.set_result(runner.run_via_runner_api(self._pipeline_proto, self.pipeline_options()))
        except Exception as error:
            outcome.set_exception(error)


@contextlib.contextmanager
def portable_job_service(folder: str) -> Iterator[list[str]]:
    bind = grpc._server._Server.add_insecure_port

    def bind_to_loopback(server: grpc.Server, address: str) -> int:
        return bind(server, address.replace("[::]", HOST))

    # Beam has no option for the address of its control, data, state and logging servers.
    with (
        mock.patch.object(grpc._server._Server, "add_insecure_port", bind_to_loopback),
        mock.patch.object(worker_handlers.ExternalWorkerHandler, "host_from_worker", return_value=HOST),
    ):
        service = local_job_service.LocalJobServicer(folder, RestartingJob)
        yield [f"--job_endpoint=localhost:{service.start_grpc_server()}"]
        service.stop(0)


@contextlib.contextmanager
def flink_job_server(jar: str, folder: str) -> Iterator[list[str]]:
    settings = "".join(f"{key}: {value}\n" for key, value in FLINK_CONFIGURATION.items())
    Path(folder, "config.yaml").write_text(settings)
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    ports = ["--job-host", HOST, "--job-port", str(port), "--artifact-port", "0", "--expansion-port", "0"]
    folders = ["--flink-conf-dir", folder, "--artifacts-dir", f"{folder}/artifacts"]
    server = subprocess.Popen(["java", "-jar", jar, "--flink-master", "[local]", *ports, *folders])
    try:  # The launcher waits for the port to open.
        yield [
            f"--job_endpoint={HOST}:{port}",
            f"--parallelism={PARALLELISM}",
            f"--number_of_execution_retries={RETRIES}",
        ]
    finally:
        stop(server)


def stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jar", help="Beam's Flink job server, of the same version as the installed Beam")
    parser.add_argument("job", nargs=argparse.REMAINDER, help="keymatch's arguments")
    arguments = parser.parse_args()
    if arguments.jar and not os.path.isfile(arguments.jar):
        parser.error(f"{arguments.jar} does not exist")

    with contextlib.ExitStack() as running:
        folder = running.enter_context(tempfile.TemporaryDirectory(prefix="keymatch-job-server-"))
        running.callback(Workers.stop_all)
        pool_address, pool = Workers.start(host=HOST)
        running.callback(pool.stop, 0)
        server = flink_job_server(arguments.jar, folder) if arguments.jar else portable_job_service(folder)
        options = ["--runner=PortableRunner", "--environment_type=EXTERNAL", f"--environment_config={pool_address}"]
        options += running.enter_context(server)
        launcher = subprocess.Popen([sys.executable, "-m", "keymatch", *arguments.job, *options])
        running.callback(stop, launcher)
        return launcher.wait()


if __name__ == "__main__":
    # Each thread that was reading from a dead worker would print a traceback.
    threading.excepthook = lambda fault: isinstance(fault.exc_value, grpc.RpcError) or threading.__excepthook__(fault)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = main()
    except KeyboardInterrupt:
        status = 130
    os._exit(status)  # The threads of an abandoned try never end.
