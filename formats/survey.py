"""A look into a collection's files before they are dealt out: which are exports, and where their ids are."""

import contextlib
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from typing import NamedTuple, TypeVar

from keymatch.formats import ids, streams
from keymatch.formats.catalogues.signatures import SIGNATURE_SIZE, format_of
from keymatch.formats.columns import by_role, name_of, role_of, wanted_in_files
from keymatch.formats.finding import File
from keymatch.formats.parts import Part
from keymatch.formats.reading import read_table
from keymatch.formats.records import PROBLEM, UnreadableError
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import BY_RECORD, Collection

# Of more files than this, a sample says whether the others are worth opening.
_FEW, _SAMPLE = 200, 20
# One worker reads this much twice. A larger collection is not held up for it.
_MOST_CHECKED_BYTES = 1 << 30

Item = TypeVar("Item")
Finding = TypeVar("Finding")


class Taken(NamedTuple):
    """What the user is told about tables whose columns did not plainly say it."""

    id: str  # as `Part.ids`
    text: str | None  # None for titles alone


def recognised(found: Sequence[File], collection: Collection, is_alone: bool, pool: Executor) -> list[File]:
    """With the formats that their contents show."""
    exports: dict[File, str | None] = {}
    for formats in (("text",), ("article",), (None, "tagged", "bibtex")):
        doubtful = [file for file in found if file.format in formats]
        exports |= _look(doubtful, lambda file: _format(file, collection, is_alone), bool, pool)
    return [dataclasses.replace(file, format=exports[file]) if exports.get(file) else file for file in found]


def _format(file: File, collection: Collection, is_alone: bool) -> str | None:
    with contextlib.suppress(UnreadableError):  # Reading it says what is wrong.
        head = streams.peek(file, collection.encoding, SIGNATURE_SIZE)
        if (found := format_of(head)) or file.format not in ("text", None):
            return found
        if file.format is None and head.lstrip().startswith(("[", "{")) and '"title' in head:
            return "json"
        if is_alone or "\t" in head.partition("\n")[0]:  # Excel's "Unicode Text", and Web of Science's tabs
            from keymatch.formats.delimited import read_header

            header = read_header(Part(file, 0, collection.encoding), wanted_in_files(collection), depth=1)
            roles = by_role(header.places) if header else {}
            if len(roles) > 2 or (is_alone and len(roles) == 2 and roles.keys() <= {"id", "title", "text"}):
                return "delimited"
    return None


def choose_columns(
    parts: Sequence[Part], collection: Collection, pool: Executor
) -> tuple[dict[File, str], tuple[Taken, ...]]:
    """`Part.ids` for the files that have been looked into, and what to tell the user."""
    wanted = wanted_in_files(collection)
    firsts = [part for part in parts if part.file.is_table and not part.start]

    def first_look(part: Part) -> tuple[str | None, str | None]:
        """The id column if it can be trusted, and the text column."""
        with contextlib.suppress(InputError):  # Reading it says what is wrong.
            for table in read_table(part, wanted):
                if table[PROBLEM].null_count:
                    texts = (name_of(one) for one in table.column_names if role_of(one) == "text")
                    return ids.trusted(ids.candidates(table), collection), next(texts, None)
        return BY_RECORD, ""

    looks = {part.file: look for part, look in _look(firsts, first_look, lambda look: not look[0], pool).items()}
    chosen = {file: name or BY_RECORD for file, (name, _) in looks.items()}
    unsettled = [part for part in parts if part.file in looks and not looks[part.file][0]]
    if not collection.is_delivery and sum(part.weight for part in unsettled) <= _MOST_CHECKED_BYTES:
        keys: dict[File, list[ids.Keys]] = {}
        for part, found in zip(
            unsettled, pool.map(lambda part: ids.keys_in(read_table(part, wanted), collection), unsettled), strict=True
        ):
            keys.setdefault(part.file, []).append(found)
        chosen |= ids.choose_ids(keys, collection.side)
    taken = {Taken(chosen[file], text) for file, (name, text) in looks.items() if not name or text is None}
    return chosen, tuple(sorted(taken, key=str))


def _look(
    items: Sequence[Item], look: Callable[[Item], Finding], matters: Callable[[Finding], bool], pool: Executor
) -> Mapping[Item, Finding]:
    if len(items) > _FEW:
        sample = items[:: len(items) // _SAMPLE]
        if not any(map(matters, (found := dict(zip(sample, pool.map(look, sample), strict=True))).values())):
            return found
    return dict(zip(items, pool.map(look, items), strict=True))
