"""Repairs a page's characters by where they are drawn: accents, Arabic ligatures and raised note marks.

Asking for a place costs a call into the PDF library, so only characters that a pattern makes suspect are looked up.
"""

import bisect
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

Box = tuple[float, float, float, float]  # left, bottom, right, top


class Geometry(NamedTuple):
    """Where a page draws the character with a given number."""

    box: Callable[[int], Box]  # as wide as its advance, and as high as its font
    origin: Callable[[int], tuple[float, float]]
    style: Callable[[int], tuple[float, float, float]]  # the size, and the direction of writing as a unit vector


class Glyphs(NamedTuple):
    text: str
    numbers: Sequence[int]  # of each of the text's characters on the page


_COMBINING = dict(
    zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛ˊˋˉ", "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0301\u0300\u0304", strict=True)
)  # fmt: skip
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}\u0300-\u0328]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_ARABIC = re.compile("[\u0621-\u064a\u066e-\u06d3]{2,}")
_LAM_ALEF = re.compile("ل[اأإآ]")
_NUMBERS = re.compile(r"[0-9](?<![0-9]{2})[0-9]{0,2}(?:[,–-] ?[0-9]{1,3}){0,20}(?![\w+−])")
# Not a symbol or a unit, whose raised number is an exponent.
_BEFORE_MARK = re.compile(r"(?:[^\W\d]{3}|\w\w\)|[.,;:?!”’»\"。，、])( ?)\Z")


def repaired(text: str, geometry: Geometry) -> Glyphs:
    glyphs = Glyphs(text, range(len(text)))
    for repair in (_accents, _ligatures, _note_marks):
        if edits := repair(glyphs, geometry):
            glyphs = _edited(glyphs, edits)
    return glyphs


def _edited(glyphs: Glyphs, edits: dict[int, str]) -> Glyphs:
    pieces, numbers, done = [], list[int](), 0
    for at, new in sorted(edits.items()):
        pieces += [glyphs.text[done:at], new]
        numbers += glyphs.numbers[done:at]
        numbers += [glyphs.numbers[at]] * len(new)
        done = at + 1
    numbers += glyphs.numbers[done:]
    return Glyphs("".join(pieces) + glyphs.text[done:], numbers)


def _accents(glyphs: Glyphs, geometry: Geometry) -> dict[int, str]:
    """TeX's older fonts draw an accent by itself, and it can arrive before its letter, after it, or words away."""
    text, numbers = glyphs
    edits: dict[int, str] = {}
    letters: list[tuple[float, int]] = []  # by their bottoms; filled when first needed
    for found in _ACCENT.finditer(text):
        at = found.start()
        is_combining = found[0] not in _COMBINING
        if is_combining and unicodedata.category(text[at - 1])[0] in "LM":
            continue
        accent = geometry.box(numbers[at])
        near = [one for one in (at + 1, at - 1, at + 2, at - 2) if 0 <= one < len(text) and text[one].isalpha()]
        under = (one for one in near if text[one] not in _COMBINING and _carries(geometry.box(numbers[one]), accent))
        base = next(under, None)
        # Program code is full of the ASCII ones.
        if base is None and found[0] not in "^~" and (found[0] != "`" or not text[at + 1 : at + 2].strip()):
            letters = letters or sorted(
                (geometry.box(numbers[one])[1], one)
                for one, letter in enumerate(text)
                if letter.isalpha() and letter not in _COMBINING
            )
            reach = (accent[3] - accent[1]) / 2
            first, last = (bisect.bisect(letters, (accent[1] + step, 0)) for step in (-reach, reach))
            under = (one for _, one in letters[first:last] if _carries(geometry.box(numbers[one]), accent))
            base = next(under, None)
        if base is not None:
            letter = edits.get(base) or _DOTTED.get(text[base], text[base])
            edits[base] = unicodedata.normalize("NFC", letter + _COMBINING.get(found[0], found[0]))
            edits[at] = ""
    for at in [at for at, new in edits.items() if not new]:
        edits |= dict.fromkeys(_false_spaces(glyphs, geometry, at, edits), "")
    return edits


def _carries(letter: Box, accent: Box) -> bool:
    left, bottom, right, top = letter
    height = top - bottom
    return (
        left < (accent[0] + accent[2]) / 2 < right
        and bottom - height / 4 < (accent[1] + accent[3]) / 2 < top + height / 4
    )


def _false_spaces(glyphs: Glyphs, geometry: Geometry, accent: int, edits: dict[int, str]) -> range:
    """The step to an accent and back looks like a space or a new line, even in the middle of a word."""
    text, numbers = glyphs
    before, after = accent - 1, accent + 1
    while before >= 0 and (text[before].isspace() or edits.get(before) == ""):
        before -= 1
    while after < len(text) and (text[after].isspace() or edits.get(after) == ""):
        after += 1
    if before < 0 or after == len(text):
        return range(0)
    (_, bottom, right, top), (left, next_bottom, _, _) = geometry.box(numbers[before]), geometry.box(numbers[after])
    touches = abs(left - right) < 0.12 * (top - bottom) and abs(next_bottom - bottom) < (top - bottom) / 2
    return range(before + 1, after) if touches else range(0)


def _ligatures(glyphs: Glyphs, geometry: Geometry) -> dict[int, str]:
    """Turning a right-to-left line round also turns the letters that one glyph stands for. They share its box."""
    text, numbers = glyphs
    edits: dict[int, str] = {}
    for word in _ARABIC.finditer(text):
        for _, group in itertools.groupby(range(*word.span()), lambda at: geometry.box(numbers[at])):
            places = list(group)
            if len(places) > 1 and not _LAM_ALEF.fullmatch(text, places[0], places[-1] + 1):
                edits.update(zip(places, (text[at] for at in reversed(places)), strict=True))
    return edits


def _note_marks(glyphs: Glyphs, geometry: Geometry) -> dict[int, str]:
    """A raised number after a word points to a footnote or a reference."""
    text, numbers = glyphs
    edits: dict[int, str] = {}
    for found in _NUMBERS.finditer(text):
        at = found.start()
        if before := _BEFORE_MARK.search(text, max(at - 4, 0), at):
            start = before.start(1)
            floor = geometry.origin(numbers[start - 1])[1]
            if (rise := geometry.origin(numbers[at])[1] - floor) > 1:
                size, along, _ = geometry.style(numbers[start - 1])
                if along > 0.99 and 0.2 * size < rise < 0.7 * size:
                    raised = (one for one in range(at, found.end()) if geometry.origin(numbers[one])[1] > floor + 1)
                    edits |= dict.fromkeys(range(start, max(raised) + 1), "")
    return edits
