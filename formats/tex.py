"""Turns the TeX that databases leave in abstracts and titles into plain text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import bytes_of
from keymatch.algorithms.reading.formulas import from_tex

_COMMANDS = (
    "emph|text(?:bf|it|sc|tt|rm|sf|sl|superscript|subscript)?|underline|cite[a-z]{0,6}|url|href|footnote"
    "|(?:eq)?ref|mbox"
    "|math[a-z]{2,6}|frac|sqrt|begin|documentclass|usepackage|ensuremath"
)
# What no path, pattern or escaped quotation mark looks like.
_TEX = (
    rf"""\\(?:{_COMMANDS}) ?[{{\[]|\{{\\(?:em|it|bf|rm|sc|tt|ss|ae|aa|[oOlLi])\b|\\["'`^~=cHkruv]\{{\\?[A-Za-z]\}}"""
    r"""|[A-Za-z{]\\(?:["'`^][aeiouAEIOU]|~[nao]|'\\i)|\$[^$\n]{0,80}\\[a-zA-Z]{2,12}[^$\n]{0,200}\$|\\\( ?\\[a-z]{2}"""
    r"|[ (]\\(?:alpha|beta|gamma|delta|lambda|mu|sigma|times|pm|sim|approx|[lg]eq?)[ ,.)-]|\d\\%"
)
_PREAMBLE = re.compile(
    r"\\documentclass(?:(?!\\documentclass|\\begin\{document).){0,2000}+\\begin\{document\}", re.DOTALL
)
_SCAFFOLD = re.compile(
    r"\\(?:begin|end|usepackage|documentclass|(?:eq|auto|c)?ref)(?:\[[^\]\n]{0,80}\])?\{[^{}\n]{0,80}\}"
    r"|[~ ]?\\cite[a-z]{0,6}(?:\[[^\]\n]{0,80}\])?\{[^{}\n]{0,200}\}|\\(?:maketitle|noindent|item)\b"
)
# Two amounts of money are no formula.
_FORMULA = re.compile(
    r"(\\[dt]?frac\b(?: ?\{[^{}\n]{0,80}\}){0,2})|\$\$([^$\n]{1,1000})\$\$"
    r"|(?<!\\)\$([^$\n]{1,1000})(?<!\\)\$(?!\d)|\\\(([^\n]{1,300}?)\\\)"
)
_SCAN_BYTES = 1 << 18  # Fits the processor's cache.


def strip_tex(text: str) -> str:
    """Lines stay lines, and one without a backslash or a dollar sign stays as it is."""
    from keymatch.formats.catalogues.latex import plain_text

    def plain(line: str) -> str:
        bare = _FORMULA.sub(lambda found: from_tex(found[found.lastindex or 0]), _SCAFFOLD.sub("", line))
        return plain_text(bare) if "\\" in line else bare

    return "\n".join(map(plain, _PREAMBLE.sub("", text).split("\n")))


def strip_all_tex(texts: pa.StringArray, by_line: bool = False) -> pa.StringArray:
    """Only the texts that have TeX become Python strings. With `by_line`, no line is lost."""
    data, offsets = bytes_of(texts)
    blocks = range(0, len(data), _SCAN_BYTES)
    found = [start + np.flatnonzero(data[start : start + _SCAN_BYTES] == ord("\\")) for start in blocks]
    has_tex = np.diff(np.searchsorted(np.concatenate([offsets[:0], *found]), offsets)) > 0
    if has_tex.any():
        has_tex[has_tex] = pc.match_substring_regex(texts.filter(has_tex), _TEX).fill_null(False)
    if not has_tex.any():
        return texts
    strip = _strip_by_line if by_line else strip_tex
    return pc.replace_with_mask(texts, has_tex, pa.array(map(strip, texts.filter(has_tex).to_pylist()), pa.string()))


def _strip_by_line(text: str) -> str:
    return "\n".join(plain if (plain := strip_tex(line)).strip() else line for line in text.split("\n"))
