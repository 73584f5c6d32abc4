"""Settings of `match` and `audit`."""

import dataclasses
from dataclasses import dataclass

from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.options import Settings, flag, option


@dataclass(frozen=True)
class KxRules:
    """The steps of the paper's key-concept extractor."""

    max_words: int = 4
    min_doc: int = 4
    # KX's authors found that their threshold of 8 lets in too many phrases, and so did we.
    min_corpus: int = 50
    idf: bool = True
    length_weight: bool = True
    position_weight: bool = True
    subsumption: bool = True
    boosting: str = "copy"


# The two columns of the paper's table, plus corpus IDF: the number of key-concepts, and the rules.
PRESETS = {
    "deft-full": (60, KxRules()),
    "deft-short": (30, KxRules(length_weight=False, position_weight=False)),
}
DEFAULT_KEY_CONCEPTS = 200


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    """How candidate pairs are found."""

    group_by: str | None = option(
        None, "pair only within equal values of this column, such as a journal", metavar="COLUMN"
    )
    key_concepts: int | None = option(
        None,
        f"key-concepts per document (default: {DEFAULT_KEY_CONCEPTS}, or the preset's)",
        minimum=1,
        maximum=100_000,
    )
    model: str | None = option(
        None,
        "multilingual encoder for texts in different languages; needs the extra `languages`",
        metavar="NAME_OR_FOLDER",
    )
    index_megabytes: float = option(4096.0, "memory for the abstracts' index, per process", minimum=0.001, metavar="MB")


@dataclass(frozen=True, kw_only=True)
class PaperSettings(Settings):
    """The DEFT 2011 system. Each switch changes one step of the preset."""

    preset: str | None = option(
        None, "use the DEFT 2011 paper's system, for full or short articles", choices=[*PRESETS]
    )
    max_words: int | None = option(None, "preset: longest key-concept, in words", minimum=1, maximum=8)
    min_doc: int | None = option(None, "preset: accept a phrase that a document has this often (MinDoc)", minimum=1)
    min_corpus: int | None = option(
        None, "preset: accept a phrase that the corpus has this often (MinCorpus)", minimum=1
    )
    black_list: str | None = option(None, "preset: words and phrases that are no concepts, one a line", metavar="FILE")
    idf: bool | None = option(None, "preset: multiply by corpus IDF")
    length_weight: bool | None = option(None, "preset: multiply by the number of words")
    position_weight: bool | None = option(None, "preset: favour concepts that occur early")
    subsumption: bool | None = option(None, "preset: a concept absorbs a weaker one that it contains")
    boosting: str | None = option(
        None, "preset: how a concept gains from a stronger one that it contains", choices=["none", "mean", "copy"]
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        given = [name for name, value in dataclasses.asdict(self).items() if value is not None]
        if given and self.preset is None:
            raise UsageError(f"{flag(given[0])} changes a step of the paper's system, so it needs --preset")

    @property
    def rules(self) -> KxRules | None:
        if self.preset is None:
            return None
        given = {field.name: getattr(self, field.name) for field in dataclasses.fields(KxRules)}
        return dataclasses.replace(PRESETS[self.preset][1], **{k: v for k, v in given.items() if v is not None})

    @property
    def key_concepts(self) -> int:
        return PRESETS[self.preset][0] if self.preset else DEFAULT_KEY_CONCEPTS


@dataclass(frozen=True, kw_only=True)
class DecisionSettings(Settings):
    """What a review has decided."""

    pinned: str | None = option(None, "table of pairs that must be linked", metavar="FILE")
    forbidden: str | None = option(None, "table of pairs that must not be linked", metavar="FILE")


@dataclass(frozen=True, kw_only=True)
class LinkSettings(DecisionSettings):
    """How links are chosen among the candidates."""

    complete: bool = option(False, "every item of the smaller side is known to have a partner")
    many_abstracts: bool = option(False, "a document may have several different abstracts or summaries")
    min_confidence: float | None = option(
        None,
        "link only pairs at least this likely (default: 0.5; with --complete, 0)",
        minimum=0,
        maximum=1,
        metavar="P",
    )
    selection: str | None = option(
        None, "best total, or best edge first (default: optimal; under a preset, local)", choices=["optimal", "local"]
    )

    @property
    def cut_off(self) -> float:
        if self.min_confidence is not None:
            return self.min_confidence
        return 0.0 if self.complete else 0.5


@dataclass(frozen=True, kw_only=True)
class AuditSettings(DecisionSettings):
    links: str | None = option(None, "table of the claimed pairs (default: equal ids)", metavar="FILE")
