"""Users' text stays text, in a terminal and in a spreadsheet."""

import re
import unicodedata

_SIGN = "[=+@＝＋＠－-]"
# A spreadsheet that splits at another separator than the comma pays no heed to our quotes.
_INNER_FORMULA = re.compile(rf'([;|\t\r\n](?:[^\S\t\r\n]|")*+)(?={_SIGN})')


def printable(line: str) -> str:
    """Without the control characters that steer a terminal or reorder a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", " ", line)


def no_formula(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell, or any piece that it may split off."""
    guarded = _INNER_FORMULA.sub(r"\1'", cell)
    return f"'{guarded}" if re.match(rf'[\t\r]|[\s"]*{_SIGN}', cell) else guarded


def width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in text if not unicodedata.combining(one))
