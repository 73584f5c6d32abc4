"""JSON Lines, cut at line ends, and JSON that runs over many lines, such as one array of all records."""

import codecs
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.formats import streams
from keymatch.formats.columns import MissingColumnError, Wanted, choose_all, rank, role_of
from keymatch.formats.nested import unnested
from keymatch.formats.parts import HEADER_ROWS, Part, records
from keymatch.formats.records import (
    BATCH_BYTES,
    RECORD_BYTES,
    TOO_LARGE,
    UNDECODABLE,
    UnreadableError,
    array_of,
)

# Numbers stay as written, since they may be ids. pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_NOT_LINES = re.compile(rb"\s*(\[\s*[{\]]|\{[ \t]*[\r\n]|\{[^\r\n]*[\[{][ \t]*[\r\n]\s*(\"|\{[ \t]*[\r\n]))")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_CUT_BYTES = 2 << 20
_MOST_BROKEN = 10_000
_MOST_VALUES = 5_000_000  # Each becomes a Python object.
_TOO_MANY = f"more than the limit of {_MOST_VALUES:,} values"
_TOO_DEEP = "nested too deeply"
# Where DataCite, Zotero, DSpace, Crossref, DOAJ and Elasticsearch keep a record's fields.
_WRAPPERS = ("attributes", "data", "metadata", "message", "bibjson", "_source")


class Record(NamedTuple):
    position: int
    values: dict[str, Any]
    problem: str | None = None


def cut(whole: Part, wanted: Sequence[Wanted]) -> Iterator[Part]:
    encoding, head = streams.read_head(whole.file, whole.encoding, BATCH_BYTES)
    if not streams.is_utf8(encoding) or _NOT_LINES.match(head) or _line_end(head) != b"\n":
        yield whole
        return
    start = before = 0
    for block in _blocks(whole, encoding, b"\n"):
        yield Part(whole.file, len(block), encoding, start, start + len(block), before)
        start, before = start + len(block), before + int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    encoding, head = streams.read_head(part.file, part.encoding, BATCH_BYTES)
    keys: dict[str, None] = {}
    groups = _read_values(part, encoding) if _NOT_LINES.match(head) else _read_lines(part, encoding, _line_end(head))
    if part.start:  # Records may leave keys out, so the file's first ones have a say in every part.
        keys = _keys(
            _unwrapped(wanted, [_parse_line(0, line) for line in head.split(b"\n", HEADER_ROWS)[:HEADER_ROWS]])
        )
    waiting: list[Record] = []
    count = 0
    for group in groups:
        group = _unwrapped(wanted, group)
        keys |= _keys(group)
        waiting, count = waiting + group, count + len(group)
        if count > 1 and (not keys or _rank(wanted, keys) or len(waiting) > _MOST_BROKEN):
            yield _table(part, wanted, list(keys), waiting)
            waiting = []
    if count == 1 and waiting[0].values and not part.start and part.stop in (None, part.file.size):
        yield _whole_file(part, wanted, waiting[0])
    elif waiting:
        yield _table(part, wanted, list(keys), waiting)
    elif not count and head.strip():  # An array without items is a table, which an empty file is not.
        yield records(part.file, {}, [])


def _keys(found: Sequence[Record]) -> dict[str, None]:
    return dict.fromkeys(itertools.chain.from_iterable(record.values for record in found))


def _rank(wanted: Sequence[Wanted], keys: dict[str, Any]) -> int:
    """0 if a needed key is missing."""
    try:
        return rank(choose_all(wanted, list(keys)))
    except MissingColumnError:
        return 0


def _unwrapped(wanted: Sequence[Wanted], found: list[Record]) -> list[Record]:
    """Records that have their fields one level down, with these fields beside their own."""
    first = next((record.values for record in found if record.values), {})
    wrapper = next((name for name in _WRAPPERS if isinstance(first.get(name), dict)), None)
    if not wrapper or _rank(wanted, _keys(found)):
        return found
    inner = (record.values.get(wrapper) for record in found)
    return [
        record._replace(values=values | record.values) if isinstance(values, dict) else record
        for record, values in zip(found, inner, strict=True)
    ]


def _table(part: Part, wanted: Sequence[Wanted], keys: list[str], found: Sequence[Record]) -> pa.Table:
    columns = {
        label: array_of(unnested(role_of(label), [record.values.get(keys[place]) for record in found]))
        for label, place in (choose_all(wanted, keys) if keys else {}).items()
    }
    return records(part.file, columns, [record.position for record in found], [record.problem for record in found])


def _whole_file(part: Part, wanted: Sequence[Wanted], record: Record) -> pa.Table:
    """A file with one object holds a table in some form, or else is one record."""
    own = _rank(wanted, record.values)
    for rows, rival in _tables_in(record.values, own):
        found = _unwrapped(wanted, [_record(number, row) for number, row in enumerate(rows, 1)])
        if _rank(wanted, keys := _keys(found)) > rival:
            return _table(part, wanted, list(keys), found)
    if not part.file.path.lower().endswith(".json"):
        return _table(part, wanted, list(record.values), [record])
    # It is named like any other file that is one document, and rejected like one.
    for values in [record.values] * (own in (2, 4)) + [{"id": part.file.name} | record.values]:
        try:
            return _table(part, wanted, list(values), [Record(1, values)])
        except MissingColumnError as error:
            problem = str(error)
    return records(part.file, {}, [1], [problem])


