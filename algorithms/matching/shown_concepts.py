"""Keeps front matter and notices out of the key-concepts that users read. As evidence, they all count."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, Utf8, owners, ranges, read_only
from keymatch.algorithms.kernels import bytes_between, kernel
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.text.boilerplate import find_boilerplate

_HEAD_BYTES, _TAIL_BYTES, _OPENING_BYTES = 4000, 600, 320


def shown_places(
    content: ContentTokens, starts: Array, texts: Utf8, languages: Sequence[str], concepts: tuple[Array, Array, Array]
) -> Array:
    """Each concept's first occurrence outside boilerplate, or -1. `concepts` are offsets, first and last words."""
    offsets, firsts, lasts = concepts
    is_suspect = np.zeros(len(content), np.bool_)
    _find_suspects(texts.data, texts.offsets, is_suspect)
    if not len(rows := np.flatnonzero(is_suspect)):
        return firsts
    own = Utf8.of(texts.slices(texts.offsets[rows], texts.offsets[rows + 1]))
    spans = find_boilerplate(own, pa.array(languages).take(rows).to_pylist(), labels=False)
    shifts = (texts.offsets[rows] - own.offsets[:-1])[np.searchsorted(own.offsets, spans.starts, "right") - 1]
    low, high = (np.searchsorted(starts, (edges + shifts).astype(starts.dtype)) for edges in (spans.starts, spans.ends))
    is_covered, places = np.zeros(len(starts), np.bool_), firsts.astype(np.int64)
    is_covered[ranges(low, high - low)] = True
    words = read_only(content.words), read_only(content.stem_keys), read_only(content.joined), is_covered
    _move(words, content.offsets[owners(offsets) + 1], (lasts - firsts).astype(np.int64), places)
    return places


@kernel
def _find_suspects(data: Array, offsets: Array, is_suspect: Array) -> None:
    """A quick look, which spares clean texts the full one: for short first lines, or a sign of a notice."""
    for text in range(len(is_suspect)):
        first, stop, signs = offsets[text], offsets[text + 1], 0
        lines, commas, is_listed = 0, 0, False
        for at in range(first + 1, min(first + _OPENING_BYTES, stop)):
            commas += data[at] == ord(",")
            if data[at] == 10 and data[at - 1] > 10:
                lines, is_listed = lines + 1, commas > 0  # Headings have no commas.
        at = first
        while at < stop:
            if first + _HEAD_BYTES <= at < stop - _TAIL_BYTES:
                at = stop - _TAIL_BYTES
            found = bytes_between(data, at, 0x40, 0x40)  # @
            sign = bytes_between(data, at, 0xC2, 0xC2) & bytes_between(data, at + 1, 0xA9, 0xA9)  # ©, but not SPSS©
            found |= sign & ~(bytes_between(data, at, 0x30, 0x7A) << 1)
            sign = bytes_between(data, at, 0x43, 0x43) | bytes_between(data, at, 0x63, 0x63)  # C) 20
            sign &= bytes_between(data, at + 1, 0x29, 0x29) & bytes_between(data, at + 3, 0x31, 0x32)
            found |= sign & (bytes_between(data, at + 4, 0x30, 0x30) | bytes_between(data, at + 4, 0x39, 0x39))
            sign = bytes_between(data, at, 0x79, 0x79) & bytes_between(data, at + 1, 0x72, 0x72)  # copYRiGht
            found |= sign & bytes_between(data, at + 3, 0x67, 0x67)
            sign = bytes_between(data, at, 0x77, 0x77) & bytes_between(data, at + 1, 0x6E, 0x6E)  # doWNLoad
            found |= sign & bytes_between(data, at + 2, 0x6C, 0x6C) * (at < first + 2 * _OPENING_BYTES)
            signs |= found & ((1 << min(stop - at, 32)) - 1)
            at += 32
        is_suspect[text] = (lines > 2 and is_listed) or signs != 0


@kernel
def _move(text: tuple[Array, ...], stops: Array, spans: Array, places: Array) -> None:
    words, stem_keys, joined, is_covered = text
    for concept in range(len(places)):
        first, span = places[concept], spans[concept]
        if not is_covered[first]:
            continue
        places[concept] = -1
        for place in range(first + 1, stops[concept] - span):
            is_same = not is_covered[place] and stem_keys[words[place]] == stem_keys[words[first]]
            for step in range(1, span + 1 if is_same else 0):
                is_same &= joined[place + step] and stem_keys[words[place + step]] == stem_keys[words[first + step]]
            if is_same:
                places[concept] = place
                break
