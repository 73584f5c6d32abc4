"""Finds the words in UTF-8 bytes.

A word is a run of letters, digits and combining marks. It goes on across a hyphen (IL-6), a hyphen that ends a
line, an ampersand (R&D), a decimal mark (0.05) and a clitic's apostrophe (patient's), and keeps trailing signs
(C++). An elided article (l’école) is a word of its own.
"""

import functools
import unicodedata

import numpy as np

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.kernels import bytes_between, kernel, signed, trailing_zeros, unsigned

# Character classes. The first two double as the state "inside a word", which keeps the main loop free of branches.
SPACE, LETTER, DIGIT, CAPITAL, NEWLINE, HYPHEN, SOFT_HYPHEN, APOSTROPHE, AMPERSAND, DECIMAL, SIGN, PUNCTUATION = range(
    12
)

HYPHENS = "-\u2010\u2011"
INVISIBLES = "\u00ad\u0002\u200c\u200d\u2060"
APOSTROPHES = "'’ʼ"
_LAST_LISTED = 0x20000  # Later planes hold ideographs.
_LONGEST_CLITIC = 2


@functools.cache
def _classes() -> tuple[Array, Array]:
    """The class of each code point, and of each byte as the main loop sees it."""
    categories = np.frombuffer("".join(map(unicodedata.category, map(chr, range(_LAST_LISTED + 1)))).encode(), "S2")
    major = categories.astype("S1")
    classes = np.select(
        [categories == b"Lu", (major == b"L") | (major == b"M"), major == b"N", categories == b"Zs"],
        [CAPITAL, LETTER, DIGIT, SPACE],
        PUNCTUATION,
    ).astype(np.uint8)
    for characters, kind in (
        ("\t\r\u200b\ufeff", SPACE),
        ("\n\u2028", NEWLINE),
        (HYPHENS, HYPHEN),
        (INVISIBLES, SOFT_HYPHEN),
        (APOSTROPHES, APOSTROPHE),
        ("&", AMPERSAND),
        (".,", DECIMAL),
        ("+#", SIGN),
    ):
        classes[[ord(character) for character in characters]] = kind
    byte_classes = np.full(256, PUNCTUATION, np.uint8)
    byte_classes[:128] = np.where(np.isin(classes[:128], [DIGIT, CAPITAL]), LETTER, classes[:128])
    return classes, byte_classes


