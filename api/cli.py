"""The `keymatch` command."""

import argparse
import contextlib
import json
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from keymatch.commands import COMMANDS
from keymatch.commands.command import Command, OneInput, add_options
from keymatch.progress import progress_shown
from keymatch.schemas.errors import KeymatchError, UsageError
from keymatch.settings_file import apply_settings_file
from keymatch.terminal import printable

_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Version(argparse.Action):
    """Looks the version up only when asked, which keeps help quick."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("keymatch", version("keymatch"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="keymatch", description="Works out which abstract belongs to which document.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", prog="keymatch")
    for command in COMMANDS:
        options = commands.add_parser(
            command.name,
            help=command.purpose,
            usage=_usage(command),
            description=command.purpose,
            epilog=f"example:\n  {command.example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        options.set_defaults(command=command, parser=options)
        for name, text in command.inputs.items():
            count = "?" if name in command.optional_inputs else None
            options.add_argument(name, nargs=count, metavar=name.upper(), help=text)
        if command.is_job:
            options.add_argument("-o", "--output", metavar="OUT", help="folder for the result (required)")
            options.add_argument("--overwrite", action="store_true", help="replace a result that is there already")
        options.add_argument(
            "--settings", action=OneInput, metavar="FILE", help="TOML file of settings; the command line wins"
        )
        options.add_argument("-q", "--quiet", action="store_true", help="print no progress and no summary")
        options.add_argument("--json", action="store_true", help="print the outcome as JSON")
        for group in command.settings:
            add_options(options, group)
    return parser


def _usage(command: Command) -> str:
    inputs = [f"[{name.upper()}]" if name in command.optional_inputs else name.upper() for name in command.inputs]
    return " ".join(["%(prog)s", *inputs, "-o OUT [options] [Beam's options]" if command.is_job else "[options]"])


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Options may stand between the inputs, which only a command's own parser can allow."""
    arguments, unknown = build_parser().parse_known_args(argv)
    if unknown and "--" not in argv:  # Parsing in any order would lose what "--" means.
        arguments, unknown = arguments.parser.parse_known_intermixed_args(
            argv[argv.index(arguments.command.name) + 1 :]
        )
    arguments.beam_arguments = unknown
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        if arguments.beam_arguments and not arguments.command.is_job:
            raise UsageError(f"keymatch {arguments.command.name} does not know {arguments.beam_arguments[0]}")
        if arguments.settings is not None:
            apply_settings_file(arguments)
        if arguments.command.is_job and arguments.output is None:
            raise UsageError(f"keymatch {arguments.command.name} needs -o OUT")
        # With any handler on the root logger, Beam installs none of its own, and so stays quiet.
        logging.getLogger().addHandler(logging.NullHandler())
        with progress_shown() if arguments.command.is_job and not arguments.quiet else contextlib.nullcontext():
            outcome = arguments.command.execute(arguments)
        if arguments.json:
            print(json.dumps(outcome, indent=2, default=str))
        elif not arguments.quiet:
            describe = _describe_launch if "launch" in outcome else arguments.command.describe
            for line in describe(arguments, outcome):
                print(printable(line))
        sys.stdout.flush()
    except BrokenPipeError:  # as in `keymatch show OUT --csv | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (KeymatchError, OSError) as error:
        print(printable(f"keymatch: error: {error}"), file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except KeyboardInterrupt:
        print("keymatch: interrupted; the same command resumes from the finished stages", file=sys.stderr)
        return _INTERRUPTED
    return 0


def _describe_launch(arguments: argparse.Namespace, outcome: dict[str, Any]) -> Iterator[str]:
    """For a job that was not waited for, and so has no `run.json` yet."""
    if outcome["launch"] == "submitted":
        name = f" as Dataflow job {outcome['job_id']}" if "job_id" in outcome else ""
        yield f"Submitted {outcome['job']}{name}. It is done when it has written {outcome['output']}/run.json."
    else:
        yield f"Dry run: the graph of {outcome['job']} is valid. Nothing was read, written or submitted."
