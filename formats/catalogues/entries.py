"""What the readers of exports share: records with fields of their own choosing → labelled columns."""

import codecs
import dataclasses
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from keymatch.formats import streams
from keymatch.formats.columns import Wanted, choose_all, listed, name_of, role_of
from keymatch.formats.parts import Part, records
from keymatch.formats.records import UNDECODABLE, UnreadableError, array_of

# Each line or tag of a record becomes a Python object.
ENTRY_BYTES = 16 << 20
TOO_LARGE = f"larger than the limit of {ENTRY_BYTES >> 20} MB"
CHUNK_BYTES = 1 << 20
_STEP = 1024
_UNDECODED = re.compile("[\udc80-\udcff]")


class Entry(NamedTuple):
    fields: Mapping[str, str]  # by the format's own tags
    problem: str | None = None


def tables_of(
    part: Part,
    wanted: Sequence[Wanted],
    entries: Iterable[Entry],
    usual: Mapping[str, str],
    plain: Callable[[str, str], str] = lambda _, value: value,
) -> Iterator[pa.Table]:
    """`usual` gives the tags behind each usual name, best first. `plain` decodes a tag's value, if it is wanted."""
    tags = {name: own.split() for name, own in usual.items()}
    # A tag counts only where the user names it: ID may hold keywords.
    by_convention = choose_all((_optional(one) for one in wanted if one.is_usual), list(usual))
    named, by_name = [one for one in wanted if not one.is_usual], dict[str, int]()
    entries, count = iter(entries), 0
    while step := list(itertools.islice(entries, _STEP)):
        tags |= {tag: [tag] for entry in step for tag in entry.fields if tag not in tags}
        by_name, columns = choose_all(map(_optional, named), list(tags)), {}
        for label in by_convention | by_name:
            own = tags[name_of(label)]
            firsts = (next((tag for tag in own if entry.fields.get(tag)), None) for entry in step)
            values = [tag and plain(tag, entry.fields[tag]) for tag, entry in zip(firsts, step, strict=True)]
            # The semicolon says that "Food and Drug Administration" is one name.
            columns[label] = array_of([one and f"{one};" for one in values] if role_of(label) == "authors" else values)
        yield records(part.file, columns, range(count + 1, count + len(step) + 1), [entry.problem for entry in step])
        count += len(step)
    for one in named:
        if count and one.is_required and one.role not in map(role_of, by_name):
            raise UnreadableError(f"it has no column {one.names[0][0]!r}; {listed(list(tags))}{one.advice}")


def _optional(column: Wanted) -> Wanted:
    return dataclasses.replace(column, is_required=False)


def undecodable(text: str) -> str | None:
    return UNDECODABLE if not text.isascii() and _UNDECODED.search(text) else None


def runs_of_entries(part: Part, cut_before: Callable[[str], int]) -> Iterator[str]:
    """The file's text in pieces, with line feeds. `cut_before` finds where the last entry in a text begins."""
    encoding, _ = streams.read_head(part.file, part.encoding, streams.ENCODING_SEARCH_BYTES)
    chunks = streams.as_utf8(streams.read_chunks(part.file, size=CHUNK_BYTES), encoding, mark=b"")
    rest = ""
    for chunk in codecs.iterdecode(chunks, "utf-8", "surrogateescape"):
        rest += chunk
        if "\r" in rest:  # The last may be half of a line end.
            rest = rest[:-1].replace("\r\n", "\n") + rest[-1] if rest[-1] == "\r" else rest.replace("\r\n", "\n")
            rest = rest[:-1].replace("\r", "\n") + rest[-1]
        rest = rest.replace("\ufeff", "")  # Files that were joined have byte-order marks inside.
        if len(rest) >= CHUNK_BYTES // 2 and (end := cut_before(rest)) > 0:
            yield rest[:end]
            rest = rest[end:]
        if len(rest) > ENTRY_BYTES:
            raise UnreadableError(f"one of its records is {TOO_LARGE}")
    yield rest.replace("\r", "\n")
