"""Tells a quoted cell from two stray quotes that happen to pair up, and would swallow the rows between them."""

from typing import NamedTuple

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel

_SPACE, _TAB, _LINE_FEED, _RETURN, _ZERO, _NINE = b" \t\n\r09"
_LAST_ASCII = 127
# A text is not searched further once its prose leads by this many lines.
_LEAD = 4
NO_KEY = -1


class Shape(NamedTuple):
    """What a row looks like, by the header."""

    width: int
    needed: int  # cells up to the last that is required
    key: int  # the place of the id, or NO_KEY


@kernel
def swallows_rows(data: Array, start: int, opening: int, closing: int, separator: int, shape: Shape) -> bool:
    """Whether most of the later lines between two quotes look like rows. Their own row begins at `start`."""
    if not shape.width:
        return False
    end, cells, _, _ = _measure(data, start, separator, shape.key)
    if end < opening or cells < shape.needed:
        return False
    rows = others = 0
    while end < closing and others < rows + _LEAD:
        end, cells, filled, has_key = _measure(data, end + 1, separator, shape.key)
        if end == len(data) - 1:  # The rest of the line is yet to come.
            return False
        if shape.key == NO_KEY:  # Then only the number of cells tells a row, and prose may well have one comma.
            has_key = cells == shape.width > (1 if separator == _TAB else 2)
        # The last line of a true cell is followed by the rest of its row, which alone may be as much as is needed.
        if has_key and filled <= shape.width and cells >= (shape.needed if end <= closing + 1 else shape.width):
            rows += 1
        elif filled:
            others += 1
    if not rows or rows < others:
        return False
    # Prose has commas, so one such line proves little, unless the quote may be an inch sign.
    return separator == _TAB or rows > 1 or (not others and _ZERO <= data[closing - 1] <= _NINE)


@kernel
def swallows_cells(data: Array, start: int, opening: int, closing: int, separator: int, shape: Shape) -> bool:
    """Whether two quotes in one line hold a tab that their row cannot do without."""
    if separator == _TAB:
        for position in range(opening, closing):
            if data[position] == _TAB:
                end, cells, _, _ = _measure(data, start, separator, shape.key)
                return closing < end < len(data) - 1 and cells == shape.width
    return False


@kernel
def _measure(data: Array, start: int, separator: int, key: int) -> tuple[int, int, int, bool]:
    """A line's end, its cells if quotes meant nothing, those up to the last that is filled, and if it has an id."""
    end, cells, filled, has_key, is_prose = start, 1, 0, False, False
    while end < len(data) - 1 and data[end] != _LINE_FEED and data[end] != _RETURN:
        byte = data[end]
        if byte == separator and (separator == _TAB or data[end + 1] != _SPACE):  # Prose puts a space after it.
            cells += 1
        else:
            filled = cells if byte != _SPACE else filled
            if cells == key + 1:
                has_key |= byte != _SPACE
                is_prose |= byte == _SPACE or byte > _LAST_ASCII
        end += 1
    return end, cells, filled, has_key and (separator == _TAB or not is_prose)
