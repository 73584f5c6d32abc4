"""What to read, and how."""

from dataclasses import dataclass

from keymatch.schemas.settings.options import Settings, option


@dataclass(frozen=True)
class Collection:
    """One input of a job."""

    side: str  # "document", "abstract" or "query"
    location: str  # a file, folder or glob on any Beam file system
    group_column: str | None = None
    # Carried into the tables "texts" and "catalog" as strings; null where the input lacks them.
    extra_columns: tuple[str, ...] = ()
    # One of `extra_columns`: an id may recur under different values of it.
    unique_within: str | None = None


@dataclass(frozen=True, kw_only=True)
class ReadSettings(Settings):
    language: str | None = option(None, "language of all texts, such as en or fr (default: detected)", metavar="CODE")
