"""Hands a table to the reader of its format."""

import contextlib
import importlib
from collections.abc import Iterator, Sequence
from types import ModuleType

import pyarrow as pa

from keymatch.formats.columns import Wanted
from keymatch.formats.documents import UNKNOWN_FORMAT
from keymatch.formats.finding import File
from keymatch.formats.parts import Part
from keymatch.formats.records import TOO_LARGE, UnreadableError
from keymatch.formats.streams import check_packing
from keymatch.schemas.errors import InputError

_READERS = {
    "parquet": "parquet",
    "json": "json_records",
    "delimited": "delimited",
    "workbook": "workbooks",
    "tagged": "catalogues.tagged",
    "bibtex": "catalogues.bibtex",
    "records": "catalogues.xml_records",
}


def read_table(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    """With labelled columns. A table that cannot be read stops the job: nobody can tell how many records are lost."""
    with naming(part.file):
        if part.file.is_packed:
            check_packing(part.file)
        yield from _reader(part.file).read(part, wanted)


def cut_table(whole: Part, wanted: Sequence[Wanted]) -> list[Part]:
    with naming(whole.file):
        return list(_reader(whole.file).cut(whole, wanted))


@contextlib.contextmanager
def naming(file: File) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise InputError(f"{file.path}: {error}") from None
    except MemoryError:
        raise InputError(f"{file.path}: memory ran out while reading it; a record may be {TOO_LARGE}") from None


def _reader(file: File) -> ModuleType:
    """Imported on first use, like the libraries behind it."""
    if file.format not in _READERS:
        raise UnreadableError(UNKNOWN_FORMAT if file.format is None else "not a table")
    return importlib.import_module(f"{__package__}.{_READERS[file.format]}")
