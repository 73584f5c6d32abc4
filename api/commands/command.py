"""What a command declares."""

import argparse
import dataclasses
import typing
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from keymatch.schemas.settings.options import Settings, flag
from keymatch.schemas.settings.running import Run

Group = TypeVar("Group", bound=Settings)


@dataclasses.dataclass(frozen=True)
class Command:
    name: str
    purpose: str
    example: str
    # Positional arguments and their help.
    inputs: dict[str, str]
    settings: Sequence[type[Settings]]
    # Does the work, and returns its outcome as JSON values: `run.json`, for a job.
    execute: Callable[[argparse.Namespace], dict[str, Any]]
    # The lines that tell a person that outcome.
    describe: Callable[[argparse.Namespace, dict[str, Any]], Iterable[str]]
    # A job takes -o, --overwrite and Beam's options.
    is_job: bool = True
    # The inputs that may be left out, and are then None.
    optional_inputs: Sequence[str] = ()


def add_options(parser: argparse.ArgumentParser, group: type[Settings]) -> None:
    for field in dataclasses.fields(group):
        kind = (typing.get_args(field.type) or (field.type,))[0]
        text = field.metadata["help"]
        if kind is bool:
            action: Any = "store_true" if field.default is False else argparse.BooleanOptionalAction
            parser.add_argument(flag(field.name), action=action, default=argparse.SUPPRESS, help=text)
            continue
        parser.add_argument(
            *["-o"] * (field.name == "output"),
            flag(field.name),
            type=kind,
            action="append" if typing.get_origin(field.type) is tuple else "store",
            choices=field.metadata["choices"] or None,
            metavar=field.metadata["metavar"] or {int: "N", float: "X"}.get(kind),
            default=argparse.SUPPRESS,
            help=text if field.default in (None, ()) else f"{text} (default: {field.default})",
        )


def settings_from(arguments: argparse.Namespace, group: type[Group]) -> Group:
    given = {
        field.name: getattr(arguments, field.name) for field in dataclasses.fields(group) if field.name in arguments
    }
    return group(**{name: tuple(value) if isinstance(value, list) else value for name, value in given.items()})


def run_from(arguments: argparse.Namespace) -> Run:
    return Run(arguments.output, arguments.overwrite, tuple(arguments.beam_arguments))
