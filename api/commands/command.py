"""What a command declares."""

import argparse
import dataclasses
import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from keymatch.schemas.settings.options import Group, Settings, flag, is_path, is_repeated, kind_of, settings_of
from keymatch.schemas.settings.reading import BY_PLACE, BY_RECORD, SIDES
from keymatch.schemas.settings.running import Run

_HEADINGS = {
    "KeepSettings": "the result",
    "LinkSettings": "choosing links",
    "SearchSettings": "finding candidates",
    "ReadSettings": "reading the input",
    "PaperSettings": "the DEFT 2011 system",
    "ConceptFiles": "background corpus and word lists",
    "ScoreSettings": "scoring",
}
# Beside the paths, the settings that say what the input is.
_INPUT_SETTINGS = ("query", "group_by")
_OUTPUT_SETTINGS = ("output", "grid", "xlsx")
_ID_SOURCES: dict[str | None, str] = {
    BY_PLACE: "file and position, since no column is complete and unique",
    BY_RECORD: "each record's first identifier, or else a digest of it",
}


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


class OneInput(argparse.Action):
    """Refuses what would lose an input in silence: a second value, or the empty one of an unset shell variable."""

    def __call__(self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, *_: Any) -> None:
        if value == "":
            raise argparse.ArgumentError(self, "its value is empty")
        if (earlier := getattr(given, self.dest, None)) not in (None, value):
            advice = "; for several, give a file of QUERIES" if self.dest == "query" else ""
            raise argparse.ArgumentError(self, f"takes one value, and was given {earlier!r} and {value!r}{advice}")
        setattr(given, self.dest, value)


def add_options(parser: argparse.ArgumentParser, group: type[Settings]) -> None:
    section = parser.add_argument_group(_HEADINGS.get(group.__name__, "settings"))
    for field in dataclasses.fields(group):
        kind = kind_of(field)
        text = field.metadata["help"]
        if kind is bool:
            # The form with --no- can undo a settings file.
            action: Any = "store_true" if field.name.startswith("no_") else argparse.BooleanOptionalAction
            section.add_argument(flag(field.name), action=action, default=argparse.SUPPRESS, help=text)
            continue
        is_input = field.name in _INPUT_SETTINGS or (is_path(field) and field.name not in _OUTPUT_SETTINGS)
        section.add_argument(
            *["-o"] * (field.name == "output"),
            flag(field.name),
            type=kind,
            action="append" if is_repeated(field) else OneInput if is_input else "store",
            choices=field.metadata["choices"] or None,
            metavar=field.metadata["metavar"] or {int: "N", float: "X"}.get(kind),
            default=argparse.SUPPRESS,
            help=text if field.default in (None, ()) else f"{text} (default: {field.default})",
        )


def settings_from(arguments: argparse.Namespace, group: type[Group]) -> Group:
    return settings_of(group, vars(arguments))


def run_from(arguments: argparse.Namespace) -> Run:
    return Run(arguments.output, arguments.overwrite, tuple(arguments.beam_arguments))


def _describe_columns(side: str, taken: Sequence[dict[str, str | None]]) -> Iterable[str]:
    """What reading has decided by itself."""
    if sources := dict.fromkeys(_ID_SOURCES.get(one["id"], f"the column {one['id']!r}") for one in taken):
        yield f"{side.title()} ids: {'; '.join(sources)}. To choose: --id-column {side}=NAME"
    if any(one["text"] is None for one in taken):
        yield f"{side.title()} texts: a table has only titles. To name a column: --text-column {side}=NAME"


def describe_output(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterable[str]:
    """A job's last lines: what it did not use, and where to go from here."""
    folder = shlex.quote(arguments.output)
    for side in SIDES:
        yield from _describe_columns(side, manifest.get(f"{side}_columns", []))
    if rejected := manifest["tables"]["rejects"]:
        yield f"Records not used: {rejected:,}. To see why: keymatch show {folder} rejects"
    yield f"Tables are in {arguments.output}. Next: keymatch show {folder}, or keymatch report {folder}"
