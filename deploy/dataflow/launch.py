"""The Flex Template's entry point: turns the parameters of metadata.json into a keymatch command."""

import argparse
import shlex
import sys
from collections.abc import Sequence

from keymatch import cli
from keymatch.commands import COMMANDS
from keymatch.pipelines.runners import unknown_options

JOBS = {command.name: command for command in COMMANDS if command.is_job}


def command_line(parameters: Sequence[str]) -> list[str]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--command", choices=JOBS, default="match")
    for name in {name for job in JOBS.values() for name in job.inputs}:
        parser.add_argument(f"--{name}")
    parser.add_argument("--output", required=True)
    parser.add_argument("--overwrite", choices=("true", "false"), default="false")
    parser.add_argument("--options", default="")
    given, from_service = parser.parse_known_args(parameters)

    job = JOBS[given.command]
    inputs = {name: getattr(given, name) for name in job.inputs if getattr(given, name)}
    if missing := [name for name in job.inputs if name not in (*inputs, *job.optional_inputs)]:
        parser.error(f"{given.command} needs the parameter {missing[0]}")
    sides = ("documents", "abstracts") if job.name == "ingest" else ()  # It takes them as options.
    # The service may add options that this release of Beam does not know.
    if unknown := unknown_options(from_service):
        print(f"Ignoring {shlex.join(unknown)}", file=sys.stderr)
    return [
        given.command,
        *inputs.values(),
        *(f"--{name}={getattr(given, name)}" for name in sides if getattr(given, name)),
        f"--output={given.output}",
        *(["--overwrite"] if given.overwrite == "true" else []),
        *shlex.split(given.options),
        *(option for option in from_service if option not in unknown),
    ]


if __name__ == "__main__":
    sys.exit(cli.main(command_line(sys.argv[1:])))
