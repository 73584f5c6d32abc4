"""Finds web and e-mail addresses, whose pieces are no words."""

import numpy as np

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.kernels import bytes_between, kernel, trailing_zeros


def in_addresses(texts: Utf8, offsets: Array, starts: Array) -> Array:
    """Marks the words, given as by `find_words`, that are part of one."""
    found = np.zeros(len(starts), np.bool_)
    _mark(texts.data, texts.offsets, offsets, starts, found)
    return found


@kernel
def _mark(data: Array, text_offsets: Array, offsets: Array, starts: Array, found: Array) -> None:
    for text in range(len(offsets) - 1):
        first, stop, word = text_offsets[text], text_offsets[text + 1], offsets[text]
        position = first
        while position < stop:
            signs = bytes_between(data, position, 0x3A, 0x3A) & bytes_between(data, position + 1, 0x2F, 0x2F)  # :/
            signs |= bytes_between(data, position, 0x40, 0x40) | (
                bytes_between(data, position, 0x77, 0x77)
                & bytes_between(data, position + 1, 0x77, 0x77)
                & bytes_between(data, position + 2, 0x2E, 0x2E)
            )  # @ and ww.
            position += trailing_zeros(signs) if signs else 32
            if not signs or position >= stop:
                continue
            start, end, has_host = position, position + 1, False
            while start > first and 32 < data[start - 1] < 127:
                start -= 1
            while end < stop and 32 < data[end] < 127:
                has_host |= data[end - 1] == ord(".") and ord("a") <= data[end] <= ord("z")  # not P@10 or Au@SiO2
                end += 1
            while has_host and word < offsets[text + 1] and starts[word] < end:
                found[word] = starts[word] >= start
                word += 1
            position = end
