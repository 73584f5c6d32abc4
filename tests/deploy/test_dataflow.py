"""What can be checked of Dataflow without Google: the graphs translate, and the template fits the commands."""

import json
import re
import runpy
import subprocess
import sys

import pytest

from keymatch import cli
from keymatch.commands import COMMANDS
from support import ROOT

DATAFLOW = ROOT / "deploy" / "dataflow"
JOBS = [command for command in COMMANDS if command.is_job]
command_line = runpy.run_path(str(DATAFLOW / "launch.py"))["command_line"]

# Before anything is imported, any attempt to use the network is made to end the process.
OFFLINE = """
import json, os, runpy, sys

def forbid_network(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.getaddr", "socket.gethostby", "socket.getnameinfo")):
        print("network:", event, arguments, file=sys.stderr, flush=True)
        os._exit(99)

sys.addaudithook(forbid_network)
import grpc  # It has sockets of its own.
grpc.secure_channel = grpc.insecure_channel = lambda *arguments, **_: forbid_network("socket.connect", arguments)

launch = runpy.run_path(sys.argv[1])
for parameters in json.loads(sys.argv[2]):
    assert launch["cli"].main(launch["command_line"](parameters)) == 0
assert "apache_beam.runners.dataflow.internal.apiclient" in sys.modules
"""


@pytest.mark.cloud
def test_every_job_translates_for_dataflow_offline(tmp_path):
    service = [
        "--runner=DataflowRunner",
        "--project=example-project",
        "--region=europe-west1",
        "--temp_location=gs://example-bucket/temp",
        "--sdk_container_image=keymatch-worker",
        "--experiments=disable_logging_submission_environment",
        "--dry_run=true",
    ]
    locations = {job.name: [f"--{name}=gs://example-bucket/{name}" for name in [*job.inputs, "output"]] for job in JOBS}
    launches = [[f"--command={job}", *locations[job], *service] for job in locations]
    script = [sys.executable, "-c", OFFLINE, DATAFLOW / "launch.py", json.dumps(launches)]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"the graph of (\w+) is valid", done.stdout) == [job.name for job in JOBS]


def test_the_template_declares_every_job_and_input():
    parameters = {one["name"]: one for one in json.loads((DATAFLOW / "metadata.json").read_text())["parameters"]}
    assert all(one["label"] and one["helpText"] for one in parameters.values())
    for job in JOBS:
        assert re.fullmatch(parameters["command"]["regexes"][0], job.name)
        assert set(job.inputs) <= set(parameters)


def test_the_templates_parameters_become_a_command(capsys):
    parameters = ["--documents=gs://b/d", "--abstracts=gs://b/a b", "--output=gs://b/out", "--overwrite=true"]
    command = command_line([*parameters, "--options=--language fr", "--region=r", "--from_the_future=1"])
    arguments, for_beam = cli.build_parser().parse_known_args(command)
    assert (arguments.command.name, arguments.documents, arguments.abstracts) == ("match", "gs://b/d", "gs://b/a b")
    assert (arguments.output, arguments.overwrite, arguments.language) == ("gs://b/out", True, "fr")
    assert for_beam == ["--region=r"]
    assert "--from_the_future" in capsys.readouterr().err
