"""A BibTeX value as plain text.

pylatexenc knows the commands, and is asked about each distinct one. It is not given the whole value: exports write
%, & and $ as they please, and TeX would drop the rest of a line at the first of these.
"""

import functools
import re

from pylatexenc.latex2text import LatexNodes2Text, get_default_latex_context_db

_KNOWN = get_default_latex_context_db()
_CONVERTER = LatexNodes2Text()
_MARKED_UP = re.compile(r"[\\{}$~`]|--|''")
_LETTER = r"(?:\\[ijo](?![a-zA-Z]) ?|[^\W\d_])"
_COMMAND = re.compile(
    rf"""(?P<accent>\\(?:["'`^~=.]|[cdHkruvb](?![a-zA-Z])) ?(?:{_LETTER}|\{{{_LETTER}\}}))"""
    r"|(?P<dropped>\\(?:cite[a-z]*|label|href)\{[^{}]{0,200}\})"
    r"|\\(?P<word>[a-zA-Z]+)(?P<after> ?)|\\(?P<sign>.)|[{}]"
)
# Two amounts of money are no formula.
_FORMULA = re.compile(r"(?<!\\)\$(?! )([^$]{1,200})(?<![ \\])\$(?!\d)")
_ARGUMENT = re.compile(r"\{(?!\})")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " "}
_LIGATURE = re.compile(r"---?|``|''|(?<=[\w.])~")
# Zotero writes these, which pylatexenc lacks.
_SYMBOLS = {"textless": "<", "textgreater": ">", "textbar": "|", "textunderscore": "_", "textquotesingle": "'"}
_SWITCHES = ("em", "it", "bf", "rm", "sc", "sf", "sl", "tt", "itshape", "bfseries", "par", "relax", "left", "right")


def plain_text(value: str) -> str:
    value = " ".join(value.split())
    if not _MARKED_UP.search(value):
        return value
    value = _COMMAND.sub(_replacement, _FORMULA.sub(r"{\1}", value))
    return " ".join(_LIGATURE.sub(lambda found: _LIGATURES[found[0]], value).split())


def _replacement(found: re.Match[str]) -> str:
    if accent := found["accent"]:
        return _converted(accent)
    if sign := found["sign"]:
        return " " if sign in "\\,; " else "" if sign in "-/!@()[]" else sign
    if not (word := found["word"]) or word in _SWITCHES:
        return ""
    if word in _SYMBOLS:
        return _SYMBOLS[word] + found["after"]
    if _KNOWN.get_macro_spec(word) is None:  # The author's own: a style if it has an argument, else a name.
        return "" if _ARGUMENT.match(found.string, found.end()) else found[0][1:]
    symbol = _converted(f"\\{word}{{}}")
    # The space after a letter such as \ss only ends the command.
    return symbol if symbol.isalpha() and len(word) <= 2 and symbol < "\u0370" else symbol + found["after"]


@functools.lru_cache(maxsize=4096)
def _converted(command: str) -> str:
    try:
        text = _CONVERTER.latex_to_text(command).strip()
    except (AttributeError, LookupError, TypeError, ValueError):  # It needs more arguments.
        return ""
    return "" if len(text) > 1 and not text.isalpha() else text  # what it puts around an argument
