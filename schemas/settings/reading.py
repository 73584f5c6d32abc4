"""What to read, and how."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.options import Settings, flag, option

# Where a table's ids come from, if not from one column.
BY_PLACE, BY_RECORD = "(place)", "(record)"
SIDES = ("document", "abstract", "query")
REJECTED_SHARE, REJECTED_RECORDS = 0.1, 3


@dataclass(frozen=True)
class Collection:
    """One input of a job."""

    side: str  # one of SIDES
    location: str  # a file, folder or glob on a disk or an object store
    group_column: str | None = None
    # Carried into the tables "texts" and "catalog" as strings; null where the input lacks them.
    extra_columns: tuple[str, ...] = ()
    # One of `extra_columns`: an id may recur under different values of it.
    unique_within: str | None = None
    # Of the location's files, read only those with these paths.
    only_files: tuple[str, ...] | None = None
    may_be_empty: bool = False
    # More files will follow, so a record's id may not depend on its place or on other records.
    is_delivery: bool = False
    # The job reports each record that has no text, so any number of them is tolerated.
    may_lack_texts: bool = False
    # The job works on the text alone, so a title does not make a record.
    needs_text: bool = False
    # The same files are also the abstracts, so their abstract column is no stand-in for a missing body.
    holds_abstracts: bool = False
    # The same rows are also the documents. Their fields would confirm any abstract, so they are left out.
    holds_documents: bool = False
    # Each line is a sentence, so taking markup out must neither join, split nor empty one.
    keeps_lines: bool = False
    # The columns to copy into the result.
    kept_columns: tuple[str, ...] = ()
    # ReadSettings fills these in; what stays None is found in each file.
    id_column: str | None = None
    text_column: str | None = None
    encoding: str | None = None


def read_together(collections: Sequence[Collection]) -> list[Collection]:
    """All the inputs of a job, each with what follows from the others."""
    locations = {one.side: one.location for one in collections}
    if "abstract" not in locations:
        return [dataclasses.replace(one, needs_text=True) for one in collections]
    if locations["abstract"] != locations.get("document"):
        return list(collections)
    may_lack_texts = any(one.may_lack_texts for one in collections)
    return [
        dataclasses.replace(
            one,
            holds_abstracts=one.side == "document",
            holds_documents=one.side == "abstract",
            may_lack_texts=may_lack_texts,
        )
        for one in collections
    ]


@dataclass(frozen=True, kw_only=True)
class ReadSettings(Settings):
    id_column: tuple[str, ...] = option(
        (), "column of the ids; document=NAME or abstract=NAME for one side (default: found by name)", metavar="NAME"
    )
    text_column: tuple[str, ...] = option(
        (), "column of the texts; document=NAME or abstract=NAME for one side (default: found by name)", metavar="NAME"
    )
    language: str | None = option(None, "language of all texts, such as en or fr (default: detected)", metavar="CODE")
    encoding: str | None = option(None, "encoding of text files, such as cp1250 (default: detected)", metavar="NAME")
    max_rejected: float | None = option(
        None,
        f"fail if a larger share of a side is rejected (default: {REJECTED_SHARE}, or {REJECTED_RECORDS} records)",
        minimum=0,
        maximum=1,
        metavar="SHARE",
    )
    strict: bool = option(False, "fail on the first bad record")

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UsageError(f"--encoding {self.encoding} is not a known encoding") from None

    def applied_to(self, collection: Collection) -> Collection:
        return dataclasses.replace(
            collection,
            id_column=collection.id_column or self._column("id_column", collection.side),
            text_column=collection.text_column or self._column("text_column", collection.side),
            encoding=collection.encoding or self.encoding,
        )

    def _column(self, setting: str, side: str) -> str | None:
        """One bare name serves every side; two are the documents' and the abstracts'."""
        by_side, bare = dict[str, str](), []
        for value in getattr(self, setting):
            prefix, _, name = value.partition("=")
            if name and prefix.removesuffix("s") in SIDES:
                if by_side.setdefault(prefix.removesuffix("s"), name) != name:
                    raise UsageError(f"{flag(setting)} names two columns for one side; it takes one")
            else:
                bare.append(value)
        if len(bare) > 2:
            raise UsageError(f"{flag(setting)} is given {len(bare)} times, but there are at most two sides")
        return by_side.get(side) or (bare[-1 if side == "abstract" else 0] if bare else None)

    def tolerated_rejects(self, records: int) -> float:
        if self.max_rejected is None:
            return max(REJECTED_SHARE * records, REJECTED_RECORDS)
        return self.max_rejected * records
