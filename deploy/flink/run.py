"""Runs one keymatch job on a job server on this machine, with workers in their own processes.

    python deploy/flink/run.py [--jar FLINK_JOB_SERVER_JAR] match DOCUMENTS ABSTRACTS -o OUT

With --jar, the job server is Flink's, with an embedded cluster. Without, it is Prism, which speaks the same protocols
and needs no Java; Beam downloads it, unless the job's options give --prism_location.
"""

import argparse
import logging
import os
import signal
import sys
from pathlib import Path

from keymatch import cli

HERE = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jar", help="Beam's Flink job server, of the same version as the installed Beam")
    parser.add_argument("job", nargs=argparse.REMAINDER, help="keymatch's arguments")
    arguments = parser.parse_args()
    if arguments.jar and not os.path.isfile(arguments.jar):
        parser.error(f"{arguments.jar} does not exist")

    logging.getLogger().addHandler(logging.NullHandler())  # before Beam is imported, to keep it quiet
    from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer

    # Workers take the first `python` on the path. Beam stops them, and the job server, when this process exits.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    address, pool = BeamFnExternalWorkerPoolServicer.start(
        use_process=True, container_executable=str(HERE / "worker.py"), host="127.0.0.1"
    )
    runner = ["--runner=PrismRunner"]
    if arguments.jar:
        runner = ["--runner=FlinkRunner", f"--flink_job_server_jar={arguments.jar}", "--flink_master=[local]"]
        runner += [f"--flink_conf_dir={HERE}", "--parallelism=2", "--number_of_execution_retries=2"]
    try:
        return cli.main([*arguments.job, *runner, "--environment_type=EXTERNAL", f"--environment_config={address}"])
    finally:
        pool.stop(1)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
