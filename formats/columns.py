"""Finds the wanted columns among a file's own, in any letter case."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from keymatch.formats.records import UnreadableError
from keymatch.schemas.settings.reading import Collection
from keymatch.schemas.tables.corpus import KEPT

# The names of a list's first entry are tried first; two columns that fit one entry are ambiguous.
_OTHER_IDS = ["doc_id paper_id article_id source_id record_id identifier uid", "doi pmid pmcid arxiv_id key", "url"]
_IDS = {
    "document": ["id", "document_id", *_OTHER_IDS, "abstract_id"],
    "abstract": ["id", "abstract_id", *_OTHER_IDS, "document_id"],
    "query": ["id", "query_id qid topic_id"],
}
_ABSTRACTS = ["abstract abstract_text abstract_note", "summary"]
_TEXTS = {
    "document": ["text", "body full_text body_text content contents", "document article", *_ABSTRACTS, "snippet"],
    "abstract": [*_ABSTRACTS, "text", "content contents description"],
    "query": ["query", "text"],
}
_MOST_LISTED, _LONGEST_NAME = 30, 1000


class MissingColumnError(UnreadableError):
    """What was taken for the header lacks a column that is needed."""


@dataclass(frozen=True)
class Wanted:
    role: str  # the column's name once it is read
    names: Sequence[Sequence[str]]
    is_required: bool = True
    advice: str = ""
    unless: str | None = None  # a role whose column makes this one optional


def wanted_in(collection: Collection) -> list[Wanted]:
    def main(role: str, given: str | None, usual: list[str], unless: str | None = None) -> Wanted:
        names = [[given]] if given else [entry.split() for entry in usual]
        return Wanted(
            role, names, advice=f"; pass --{role}-column {collection.side}=NAME", unless=None if given else unless
        )

    side, group = collection.side, collection.group_column
    texts = [names for names in _TEXTS.get(side, ["text"]) if not (collection.holds_abstracts and names in _ABSTRACTS)]
    return [
        main("id", collection.id_column, _IDS.get(side, ["id"])),
        Wanted("title", [["title"]], is_required=False),
        main("text", collection.text_column, texts, unless=None if collection.needs_text else "title"),
        Wanted("language", [["lang"], ["language"]], is_required=False),
        Wanted("authors", [["authors"]], is_required=False),
        Wanted("year", [["year"]], is_required=False),
        Wanted("doi", [["doi"]], is_required=False),
        *([Wanted("group", [[group]])] if group else []),
        *(Wanted(name, [[name]], is_required=False) for name in collection.extra_columns),
        *(Wanted(KEPT + name, [[name]], is_required=False) for name in collection.kept_columns),
    ]


def choose(wanted: Iterable[Wanted], header: Sequence[str]) -> dict[str, int]:
    """Each role's place in the header."""
    keys, places = [_key(name[:_LONGEST_NAME]) for name in header], {}
    for column in wanted:
        for names in column.names:
            accepted = {_key(name) for name in names}
            fitting = [place for place, key in enumerate(keys) if key in accepted]
            if len(names) == 1:
                fitting = [place for place in fitting if header[place] == names[0]] or fitting
            if len(fitting) > 1 and column.is_required:
                rivals = " or ".join(repr(header[place]) for place in fitting)
                raise UnreadableError(f"the {column.role} may be {rivals}; {_listed(header)}{column.advice}")
            if fitting:
                places[column.role] = fitting[0]
                break
        if column.is_required and column.role not in places and column.unless not in places:
            raise MissingColumnError(f"it has no column {column.names[0][0]!r}; {_listed(header)}{column.advice}")
    return places


def find_header(wanted: Sequence[Wanted], rows: Sequence[Sequence[str]]) -> tuple[int, dict[str, int]]:
    """The first of the rows that names the columns: a title may stand above it. Also each role's place."""
    errors = []
    for number, row in enumerate(rows):
        try:
            return number, choose(wanted, row)
        except MissingColumnError as error:
            errors.append((-min(sum(map(bool, row)), 2), number, error))
    raise min(errors)[2] if errors else MissingColumnError("it has no header")


@functools.lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return re.sub(r"[\s_\ufeff-]", "", name).casefold()


def _listed(header: Sequence[str]) -> str:
    names = [repr(name[:40]) for name in header if name]
    return "its columns are " + ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
