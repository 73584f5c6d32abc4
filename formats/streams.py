"""A file's bytes: unpacked, in UTF-8, and within limits."""

import codecs
import contextlib
import io
import itertools
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from keymatch.formats.finding import File
from keymatch.formats.opening import is_about_content, opening
from keymatch.formats.records import BATCH_BYTES, RECORD_BYTES, UnreadableError
from keymatch.storage import files

# Prose packs to a fifth at best. A file may unpack to the larger of these two.
UNPACKED_BYTES, UNPACKED_RATIO = 256 << 20, 200
_DENSE_RATIO = 20
HEAD_BYTES, ENCODING_SEARCH_BYTES = 1 << 18, 64 << 20

_SIGNATURES = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ": "xz", b"PK\x03\x04": "zip"}
_SIGNATURE = re.compile(b"|".join(map(re.escape, _SIGNATURES)))
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 cp949 gb18030"


def check_unpacked_size(size: int, packed_size: int) -> None:
    if size > max(UNPACKED_BYTES, UNPACKED_RATIO * packed_size):
        raise UnreadableError(
            f"it unpacks to more than the limit of {UNPACKED_BYTES >> 20} MB and {UNPACKED_RATIO} times its size"
        )


def _unpacked(raw: Any) -> Any:
    signature = _SIGNATURE.match(raw.read(8))
    raw.seek(0)
    if not signature:  # Downloads often keep ".gz" once they are unpacked.
        return raw
    packing = _SIGNATURES[signature[0]]
    if packing == "xz":
        return lzma.open(raw)
    if packing != "zip":
        return pa.CompressedInputStream(raw, packing)
    archive = zipfile.ZipFile(raw)
    members = [one for one in archive.infolist() if not (one.is_dir() or one.filename.startswith("__MACOSX"))]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise UnreadableError("the archive is encrypted or holds several files; unpack it")
    return archive.open(members[0])


@contextlib.contextmanager
def _open(file: File) -> Iterator[tuple[Any, Any]]:
    """The file as it is stored, and unpacked."""
    # Unpacking asks for little at a time, and needs Beam's buffer; a part of a remote file is better off without.
    open_file = files.open_binary if file.is_packed or files.is_local(file.path) else files.open_for_arrow
    try:
        with opening(file.path), open_file(file.path) as raw:
            yield raw, _unpacked(raw) if file.is_packed else raw
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
        # A failing network is no fault of the file, and the runner tries again.
        if isinstance(error, OSError) and not (file.is_packed and is_about_content(error)):
            raise
        raise UnreadableError(f"it cannot be unpacked: {error}") from None


def read_chunks(file: File, start: int = 0, stop: int | None = None, size: int = BATCH_BYTES) -> Iterator[bytes]:
    """Only a file that is not packed can be read from a `start`."""
    size = size if file.is_packed else min(size, max(file.size + 1, io.DEFAULT_BUFFER_SIZE))
    with _open(file) as (raw, stream):
        if start:
            stream.seek(start)
        while chunk := stream.read(size if stop is None else min(size, stop - start)):
            start += len(chunk)
            if file.is_packed:
                check_unpacked_size(start, raw.tell())
            yield chunk


def check_packing(file: File) -> None:
    """Unpacks a file for as long as it is suspiciously dense, so that it is refused before it is parsed."""
    with _open(file) as (raw, stream):
        size = 0
        while (step := len(stream.read(BATCH_BYTES // 2))) and (size := size + step) > _DENSE_RATIO * raw.tell():
            check_unpacked_size(size, raw.tell())


def read_whole(file: File, limit: int = RECORD_BYTES) -> bytes:
    chunks, size = [], 0
    for chunk in read_chunks(file):
        chunks.append(chunk)
        size += len(chunk)
        if max(size, file.size) > limit:
            raise UnreadableError(f"larger than the limit of {limit >> 20} MB")
    return b"".join(chunks)


def _encoding_of(chunks: Iterator[bytes]) -> str:
    """Judged by the first chunk that is not plain ASCII."""
    sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
    valid = sample.decode(errors="ignore")
    # A damaged byte must cost one record, not turn all of a UTF-8 file into another encoding.
    if not sample or len(valid) - len(valid.encode("ascii", "ignore")) > len(sample) - len(valid.encode()):
        return "utf-8"
    import chardet

    return chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS.split())["encoding"] or "utf-8"


def read_head(file: File, encoding: str | None, search_bytes: int) -> tuple[str, bytes]:
    """The encoding, unless it is given, as the first `search_bytes` show it; and the start of the file in UTF-8."""
    chunks = read_chunks(file, size=HEAD_BYTES)
    head = next(chunks, b"")
    encoding = encoding or _encoding_of(itertools.islice(itertools.chain([head], chunks), search_bytes // HEAD_BYTES))
    return encoding, next(as_utf8(itertools.chain([head], chunks), encoding), b"")


def peek(file: File, encoding: str | None, size: int) -> str:
    """The start of the file, to tell its format by."""
    head = next(read_chunks(file, size=size), b"")
    # Tags are ASCII, which only the wide encodings write in another way.
    encoding = (encoding or _encoding_of(iter([head]))) if b"\0" in head else "utf-8"
    return head.decode(encoding, "replace").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def as_utf8(chunks: Iterator[bytes], encoding: str, mark: bytes = b"   ") -> Iterator[bytes]:
    """What cannot be decoded comes out as invalid UTF-8, so that only its record is rejected.

    A byte-order mark becomes `mark`. Spaces keep the byte offsets of a UTF-8 file.
    """
    if not is_utf8(encoding):
        texts = codecs.iterdecode(chunks, encoding, "surrogateescape")
        chunks = (text.encode(errors="surrogatepass") for text in texts)
    try:
        if first := next(chunks, b""):
            yield mark + first[3:] if first.startswith(codecs.BOM_UTF8) else first
        yield from chunks
    except UnicodeError:
        raise UnreadableError(f"it is not valid {encoding}; pass --encoding") from None


def read_text(file: File, encoding: str | None) -> str:
    """With line ends as Python's `open` gives them."""
    data = read_whole(file)
    encoding = encoding or _encoding_of(data[start : start + HEAD_BYTES] for start in range(0, len(data), HEAD_BYTES))
    try:
        return data.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError:
        raise UnreadableError(f"not valid {encoding} text; pass --encoding") from None
