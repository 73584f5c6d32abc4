"""Users' text stays text, in a terminal and in a spreadsheet."""

import re
import unicodedata


def printable(line: str) -> str:
    """Without the control characters that steer a terminal or reorder a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", " ", line)


def no_formula(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell."""
    return f"'{cell}" if re.match(r"[\t\r]|\s*[=+@＝＋＠－-]", cell) else cell


def width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in text if not unicodedata.combining(one))
