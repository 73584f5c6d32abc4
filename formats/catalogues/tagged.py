"""Exports with a tag at the start of each line: RIS, MEDLINE, Web of Science, EndNote and RefWorks."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import rispy

from keymatch.formats import streams
from keymatch.formats.catalogues.entries import Entry, runs_of_entries, tables_of, undecodable
from keymatch.formats.catalogues.signatures import dialect_of
from keymatch.formats.columns import Wanted
from keymatch.formats.parts import Part
from keymatch.formats.records import UnreadableError

_CUT_OFF = "the file ends inside this record"
_UNKNOWN = "no record begins as in RIS (TY  -), MEDLINE (PMID-), Web of Science (PT) or EndNote (%0)"
_MARKED_DOI = re.compile(r"(\S+) \[doi\]")
_FOLD = re.compile(r"\n {3,}")
_START, _END = "@start", "@end"


class Dialect(NamedTuple):
    tag: str  # the pattern of a line's beginning, with the tag as its group
    start: str  # the pattern of a record's first line
    end: str | None  # and of its last
    usual: dict[str, str]  # as for `tables_of`
    is_folded: bool = False  # An indented line goes on with the same value, even in a list of names.


# fmt: off
_RIS_FIELDS = {
    "reference ID": "ID", "accession number": "AN", "doi": "DO DI DOI", "url": "UR", "title": "TI T1 CT BT",
    "abstract": "AB N2", "authors": "AU A1", "year": "PY Y1 DA", "language": "LA", "journal": "T2 JF JO JA J2",
    "keywords": "KW", "volume": "VL", "issue": "IS", "pages": "SP", "publisher": "PB", "issn": "SN", "type": "TY",
    "notes": "N1", "file": "L1",
}
_MEDLINE_FIELDS = {
    "pmid": "PMID UI", "doi": "DOI DO", "pmcid": "PMC", "title": "TI BTI TT", "abstract": "AB OAB",
    "authors": "FAU FA AU CN", "year": "DP YR", "language": "LA LG", "journal": "JT TA", "keywords": "OT", "mesh": "MH",
    "volume": "VI", "issue": "IP", "pages": "PG", "issn": "IS", "type": "PT",
}
_WOS_FIELDS = {
    "UT": "UT", "doi": "DI", "pubmed id": "PM", "title": "TI", "abstract": "AB", "authors": "AF AU CA GP",
    "year": "PY EA", "language": "LA", "journal": "SO", "keywords": "DE", "volume": "VL", "issue": "IS", "pages": "BP",
    "publisher": "PU", "issn": "SN", "type": "DT",
}
_ENDNOTE_FIELDS = {
    "key": "%F", "accession number": "%M", "doi": "%R", "url": "%U", "title": "%T", "abstract": "%X", "authors": "%A",
    "year": "%D %8", "language": "%G", "journal": "%J %B", "keywords": "%K", "volume": "%V", "issue": "%N",
    "pages": "%P", "publisher": "%I", "issn": "%@", "type": "%0",
}
# fmt: on
_MEDLINE_TAG = r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)"
_DIALECTS = {
    "ris": Dialect(r"([A-Z][A-Z0-9]|DOI)  -(?: |$)", r"TY  -", r"ER  ?-.*|ER *$", _RIS_FIELDS),
    "ris with one space": Dialect(r"([A-Z][A-Z0-9]|DOI)  ?-(?: |$)", r"TY  ?-", r"ER  ?-.*|ER *$", _RIS_FIELDS),
    "medline": Dialect(_MEDLINE_TAG, r"PMID-", None, _MEDLINE_FIELDS, is_folded=True),
    "ovid": Dialect(_MEDLINE_TAG, r"UI  -", None, _MEDLINE_FIELDS, is_folded=True),
    "wos": Dialect(r"(?!FN |VR |EF *$)([A-Z][A-Z0-9])(?: |$)", r"PT ", r"ER *$", _WOS_FIELDS),
    "endnote": Dialect(r"(%\S)(?: |$)", r"%0 ", None, _ENDNOTE_FIELDS),
    "refworks": Dialect(r"([A-Z][A-Z0-9]) ", r"RT ", None, _RIS_FIELDS | {"year": "YR FD", "type": "RT"}),
}


class _AnyTag(dict[str, str]):
    """As rispy's mapping and its list tags: every tag keeps its name, and its lines."""

    def __missing__(self, tag: str) -> str:
        return tag

    def __contains__(self, tag: object) -> bool:
        return True


class _Parser(rispy.RisParser):
    """It is given one record at a time, since it would drop one that lacks its first or last line."""

    START_TAG, END_TAG = _START, _END

    def __init__(self, dialect: Dialect) -> None:
        super().__init__(mapping=_AnyTag(), list_tags=_AnyTag(), delimiter_tags_mapping={})
        self._tag = re.compile(dialect.tag).match

    def parse_line(self, line: str) -> tuple[str, str] | tuple[None, str]:
        if found := self._tag(line):
            return found[1], line[found.end() :].strip()
        return (_END, "") if line is _END else (None, line.strip())


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    head = streams.peek(part.file, part.encoding, streams.HEAD_BYTES)
    if not (found := dialect_of(head)):
        if head.strip():
            raise UnreadableError(_UNKNOWN)
        return
    name, start = found
    dialect = _DIALECTS["ris with one space" if head.startswith("TY - ", start) else name]
    starts = re.compile(f"^(?:{dialect.end or dialect.start})", re.M)

    def last_bound(text: str) -> int:
        bounds = [one.end() if dialect.end else one.start() for one in starts.finditer(text, 0, text.rfind("\n") + 1)]
        return bounds[-1] if bounds else 0

    yield from tables_of(part, wanted, _entries(runs_of_entries(part, last_bound), dialect), dialect.usual)


def _entries(runs: Iterable[str], dialect: Dialect) -> Iterator[Entry]:
    parser = _Parser(dialect)
    prose = {tag for name in ("title", "abstract", "journal") for tag in dialect.usual[name].split()}
    for text, problem in _records(runs, dialect):
        lines = (_FOLD.sub(" ", text.replace(" \n", "\n")) if dialect.is_folded else text).split("\n")
        (tags,) = parser.parse_lines(itertools.chain([_START], lines, [_END]))
        del tags[_START]
        fields = {tag: (" " if tag in prose else "; ").join(filter(None, values)) for tag, values in tags.items()}
        if doi := _MARKED_DOI.search(f"{fields.get('LID', '')[:1000]} {fields.get('AID', '')[:1000]}"):
            fields["DOI"] = doi[1]
        yield Entry(fields, problem or undecodable(text))


def _records(runs: Iterable[str], dialect: Dialect) -> Iterator[tuple[str, str | None]]:
    """Each record from its first tag on, and what is wrong with it. What stands between records is no part of them."""
    tag, start = (re.compile(f"^{pattern}", re.M) for pattern in (dialect.tag, dialect.start))
    has_ends = False
    for run in runs:
        pieces = re.split(f"^(?:{dialect.end})", run, flags=re.M) if dialect.end else [run]
        has_ends |= len(pieces) > 1
        for number, piece in enumerate(pieces, 1):
            if first := tag.search(piece):
                bounds = [first.start(), *[one.start() for one in start.finditer(piece)][1:], len(piece)]
                for begin, end in itertools.pairwise(bounds):
                    is_cut_off = has_ends and number == len(pieces) and end == len(piece)
                    yield piece[begin:end], _CUT_OFF if is_cut_off else None
