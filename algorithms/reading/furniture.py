"""Finds what a page carries beside the work: running heads and feet, stamps, and page and line numbers."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from keymatch.algorithms.reading.lines import Line

_PAGE_NUMBER = re.compile(
    r"[-–—\[(|\s]*(?:(?i:page|p\.|seite|página|pagina|стр\.) ?)?(?:\d{1,5}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?: ?(?:/|of|sur|von|de|di|из) ?\d{1,5})?[-–—\])|\s]*"
)
_STAMP = re.compile(
    r"(this (content|article) (was )?)?downloaded (from|by|on|via)\b.*(\d{4}|https?:|www\.)|all use subject to http"
    r"|authori[sz]ed licensed use|(bio|med)Rxiv preprint|téléchargé le \d|heruntergeladen (von|am)\b.*\d{4}",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"[\d\s]+")
_ROWS = 4  # at most, of a head or a foot
_APART = 1.5  # ems between baselines
_HEADING = 1.25  # times the size of the body's type


def is_page_number(line: Line) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(line.text))


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """They count up evenly, one below the other, in a strip that the text leaves free."""
    numbers = [line for line in lines if len(line.text) <= 5 and line.text.isdecimal()]
    if len(numbers) < 3:
        return lines
    strips: list[list[Line]] = []
    for line in sorted(numbers, key=lambda line: line.left):
        if not strips or line.left > strips[-1][-1].right:
            strips.append([])
        strips[-1].append(line)
    dropped = set[int]()
    for strip in strips:
        strip.sort(key=lambda line: -line.baseline)
        steps = Counter(int(lower.text) - int(upper.text) for upper, lower in itertools.pairwise(strip))
        if steps[1] >= max(4, len(strip) / 2) or steps[5] >= max(2, len(strip) / 2):
            middle = sorted(line.left + line.right for line in strip)[len(strip) // 2] / 2
            crossing = sum(line.left < middle < line.right and not line.text.isdecimal() for line in lines)
            if crossing <= 3:  # a head or a foot
                dropped.update(map(id, strip))
    return [line for line in lines if id(line) not in dropped]


def find_furniture(pages: Sequence[list[Line]], body_size: float, direction: tuple[float, float]) -> set[int]:
    """The `id` of each such line. A row at a page's edge is furniture if other pages have it in the same place."""
    edges = [(number, rows) for number, page in enumerate(pages) for rows in _edges(page, direction)]
    holders: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for number, rows in edges:
        for row in rows[:_ROWS]:
            for step in (-1, 0, 1):
                holders[_wording(row), _height(row) + step].add(number)

    def repeats(row: list[Line]) -> int:
        return len(holders[_wording(row), _height(row)])

    def is_certain(row: list[Line]) -> bool:
        return any(_STAMP.match(line.text) for line in row) or repeats(row) >= max(3, len(pages) / 2)

    # A head that names the section changes from page to page, but keeps its place.
    places = Counter(_height(rows[0]) for _, rows in edges if repeats(rows[0]) > 1 and _is_apart(rows, 1))
    found = set[int]()
    for _, rows in edges:
        depth = 0
        for count, row in enumerate(rows[:_ROWS], 1):
            is_in_place = count == 1 and places[_height(row)] >= max(3, len(pages) / 3)
            is_likely = repeats(row) > 1 or is_in_place or (len(row) == 1 and is_page_number(row[0]))
            if is_certain(row) and depth == count - 1:
                depth = count
            elif not is_likely or row[0].size > _HEADING * body_size:
                break
            elif _is_apart(rows, count):
                depth = count
        found.update(id(line) for row in rows[:depth] for line in row)
    turned = [(number, line) for number, page in enumerate(pages) for line in page if line.direction != direction]
    seen = Counter(wording for _, wording in {(number, _wording([line])) for number, line in turned})
    for number, line in turned:
        if seen[_wording([line])] >= max(2, len(pages) / 2) or _STAMP.match(line.text) or _is_margin_note(number, line):
            found.add(id(line))
    return found


def _is_margin_note(page: int, line: Line) -> bool:
    return page == 0 and line.text.startswith("arXiv:")


def _edges(page: list[Line], direction: tuple[float, float]) -> Iterator[list[list[Line]]]:
    """The outermost rows from the top, and from the bottom."""
    level = sorted((line for line in page if line.direction == direction), key=lambda line: line.baseline)
    for lines in (level[::-1], level) if level else ():
        rows = [[lines[0]]]
        for line in lines[1:]:
            if abs(line.baseline - rows[-1][0].baseline) < line.size / 2:
                rows[-1].append(line)
            elif len(rows) > _ROWS:
                break
            else:
                rows.append([line])
        yield [sorted(row, key=lambda line: line.left) for row in rows]


def _wording(row: list[Line]) -> str:
    return _DIGITS.sub("", "".join(line.text for line in row))


def _height(row: list[Line]) -> int:
    return round(row[0].baseline / 2)


def _is_apart(rows: list[list[Line]], count: int) -> bool:
    if count == len(rows):
        return True
    outer, inner = rows[count - 1][0], rows[count][0]
    return abs(outer.baseline - inner.baseline) > _APART * min(outer.size, inner.size)
