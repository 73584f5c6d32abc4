"""Remembers what was worked out about a word, so that slow code meets each distinct word once per process."""

import functools
import threading
from collections.abc import Callable

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.hashing import KeyIndex, string_keys


class WordCache:
    """A value, and if wanted a short string, for each key. Starts anew once it holds more than `capacity` keys."""

    def __init__(self, value: DTypeLike, capacity: int = 2_000_000) -> None:
        # Side by side, so that a word costs one miss of the processor's cache.
        self._entry = np.dtype([("value", value), ("start", np.uint32), ("length", np.uint16)])
        self._capacity, self._lock = capacity, threading.Lock()
        self._shelf = _Shelf(self._entry)

    def look_up(
        self, keys: Array, learn: Callable[[Array], tuple[Array, pa.Array | None]]
    ) -> tuple[Array, Callable[[Array], pa.Array]]:
        """Each key's value, and a function that gives strings by position.

        `learn` gives the values and the strings for the positions of keys that are not known yet.
        """
        with self._lock:
            if self._shelf.index.size > self._capacity:
                self._shelf = _Shelf(self._entry)
            shelf = self._shelf  # This call keeps it, even if another thread starts anew.
            rows = shelf.index.find(keys)
        new = np.flatnonzero(rows < 0)
        learnt = learn(new) if len(new) else None  # The slow part, during which other threads go on.
        with self._lock:
            if learnt:
                rows[new] = shelf.add(keys[new], *learnt)
            entries, text = shelf.entries.take(rows), Utf8(shelf.text, np.zeros(0))

        def strings(positions: Array) -> pa.Array:
            starts = entries["start"][positions].astype(np.int64)
            return text.slices(starts, starts + entries["length"][positions])

        return entries["value"], strings


def once_per_word(describe: Callable[[pa.Array], Array]) -> Callable[[pa.Array], Array]:
    """Caches a function that gives a byte for each word."""
    cache = WordCache(np.uint8)

    @functools.wraps(describe)
    def cached(words: pa.Array) -> Array:
        values, _ = cache.look_up(string_keys(words), lambda new: (describe(words.take(new)), None))
        return np.ascontiguousarray(values)

    return cached


class _Shelf:
    """Only grows, so that what was handed out stays valid."""

    def __init__(self, entry: np.dtype) -> None:
        self.index, self.entries = KeyIndex(), np.zeros(0, entry)
        self.text, self._text_size = np.zeros(0, np.uint8), 0

    def add(self, keys: Array, values: Array, strings: pa.Array | None) -> Array:
        """Each key's row in `entries`."""
        entries: Array = np.zeros(len(keys), self.entries.dtype)
        entries["value"] = values
        if strings is not None:
            utf8, start = Utf8.of(strings), self._text_size
            self.text = _with_room(self.text, start + len(utf8.data))
            self.text[start : start + len(utf8.data)] = utf8.data
            self._text_size += int(utf8.offsets[-1])
            entries["start"], entries["length"] = start + utf8.offsets[:-1], np.diff(utf8.offsets)
        new = np.flatnonzero(self.index.find(keys) < 0)  # Another thread may have been quicker.
        firsts, known = new[KeyIndex(len(new)).add(keys[new])[1]], self.index.size
        self.entries = _with_room(self.entries, known + len(firsts))
        self.entries[known : known + len(firsts)] = entries.take(firsts)
        # Last, so that an interrupted call leaves no key without its entry.
        return self.index.add(keys)[0]


def _with_room(array: Array, size: int) -> Array:
    if size <= len(array):
        return array
    larger = np.zeros(len(array) + size, array.dtype)
    larger.view(np.uint8)[: array.nbytes] = array.view(np.uint8)  # numpy would copy records field by field.
    return larger
