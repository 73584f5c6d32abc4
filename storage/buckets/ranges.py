"""An object as a file."""

import io
from typing import Any

from keymatch.storage.buckets.base import Buckets


class RangeReader(io.RawIOBase):
    """Each read is one request for just those bytes. Only a seek from the end costs another, and opening none."""

    def __init__(self, buckets: Buckets, path: str) -> None:
        self._buckets, self._path, self._position = buckets, path, 0
        self._size: int | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (self._end() if whence == io.SEEK_END else self._position * (whence == io.SEEK_CUR))
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        start = self._position
        stop = self._end() if size < 0 else start + size
        if start >= (stop if self._size is None else min(stop, self._size)):
            return b""
        data = self._buckets.read_range(self._path, start, stop)
        self._position += len(data)
        if 0 < len(data) < stop - start:
            self._size = self._position
        return data

    def readall(self) -> bytes:
        return self.read()

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _end(self) -> int:
        if self._size is None:
            self._size = self._buckets.entry(self._path).size
        return self._size
