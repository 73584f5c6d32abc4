"""Asks PDFium for a page's characters, and for the places of those that the layout needs."""

import ctypes
import functools
import math
import struct
import sys
from typing import Any

import pypdfium2.raw as pdfium

from keymatch.algorithms.reading.glyphs import Box, Geometry
from keymatch.algorithms.reading.hyphens import DIVISION
from keymatch.algorithms.reading.lines import Line, lines_of

_RECTANGLE = struct.Struct("4f")
_USUAL_SIZE = 10.0


def read_lines(text_page: Any) -> list[Line]:
    text, count = text_page.get_text_range(), text_page.count_chars()
    if len(text) != count:  # It has left characters out, so that the rest have lost their numbers.
        text = "".join([_character(text_page.raw, number) for number in range(count)])
    return lines_of(text, _geometry(text_page.raw))


def _character(handle: Any, number: int) -> str:
    code = pdfium.FPDFText_GetUnicode(handle, number)
    if code == 2 and pdfium.FPDFText_IsHyphen(handle, number) == 1:
        return DIVISION
    return chr(code) if code <= sys.maxunicode else "\ufffd"


def _geometry(handle: Any) -> Geometry:
    rectangle, matrix, x, y = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()

    def box(number: int) -> Box:
        pdfium.FPDFText_GetLooseCharBox(handle, number, rectangle)
        left, top, right, bottom = _RECTANGLE.unpack(rectangle)
        return left, bottom, right, top

    def origin(number: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(handle, number, x, y)
        return x.value, y.value

    def style(number: int) -> tuple[float, float, float]:
        pdfium.FPDFText_GetMatrix(handle, number, matrix)
        return _style(_RECTANGLE.unpack_from(matrix), pdfium.FPDFText_GetFontSize(handle, number))

    return Geometry(box, origin, style)


@functools.lru_cache(maxsize=1024)
def _style(matrix: tuple[float, float, float, float], font_size: float) -> tuple[float, float, float]:
    a, b, c, d = matrix
    scale = math.hypot(a, b) or 1.0
    size = abs(font_size * (a * d - b * c)) / scale
    size = round(size, 1) if 2 < size < 500 else _USUAL_SIZE  # Bitmap fonts have units of their own.
    return (size, round(a / scale, 1), round(b / scale, 1)) if abs(b) > 0.1 * scale or a < 0 else (size, 1.0, 0.0)
