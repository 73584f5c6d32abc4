"""`--settings FILE`: a command's options from TOML."""

import argparse
import dataclasses
import os
import tomllib
from typing import Any

from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.options import checked, is_path, option


@dataclasses.dataclass(frozen=True)
class _JobKeys:
    output: str | None = option(None, "as -o", metavar="OUT")
    beam_options: tuple[str, ...] = option((), "Beam's options")


def apply_settings_file(arguments: argparse.Namespace) -> None:
    """Fills in what the command line has not given."""
    command, path = arguments.command, arguments.settings
    groups = [*command.settings, *[_JobKeys] * command.is_job]
    fields = {field.name: field for group in groups for field in dataclasses.fields(group)}
    for key, value in _load(path).items():
        if (field := fields.get(key.replace("-", "_"))) is None:
            raise UsageError(f"{path}: keymatch {command.name} has no setting {key!r}")
        try:
            value = checked(field, value)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        if is_path(field) and value and "://" not in value:
            value = os.path.join(os.path.dirname(path), os.path.expanduser(value))
        if field.name == "beam_options":  # Of two values, Beam takes the later.
            arguments.beam_arguments = [*value, *arguments.beam_arguments]
        elif getattr(arguments, field.name, None) is None:
            setattr(arguments, field.name, value)


def _load(path: str) -> dict[str, Any]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except (OSError, ValueError) as error:
        raise UsageError(f"--settings {path}: {getattr(error, 'strerror', error)}") from None
