"""Cuts the beginning and the end of each text into passages: roughly its lines, sentences and labels.

Boilerplate gathers there, so a book costs no more than an article.
"""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.kernels import kernel, signed, unsigned

HEAD_BYTES, TAIL_BYTES = 6000, 1500
_LONGEST_LABEL = 48  # bytes


@dataclass(frozen=True)
class Passages:
    """Text `t` owns `offsets[t]:offsets[t + 1]`. A passage takes the white space after it."""

    offsets: Array
    starts: Array  # byte positions
    ends: Array
    keys: Array  # of the letters alone, so that dates, page numbers and line widths make no difference
    letters: Array  # in bytes
    is_label: Array  # short, and closed by a colon
    ends_line: Array


def find_passages(texts: Utf8) -> Passages:
    """Of two passages in a row, at least one has two bytes, which bounds their number."""
    room = int(np.minimum(np.diff(texts.offsets), HEAD_BYTES + TAIL_BYTES).sum()) * 2 // 3 + 2 * len(texts.offsets)
    offsets = np.zeros(len(texts.offsets), np.int64)
    found = tuple(np.empty(room, kind) for kind in (np.int64, np.int64, np.uint64, np.int32, np.bool_, np.bool_))
    _cut(texts.data, texts.offsets, offsets, found)
    return Passages(offsets, *(array[: offsets[-1]] for array in found))


@kernel
def _cut(data: Array, text_offsets: Array, offsets: Array, found: tuple[Array, ...]) -> None:
    starts, ends, keys, letters, is_label, ends_line = found
    count = 0
    for text in range(len(offsets) - 1):
        first, stop = text_offsets[text], text_offsets[text + 1]
        start, is_whole = first, True
        while start < stop and data[start] <= 32:
            start += 1
        while start < stop:
            if first + HEAD_BYTES <= start < stop - TAIL_BYTES:
                start, is_whole = stop - TAIL_BYTES, False
            key, size, end, mark, lines = unsigned(0), 0, start, 0, 0
            while end < stop:
                byte = data[unsigned(end)]
                end += 1
                # No processor could guess which byte is a letter, so others leave the key as it is by arithmetic.
                is_letter = unsigned(_IS_LETTER[byte])
                key += ((key << unsigned(5)) + unsigned(byte | 32)) & -is_letter
                size += signed(is_letter)
                mark = _mark_before(data, start, end, stop) if _MAY_END[byte] else 0
                if mark:
                    after, lines = end, int(byte == 10)
                    while after < stop and data[after] <= 32:
                        after, lines = after + 1, lines + (data[after] == 10)
                    if after == stop or mark == _COLON or lines > 1 or not _is_lower_case(data, after):
                        end = after
                        break
                    end, mark, lines = after, 0, 0
            starts[count], ends[count], keys[count], letters[count] = start, end, key, size
            is_label[count], ends_line[count] = mark == _COLON, lines > 0 or end == stop
            count += is_whole
            start, is_whole = end, True
        offsets[text + 1] = count


_STOP, _COLON = 1, 2
_IS_LETTER = np.array([byte >= 0x80 or chr(byte).isalpha() for byte in range(256)], np.uint8)
# The last bytes of the marks, and of 。 and ：.
_MAY_END = np.isin(np.arange(256), [*b"\n.!?:)", 0x82, 0x9A])


@kernel
def _mark_before(data: Array, start: int, end: int, stop: int) -> int:
    """The kind of mark that ends at `end`, or 0."""
    byte, following = data[end - 1], data[end] if end < stop else 32
    if byte >= 0x80:
        code = (data[end - 3] * 256 + data[end - 2]) * 256 + byte if end - start >= 3 else 0
        return _STOP if code == 0xE38082 else _COLON if code == 0xEFBC9A and end - start <= _LONGEST_LABEL else 0
    if byte == ord(":"):
        return _COLON if following <= 32 and end - start <= _LONGEST_LABEL else 0
    if byte == ord(")"):
        return _STOP if end - start >= 2 and data[end - 2] == ord(".") and following <= 32 else 0
    # Databases drop the space between two paragraphs: "The Author(s).Road verges", "in mice.© 2020".
    is_glued = ord("A") <= following <= ord("Z") and end - start > 3 and end + 1 < stop
    is_glued = is_glued and _is_lower_case(data, end + 1) and not ord("A") <= data[end - 2] <= ord("Z")
    return _STOP if byte == 10 or following <= 32 or following == 0xC2 or is_glued else 0


@kernel
def _is_lower_case(data: Array, position: int) -> bool:
    """In Latin and Cyrillic."""
    code = data[position] * 256 + data[position + 1]
    return ord("a") <= data[position] <= ord("z") or 0xC3A0 <= code <= 0xC3BF or 0xD0B0 <= code <= 0xD18F
