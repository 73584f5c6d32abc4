"""The `keymatch` command."""

import argparse
import contextlib
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from keymatch.commands import COMMANDS
from keymatch.commands.command import add_options
from keymatch.progress import ProgressLines
from keymatch.schemas.errors import KeymatchError, UsageError

_INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="keymatch", description="Works out which abstract belongs to which document.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        options = commands.add_parser(
            command.name,
            help=command.purpose,
            description=command.purpose,
            epilog=f"example:\n  {command.example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        options.set_defaults(command=command)
        for name, text in command.inputs.items():
            count = "?" if name in command.optional_inputs else None
            options.add_argument(name, nargs=count, metavar=name.upper(), help=text)
        if command.is_job:
            options.add_argument("-o", "--output", required=True, metavar="OUT", help="folder for the result")
            options.add_argument("--overwrite", action="store_true", help="replace a result that is there already")
        for group in command.settings:
            add_options(options, group)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments, arguments_for_beam = build_parser().parse_known_args(argv)
    arguments.beam_arguments = arguments_for_beam
    try:
        if arguments_for_beam and not arguments.command.is_job:
            raise UsageError(f"keymatch {arguments.command.name} does not know {arguments_for_beam[0]}")
        with _progress():
            outcome = arguments.command.execute(arguments)
        describe = _describe_launch if "launch" in outcome else arguments.command.describe
        for line in describe(arguments, outcome):
            print(_printable(line))
    except (KeymatchError, OSError) as error:
        print(_printable(f"keymatch: error: {error}"), file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except KeyboardInterrupt:
        print("keymatch: interrupted; the same command resumes from the finished stages", file=sys.stderr)
        return _INTERRUPTED
    return 0


def _describe_launch(arguments: argparse.Namespace, outcome: dict[str, Any]) -> Iterator[str]:
    """For a job that was not waited for, and so has no `run.json` yet."""
    if outcome["launch"] == "submitted":
        yield f"Submitted {outcome['job']}. It is done when it has written {outcome['output']}/run.json."
    else:
        yield f"Dry run: the graph of {outcome['job']} is valid. Nothing was read, written or submitted."


def _printable(line: str) -> str:
    """Users' text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", line)


@contextlib.contextmanager
def _progress() -> Iterator[None]:
    # With any handler on the root logger, Beam installs none of its own, and so stays quiet.
    logging.getLogger().addHandler(logging.NullHandler())
    logger, lines = logging.getLogger("keymatch.progress"), ProgressLines()
    logger.setLevel(logging.DEBUG)
    logger.addHandler(lines)
    try:
        yield
    finally:
        logger.removeHandler(lines)
        lines.end_line()
