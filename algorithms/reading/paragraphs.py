"""Lines → paragraphs. One that a page, a column, a footnote or a figure interrupts is put together again."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from keymatch.algorithms.reading.lines import Line
from keymatch.algorithms.reading.reading_order import is_right_to_left

_STOPS = frozenset(".!?:。！？؟।۔։።")
_CLOSERS = "\"'”’»)]」』） "
_ITEM = re.compile(r"[•◦▪■●‣∙\uf0b7\uf0a7]")
_CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?|tab(?:le|leau|elle|la|ela|ella)?|abb(?:ildung)?|scheme|algorithm|рис(?:унок)?|таблица|[図图表])"
    r"\.? ?[A-Z]?[\dIVX]+(?:\.\d+)?(?: ?[:.–—|-]| [A-Z]|$)"
)
_NOTE = re.compile(r"(?:\d{1,3}|[*∗†‡¹²³⁴-⁹]+)[.)]? ?[A-Z]")
_NO_LETTERS = re.compile(r"[\0-@\[-`{-¿\u2000-\u2bff]+")
_SAME_SIZE, _NEAR_SIZE = 0.04, 0.15
_MOST_ASIDES = 80  # blocks between the halves of a paragraph; a figure's labels are one each


@dataclass(slots=True)
class Block:
    lines: list[Line]
    page: int  # of the last line
    right: float
    left: float

    @property
    def size(self) -> float:
        return max(self.lines[-3:], key=lambda line: line.width).size


def usual_leading(pages: Iterable[list[Line]], body_size: float) -> float:
    """The distance between the body's baselines, in ems."""
    steps = Counter(
        round((upper.baseline - lower.baseline) / body_size, 1)
        for page in pages
        for upper, lower in itertools.pairwise(page)
        if upper.size == lower.size == body_size and upper.right - upper.left > 10 * body_size
    )
    return max((step for step in steps if 0.9 <= step <= 3), key=lambda step: (steps[step], -step), default=1.2)


def blocks_of(lines: Sequence[Line], page: int, body_size: float, leading: float) -> list[Block]:
    blocks: list[Block] = []
    for line in lines:
        if blocks and _follows(block := blocks[-1], line, body_size, leading):
            block.lines.append(line)
            block.left, block.right = min(block.left, line.left), max(block.right, line.right)
        else:
            blocks.append(Block([line], page, line.right, line.left))
    return blocks


def _follows(block: Block, line: Line, body_size: float, leading: float) -> bool:
    last = block.lines[-1]
    size = max(last.size, line.size)
    step = (last.baseline - line.baseline) / size
    if step < 0 or line.left > block.right or line.right < block.left or line.direction != last.direction:
        return False
    is_open, is_same_size = not ends_sentence(last.text), abs(last.size - line.size) <= _SAME_SIZE * size
    if is_open and line.text[0].islower() and step < leading + (0.7 if is_same_size else 0.15):
        return _is_prose(last.text) if step > leading + 0.25 else is_same_size or last.width > 0.8 * line.width
    if is_open and last.width > 15 * size and step < leading + 0.15 and not is_same_size:
        # Small capitals; or OCR, which guesses each line's size.
        is_same_size = line.text.isupper() or abs(last.size - line.size) < _NEAR_SIZE * size
    if not is_same_size or _ITEM.match(line.text):
        return False
    if size > 1.15 * body_size:  # A title's lines have any length.
        return step < max(1.7, leading + 0.2)
    is_caseless = line.text[0].isalpha() and not line.text[0].istitle() and last.width > 15 * size
    if step > leading + (0.7 if is_open and is_caseless else 0.25):
        return False
    left, right = min(block.left, line.left), max(block.right, line.right)
    unused, indent = right - last.right, line.left - last.left
    if is_right_to_left(last.text):
        unused, indent = last.left - left, last.right - line.right
    first_word = line.width * len(line.text.partition(" ")[0]) / len(line.text) if " " in line.text else size
    if is_open:
        return unused < max(first_word + size, 0.3 * (right - left))
    is_indented = indent > 0.7 * size and len(block.lines) > 1
    is_heading = line.width < 0.6 * (right - left) and line.text[-1].isalpha() and not line.text[0].islower()
    return not is_indented and not is_heading and unused < first_word + 2 * size


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS)[-1:] in _STOPS and not text.endswith((" al.", "e.g.", "i.e."))


def rejoined(blocks: Sequence[Block]) -> list[Block]:
    """What stood between a paragraph's halves comes after it."""
    result, taken = [], set[int]()
    for number, block in enumerate(blocks):
        if number in taken:
            continue
        lines, last = list(block.lines), number
        while (rest := _rest_of(blocks, last, taken)) is not None:
            taken.add(last := rest)
            lines += blocks[rest].lines
        result.append(Block(lines, block.page, block.right, block.left))
    return result


def _rest_of(blocks: Sequence[Block], number: int, taken: set[int]) -> int | None:
    block = blocks[number]
    last, width, size = block.lines[-1], block.right - block.left, block.size
    if ends_sentence(last.text) or last.width < max(0.6 * width, 10 * size) or not _is_prose(last.text):
        return None
    if _CAPTION.match(block.lines[0].text) or "://" in last.text.rpartition(" ")[2]:  # These need no full stop.
        return None
    is_interrupted = False
    for later in range(number + 1, min(number + 1 + _MOST_ASIDES, len(blocks))):
        other = blocks[later]
        first = other.lines[0]
        if other.page > block.page + 2:
            break
        is_caption = bool(_CAPTION.match(first.text))
        is_interrupted |= is_caption or other.page > block.page or first.baseline > last.baseline
        is_note = other.page == block.page and first.baseline < last.baseline and _NOTE.match(first.text)
        if later in taken or is_caption or is_note or first.direction != last.direction:
            continue
        is_likely = other.page > block.page and first.text[0].islower() and len(other.lines) > 2
        if abs(other.size - size) > (_NEAR_SIZE if is_likely else _SAME_SIZE) * size:
            if other.size > size and len(other.lines) > 2 and other.page == block.page:
                break  # This is itself an aside, and the body goes on.
            continue
        is_full = 0.6 * width < first.width and (len(other.lines) > 1 or ends_sentence(first.text))
        if not _is_prose(first.text) or not (is_full or ends_sentence(first.text)):
            continue
        if not is_interrupted:
            break
        # Without a small letter to go by, it takes a paragraph's full last line, and no indent after it.
        is_flush = first.left - other.left < 0.7 * size or is_right_to_left(first.text)
        return (
            later
            if first.text[0].islower() or (is_flush and last.width > 0.8 * width and width > 0.7 * first.width)
            else None
        )
    return None


def _is_prose(text: str) -> bool:
    return len(_NO_LETTERS.sub("", text)) > 0.45 * len(text)
