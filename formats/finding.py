"""Which files a file name, folder or glob stands for."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from apache_beam.io.filesystem import FileSystem

from keymatch.formats.opening import NOT_A_FILE
from keymatch.formats.records import UNOPENED
from keymatch.schemas.errors import InputError
from keymatch.storage import files

# fmt: off
TABLES = {
    "parquet": "parquet", "pq": "parquet", "jsonl": "json", "ndjson": "json", "json": "json",
    "csv": "delimited", "tsv": "delimited", "tab": "delimited", "xlsx": "workbook", "xlsm": "workbook",
    "ris": "tagged", "nbib": "tagged", "medline": "tagged", "ciw": "tagged", "enw": "tagged",
    "bib": "bibtex", "bibtex": "bibtex",
}
DOCUMENTS = {
    "txt": "text", "text": "text", "md": "markdown", "markdown": "markdown", "pdf": "pdf",
    "xml": "article", "nxml": "article", "jats": "article", "tei": "article", "tei.xml": "article",
    "grobid.tei.xml": "article",
}
# fmt: on
# Only its content shows that an XML file has "records".
_CATALOGUES = ("tagged", "bibtex", "records")
_FORMATS = TABLES | DOCUMENTS
_EXTENSION = re.compile(
    rf"\.({'|'.join(map(re.escape, _FORMATS))})(-\d+-of-\d+)?(?P<packed>\.(gz|gzip|bz2|xz|zst|zstd|zip))?$", re.I
)
# What operating systems, Excel and Spark leave beside the data.
_HIDDEN = re.compile(r"(^|/)(\.|~\$|(__MACOSX|_SUCCESS|_temporary|_(common_)?metadata|Thumbs\.db|desktop\.ini)(/|$))")
_OUTPUT_PART = re.compile(r"(.*/)?[^/]+/keymatch-[0-9a-f]{24}\.parquet")
_ABOUT_TABLES = re.compile(r"(.*/)?(readme|licen[cs]e)(\.\w+)?", re.I)


@dataclass(frozen=True)
class File:
    """Size and time tell a changed file from the one that was read before."""

    path: str
    size: int
    modified: float
    name: str  # the path below the folder, less its extension
    format: str | None
    is_packed: bool

    @classmethod
    def of(cls, path: str, size: int, modified: float, is_packed: bool, below: str) -> "File":
        found = _EXTENSION.search(below)
        if not found:
            return cls(path, size, modified, printable(below), None, is_packed)
        name = printable(below[: found.start()])
        return cls(path, size, modified, name, _FORMATS[found[1].lower()], is_packed or bool(found["packed"]))

    @property
    def is_table(self) -> bool:
        return self.format in TABLES.values() or self.is_catalogue

    @property
    def is_catalogue(self) -> bool:
        return self.format in _CATALOGUES


def printable(path: str) -> str:
    """A file's name need not be valid UTF-8; a table's strings must."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def find_files(location: str) -> list[File]:
    """In order of path. A name that exists is taken literally, even if it looks like a glob."""
    location = files.absolute(location)
    if os.path.isfile(location) if files.is_local(location) else _is_object(location):
        return [File.of(*_entry(location), os.path.basename(location))]
    if files.is_local(location) and os.path.exists(location) and not os.path.isdir(location):
        raise InputError(f"{location}: {NOT_A_FILE}")
    found = _below(location)
    for wildcard in ("[*?]", r"[*?\[]"):
        if not found and (first := re.search(wildcard, location)):
            folder = os.path.dirname(location[: first.start()])
            found = _below(folder, location[len(folder) :].lstrip("/" + os.sep))
    if any(file.is_table for file in found):
        found = [file for file in found if file.is_table or not _ABOUT_TABLES.fullmatch(file.name)]
    return sorted(found, key=lambda file: file.path)


def _is_object(location: str) -> bool:
    return files.exists(location) and not _below(location)


def _entry(path: str) -> files.Entry:
    try:
        return files.entry(path)
    except (FileNotFoundError, PermissionError):  # It has gone, or is out of reach: reading it says which.
        return files.Entry(path, 0, 0.0)


def _below(folder: str, pattern: str = "**") -> list[File]:
    """The files that match, or that lie in a folder that does."""
    pattern = pattern.replace(os.sep, "/")
    matches = re.compile(FileSystem.translate_pattern(pattern).replace(".*/", "(?:.*/)?").removesuffix(r"\Z") + "(/|$)")
    start = len(folder.rstrip("/")) + 1
    listed = {entry.path[start:].replace(os.sep, "/"): entry for entry in _list(folder, pattern)}
    ours = set()
    for below in listed:
        if part := _OUTPUT_PART.fullmatch(below):
            ours |= {below, f"{part[1] or ''}run.json", f"{part[1] or ''}report.html"}
    return [
        File.of(*described, below)
        for below, described in listed.items()
        if matches.match(below) and not _HIDDEN.search(below) and below not in ours
    ]


def _list(folder: str, pattern: str) -> Iterator[files.Entry]:
    if not files.is_local(folder):
        yield from (entry for entry in files.list_entries(folder) if not entry.path.endswith("/"))
        return
    # Beam's own listing would enter every hidden folder, among them the workspace that this job is writing to.
    first_step = re.compile(FileSystem.translate_pattern(re.sub(r"\*\*.*", "*", pattern.split("/")[0])))
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_unless_missing, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in sorted(folders)
            if not _HIDDEN.search(name)
            and (parent != folder or first_step.match(name))
            and os.path.realpath(os.path.join(parent, name)) not in seen
        ]
        yield from (_entry(os.path.join(parent, name)) for name in names if not name.startswith("."))


def _unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise InputError(f"{error.filename}: {UNOPENED}: {error.strerror}") from None
