"""Authors, years and DOIs as they are written → one spelling of each."""

import datetime
import re
import urllib.parse
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk

_MONTH = r"[^\W\d]{3,9}\.?"
_FULL_YEAR = re.compile(r"(?<!\d)(1[4-9]\d\d|20\d\d)(?:[01]\d(?:[0-3]\d(?:\d{6})?)?)?(?!\d)")
# As a spreadsheet shortens a date: 3/15/21, 15.03.21, 15-Mar-21, Mar-21.
_SHORT_YEAR = re.compile(
    rf"(?:\d\d?[/.]\d\d?[/.]|(?:\d\d?[- ])?{_MONTH}-|\d\d? {_MONTH} )(\d\d)(?: [\d:]+(?: [AP]M)?)?"
)
_MILLISECONDS = re.compile(r"-?\d{11,13}")  # since 1970, as pandas writes a date in JSON
_LAST_SHORT_YEAR, _LONGEST_DATE = 49, 200
_DOI = r"(?P<doi>10\.\d{4,9}(?:\.\d+)*/\S*[^\s.,;\"'\]}])"
_NAME_PARTS = (("family", "given"), ("lastName", "firstName"), ("last_name", "first_name"), ("familyName", "givenName"))
_WHOLE_NAMES = ("name", "display_name", "full_name", "literal", "author")


def joined_names(people: Any) -> Any:
    """Of a list of names, or of objects that have a name or its parts. A single value stays as it is."""
    if not isinstance(people, list):
        return name_of(people) if isinstance(people, dict) else people
    return "; ".join(filter(None, map(name_of, people)))


def is_person(value: Any) -> bool:
    return isinstance(value, dict) and "text" not in value and not value.keys().isdisjoint(("family", *_WHOLE_NAMES))


def name_of(person: Any) -> str | None:
    if isinstance(person, list):
        return " ".join(filter(None, map(name_of, person)))
    if not isinstance(person, dict):
        return None if person is None else " ".join(str(person).split())
    for parts in _NAME_PARTS:
        if person.get(parts[0]):
            return ", ".join(str(person[part]) for part in parts if person.get(part))
    whole = next((person[key] for key in _WHOLE_NAMES if person.get(key)), None)
    return name_of(whole or [part for part in person.values() if isinstance(part, str | int | float)])


def clean_authors(authors: pa.ChunkedArray) -> pa.Array:
    """Names between "; ", also where bars or line breaks have separated them."""
    names = one_chunk(authors).cast(pa.string())
    is_untidy = pc.match_substring_regex(names, r"[|\r\n]|;[^ ]|; [\s;]|\s;").fill_null(False)
    if is_untidy.true_count:
        tidied = pc.replace_substring_regex(names.filter(is_untidy), r"\s*[;|\r\n][\s;|]*", "; ")
        names = pc.replace_with_mask(names, is_untidy, tidied)
    names = pc.utf8_trim(names, "; \t")
    return pc.if_else(pc.equal(names, ""), None, names)


def years_of(dates: pa.ChunkedArray) -> pa.Array:
    encoded = one_chunk(dates).dictionary_encode()
    return pa.array(map(_year, encoded.dictionary.to_pylist()), pa.int16()).take(encoded.indices)


def _year(date: str) -> int | None:
    date = date[:_LONGEST_DATE].strip()
    if _MILLISECONDS.fullmatch(date):
        return (datetime.date(1970, 1, 1) + datetime.timedelta(milliseconds=int(date))).year
    if found := _FULL_YEAR.search(date):
        return int(found[1])
    if found := _SHORT_YEAR.fullmatch(date):
        return int(found[1]) + (1900 if int(found[1]) > _LAST_SHORT_YEAR else 2000)
    return None


def clean_dois(cells: pa.ChunkedArray) -> pa.Array:
    """The first DOI in each cell, in lower case and without the address of a resolver."""
    dois = one_chunk(cells).cast(pa.string())
    is_escaped = pc.match_substring(dois, "%").fill_null(False)
    if is_escaped.true_count:
        plain = map(urllib.parse.unquote, dois.filter(is_escaped).to_pylist())
        dois = pc.replace_with_mask(dois, is_escaped, pa.array(plain, pa.string()))
    return pc.struct_field(pc.extract_regex(pc.ascii_lower(dois), _DOI), "doi")
