"""Settings of `keymatch evaluate`."""

from dataclasses import dataclass

from keymatch.schemas.settings.options import Settings, option


@dataclass(frozen=True, kw_only=True)
class EvaluateSettings(Settings):
    gold: str | None = option(None, "table of the right answers", metavar="FILE")
    grid: str | None = option(None, "summarize: write all terms × scorers as a table and a heat map", metavar="FOLDER")
    hierarchy: str | None = option(None, "subtopics: judgments of parent-child pairs", metavar="FILE")
