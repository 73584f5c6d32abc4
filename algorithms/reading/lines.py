"""A page's characters → its lines, each with its place and size, in the order in which they are drawn."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from keymatch.algorithms.reading.glyphs import Geometry, Glyphs, repaired

# PDFium gives U+FFFE for a hyphen that ends a line, and no line break after it.
_LINE = re.compile(r"[^\s\ufffe](?:[^\n\ufffe]*[^\s\ufffe])?(?: *\ufffe)?")
_WORD = re.compile(r"\S+")
_LETTERS = re.compile(r"[^\W\d_A-Z]{3}")
_EDGE_NUMBER = re.compile(r"[0-9]{1,5}")
# The codes of TeX's two font encodings, which come through where a font does not name its glyphs.
_LIGATURES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄ", strict=True))
_LIGATURE = re.compile(f"[{''.join(_LIGATURES)}](?:(?=[a-zà-ÿ]{{2}})|(?<=[a-zà-ÿ].))")
_GUTTER = 0.8  # the narrowest, in ems
_SAMPLE_EVERY = 6  # lines, for a gutter
_SHORTEST_COLUMN = 12  # characters


@dataclass(slots=True)
class Line:
    """Places are in points, on a page that is turned so that the line runs level."""

    text: str
    left: float
    right: float
    baseline: float  # grows upwards
    size: float
    direction: tuple[float, float] = (1.0, 0.0)

    @property
    def width(self) -> float:
        return self.right - self.left


def lines_of(text: str, geometry: Geometry) -> list[Line]:
    """Where columns or margins may share a line, it is cut at its wide gaps."""
    glyphs = repaired(_LIGATURE.sub(lambda found: _LIGATURES[found[0]], text), geometry)
    page = _Page(glyphs, geometry)
    spans = [found.span() for found in _LINE.finditer(glyphs.text)]
    lines = [page.line(start, end) for start, end in spans]
    cuts = set(range(len(spans)) if _counts_up([glyphs.text[start:end] for start, end in spans]) else ())
    long = [at for at, line in enumerate(lines) if line and line.width > 20 * line.size]
    # Columns run over many lines, so some are tried, and the neighbours of each that has a gutter.
    waiting, tried = list(range(1, len(long), _SAMPLE_EVERY)), set[int]()
    while waiting:
        if 0 <= (at := waiting.pop()) < len(long) and at not in tried and long[at] not in cuts:
            tried.add(at)
            if page.has_gutter(*spans[long[at]]):
                cuts.add(long[at])
                waiting += range(at - _SAMPLE_EVERY // 2, at + _SAMPLE_EVERY // 2 + 1)
    for at in [long[at] for at in tried if long[at] in cuts]:  # A short line's gutter is near its end.
        cuts.update(range(at - 2, at + 3))
    result: list[Line] = []
    for at, line in enumerate(lines):
        if line and at not in cuts:
            result.append(line)
        else:
            result += filter(None, (page.line(*piece, is_whole=True) for piece in page.cut(*spans[at])))
    return result


def _counts_up(texts: list[str]) -> bool:
    """Whether lines begin or end with what may be their numbers."""
    for words in ((text.partition(" ")[0] for text in texts), (text.rpartition(" ")[2] for text in texts)):
        numbers = [int(word) for word in words if _EDGE_NUMBER.fullmatch(word)]
        steps = [second - first for first, second in itertools.pairwise(numbers)]
        if steps.count(1) >= 4 or steps.count(5) >= 2:
            return True
    return False


class _Page:
    def __init__(self, glyphs: Glyphs, geometry: Geometry) -> None:
        self._text, self._numbers = glyphs
        self._box, self._origin, self._style = geometry
        self._last_size = 0.0

    def line(self, start: int, end: int, is_whole: bool = False) -> Line | None:
        """None if the ends lie on different lines, which PDFium has run together."""
        text, numbers = self._text, self._numbers
        # Small letters are seldom raised, lowered or larger than the rest of their line.
        letters = _LETTERS.search(text, (start + end) // 2, end) or _LETTERS.search(text, start, end)
        typical = numbers[letters.start() + 1 if letters else start]
        size, along, up = self._style(typical)
        if size < self._last_size and letters:  # A word in a subscript?
            others = (_LETTERS.search(text, at, end) or letters for at in (start, (3 * start + end) // 4))
            votes = sorted(
                (self._style(number)[0], number) for number in [typical, *(numbers[one.start()] for one in others)]
            )
            size, typical = votes[1]
        self._last_size = size
        x, y = self._origin(typical)
        first, last = self._box(numbers[start]), self._box(numbers[end - 1])
        if first[1] - last[3] > 2 * size and abs(first[0] - last[0]) < size / 2 and text[start] > "\u2e80":
            along, up = 0.0, -1.0  # upright characters, one below the other
        if along != 1:
            first, last, y = _turned(first, along, up), _turned(last, along, up), y * along - x * up
        if not is_whole and (first[1] > last[3] - size / 4 or last[1] > first[3] - size / 4):
            return None
        left, right = (first[0], last[2]) if first[0] <= last[0] else (last[0], first[2])
        return Line(text[start:end], left, right, y, size, (along, up))

    def has_gutter(self, start: int, end: int) -> bool:
        start, end = start + _SHORTEST_COLUMN, end - _SHORTEST_COLUMN
        return start < end and next(self.cut(start, end)) != (start, end)

    def cut(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        numbers, box = self._numbers, self._box
        words = [word.span() for word in _WORD.finditer(self._text, start, end)] or [(start, end)]
        size, along, up = self._style(numbers[words[0][0]])
        if self._text.startswith("1234", start):  # PDFium takes the first line numbers for one upright word.
            words[:1] = itertools.pairwise(range(words[0][0], words[0][1] + 1))
        ends = [box(numbers[at]) for first, stop in words for at in (first, stop - 1)]
        if along != 1:
            ends = [_turned(one, along, up) for one in ends]
        gutter, overlap = _GUTTER * size, size / 4
        for word, before, after in zip(range(1, len(words)), ends[1::2], ends[2::2], strict=False):
            if (
                after[0] - before[2] > gutter
                or before[0] - after[2] > gutter
                or before[1] > after[3] - overlap
                or after[1] > before[3] - overlap
            ):
                yield start, words[word - 1][1]
                start = words[word][0]
        yield start, end


def _turned(box: tuple[float, float, float, float], along: float, up: float) -> tuple[float, float, float, float]:
    left, bottom, right, top = box
    xs, ys = (
        (left * along + bottom * up, right * along + top * up),
        (bottom * along - left * up, top * along - right * up),
    )
    return min(xs), min(ys), max(xs), max(ys)
