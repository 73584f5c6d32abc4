"""Tells a text's language from samples of it, and says nothing rather than guess."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, bytes_of, offsets_of, owners
from keymatch.algorithms.text.langid import model

# The most pieces, the most bytes in each, and the share of pieces to exceed. A few lines settle most texts; one that
# they show to be mixed gets a longer look.
_LOOKS = ((3, 128, 0.99), (16, 512, 0.5))
_SHORTEST_PIECE, _FEWEST_BYTES = 100, 24
# How far the likeliest language must lead the next, in log likelihood per square root of a byte.
_LEAD = 1.25
# Scholarly titles in any language are full of Latin.
_LATIN_LEAD = 4.0
# Too close for either to lead the other, and served by the same stemmer and stop words.
_READ_AS = {"bs": "hr", "nn": "no"}
# The model lacks Yiddish, and takes it for Hebrew, which lacks these function words.
_YIDDISH_WORDS = " (און|איז|דער|דעם|ניט|נישט|זענען|זײַנען) "
_TEXTS_AT_ONCE = 4096
# Han, kana, Hangul and Thai, by the first two bytes of a character; and the share of the bytes that decides.
_SCRIPTS = {"zh": (0xE4B8, 0xE9BF), "ja": (0xE381, 0xE383), "ko": (0xEAB0, 0xED9E), "th": (0xE0B8, 0xE0B9)}
_SCRIPT_PIECE, _SCRIPT_SHARE, _FEWEST_HAN = 1024, 0.3, 40

_ENGLISH_PIECES, _ENGLISH_LOOKS = 3, (320, 900)  # bytes in a piece
# Three words, of which the last is English alone: "of" is also Dutch, and "to" Polish.
_ONLY_ENGLISH = "[Tt]he|and|with|that|which|[Tt]his|were|from|have|been|[Tt]hese|their|between"
_ENGLISH_WORDS = rf"(?s)(?: (?:{_ONLY_ENGLISH}|of|to) .*){{2}} (?:{_ONLY_ENGLISH}) "


def detect(texts: pa.Array | pa.ChunkedArray) -> list[str | None]:
    """Each text's ISO 639 code, which depends on that text alone; None where it is too short or too mixed to tell."""
    data, offsets = bytes_of(texts)
    starts, sizes = offsets[:-1].astype(np.int64), np.diff(offsets).astype(np.int64)
    codes = np.full(len(texts), None, object)
    untold = np.arange(len(texts))
    for piece_bytes in _ENGLISH_LOOKS:
        is_english = _is_plainly_english(data, starts[untold], sizes[untold], piece_bytes)
        codes[untold[is_english]], untold = "en", untold[~is_english]
    codes[untold] = _by_script(_pieces(data, starts[untold], sizes[untold], np.full(len(untold), 2), _SCRIPT_PIECE))
    shortest = _FEWEST_BYTES
    for most_pieces, piece_bytes, share in _LOOKS:
        untold = np.flatnonzero(~codes.astype(np.bool_) & (sizes >= shortest))
        for first in range(0, len(untold), _TEXTS_AT_ONCE):
            rows = untold[first : first + _TEXTS_AT_ONCE]
            counts = np.clip(sizes[rows] // _SHORTEST_PIECE, 1, most_pieces)
            codes[rows] = _agreed(_pieces(data, starts[rows], sizes[rows], counts, piece_bytes), counts, share)
        shortest = piece_bytes + 1  # A shorter text has been read whole.
    return codes.tolist()


def _pieces(data: Array, starts: Array, sizes: Array, counts: Array, piece_bytes: int) -> pa.Array:
    """Cuts each text into `counts` equal parts, and gives the bytes in the middle of each."""
    offsets = offsets_of(counts)
    rows = owners(offsets)
    stride = (sizes // counts)[rows]
    size = np.minimum(stride, piece_bytes)
    firsts = starts[rows] + stride * (np.arange(len(rows)) - offsets[rows]) + (stride - size) // 2
    edges = np.append(np.stack([firsts, firsts + size], axis=-1), len(data))
    # Every second string is a gap between two pieces.
    spans = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(data)])
    return spans.take(np.arange(0, len(spans), 2))


def _is_plainly_english(data: Array, starts: Array, sizes: Array, piece_bytes: int) -> Array:
    """Whether the middle of each third has English function words: the model costs far more, and must be loaded."""
    pieces = _pieces(data, starts, sizes, np.full(len(starts), _ENGLISH_PIECES), piece_bytes)
    found = pc.match_substring_regex(pieces, _ENGLISH_WORDS).to_numpy(zero_copy_only=False)
    return found.reshape(-1, _ENGLISH_PIECES).all(axis=1)


def _by_script(halves: pa.Array) -> Array:
    """A text that is half Korean, Thai, Japanese or Chinese needs that language's segmenter, whatever the rest is."""
    data, offsets = bytes_of(halves)
    codes, firsts = np.full(len(halves) // 2, None, object), np.flatnonzero(data[:-1] >= 0xE0)
    rows, pairs = np.searchsorted(offsets[::2], firsts, "right") - 1, data[firsts] * np.int32(256) + data[firsts + 1]
    counts = {name: np.bincount(rows, pairs == pairs.clip(*ends), len(codes)) for name, ends in _SCRIPTS.items()}
    enough = np.maximum(np.diff(offsets[::2]) * _SCRIPT_SHARE / 3, 2)
    # A few characters alone could as well be Japanese.
    codes[counts["zh"] >= np.maximum(enough, _FEWEST_HAN)] = "zh"
    codes[(counts["ja"] + counts["zh"] >= enough) & (10 * counts["ja"] > counts["zh"])] = "ja"
    for code in ("ko", "th"):
        codes[counts[code] >= enough] = code
    return codes


def _agreed(pieces: pa.Array, counts: Array, share: float) -> Array:
    """For each text, the language that leads clearly over all its `counts` pieces, and in more than `share` of them."""
    # The model knows running text, and would be misled by Title Case.
    plain = pa.array(
        [unicodedata.normalize("NFC", f" {piece.decode(errors='ignore')} ").lower() for piece in pieces.to_pylist()]
    )
    firsts, scores = offsets_of(counts)[:-1], model().log_likelihoods(plain)
    names, languages = np.unique([_READ_AS.get(code, code) for code in model().codes], return_inverse=True)
    totals = np.add.reduceat(scores, firsts)
    best = languages[totals.argmax(axis=1)]
    next_best = totals.max(axis=1, where=languages != best[:, None], initial=-np.inf)
    leads = (totals.max(axis=1) - next_best) / np.sqrt(np.add.reduceat(np.asarray(pc.binary_length(plain)), firsts))
    agreeing = np.add.reduceat(languages[scores.argmax(axis=1)] == np.repeat(best, counts), firsts)
    codes = names.astype(object)[best]
    is_yiddish = np.logical_or.reduceat(np.asarray(pc.match_substring_regex(plain, _YIDDISH_WORDS)), firsts)
    codes[is_yiddish & (codes == "he")] = "yi"
    codes[(leads < np.where(codes == "la", _LATIN_LEAD, _LEAD)) | (agreeing <= share * counts)] = None
    return codes
