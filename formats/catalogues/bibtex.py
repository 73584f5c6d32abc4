"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence

import bibtexparser
import pyarrow as pa
from bibtexparser import model

from keymatch.formats.catalogues.entries import ENTRY_BYTES, TOO_LARGE, Entry, runs_of_entries, tables_of, undecodable
from keymatch.formats.catalogues.latex import plain_text
from keymatch.formats.columns import Wanted
from keymatch.formats.parts import Part
from keymatch.formats.records import UnreadableError

# fmt: off
_USUAL = {
    "key": "@key", "doi": "doi", "url": "url", "title": "title", "abstract": "abstract abstractnote summary resume",
    "authors": "author", "year": "year date", "language": "language langid",
    "journal": "journal journaltitle booktitle", "type": "@type",
}
# fmt: on
_VERBATIM = ("@key", "doi", "url", "file", "eprint")
_ENTRY_START = re.compile(r"\n[ \t]*@\w+[ \t]*[{(]")
_COMMENT_LINE = re.compile(r"^[ \t]*%[ \t%]*(?:@\w+[{(]|[\w-]+[ \t]*=|[})][ \t]*$).*", re.M)
_MARKS = re.compile(r'\\.|[{}"#]')

# Each broken entry becomes a reject.
logging.getLogger("bibtexparser").setLevel(logging.ERROR)


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    yield from tables_of(part, wanted, _entries(runs_of_entries(part, _last_start)), _USUAL, _plain)


def _last_start(text: str) -> int:
    return max((found.start() for found in _ENTRY_START.finditer(text)), default=0)


def _entries(runs: Iterable[str]) -> Iterator[Entry]:
    strings: dict[str, str] = {}
    lines, has_blocks, has_text = 1, False, False
    for run in runs:
        for block in bibtexparser.parse_string(_COMMENT_LINE.sub("", run), parse_stack=[]).blocks:
            has_text, has_blocks = True, has_blocks or not isinstance(block, model.ImplicitComment)
            if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
                block = block.ignore_error_block or block
            if isinstance(block, model.String):
                strings[block.key.lower()] = _value(block.value, strings)
            elif isinstance(block, model.Entry):
                fields = {field.key.lower(): _value(field.value, strings) for field in reversed(block.fields)}
                yield Entry(fields | {"@key": block.key, "@type": block.entry_type}, undecodable(block.raw or ""))
            elif isinstance(block, model.ParsingFailedBlock):
                fault = getattr(block.error, "abort_reason", str(block.error)).strip()
                yield Entry({}, f"not valid BibTeX: line {lines + (block.start_line or 0)}: {fault}")
        lines += run.count("\n")
    if has_text and not has_blocks:
        raise UnreadableError("it has no BibTeX entry, such as @article{...}")


def _value(written: str, strings: dict[str, str]) -> str:
    """Texts in braces or quotes and names of strings, with # between them."""
    pieces = [
        piece[1:-1] if piece[:1] in ("{", '"') else strings.get(piece.lower(), piece)
        for piece in map(str.strip, _operands(written) if "#" in written else [written])
    ]
    if sum(map(len, pieces)) > ENTRY_BYTES:
        raise UnreadableError(f"one of its values is {TOO_LARGE}")
    return "".join(pieces)


def _operands(written: str) -> Iterator[str]:
    start, depth, is_quoted = 0, 0, False
    for mark in _MARKS.finditer(written):
        depth += (mark[0] == "{") - (mark[0] == "}")
        is_quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not is_quoted:
            yield written[start : mark.start()]
            start = mark.end()
    yield written[start:]


def _plain(field: str, value: str) -> str:
    if field in _VERBATIM:
        return value if field == "@key" else re.sub(r"\\(?=[_%&#])|[{}]", "", value).strip()
    if field in ("author", "editor"):
        names = bibtexparser.middlewares.names.split_multiple_persons_names(" ".join(value.split()))
        return "; ".join(plain_text(name) for name in names if name != "others")
    return plain_text(value)
