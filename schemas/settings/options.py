"""How a setting is declared. The command line builds its options from these declarations."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from keymatch.schemas.errors import UsageError


def option(
    default: Any,
    help: str,
    *,
    choices: Sequence[str] = (),
    minimum: float = -math.inf,
    maximum: float = math.inf,
    metavar: str | None = None,
) -> Any:
    """A dataclass field with its help text and allowed values."""
    metadata = {"help": help, "choices": choices, "range": (minimum, maximum), "metavar": metavar}
    return dataclasses.field(default=default, metadata=metadata)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Checks each field against its declaration."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, choices = getattr(self, field.name), field.metadata["choices"]
            low, high = field.metadata["range"]
            if value is not None and choices and value not in choices:
                raise UsageError(f"{flag(field.name)} must be one of {', '.join(choices)}, not {value!r}")
            if isinstance(value, int | float) and not low <= value <= high:
                allowed = f"at least {low}" if high == math.inf else f"between {low} and {high}"
                raise UsageError(f"{flag(field.name)} must be {allowed}, not {value}")
