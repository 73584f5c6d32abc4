"""Finds the wanted columns among a file's own, in any letter case."""

import dataclasses
import functools
import re
from collections.abc import Iterable, Sequence

from keymatch.formats import column_names
from keymatch.formats.records import UnreadableError
from keymatch.schemas.settings.reading import Collection
from keymatch.schemas.tables.corpus import KEPT

_MOST_LISTED, _LONGEST_NAME = 30, 1000
_BETWEEN = "\x1f"
# DSpace has a column for each language of a field: dc.title[en_US].
_LANGUAGE = re.compile(r"\[([a-z]{2,3}([_-]\w+)?|\*|)\]\s*$")
_NOT_THE_NAME = re.compile(r"^\W*(dc|dcterms|prism)[.:_]|[\W_]")


class MissingColumnError(UnreadableError):
    """What was taken for the header lacks a column that is needed."""


@dataclasses.dataclass(frozen=True)
class Wanted:
    role: str  # the column's name once it is read
    names: Sequence[Sequence[str]]  # in steps; two columns that fit one step are ambiguous
    is_required: bool = True
    advice: str = ""
    unless: str | None = None  # a role whose column makes this one optional
    is_usual: bool = False  # The names are not the user's, so "Author(s)" and "dc.title" fit too.
    goes_on_from: int | None = None  # From this step on, a column that fits does not end the search.


def wanted_in(collection: Collection) -> list[Wanted]:
    def main(role: str, given: str | None, usual: list[str], unless: str | None = None) -> Wanted:
        advice = f"; pass --{role}-column {collection.side}=NAME"
        if given:
            return Wanted(role, [[given]], advice=advice)
        return Wanted(role, [step.split() for step in usual], advice=advice, unless=unless, is_usual=role == "text")

    side, group = collection.side, collection.group_column
    texts = column_names.TEXTS.get(side, ["text"])
    texts = [step for step in texts if not (collection.holds_abstracts and step in column_names.NO_BODIES)]
    title, *fields = (
        Wanted(role, [[name] for name in names.split()], is_required=False, is_usual=True, goes_on_from=0)
        for role, names in column_names.FIELDS.items()
    )
    return [
        main("id", collection.id_column, column_names.IDS.get(side, ["id"])),
        title,
        main("text", collection.text_column, texts, unless=None if collection.needs_text else "title"),
        *fields,
        *([Wanted("group", [[group]])] if group else []),
        *(Wanted(name, [[name]], is_required=False) for name in collection.extra_columns),
        *(Wanted(KEPT + name, [[name]], is_required=False) for name in collection.kept_columns),
    ]


def wanted_in_files(collection: Collection) -> list[Wanted]:
    """With every column that could be the id, for `ids` to choose from."""
    ids, *others = wanted_in(collection)
    if not collection.id_column:
        names = [[name] for name in column_names.possible_ids(collection.side)]
        own = len(column_names.own_ids(collection.side))
        ids = dataclasses.replace(ids, names=names, is_required=False, is_usual=True, goes_on_from=own)
    return [ids, *others]


def label(role: str, name: str) -> str:
    """A column's name from when it is read until `roles.merged` makes one column of each role."""
    return f"{role}{_BETWEEN}{name}"


def role_of(label: str) -> str:
    return label.partition(_BETWEEN)[0]


def name_of(label: str) -> str:
    return label.partition(_BETWEEN)[2]


def choose(wanted: Iterable[Wanted], header: Sequence[str]) -> dict[str, int]:
    """Each role's best place in the header."""
    return by_role(choose_all(wanted, header))


def by_role(places: dict[str, int]) -> dict[str, int]:
    firsts: dict[str, int] = {}
    for one, place in places.items():
        firsts.setdefault(role_of(one), place)
    return firsts


