"""What is known about each distinct word: its folded form, its stem and its kind."""

import functools
import threading
import unicodedata
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8, one_chunk
from keymatch.algorithms.hashing import KeyIndex, string_keys
from keymatch.algorithms.text.languages import stem, stop_words
from keymatch.algorithms.text.scanning import APOSTROPHES, HYPHENS, INVISIBLES

CONTENT, STOP, NUMBER = range(3)

_CAPACITY = 2_000_000
_LONGEST_STEMMED = 100
_ENTRY = np.dtype(
    [("stem_key", np.uint64), ("start", np.uint32), ("length", np.uint16), ("kind", np.uint8)], align=True
)


def fold(words: pa.Array) -> pa.Array:
    """One spelling for all ways of writing a word: lower case, no ligatures, composed accents, no hyphens."""
    words = one_chunk(words)
    is_special = pc.invert(pc.ascii_is_alnum(words))
    joined = pc.replace_substring_regex(words.filter(is_special), f"[{HYPHENS}{INVISIBLES}\\s\\pZ]", "")
    plain = pc.replace_substring_regex(joined, f"[{APOSTROPHES}]", "'")
    needs_python = pc.invert(pc.string_is_ascii(plain))
    by_python = pa.array([_fold_case(word) for word in plain.filter(needs_python).to_pylist()], words.type)
    special = pc.replace_with_mask(pc.ascii_lower(plain), needs_python, by_python)
    return pc.replace_with_mask(pc.ascii_lower(words), is_special, special).cast(pa.string())


def _fold_case(word: str) -> str:
    # Python lowers İ to an i with a second dot.
    return unicodedata.normalize("NFKC", word).replace("İ", "i").lower().replace("œ", "oe").replace(" ", "")


@functools.cache
def _folded_stop_words(language: str) -> pa.Array:
    return fold(pa.array(stop_words(language), pa.string()))


def analyse(words: pa.Array, language: str) -> tuple[pa.Array, Array]:
    """The stem and the kind of each word as written."""
    folded = fold(pc.replace_substring(words, "I", "ı") if language == "tr" else words)
    listed = pc.is_in(folded, _folded_stop_words(language))
    is_acronym = pc.is_in(words, pa.array(["WHO", "US", "IT", "ALL", "NO"]))
    is_mixed = pc.invert(pc.ascii_is_alpha(folded))
    has_no_letter = pc.invert(pc.match_substring_regex(folded.filter(is_mixed), r"\pL"))
    is_number = pc.replace_with_mask(is_mixed, is_mixed, has_no_letter)
    is_stop = pc.and_not(listed, is_acronym)
    kinds = np.select([np.asarray(is_stop), np.asarray(is_number)], [STOP, NUMBER], CONTENT)
    short, is_word = pc.utf8_slice_codeunits(folded, 0, _LONGEST_STEMMED), pc.invert(is_number)
    stems = pa.array(stem(short.filter(is_word).to_pylist(), language), pa.string())
    return pc.replace_with_mask(short, is_word, stems), kinds


def _with_room(array: Array, size: int) -> Array:
    return array if size <= len(array) else np.concatenate([array, np.zeros(size, array.dtype)])


class Lexicon:
    """Remembers analysed words, so that Python meets each distinct word once per process."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._clear()

    def _clear(self) -> None:
        self._index = KeyIndex()
        self._entries, self._stems = np.zeros(0, _ENTRY), np.zeros(0, np.uint8)
        self._stem_bytes = 0

    def look_up(
        self, keys: Array, languages: pa.DictionaryArray, spell: Callable[[Array], pa.Array]
    ) -> tuple[Array, Array, Callable[[Array], pa.Array]]:
        """Stem keys, kinds, and a function that gives stems by position, for distinct words.

        `keys` identify word and language together; `spell` gives the words at the positions asked for.
        """
        with self._lock:
            if self._index.size > _CAPACITY:
                self._clear()
            index, rows = self._index, self._index.find(keys)
        # The slow part, during which other threads go on.
        new = np.flatnonzero(rows < 0)
        learnt = list(_analyse_by_language(new, languages.take(new), spell(new))) if len(new) else []
        with self._lock:
            if index is not self._index:
                return self.look_up(keys, languages, spell)
            for chosen, new_stems, kinds in learnt:
                rows[chosen] = self._remember(keys[chosen], new_stems, kinds)
            entries, stem_bytes = self._entries.take(rows), Utf8(self._stems, np.zeros(0))

        def stems(positions: Array) -> pa.Array:
            starts = entries["start"][positions].astype(np.int64)
            return stem_bytes.slices(starts, starts + entries["length"][positions])

        return np.ascontiguousarray(entries["stem_key"]), np.ascontiguousarray(entries["kind"]), stems

    def _remember(self, keys: Array, stems: pa.Array, kinds: Array) -> Array:
        utf8, start, known = Utf8.of(stems), self._stem_bytes, self._index.size
        self._stems = _with_room(self._stems, start + len(utf8.data))
        self._stems[start : start + len(utf8.data)] = utf8.data
        self._stem_bytes += utf8.offsets[-1]
        entries = np.rec.fromarrays(
            (string_keys(stems), start + utf8.offsets[:-1], np.diff(utf8.offsets), kinds), _ENTRY
        )
        is_new = self._index.find(keys) < 0  # Another thread may have been quicker.
        self._entries = _with_room(self._entries, known + len(keys))
        self._entries[known : known + is_new.sum()] = entries[is_new]
        # Last, so that an interrupted call leaves no key without its entry.
        return self._index.add(keys)[0]


def _analyse_by_language(
    positions: Array, languages: pa.DictionaryArray, words: pa.Array
) -> Iterator[tuple[Array, pa.Array, Array]]:
    for number, language in enumerate(languages.dictionary.to_pylist()):
        chosen = np.flatnonzero(languages.indices.to_numpy() == number)
        yield positions[chosen], *analyse(words.take(chosen), language)


class Remembered:
    """Decorates a function that gives a byte for each word, so that it meets each distinct word once per process."""

    def __init__(self, describe: Callable[[pa.Array], Array]) -> None:
        self._describe, self._lock = describe, threading.Lock()
        self._index, self._values = KeyIndex(), np.zeros(0, np.uint8)

    def __call__(self, words: pa.Array) -> Array:
        keys = string_keys(words)
        with self._lock:
            # The sizes differ after an interrupted call.
            if self._index.size > _CAPACITY or self._index.size != len(self._values):
                self._index, self._values = KeyIndex(), np.zeros(0, np.uint8)
            numbers, new = self._index.add(keys)
            self._values = np.concatenate([self._values, self._describe(words.take(new)).astype(np.uint8)])
            return self._values.take(numbers)
