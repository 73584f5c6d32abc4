"""Small stand-ins for words and texts, which tell how alike two are without reading either."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, bytes_of, read_only
from keymatch.algorithms.hashing import extend_key
from keymatch.algorithms.kernels import kernel, unsigned

GRAMS, GRAM_HASHES, _BINS = 8, 1 << 16, 128
# A one-permutation MinHash (Li, Owen and Zhang 2012) of a text's pairs of adjacent stems; 0 is an empty bin.
SKETCH = np.dtype([("bins", np.uint8, _BINS)])
_WORD_EDGE = 1


def letter_grams(stems: pa.Array) -> Array:
    """Hashes of each stem's first and last letter 4-grams, accents aside, then zeros. A compound shares its parts'."""
    has_accents, letters = pc.invert(pc.string_is_ascii(stems)), _short_grams(stems)
    bare = pc.replace_substring_regex(pc.utf8_normalize(stems.filter(has_accents), "NFD"), r"[\x{300}-\x{36F}]", "")
    letters[np.flatnonzero(has_accents)] = _short_grams(bare)
    return letters


def _short_grams(stems: pa.Array) -> Array:
    return grams_of(stems, np.zeros((len(stems), GRAMS), np.uint16), 16)


def grams_of(words: pa.Array, grams: Array, bits: int) -> Array:
    """Fills each word's row of zeros with hashes of that many bits."""
    data, offsets = bytes_of(words)
    _hash_grams(read_only(data), offsets, unsigned(64 - bits), grams)
    return grams


@kernel
def _hash_grams(data: Array, offsets: Array, shift: np.uint64, grams: Array) -> None:
    half = grams.shape[1] // 2
    for word in range(len(grams)):
        window, letter, count, end = unsigned(_WORD_EDGE), unsigned(0), -2, offsets[word + 1]
        for position in range(offsets[word], end + 1):
            letter = (letter << unsigned(6) ^ unsigned(data[position] if position < end else _WORD_EDGE)) & unsigned(
                0xFFFF
            )
            if position + 1 < end and data[position + 1] & 0xC0 == 0x80:  # The letter has more bytes.
                continue
            window, letter = window << unsigned(16) | letter, unsigned(0)
            if count >= 0:
                place = count if count < 2 * half else half + count % half
                grams[word, place] = max(window * unsigned(0x9E3779B97F4A7C15) >> shift, unsigned(1))
            count += 1


@kernel
def closest_word(
    grams: Array, held: Array, own: np.uint64, firsts: Array, words: Array, word_grams: Array
) -> tuple[np.uint64, np.float32]:
    """The document's term that shares the most `grams`, and how alike the two are spelt, from 0 to 1.

    `held` has each gram's term, plus one; those up to `own` are of earlier documents.
    """
    best, most, count, length = unsigned(0), 0, 0, 0
    for one in range(unsigned(GRAMS)):
        shared = 0
        for other in range(unsigned(GRAMS)):
            shared += held[other] == held[one]
        shared *= held[one] > own
        best, most = (unsigned(held[one]) - unsigned(1) if shared > most else best), max(shared, most)
        count += grams[one] != 0
    if most < 2:
        return best, np.float32(0)
    for gram in word_grams[unsigned(words[unsigned(firsts[best])])]:
        length += gram != 0
    return best, np.float32(min(most / np.sqrt(count * length), 1.0) * min(most / 3, 1.0) ** 2)


def sketch_texts(offsets: Array, words: Array, stem_keys: Array) -> tuple[Array, Array]:
    """Each text's fingerprint, which is equal for the same stems in the same order, and its SKETCH."""
    fingerprints, least = np.empty(len(offsets) - 1, np.uint64), np.empty(_BINS, np.uint64)
    sketches = np.zeros(len(fingerprints), SKETCH)
    _sketch(offsets, words, stem_keys, least, fingerprints, sketches.view(np.uint8).reshape(-1, _BINS))
    return fingerprints, sketches


@kernel
def _sketch(offsets: Array, words: Array, stem_keys: Array, least: Array, fingerprints: Array, bins: Array) -> None:
    empty = ~unsigned(0)
    for text in range(len(fingerprints)):
        total, previous = unsigned(1), unsigned(0)
        least.fill(empty)
        for position in range(unsigned(offsets[text]), unsigned(offsets[text + 1])):
            key = stem_keys[unsigned(words[position])]
            pair, previous = extend_key(previous, key), key
            total = total * unsigned(0x9E3779B97F4A7C15) + pair
            place = pair >> unsigned(1) & unsigned(_BINS - 1)
            least[place] = min(least[place], pair)
        fingerprints[text] = extend_key(total, previous)
        for place in range(_BINS):
            if least[place] != empty:
                bins[text, place] = (least[place] >> unsigned(8)) % unsigned(255) + unsigned(1)


def resemblances(sketches: Array, ones: Array, others: Array) -> Array:
    """For pairs of texts, an estimate of the share of their pairs of stems that both have (Broder 1997)."""
    shares = np.empty(len(ones), np.float32)
    bins = read_only(sketches).view(np.uint8).reshape(-1, _BINS)
    _resemblances(bins, ones.astype(np.int32), others.astype(np.int32), shares)
    return shares


@kernel
def _resemblances(bins: Array, ones: Array, others: Array, shares: Array) -> None:
    for pair in range(len(shares)):
        one, other, equal, filled = bins[ones[pair]], bins[others[pair]], 0, 0
        for place in range(unsigned(_BINS)):
            equal += (one[place] == other[place]) & (one[place] != 0)
            filled += (one[place] | other[place]) != 0
        shares[pair] = equal / max(filled, 1)