def choose_all(wanted: Iterable[Wanted], header: Sequence[str]) -> dict[str, int]:
    """The place of each column that fits, by its `label`; a role's best comes first."""
    wanted, places = list(wanted), dict[str, int]()
    spellings: dict[tuple[int, str], list[int]] = {}
    for place, name in enumerate(header):
        for spelling in enumerate(_keys(name[:_LONGEST_NAME])):
            spellings.setdefault(spelling, []).append(place)
    for column in wanted:
        for step, names in enumerate(column.names):
            fitting = _fitting(column, names, header, spellings)
            places |= {label(column.role, header[place]): place for place in fitting}
            if fitting and (column.goes_on_from is None or step < column.goes_on_from):
                break
    roles = by_role(places)
    for column in wanted:
        if column.is_required and column.role not in roles and column.unless not in roles:
            raise MissingColumnError(f"it has no column {column.names[0][0]!r}; {listed(header)}{column.advice}")
    return places


def _fitting(
    column: Wanted, names: Sequence[str], header: Sequence[str], spellings: dict[tuple[int, str], list[int]]
) -> list[int]:
    def spelt(strictness: int) -> list[int]:
        keys = {_keys(name)[2 if strictness == 2 else 0] for name in names}
        return sorted(place for key in keys for place in spellings.get((strictness, key), ()))

    if names == ["id"] and len(column.names) > 1 and _is_web_of_science(header):
        return []
    plain = spelt(0)
    if len(names) == 1:
        plain = [place for place in plain if header[place] == names[0]] or plain
    if len(plain) > 1 and (column.is_required or (column.role == "id" and names == ["id"])):
        rivals = " or ".join(repr(header[place]) for place in plain)
        raise UnreadableError(f"the {column.role} may be {rivals}; {listed(header)}{column.advice}")
    if plain or not column.is_usual:
        return plain[:1] + [place for place in spelt(1) if _LANGUAGE.search(header[place]) and place not in plain]
    return spelt(2)


def _is_web_of_science(header: Sequence[str]) -> bool:
    """Its column ID holds keywords."""
    return "ID" in header and ("UT" in header or ("TI" in header and ("PT" in header or "DE" in header)))


def rank(places: Iterable[str]) -> int:
    """How surely these labels are those of records: from 1 for a title to 4 for an id and a text."""
    roles = set(map(role_of, places))
    return 1 + ("id" in roles) + 2 * ("text" in roles)


def is_beyond_doubt(wanted: Sequence[Wanted], places: dict[str, int]) -> bool:
    """Whether a row with these columns must be the header, and not a heading such as "Summary"."""
    return rank(places) == 4 or len(by_role(places)) > 2 or not any(column.is_usual for column in wanted)


def find_header(wanted: Sequence[Wanted], rows: Sequence[Sequence[str]]) -> tuple[int, dict[str, int]]:
    """The row that names the columns: a title may stand above it. Also the places, as from `choose_all`."""
    errors, doubtful, widest = [], [], 0
    for number, row in enumerate(rows):
        filled = sum(map(bool, row))
        try:
            places = choose_all(wanted, row)
        except MissingColumnError as error:
            errors.append((-min(filled, 2), number, error))
        except UnreadableError:
            if filled > widest:
                raise
        else:
            if is_beyond_doubt(wanted, places):
                return number, places
            if filled > widest or len(places) > 1:  # Else it is a record with a cell such as "Article".
                doubtful.append((-len(by_role(places)), -min(filled, 2), number, places))
        widest = max(widest, filled)
    if doubtful:
        return min(doubtful)[2:]
    raise min(errors)[2] if errors else MissingColumnError("it has no header")


def key_of(name: str) -> str:
    """The same for "Author(s)", "dc.authors" and "authors[en]"."""
    return _keys(name)[2]


def is_called(name: str, names: Iterable[str]) -> bool:
    return any(_keys(name)[0] == _keys(other)[0] for other in names)


@functools.lru_cache(maxsize=4096)
def _keys(name: str) -> tuple[str, str, str]:
    """Without case and separators; also without a language; also without a namespace and punctuation."""
    bare = _LANGUAGE.sub("", name).casefold()
    plain, in_any_language = (re.sub(r"[\s_\ufeff-]", "", one) for one in (name.casefold(), bare))
    return plain, in_any_language, _NOT_THE_NAME.sub("", bare)


def listed(header: Sequence[str]) -> str:
    names = [repr(name[:40]) for name in header if name]
    return "its columns are " + ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
