"""Puts a page's lines in reading order. That is the order of drawing, except where columns are drawn row by row."""

import itertools
import re

from keymatch.algorithms.reading.lines import Line

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_FEWEST_ROWS = 3
_NARROWEST_COLUMN = 7  # ems
_MOST_COLUMNS = 8


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Pieces that then follow each other on one baseline become one line."""
    joined: list[Line] = []
    for line in _by_column(lines, _MOST_COLUMNS):
        if joined and _goes_on(last := joined[-1], line):
            main = last if last.width > line.width else line
            gap = max(line.left - last.right, last.left - line.right)
            text = last.text + (" " if gap > 0.15 * main.size and line.text[0] not in ".," else "") + line.text
            left, right = min(last.left, line.left), max(last.right, line.right)
            joined[-1] = Line(text, left, right, main.baseline, main.size, main.direction)
        else:
            joined.append(line)
    return joined


def _goes_on(last: Line, line: Line) -> bool:
    return abs(last.baseline - line.baseline) < 0.6 * max(last.size, line.size) and last.direction == line.direction


def _by_column(lines: list[Line], most: int) -> list[Line]:
    ordered: list[Line] = []
    done = tried = 0
    for at, (first, second) in enumerate(itertools.pairwise(lines) if most > 1 else ()):
        if at < tried or not _are_side_by_side(first, second):
            continue
        # Lines end anywhere, but a column's lines begin in one place.
        is_backwards = is_right_to_left(first.text)
        gutter = min(first.right, second.right) if is_backwards else max(first.left, second.left)
        start, tried = _run_around(lines, at, gutter, done)
        run = lines[start:tried]
        is_left = [line.left + line.right < 2 * gutter for line in run]
        sides = [[line for line, own in zip(run, is_left, strict=True) if own == side] for side in (True, False)]
        changes = sum(one != other for one, other in itertools.pairwise(is_left))
        if changes >= 2 * _FEWEST_ROWS - 1 and all(map(_is_prose, sides)):
            ordered += lines[done:start]
            for side in reversed(sides) if is_backwards else sides:
                ordered += _by_column(side, most - 1)
            done = tried
    return ordered + lines[done:]


def _are_side_by_side(first: Line, second: Line) -> bool:
    return (
        (first.right < second.left or second.right < first.left)
        and abs(first.baseline - second.baseline) < 1.5 * first.size
        and min(first.width, second.width) > _NARROWEST_COLUMN * first.size
    )


def _run_around(lines: list[Line], at: int, gutter: float, earliest: int) -> tuple[int, int]:
    """The lines that leave the gutter free, up to a band of white across the page."""

    def belongs(line: Line, neighbour: Line) -> bool:
        slack = 2 * line.size  # for a first line's indent
        crosses = line.left < gutter - slack and line.right > gutter + slack
        return not crosses and abs(line.baseline - neighbour.baseline) < 4 * line.size

    start, stop = at, at + 2
    while start > earliest and belongs(lines[start - 1], lines[start]):
        start -= 1
    while stop < len(lines) and belongs(lines[stop], lines[stop - 1]):
        stop += 1
    return start, stop


def _is_prose(column: list[Line]) -> bool:
    """Unlike a table's cells, which are short, or figures."""
    wide = [line for line in column if line.width > _NARROWEST_COLUMN * line.size]
    text = "".join(line.text for line in wide)
    return 2 * len(wide) > len(column) and sum(map(str.isdigit, text)) < len(text) / 5
