"""A catalogue's list of authors → names between semicolons. The names stay as they are written."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk

_LONGEST_LIST = 1 << 20
_MAY_HOLD_SEVERAL = r",.*,|\|\|?|//|\n| and | & |[A-Z]\.?, |^[A-Z]\..*,|^\[|et al"
_BARS = re.compile(r"\|+|//")
_AND = re.compile(r",? (?:and|&) ")
_NOBODY = re.compile(r"\[?No authors? (name available|listed)\]?\.?|\[Anonymous\]|,? et al\.?$", re.I)
_INITIALS = re.compile(r"(?:[^\W\d_]\.?-? ?){1,4}")
_SUFFIX = re.compile(r"(Jr|Sr|II|III|2nd|3rd)\.?")


def separated(authors: pa.ChunkedArray) -> pa.Array:
    """A list that has a semicolon is left alone."""
    lists = one_chunk(authors)
    is_open = pc.invert(pc.match_substring(lists, ";")).fill_null(False)
    if not is_open.true_count:
        return lists
    is_open = pc.replace_with_mask(is_open, is_open, pc.match_substring_regex(lists.filter(is_open), _MAY_HOLD_SEVERAL))
    changed = ["; ".join(names_in(one)) for one in lists.filter(is_open).to_pylist()]
    return pc.replace_with_mask(lists, is_open, pa.array(changed, lists.type))


def names_in(authors: str) -> list[str]:
    if len(authors) > _LONGEST_LIST:
        return [authors]
    lines = [" ".join(line.split()) for line in _NOBODY.sub("", authors).splitlines()]
    authors = " ".join(filter(None, lines))
    if _BARS.search(authors):
        return [name.strip() for name in _BARS.split(authors) if name.strip()]
    groups = _AND.split(authors)
    if len(groups) == 1 and not any(line.endswith(",") for line in lines):
        groups = lines
    # In "A, B and C" the commas separate names; in BibTeX's "A, B and C, D" they do not.
    is_list = len(groups) == 2 and "," not in groups[1] and " " in groups[1]
    return [name for group in groups for name in _between_commas(group, is_list)]


def _between_commas(group: str, is_list: bool) -> list[str]:
    """ "Lee A, Li B" and "Lee, A., Li, B." are two names each. "Van Dam, Jean Paul" is one."""
    pieces: list[str] = []
    for piece in filter(None, map(str.strip, group.split(","))):
        if pieces and (_SUFFIX.fullmatch(piece) or _are_initials(piece)):
            pieces[-1] += f", {piece}"
        else:
            pieces.append(piece)
    if len(pieces) > 2 and 2 * sum(" " in piece for piece in pieces) > len(pieces):
        return pieces
    if len(pieces) == 2 and all(" " in piece for piece in pieces):
        words = pieces[0].split()
        if is_list or _are_initials(words[0]) or _are_initials(words[-1]):
            return pieces
    return [", ".join(pieces)] if pieces else []


def _are_initials(word: str) -> bool:
    return word.isupper() and bool(_INITIALS.fullmatch(word))
