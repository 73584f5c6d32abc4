"""Which of the input's columns `match`, `audit` and `ingest` copy into their tables."""

import re
from dataclasses import dataclass

from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.options import Settings, option

_SIDES = "document", "abstract"
_OWN_COLUMNS = "id", "title", "source"


def output_name(column: str) -> str:
    """In snake case, to follow `document_` or `abstract_`. Scopus has a "Source", and so has keymatch."""
    name = "_".join(re.split(r"[\s!-/:-@\[-`{-~]+|(?<=[a-z])(?=[A-Z][a-z])", column)).strip("_").lower()
    return f"kept_{name}" if name in _OWN_COLUMNS else name


@dataclass(frozen=True, kw_only=True)
class KeepSettings(Settings):
    keep: tuple[str, ...] = option(
        (),
        "copy this column into the result; document=NAME or abstract=NAME for one side; may be repeated",
        metavar="NAME",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for side in _SIDES:
            self.columns_of(side)

    def columns_of(self, side: str) -> tuple[str, ...]:
        columns: dict[str, str] = {}
        for value in self.keep:
            prefix, is_sided, column = value.partition("=")
            if not is_sided or prefix.removesuffix("s") not in _SIDES:
                column = value
            elif prefix.removesuffix("s") != side:
                continue
            if not (name := output_name(column)):
                raise UsageError(f"--keep {value!r} needs a column whose name has a letter or a digit")
            if columns.setdefault(name, column).casefold() != column.casefold():
                raise UsageError(f"--keep: {columns[name]!r} and {column!r} would both become {side}_{name}")
        return tuple(columns.values())
