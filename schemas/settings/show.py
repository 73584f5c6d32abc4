"""Settings of `keymatch show`."""

from dataclasses import dataclass

from keymatch.schemas.settings.options import Settings, option

ROWS_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class ShowSettings(Settings):
    csv: bool = option(False, "print CSV, in UTF-8")
    xlsx: str | None = option(None, "write a workbook with a sheet for each table, or for TABLE", metavar="FILE")
    limit: int | None = option(None, f"most rows (default: {ROWS_SHOWN}; all with --csv, --xlsx or --json)", minimum=0)
    columns: str | None = option(None, "only these columns, separated by commas", metavar="NAMES")
