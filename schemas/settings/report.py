"""Settings of `keymatch report`."""

from dataclasses import dataclass

from keymatch.schemas.settings.options import Settings, option

PAIRS_SHOWN, TEXTS_SHOWN = 1000, 200


@dataclass(frozen=True, kw_only=True)
class ReportSettings(Settings):
    output: str | None = option(None, "where to write the page (default: OUT/report.html)", metavar="FILE")
    limit: int | None = option(
        None,
        f"how many to show (default: {PAIRS_SHOWN} pairs, or {TEXTS_SHOWN} documents or queries)",
        minimum=1,
        maximum=10_000,
    )
    only: tuple[str, ...] = option((), "show only this document, abstract or query; may be repeated", metavar="ID")
    documents: str | None = option(None, "where the run's documents are now", metavar="PATH")
    abstracts: str | None = option(None, "where the run's abstracts are now", metavar="PATH")
    store: str | None = option(None, "ingest: where the store is now", metavar="PATH")
    allow_changed: bool = option(False, "show the texts as they are now, though they have changed since the run")
    no_texts: bool = option(False, "do not read the inputs; show only what the result's tables hold")


def expected_wrong(links: float) -> str:
    """`expected_wrong_matches`, as the command and the report put it."""
    return f"about {links:,.0f}" if links >= 1 else "fewer than 1"