def _tables_in(values: dict[str, Any], own: int) -> Iterator[tuple[list[Any], int]]:
    """Columns side by side, as pandas writes them, and the lists in {"ok": true, "message": {"items": [...]}}.

    Each comes with the rank that it has to beat: a paper's sections or references are no table of papers.
    """
    objects = [value for value in values.values() if isinstance(value, dict)]
    if own and len(objects) == len(values):
        yield [{name: column.get(row) for name, column in values.items()} for row in objects[0]], 0
    if own and len(values) > 1 and all(isinstance(value, list) for value in values.values()):
        yield [dict(zip(values, row, strict=True)) for row in itertools.zip_longest(*values.values())], 0
    inner = itertools.chain(values.values(), *(one.values() for one in objects))
    yield from ((value, own) for value in inner if isinstance(value, list))


def _record(position: int, value: Any) -> Record:
    return Record(position, value) if isinstance(value, dict) else Record(position, {}, "not a JSON object")


def _line_end(head: bytes) -> bytes:
    return b"\r" if b"\r" in head[:-1] and b"\n" not in head else b"\n"


def _chunks(part: Part, encoding: str) -> Iterator[bytes]:
    return streams.as_utf8(streams.read_chunks(part.file, part.start, part.stop, _CUT_BYTES), encoding)


def _blocks(part: Part, encoding: str, line_end: bytes) -> Iterator[bytes]:
    """Runs of whole lines."""
    pending: list[bytes | memoryview] = []
    for chunk in _chunks(part, encoding):
        if end := chunk.rfind(line_end) + 1:
            yield b"".join([*pending, memoryview(chunk)[:end]])
            pending = []
        pending.append(chunk[end:])
        if sum(map(len, pending)) > RECORD_BYTES:
            raise UnreadableError(f"one of its lines is {TOO_LARGE}")
    if rest := b"".join(pending):
        yield rest


def _read_lines(part: Part, encoding: str, line_end: bytes) -> Iterator[list[Record]]:
    before = part.before
    for block in _blocks(part, encoding, line_end):
        if block.isspace():
            before += block.count(line_end)
            continue
        lines = _split(block, line_end)
        found = [_parse_line(number, line) for number, line in enumerate(lines, before + 1) if line.strip()]
        if len(found) > _MOST_BROKEN and all(record.problem for record in found):
            raise UnreadableError(f"it is not JSON Lines: line {found[0].position} is {found[0].problem}")
        yield found
        before += len(lines) - 1


def _split(block: bytes, line_end: bytes) -> list[bytes]:
    """As `bytes.split`, which looks at one byte at a time."""
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord(line_end)).tolist()
    return [block[start + 1 : end] for start, end in itertools.pairwise([-1, *ends, len(block)])]


def _parse_line(number: int, line: bytes) -> Record:
    if len(line) > _MOST_VALUES and line.count(b",") > _MOST_VALUES:
        return Record(number, {}, _TOO_MANY)
    try:
        # Files that were joined have byte-order marks inside.
        return _record(number, _DECODER.decode(line.decode().lstrip("\ufeff").rstrip(", \t\r")))
    except UnicodeError:
        return Record(number, {}, UNDECODABLE)
    except json.JSONDecodeError as error:
        return Record(number, {}, f"not valid JSON: {_fault(error)} at character {error.pos + 1}")
    except RecursionError:
        return Record(number, {}, _TOO_DEEP)


def _fault(error: json.JSONDecodeError) -> str:
    return error.msg.removesuffix(" at").removesuffix(" starting")


def _read_values(part: Part, encoding: str) -> Iterator[list[Record]]:
    """Takes records off the front of the text, so that an array of any size fits in memory."""
    text, count, lines, unfinished = "", 0, 0, 0
    for chunk in itertools.chain(codecs.iterdecode(_chunks(part, encoding), "utf-8", "surrogateescape"), [""]):
        text += chunk
        if chunk and len(text) <= min(2 * unfinished, RECORD_BYTES):
            continue
        if len(text) > _MOST_VALUES and text.count(",") > _MOST_VALUES:
            raise UnreadableError(f"record {count + 1} is broken, or has {_TOO_MANY}")
        found, start = [], 0
        while (start := _BETWEEN_RECORDS.match(text, start).end()) < len(text):  # type: ignore[union-attr]
            try:
                value, end = _DECODER.raw_decode(text, start)
            except json.JSONDecodeError as error:
                if chunk and len(text) - start <= RECORD_BYTES:
                    break
                size = f", or record {count + 1} is {TOO_LARGE}" if chunk else ""
                raise UnreadableError(
                    f"line {lines + error.lineno} is not valid JSON ({_fault(error)}){size}"
                ) from None
            except RecursionError:
                raise UnreadableError(f"record {count + 1} is {_TOO_DEEP}") from None
            is_damaged = not text.isascii() and _UNDECODED.search(text, start, end)
            count, start = count + 1, end
            found.append(Record(count, {}, UNDECODABLE) if is_damaged else _record(count, value))
        lines, text = lines + text.count("\n", 0, start), text[start:]
        unfinished = len(text)
        yield found
