"""Each function's parameters, as a dataclass that inherits the job's settings. Type checkers read them from here.

A setting is named again only where Python takes more than the command line does, such as a table in place of a file.
"""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from keymatch.schemas.settings.concepts import ConceptFiles, ConceptSettings
from keymatch.schemas.settings.ingest import IngestSettings
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.options import Settings, option
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.settings.subtopics import SubtopicSettings
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings

# mypy: disable-error-code="assignment"


class ArrowStream(Protocol):
    """An Arrow table or column, or a frame or series of pandas or Polars."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Location: TypeAlias = str | os.PathLike[str]
Rows: TypeAlias = Location | ArrowStream | Sequence[Any] | Mapping[Any, Any]


@dataclass(frozen=True, kw_only=True)
class _Common(ReadSettings):
    id_column: str | Sequence[str] = ()
    text_column: str | Sequence[str] = ()
    output: Location | None = option(None, "keep the result in this folder, as the command does")
    overwrite: bool = option(False, "replace a result that is there already")
    beam_options: Sequence[str] = option((), 'such as ["--runner=FlinkRunner"]')


@dataclass(frozen=True, kw_only=True)
class Match(_Common, KeepSettings, PaperSettings, SearchSettings, LinkSettings):
    documents: Rows = dataclasses.field(kw_only=False)
    abstracts: Rows = dataclasses.field(kw_only=False)
    pinned: Rows | None = None
    forbidden: Rows | None = None
    black_list: Rows | None = None
    keep: str | Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Audit(_Common, KeepSettings, SearchSettings, AuditSettings):
    documents: Rows = dataclasses.field(kw_only=False)
    abstracts: Rows | None = dataclasses.field(default=None, kw_only=False)
    links: Rows | None = None
    pinned: Rows | None = None
    forbidden: Rows | None = None
    keep: str | Sequence[str] = ()


@dataclass(frozen=True)
class _Store:
    store: Location


@dataclass(frozen=True, kw_only=True)
class Ingest(_Common, KeepSettings, SearchSettings, LinkSettings, IngestSettings, _Store):
    documents: Rows | None = dataclasses.field(default=None, kw_only=False)
    abstracts: Rows | None = dataclasses.field(default=None, kw_only=False)
    pinned: Location | None = None
    forbidden: Location | None = None
    keep: str | Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Concepts(_Common, ConceptFiles, ConceptSettings):
    documents: Rows = dataclasses.field(kw_only=False)
    frequencies: Location | None = None
    stop_words: Rows | None = None
    black_list: Rows | None = None
    white_list: Rows | None = None


@dataclass(frozen=True, kw_only=True)
class Summarize(_Common, ScoreSettings, SummarySettings):
    documents: Rows = dataclasses.field(kw_only=False)
    frequencies: Location | None = None


@dataclass(frozen=True, kw_only=True)
class Subtopics(_Common, SubtopicSettings):
    queries: Rows | None = dataclasses.field(default=None, kw_only=False)
    documents: Rows | None = dataclasses.field(default=None, kw_only=False)
    query: None = dataclasses.field(default=None, init=False)
    suggestions: Rows | None = None
    dimensions: Rows | None = None


def help_of(signature: type[Settings]) -> dict[str, str]:
    """Each keyword's help, from the group that declares it."""
    groups = [group for group in signature.__mro__ if dataclasses.is_dataclass(group)]
    declared = {field.name: field.metadata["help"] for g in groups for field in dataclasses.fields(g) if field.metadata}
    return {field.name: declared[field.name] for field in dataclasses.fields(signature) if field.init and field.kw_only}
