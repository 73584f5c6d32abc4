"""Settings of `keymatch concepts`."""

from dataclasses import dataclass

from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.options import Settings, option


@dataclass(frozen=True, kw_only=True)
class ConceptSettings(Settings):
    top: int = option(15, "concepts per document", minimum=1, maximum=1000)
    min_words: int = option(1, "fewest words in a concept", minimum=1, maximum=8)
    max_words: int = option(5, "most words in a concept", minimum=1, maximum=8)
    pattern: str | None = option(
        None, "parts of speech of a concept, such as '<ADJECTIVE>*<NOUN>+' (default: noun phrases)", metavar="TAGS"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_words > self.max_words:
            raise UsageError(f"--min-words {self.min_words} is more than --max-words {self.max_words}")


@dataclass(frozen=True, kw_only=True)
class ConceptFiles(Settings):
    frequencies: str | None = option(
        None, "an earlier run's output, as the background corpus (default: the documents themselves)", metavar="OUT"
    )
    stop_words: str | None = option(None, "more words that end a phrase, one per line", metavar="FILE")
    black_list: str | None = option(None, "words and phrases that no concept contains, one per line", metavar="FILE")
    white_list: str | None = option(None, "phrases that come first wherever they occur, one per line", metavar="FILE")