def find_words(texts: Utf8, elides: Array) -> tuple[Array, Array, Array, Array]:
    """Offsets of each text's words; then each word's first byte, end, and whether a phrase must not run into it.

    `elides` marks the texts in whose language every apostrophe ends a word.
    """
    room = texts.offsets[-1] + len(texts.offsets) + 1
    edges, breaks = np.empty(room, np.int32), np.zeros(room // 2 + 1, np.bool_)
    offsets = np.zeros(len(texts.offsets), np.int64)
    _scan(texts.data, texts.offsets, elides, *_classes(), edges, breaks, offsets)
    words = offsets[-1]
    return offsets, edges[: 2 * words : 2], edges[1 : 2 * words : 2], breaks[:words]


@kernel
def _scan(
    data: Array,
    text_offsets: Array,
    elides: Array,
    classes: Array,
    byte_classes: Array,
    edges: Array,
    breaks: Array,
    offsets: Array,
) -> None:
    count = 0
    for text in range(len(elides)):
        position, stop = text_offsets[text], text_offsets[text + 1]
        inside = 0
        breaks[count >> 1] = True
        while position < stop:
            if data[unsigned(position)] < 0x80:
                letters, marks, size = _plain_run(data, position)
                size, before = min(size, stop - position), letters << 1 | inside
                changes = letters ^ before
                events = (changes | marks) & ((1 << size) - 1)
                while events:
                    step = trailing_zeros(events)
                    edges[unsigned(count)] = position + step
                    count, events = count + (changes >> step & 1), events & (events - 1)
                    breaks[unsigned(count >> 1)] |= marks >> step & 1
                inside, position = before >> size & 1, position + size
                if size == 32 or position == stop:
                    continue
            state, after, is_break = signed(byte_classes[data[unsigned(position)]]), position + 1, False
            if state > LETTER:
                kind, after = _read(data, position, stop, classes)
                if _is_word(kind):
                    state = signed(LETTER)
                else:
                    end = _joined_until(data, position, stop, classes, elides[text]) if inside else position
                    state = signed(end > position)
                    is_break = not state and _separates(data, position, stop, classes, inside)
                    after = max(after, end)
            edges[unsigned(count)] = position
            count += state ^ inside
            if is_break:
                breaks[count >> 1] = True
            inside, position = state, after
        edges[count] = stop
        count += inside
        offsets[text + 1] = count >> 1


@kernel
def _plain_run(data: Array, position: int) -> tuple[int, int, int]:
    """Of the next 32 bytes, a bit for each ASCII letter or digit, a bit for each mark, and how many come before the
    first that needs a closer look."""
    letters = bytes_between(data, position, 0x61, 0x7A) | bytes_between(data, position, 0x41, 0x5A)
    letters |= bytes_between(data, position, 0x30, 0x39)
    may_join = bytes_between(data, position, 0x23, 0x23) | bytes_between(data, position, 0x26, 0x27)  # # & '
    may_join |= bytes_between(data, position, 0x2B, 0x2B) | bytes_between(data, position, 0x2D, 0x2D)  # + -
    may_join |= bytes_between(data, position, 0x2C, 0x2E) & bytes_between(data, position + 1, 0x30, 0x39)  # ,0 .0
    size = trailing_zeros(~bytes_between(data, position, 0x20, 0x7E) | may_join)
    return letters, bytes_between(data, position, 0x21, 0x7E) & ~letters, size


@kernel
def _is_word(kind: int) -> bool:
    return LETTER <= kind <= CAPITAL


@kernel
def _read(data: Array, position: int, stop: int, classes: Array) -> tuple[int, int]:
    """The class of the character at `position`, and where the next begins."""
    if position >= stop:
        return PUNCTUATION, position
    code, width = signed(data[position]), 1
    if code >= 0x80:
        width = 2 + (code >= 0xE0) + (code >= 0xF0)
        code &= 0x7F >> width
        for step in range(1, width):
            code = code << 6 | data[position + step] & 0x3F
    return classes[unsigned(min(code, _LAST_LISTED))], position + width


@kernel
def _skip_spaces(data: Array, position: int, stop: int, classes: Array) -> tuple[int, int, int]:
    """The class of the next character that is no space, where it begins and where it ends."""
    kind, after = _read(data, position, stop, classes)
    while kind == SPACE:
        position = after
        kind, after = _read(data, position, stop, classes)
    return kind, position, after


@kernel
def _joined_until(data: Array, position: int, stop: int, classes: Array, elides: bool) -> int:
    """How far the word that has reached the mark at `position` goes on; `position` if it ends there."""
    kind, after = _read(data, position, stop, classes)
    following, end = _read(data, after, stop, classes)
    previous = data[position - 1]
    between_digits = following == DIGIT and ord("0") <= previous <= ord("9")
    if kind == DECIMAL:
        return after if between_digits else position
    if kind == SIGN:
        return position if _is_word(following) else after
    if kind == AMPERSAND:
        return after if following == CAPITAL else position
    if kind == APOSTROPHE and not elides:
        if previous == ord("O") and following == CAPITAL:
            return after
        letters = 0
        while _is_word(following) and letters <= _LONGEST_CLITIC:
            following, end = _read(data, end, stop, classes)
            letters += 1
        return after if 0 < letters <= _LONGEST_CLITIC else position
    if kind == HYPHEN or kind == SOFT_HYPHEN:  # noqa: SIM109 (a tuple would be built at run time)
        if _is_word(following):
            return position if between_digits else after
        following, _, end = _skip_spaces(data, after, stop, classes)
        if following == NEWLINE:
            following, start, _ = _skip_spaces(data, end, stop, classes)
            if following == LETTER or (following == DIGIT and not ord("0") <= previous <= ord("9")):
                return start
    return position


@kernel
def _separates(data: Array, position: int, stop: int, classes: Array, after_word: int) -> bool:
    """Whether a phrase ends at this character. A wrapped line does not end one; a new paragraph does."""
    kind, after = _read(data, position, stop, classes)
    if kind == NEWLINE:
        return _skip_spaces(data, after, stop, classes)[0] != LETTER
    if kind == APOSTROPHE:
        return not (after_word and _is_word(_read(data, after, stop, classes)[0]))
    return kind != SPACE
