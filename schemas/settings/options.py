"""How a setting is declared. The command line builds its options from these declarations."""

import dataclasses
import math
import numbers
import typing
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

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


Group = TypeVar("Group", bound=Settings)
_KINDS = {
    str: (str, "a string"),
    bool: (bool, "true or false"),
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
}


def settings_of(group: type[Group], given: Mapping[str, Any]) -> Group:
    """From those of the values that belong to the group."""
    fields = [field for field in dataclasses.fields(group) if field.name in given]
    return group(**{field.name: checked(field, given[field.name]) for field in fields})


def kind_of(field: dataclasses.Field[Any]) -> Any:
    """The type of the value, or of each value of a repeated setting."""
    return (typing.get_args(field.type) or (field.type,))[0]


def is_repeated(field: dataclasses.Field[Any]) -> bool:
    return typing.get_origin(field.type) is tuple


def is_path(field: dataclasses.Field[Any]) -> bool:
    return field.metadata["metavar"] in ("FILE", "FOLDER", "OUT", "PATH")


def checked(field: dataclasses.Field[Any], value: Any) -> Any:
    """The value in the field's own type. None stands for the default."""
    if value is None:
        return field.default
    kind = kind_of(field)
    accepted, wording = _KINDS[kind]
    values = value if is_repeated(field) and isinstance(value, list | tuple) else [value]
    if not all(isinstance(one, accepted) and isinstance(one, bool) == (kind is bool) for one in values):
        raise UsageError(f"{flag(field.name)} must be {wording}, not {value!r:.60}")
    return tuple(map(kind, values)) if is_repeated(field) else kind(value)
