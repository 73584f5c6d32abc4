"""Settings of `keymatch summarize`."""

from dataclasses import dataclass

from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.options import Settings, flag, option

TERM_KINDS = ("wf", "stems", "4gram_tok", "5gram_tok", "4gram_sent", "5gram_sent")
POSTER_SCORERS = (
    "av_all",
    "av_all_smooth",
    "av_selected",
    "av_selected_smooth",
    "luhn_orig",
    "luhn_weighted",
    "similarity",
)
SCORERS = (*POSTER_SCORERS, "location", "combined")
DEFAULT_SENTENCES = 5
_MOST = 2**31 - 1


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(Settings):
    sentence_per_line: bool = option(False, "take each line that is not blank as one sentence")
    terms: str = option("stems", "what counts as a term", choices=TERM_KINDS)
    scorer: str = option("combined", "how sentences are scored", choices=SCORERS)
    frequencies: str | None = option(
        None, "an earlier run's output, as the background corpus (default: the documents themselves)", metavar="OUT"
    )
    unknown_terms: str = option(
        "common", "weigh a term that the background lacks as if it were this", choices=("common", "rare")
    )
    selected_terms: int = option(40, "terms per document that av_selected and luhn use", minimum=1)
    smoothing: float | None = option(
        None, "added to the number of terms by the smooth scorers (default: the document's mean)", minimum=0
    )


@dataclass(frozen=True, kw_only=True)
class SummarySettings(Settings):
    sentences: int | None = option(
        None, f"sentences per summary (default: {DEFAULT_SENTENCES})", minimum=1, maximum=_MOST
    )
    words: int | None = option(None, "most words per summary", minimum=1, maximum=_MOST)
    ratio: float | None = option(None, "share of each document's sentences to keep", minimum=0, maximum=1)
    max_overlap: float = option(
        0.6, "most that two sentences of a summary may share of their stems; 1 allows repeats", minimum=0, maximum=1
    )
    keep_fragments: bool = option(
        False, "let headings, captions and the like into summaries, and any sentence open one"
    )
    by_rank: bool = option(False, "take the most relevant sentences, not those that make the best summary")
    top_terms: int = option(40, "terms per document in the terms table", minimum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        given = [flag(name) for name in ("sentences", "words", "ratio") if getattr(self, name) is not None]
        if len(given) > 1:
            raise UsageError(f"{' and '.join(given)} each set the summary's length; give one of them")
