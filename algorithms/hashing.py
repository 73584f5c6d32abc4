"""Terms travel as 64-bit keys, which are the same in every process and are never 0."""

from typing import Any

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, Utf8, read_only
from keymatch.algorithms.kernels import kernel, load_eight_bytes, prefetch, signed, unsigned

_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_LOOK_AHEAD = 12


@kernel
def extend_key(key: np.uint64, part: np.uint64) -> np.uint64:
    """The key of a sequence, from the key of its beginning and its next part."""
    mixed = key * unsigned(0x9E3779B97F4A7C15) + part
    mixed = (mixed ^ (mixed >> unsigned(32))) * unsigned(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> unsigned(29))) * unsigned(0x94D049BB133111EB)
    return (mixed ^ (mixed >> unsigned(32))) | unsigned(1)


@kernel
def span_keys(data: Array, starts: Array, ends: Array, offsets: Array, seeds: Array, keys: Array) -> None:
    """Fills `keys` with the key of each span of bytes; each row of spans has its own seed."""
    for row in range(len(seeds)):
        for span in range(unsigned(offsets[row]), unsigned(offsets[row + 1])):
            start, length = signed(starts[span]), signed(ends[span] - starts[span])
            key = seeds[row] + unsigned(length)
            while length > 16:
                key = extend_key(key, load_eight_bytes(data, start))
                start += 8
                length -= 8
            head = min(length, 8)
            key = extend_key(key, load_eight_bytes(data, start) & _LOW_BYTES[unsigned(head)])
            keys[span] = extend_key(key, load_eight_bytes(data, start + 8) & _LOW_BYTES[unsigned(length - head)])


def string_keys(strings: pa.Array | pa.ChunkedArray) -> Array:
    utf8 = Utf8.of(strings)
    keys = np.empty(len(strings), np.uint64)
    span_keys(utf8.data, utf8.offsets[:-1], utf8.offsets[1:], np.array([0, len(keys)]), np.zeros(1, np.uint64), keys)
    return keys


def joined_keys(keys: Array | int, parts: Array) -> Array:
    """`extend_key` for arrays."""
    joined = np.full(len(parts), keys, np.uint64)
    _extend_keys(joined, read_only(parts.astype(np.uint64, copy=False)))
    return joined


@kernel
def _extend_keys(keys: Array, parts: Array) -> None:
    for position in range(len(keys)):
        keys[position] = extend_key(keys[position], parts[position])


def shard_of(keys: Array, shards: int) -> Array:
    return ((keys >> unsigned(1) & unsigned(0xFFFFFF)) % unsigned(shards)).astype(np.int64)


def places_for(entries: int) -> Array:
    """A table for `place_of`, for texts of up to that many entries."""
    return np.zeros(width_for(entries), np.uint32)


@kernel
def width_for(entries: int) -> int:
    """How much of a table a text uses: little enough to stay in the processor's cache, yet mostly empty."""
    width = 4096
    while width < 4 * entries:
        width *= 2
    return width


@kernel
def place_of(places: Array, keys: Array, first: np.uint64, key: np.uint64) -> np.uint64:
    """Where `key` is, or would go, in a table of one text's entries: positions in `keys` from `first` on, plus one.

    Entries of earlier texts count as empty, so the table is never cleared. `keys` must not be empty.
    """
    place = (key >> unsigned(28)) & unsigned(len(places) - 1)
    while True:
        # One test for both ends of the search, since no processor could guess which it will be.
        is_taken = unsigned(places[place] > first)
        if not min(is_taken, keys[(unsigned(places[place]) - unsigned(1)) * is_taken] ^ key):
            return place
        place = (place + unsigned(1)) & unsigned(len(places) - 1)


@kernel
def enter(places: Array, keys: Array, first: np.uint64, size: np.uint64, key: np.uint64) -> np.uint64:
    """The position of `key` in such a table's `keys`; `size`, the next free one, if it is new."""
    place = place_of(places, keys, first, key)
    # Written in any case and kept only if needed, which is quicker than a branch.
    keys[size] = key
    entry = size if places[place] <= first else unsigned(places[place] - 1)
    places[place] = entry + unsigned(1)
    return entry


def _slots_for(entries: int) -> Array:
    """An empty table for `_slot_of`, at most half full with that many entries."""
    return np.zeros(2 << max(4, (2 * entries - 1).bit_length()), np.uint64)


@kernel
def _home(slots: Array, key: np.uint64) -> np.uint64:
    return (key >> unsigned(28)) & unsigned(len(slots) - 2)


@kernel
def _slot_of(slots: Array, key: np.uint64) -> np.uint64:
    """Where `key` is, or would go. A corpus's table outgrows the cache, so each key lies beside its value."""
    slot = _home(slots, key)
    while slots[slot] != key and slots[slot] != 0:
        slot = (slot + unsigned(2)) & unsigned(len(slots) - 2)
    return slot


@kernel
def number_of(slots: Array, key: np.uint64) -> int:
    """`KeyIndex.find` for one key, from the index's `slots`."""
    slot = _slot_of(slots, key)
    return signed(slots[slot + unsigned(1)]) - (slots[slot] == 0)


@kernel
def expect(slots: Array, key: np.uint64) -> None:
    """Starts loading what a look-up of the key will need."""
    prefetch(slots, _home(slots, key))


class KeyIndex:
    """Numbers distinct keys in the order in which they are first seen."""

    def __init__(self, expected: int = 0) -> None:
        self.slots = _slots_for(expected)
        self.size = 0

    @classmethod
    def of(cls, distinct_keys: Array) -> "KeyIndex":
        index = cls(len(distinct_keys))
        index.add(distinct_keys)
        return index

    def add(self, keys: Array) -> tuple[Array, Array]:
        """Each key's number, and the positions at which new keys first occur."""
        keys = read_only(keys)
        numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        done, known = 0, self.size
        while True:
            done, self.size = _add(self.slots, keys, done, self.size, known, numbers, firsts)
            if done == len(keys):
                return numbers, firsts[: self.size - known]
            larger = _slots_for(4 * self.size)
            _move(self.slots, larger)
            self.slots = larger

    def find(self, keys: Array) -> Array:
        """Each key's number, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _find(self.slots, read_only(keys), numbers)
        return numbers


@kernel
def _add(
    slots: Array, keys: Array, start: int, size: int, known: int, numbers: Array, firsts: Array
) -> tuple[Any, int]:
    for position in range(unsigned(start), unsigned(len(keys))):
        expect(slots, keys[unsigned(min(signed(position) + _LOOK_AHEAD, len(keys) - 1))])
        slot = _slot_of(slots, keys[position])
        if slots[slot] == 0:
            if 4 * size >= len(slots):
                return signed(position), size
            slots[slot], slots[slot + unsigned(1)] = keys[position], size
            firsts[size - known] = position
            size += 1
        numbers[position] = slots[slot + unsigned(1)]
    return len(keys), size


@kernel
def _move(slots: Array, larger: Array) -> None:
    for old in range(0, len(slots), 2):
        if slots[old]:
            new = _slot_of(larger, slots[old])
            larger[new], larger[new + unsigned(1)] = slots[old], slots[old + 1]


@kernel
def _find(slots: Array, keys: Array, numbers: Array) -> None:
    for position in range(len(keys)):
        expect(slots, keys[unsigned(min(position + _LOOK_AHEAD, len(keys) - 1))])
        numbers[position] = number_of(slots, keys[position])
