"""People's names, which match across initials, order and accents."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, bytes_of, lists_in, offsets_of, one_chunk, owners, read_only
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.text.transliteration import in_ascii, plain_words

# Each word of a name has a key and marks: a bit for the initial of each of the name's other words, and this one.
IS_SURNAME = 1 << 26
_INITIALS = IS_SURNAME - 1
_LETTERS = 6
_MOST_NAMES, _MOST_WORDS = 30, 120  # of one record
_NO_NAME = (
    r"(?i)\b(et\.? al|and others|others|anon|anonymous|unknown|jr|sr|iii|ph\.?d|no author name available)\b|\(.*?\)"
)
# "Smith JA": up to three capitals after a word in lower case are initials.
_RUN_OF_INITIALS = r"([a-z],? +)([A-Z])([A-Z])([A-Z])?\b"


def name_keys(words: pa.Array) -> Array:
    """Müller is also written Muller and Mueller. A name's end does not count, since marks and initials stick to it."""
    for umlaut in ("ae", "oe", "ue"):
        words = pc.replace_substring(words, umlaut, umlaut[0])
    return string_keys(pc.utf8_slice_codeunits(words, 0, _LETTERS))


def parse_names(authors: pa.Array | pa.ChunkedArray) -> tuple[pa.ListArray, pa.ListArray]:
    """For each record, the keys and the marks of its names' words. The surname comes before a comma, or else last."""
    lists = pc.list_slice(pc.split_pattern(in_ascii(authors), ";"), 0, _MOST_NAMES)
    name_offsets, names = lists_in(lists)
    names = pc.replace_substring(pc.replace_substring_regex(names, _NO_NAME, ""), "'", "")
    names = pc.replace_substring_regex(names, _RUN_OF_INITIALS, r"\1\2 \3 \4")
    offsets, words = lists_in(plain_words(pc.replace_substring(names, ",", " 0 ")))
    name_of, (letters, starts) = owners(offsets), bytes_of(words)
    firsts = letters[starts[:-1]].astype(np.int32)
    is_letter = firsts >= ord("a")
    initials = np.where(is_letter, 1 << (firsts - ord("a")).clip(0), 0)
    is_word = is_letter & (np.diff(starts) > 1)

    commas = offsets_of(np.asarray(pc.equal(words, "0")))
    before_comma = np.flatnonzero(is_word & (commas[:-1] == commas[offsets[name_of]]))
    surnames = before_comma[np.diff(name_of[before_comma], append=-1) != 0]
    marks = np.zeros(len(words), np.int32)
    _others_initials(offsets, initials.astype(np.int32), marks)
    marks[surnames] |= IS_SURNAME

    record_of = owners(offsets[name_offsets])
    kept = np.flatnonzero(is_word)
    kept = kept[np.arange(len(kept)) - np.searchsorted(record_of[kept], record_of[kept]) < _MOST_WORDS]
    by_record = np.searchsorted(kept, offsets[name_offsets]).astype(np.int32)
    keys = name_keys(words.take(kept))
    return pa.ListArray.from_arrays(by_record, keys), pa.ListArray.from_arrays(by_record, marks[kept])


@kernel
def _others_initials(offsets: Array, initials: Array, marks: Array) -> None:
    for name in range(len(offsets) - 1):
        once, twice = 0, 0
        for word in range(offsets[name], offsets[name + 1]):
            twice |= once & initials[word]
            once |= initials[word]
        for word in range(offsets[name], offsets[name + 1]):
            marks[word] = once & ~initials[word] | twice


def names_in(fields: pa.Table) -> tuple[Array, Array, Array]:
    """Offsets, keys and marks."""
    (offsets, keys), marks = lists_in(fields["name_keys"]), one_chunk(fields["name_marks"]).flatten()
    return offsets, keys.to_numpy(), marks.to_numpy()


def shared_names(names: tuple[Array, ...], others: tuple[Array, ...], pairs: Pairs) -> tuple[Array, Array]:
    """For each pair, how many of the first record's names the other has, and how many there are."""
    counts = np.zeros((2, len(pairs[0])), np.int32)
    rows = tuple(read_only(own.astype(np.int32)) for own in pairs)
    _count_shared(tuple(map(read_only, names)), tuple(map(read_only, others)), rows, counts)
    return counts[0], counts[1]


@kernel
def _count_shared(names: tuple[Array, ...], others: tuple[Array, ...], pairs: tuple[Array, ...], counts: Array) -> None:
    (offsets, keys, marks), (other_offsets, other_keys, other_marks) = names, others
    for pair in range(len(pairs[0])):
        for word in range(offsets[pairs[0][pair]], offsets[pairs[0][pair] + 1]):
            if not marks[word] & IS_SURNAME:
                continue
            counts[1, pair] += 1
            for other in range(other_offsets[pairs[1][pair]], other_offsets[pairs[1][pair] + 1]):
                own, theirs = marks[word] & _INITIALS, other_marks[other] & _INITIALS
                if keys[word] == other_keys[other] and (own & theirs or not own or not theirs):
                    counts[0, pair] += 1
                    break
