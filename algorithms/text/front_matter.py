"""Tells a paper's title from the lines around it: the venue, the byline, affiliations and addresses."""

import re
from collections.abc import Sequence

from keymatch.algorithms.text.notices import plain_words

_ADDRESS = re.compile(r"\S*@\S+|(?:https?://|www\.)\S+")
# For RE2 as well.
ORGANIZATION = (
    r"\b(?:Univ(?:ersit[yéäàaeiy]|ersida|\.)|Institu[t]|Istituto|D[eé]part[ae]?ment|Dept\b|Dipartimento|Laborat(?:o|ó)"
    r"|Fa[ck]ult|School of|College|Hospital|Hôpital|Klinik|Cent(?:er|re|ro) (?:for|of|de)|Division of"
    r"|Academy of|Hochschule"
    r"|Research (?:Cent|Group|Unit|Lab)|CNRS|[Cc]edex)|[Уу]ниверситет|[Ии]нститут|大学|大學|研究所|대학교"
)
_ORGANIZATION = re.compile(ORGANIZATION)
_VENUE = re.compile(
    r"^\W*(?:(?:In )?Proceedings of|Actes d|Journal of|Preprint|Published|Submitted|Accepted|Received|Available online"
    r"|Contents lists|[Jj]ournal homepage|(?:Research|Original|Review) (?:Article|Paper|Research)\W*$"
    r"|!?c (?:\d{4}|[A-Z]{2}))"
    r"|Open Access\W*$|©|\bc (?:19|20)\d\d [A-Z]|\b(?:pages|pp\.|[Vv]ol(?:\.|ume)) ?\d|\b(?:DOI|doi|ISSN|ISBN|arXiv)\b"
    r"|\((?:19|20)\d\d\),? \d|\b(?:19|20)\d\d, .*\d\d? ?[-–] ?\d"
)
_OPENS_BODY = re.compile(
    r"(?i)\W*(?:1\W*|I\W+)?(?:abstract|summary|résumé|resumen|resumo|zusammenfassung|introduction|background|einleitung"
    r"|аннотация|摘要|key.?words)(?![^\W_])"
)
_NAME = r"[A-ZÀ-ÞĀ-žА-Я][\w'’.-]*"
_PERSON = rf"{_NAME}(?: (?:(?:van|von|de[rnl]?|da|di|la|bin) ){{0,2}}{_NAME}){{1,3}}"
_MARKS = r"[\d*∗†‡§¹²³⁴]"
_LISTS_PEOPLE = re.compile(
    rf"(?:(?:[Bb]y|[Pp]ar|[Vv]on|Authors?(?:\(s\))?:) {_PERSON}(?:$|,| and)|{_PERSON} ?(?:{_MARKS}[\d,]*)?, ?{_PERSON}"
    rf"|{_PERSON}[*∗†‡¹²³]|{_NAME} [A-Z]\. {_NAME}|(?:[A-Z]\. ?)+{_NAME})"
)
_WORD = re.compile(r"[^\W\d_]{4,}")
_LONGEST_LINE, _FEWEST_IN_PROSE = 600, 6


def _is_prose(line: str) -> bool:
    """A long title has as many plain words as a wrapped line, but stands alone and has no full stop."""
    if len(line) > _LONGEST_LINE:
        return True
    words = plain_words(_ADDRESS.sub("", line))
    return words >= _FEWEST_IN_PROSE and (words > 25 or re.search(r"[^\W\d]{2}[.。](?:\s|$)", line) is not None)


def front_matter(lines: Sequence[str], is_notice: Sequence[bool], rest: str) -> list[int]:
    """Of a text's first lines, those that come before its prose and are no title. `rest` is more of the text."""
    found, names, has_title, has_people, wordy = list[int](), list[int](), False, False, 0
    for number, line in enumerate(lines):
        if is_notice[number]:
            continue
        if _OPENS_BODY.match(line) or _is_prose(line) or wordy > 3:
            break
        bare = _ADDRESS.sub("", line)
        words = plain_words(bare)
        is_place = bool(_ORGANIZATION.search(bare)) and 2 * words < len(bare.split())
        if (_VENUE.search(line) and words < _FEWEST_IN_PROSE) or not any(map(str.isalpha, line)):
            found.append(number)
        elif (bare != line and "@" in line and words < 3) or (has_title and is_place and not _recurs(bare, rest)):
            found.append(number)
            has_people = True
        elif has_title and words <= 2 * has_people and not _recurs(bare, rest):
            names.append(number)
            has_people |= bool(_LISTS_PEOPLE.match(line))
        else:
            has_title, wordy = True, wordy + (words > 2)
    else:
        return []  # A list or a table has no front matter.
    return sorted(found + names * has_people)


def _recurs(line: str, rest: str) -> bool:
    """The words of a title in capitals come back in lower case. Names do not."""
    words = _WORD.findall(line)
    is_listing = "," in line or any(map(str.isdigit, line))
    return not is_listing and 2 * sum(f" {word.lower()}" in rest for word in words) > len(words)
