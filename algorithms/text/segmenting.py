"""Cuts Japanese, Chinese and Thai, which have no spaces, into words, and Korean words from their particles.

Segmenting is many times slower than all other work on a text. So its result is a value that can be kept: a text's
marks, one for each of its bytes. A mark is the `Tag` of the word there, plus `_BEGINS` where a word begins.
"""

import functools
import importlib
import itertools
import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8, bytes_of, offsets_of, ranges
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.threads import in_threads
from keymatch.schemas.errors import InputError

SEGMENTERS = {"ja": "Japanese", "zh": "Chinese", "ko": "Korean", "th": "Thai"}
SEGMENTED = frozenset({"ja", "zh"})  # These have no spaces between phrases or sentences either.

_BEGINS = np.uint8(0x80)
_UNSPACED = (
    "\u0e01-\u0e5b\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]").search
_HIRAGANA = 0x3040, 0x309F
# Sudachi refuses more than 64 KB at once, after a normalisation that can turn one character into 33 bytes.
_PIECES = re.compile(r".{1,1500}(?:(?<=[。\n])|\Z)|.{1,1500}(?<=\s)|.{1,1500}", re.DOTALL).findall
_CHARACTERS_PER_TASK = 20_000

# fmt: off
_JAPANESE_TAGS = {
    "名詞": Tag.NOUN, "接尾辞": Tag.NOUN, "接頭辞": Tag.NOUN, "記号": Tag.NOUN, "形容詞": Tag.ADJECTIVE,
    "形状詞": Tag.ADJECTIVE, "動詞": Tag.VERB, "副詞": Tag.ADVERB, "連体詞": Tag.DETERMINER, "助詞": Tag.ADPOSITION,
    "接続詞": Tag.CONJUNCTION, "代名詞": Tag.PRONOUN, "助動詞": Tag.AUXILIARY,
}
# By the whole tag, or else by its first letter. "x" is a word that the dictionary lacks.
_CHINESE_TAGS = {
    "vn": Tag.NOUN, "an": Tag.NOUN, "eng": Tag.NOUN, "n": Tag.NOUN, "j": Tag.NOUN, "l": Tag.NOUN, "s": Tag.NOUN,
    "t": Tag.NOUN, "x": Tag.NOUN, "g": Tag.NOUN, "k": Tag.NOUN, "a": Tag.ADJECTIVE, "b": Tag.ADJECTIVE,
    "i": Tag.ADJECTIVE, "z": Tag.ADJECTIVE, "v": Tag.VERB, "d": Tag.ADVERB, "m": Tag.NUMERAL, "q": Tag.NUMERAL,
    "p": Tag.ADPOSITION, "f": Tag.ADPOSITION, "uj": Tag.ADPOSITION, "c": Tag.CONJUNCTION, "r": Tag.PRONOUN,
    "u": Tag.AUXILIARY,
}
# By the first three letters of the tag, or else by fewer. Endings and bound nouns are auxiliaries.
_KOREAN_TAGS = {
    "NNB": Tag.AUXILIARY, "NN": Tag.NOUN, "XSN": Tag.NOUN, "XP": Tag.NOUN, "XR": Tag.ADJECTIVE, "SH": Tag.NOUN,
    "UN": Tag.NOUN, "NR": Tag.NUMERAL, "NP": Tag.PRONOUN, "VV": Tag.VERB, "VA": Tag.VERB, "V": Tag.AUXILIARY,
    "XS": Tag.AUXILIARY, "E": Tag.AUXILIARY, "J": Tag.ADPOSITION, "MM": Tag.DETERMINER, "MA": Tag.ADVERB,
}
# Likewise, for the tags of the ORCHID corpus.
_THAI_TAGS = {
    "NCN": Tag.NUMERAL, "NON": Tag.NUMERAL, "N": Tag.NOUN, "FIX": Tag.NOUN, "VAT": Tag.ADJECTIVE, "V": Tag.VERB,
    "X": Tag.AUXILIARY, "A": Tag.ADVERB, "D": Tag.DETERMINER, "R": Tag.ADPOSITION, "J": Tag.CONJUNCTION,
    "P": Tag.PRONOUN,
}
# fmt: on


def _library(module: str, language: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{SEGMENTERS[language]} text needs the extra {language!r}: pip install 'keymatch[{language}]'"
        ) from None


@functools.cache
def _japanese_dictionary() -> Any:
    _library("sudachidict_small", "ja")
    return _library("sudachipy", "ja").Dictionary(dict="small")


def normalize_japanese(words: list[str]) -> list[str]:
    """The dictionary's standard spelling, which stands in for a stem: 読ん → 読む, コンピュータ → コンピューター."""
    tokenizer = _japanese_dictionary().tokenizer()
    forms = ([part.normalized_form() for part in tokenizer.tokenize(word)] for word in words)
    return [
        "".join(parts).replace(" ", "") if _HAS_UNSPACED(word) else word
        for word, parts in zip(words, forms, strict=True)
    ]


@functools.cache
def _japanese_kinds() -> Array:
    """By the number of a part of speech: its tag, whether it is a prefix, and whether it is a suffix."""
    kinds = []
    for major, minor, detail, *_ in itertools.takewhile(bool, map(_japanese_dictionary().pos_of, itertools.count())):
        tag = Tag.NUMERAL if minor == "数詞" or detail == "助数詞" else _JAPANESE_TAGS.get(major, Tag.OTHER)
        tag = Tag.ADJECTIVE if minor == "形状詞的" else tag
        kinds.append((tag, major == "接頭辞", major == "接尾辞" and tag != Tag.NUMERAL))
    return np.array(kinds, np.uint8)


def _japanese(pieces: list[str], codes: Array) -> tuple[Array, Array, Array]:
    """Each part's length in characters, its tag, and whether it begins a word."""
    tokenizer = _japanese_dictionary().tokenizer(fields={"pos"})  # One per call, as threads cannot share it.
    morpheme = _library("sudachipy", "ja").Morpheme
    sizes, numbers = list[int](), list[int]()
    for piece in pieces:
        parts = list(tokenizer.tokenize(piece))
        sizes += map(len, parts)
        numbers += map(morpheme.part_of_speech_id, parts)
    lengths = np.array(sizes, np.int64)
    lengths, (tags, is_prefix, is_suffix) = lengths[lengths > 0], _japanese_kinds()[np.array(numbers)[lengths > 0]].T
    # The dictionary splits affixes off: 図書 + 館.
    initials = codes[offsets_of(lengths)[:-1]]
    joins = is_suffix & np.isin(np.roll(tags, 1), (Tag.NOUN, Tag.ADJECTIVE)) & (initials != initials.clip(*_HIRAGANA))
    return lengths, tags, (joins | np.roll(is_prefix, 1)) == 0


def _chinese(pieces: list[str], codes: Array) -> tuple[Array, Array, Array]:
    words, names = zip(*itertools.chain.from_iterable(map(_library("rjieba", "zh").tag, pieces)), strict=True)
    tag_of = {name: _CHINESE_TAGS.get(name) or _CHINESE_TAGS.get(name[:1], Tag.OTHER) for name in set(names)}
    tags = np.fromiter(map(tag_of.get, names), np.uint8)
    return np.fromiter(map(len, words), np.int64), tags, np.ones(len(words), np.bool_)


def _tags_of(names: Sequence[str], table: dict[str, Tag]) -> Array:
    tag_of = {name: table.get(name[:3]) or table.get(name[:2]) or table.get(name[:1], Tag.OTHER) for name in set(names)}
    return np.fromiter(map(tag_of.get, names), np.uint8)


def _korean(pieces: list[str], codes: Array) -> tuple[Array, Array, Array]:
    tagger = _library("mecab_ko", "ko").Tagger(r"-F '%M\t%f[0]\n' -U '%M\t%f[0]\n' -E ''")
    sizes, names = list[int](), list[str]()
    for piece in pieces:
        # A part takes the spaces before it.
        parts = [line.split("\t") for line in tagger.parse(re.sub(r"[\s\0]", " ", piece)).split("\n")[:-1]]
        own = [len(written) for written, _ in parts]
        sizes += [*own, len(piece) - sum(own)]
        names += [*(name for _, name in parts), ""]
    lengths = np.array(sizes)
    lengths, kinds = lengths[lengths > 0], np.array(names, "U3")[lengths > 0]
    tags, following = _tags_of(kinds.tolist(), _KOREAN_TAGS), np.append(kinds[1:], "")
    # 저장 is a noun, but not in 저장한다.
    tags[(tags == Tag.NOUN) & np.isin(following, ("XSV", "XSA"))] = Tag.VERB
    tags[(kinds == "XSN") & (codes[np.cumsum(lengths) - 1] == ord("들"))] = Tag.AUXILIARY  # the plural
    tags[(kinds == "XSN") & (codes[np.cumsum(lengths) - 1] == ord("적"))] = Tag.ADJECTIVE
    joins = ((kinds == "XSN") & (tags != Tag.AUXILIARY)) | np.append(False, kinds[:-1] == "XPN")
    return lengths, tags, ~joins


def is_korean_ending(languages: Sequence[str], offsets: Array, tags: Array) -> Array:
    """Particles and endings, which are written on to a word and are none themselves."""
    is_korean = np.repeat(np.array(languages) == "ko", np.diff(offsets))
    return is_korean & ((tags == Tag.ADPOSITION) | (tags == Tag.AUXILIARY))


def _thai(pieces: list[str], codes: Array) -> tuple[Array, Array, Array]:
    os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")  # It would make a folder in the user's home.
    library = _library("pythainlp", "th")
    lists = [library.word_tokenize(piece, engine="newmm-safe", join_broken_num=False) for piece in pieces]
    names = [name for words in lists for _, name in library.pos_tag(words, engine="perceptron", corpus="orchid")]
    lengths = np.fromiter(map(len, itertools.chain.from_iterable(lists)), np.int64)
    # การ and ความ make a noun of the verb that follows.
    is_prefixed, tags = np.append(False, np.array(names[:-1], str) == "FIXN"), _tags_of(names, _THAI_TAGS)
    return lengths, np.where(is_prefixed, np.uint8(Tag.NOUN), tags), ~is_prefixed


@functools.cache
def _unspaced_codes() -> Array:
    """Whether each code point is of a script without spaces; the last stands for all later ones."""
    bounds = np.array(list(map(ord, _UNSPACED.replace("-", "")))).reshape(-1, 2) + np.array([0, 1])
    return np.searchsorted(bounds.ravel(), np.arange(bounds.max() + 1), "right") % 2 == 1


def _marks(language: str, pieces: list[str]) -> bytes:
    """Of pieces of text in one language, end to end. Words in other scripts, such as IL-6, stay whole, as nouns."""
    codes = np.frombuffer("".join(pieces).encode("utf-32-le"), np.uint32)
    lengths, tags, begins = {"ja": _japanese, "zh": _chinese, "ko": _korean, "th": _thai}[language](pieces, codes)
    is_unspaced = _unspaced_codes().take(codes, mode="clip")
    is_first = np.zeros(len(codes), np.bool_)
    is_first[offsets_of(lengths)[:-1][begins]] = True
    is_first &= is_unspaced | np.roll(is_unspaced, 1)
    is_first[offsets_of(np.array(list(map(len, pieces))))[:-1]] = True
    widths = 1 + np.searchsorted([0x80, 0x800, 0x10000], codes, "right")
    marks = np.repeat(np.where(is_unspaced, np.repeat(tags, lengths), np.uint8(Tag.NOUN)), widths)
    marks[offsets_of(widths)[:-1][is_first]] |= _BEGINS
    return marks.tobytes()


def mark_words(texts: pa.Array | pa.ChunkedArray, languages: Sequence[str]) -> pa.LargeBinaryArray:
    """Each text's marks; null in a language that needs no segmenting."""
    marked = pa.nulls(len(texts), pa.large_binary())
    for language in SEGMENTERS.keys() & set(languages):
        is_own = pa.array(np.array(languages) == language)
        own = texts.filter(is_own)
        pieces = [piece for text in own.to_pylist() for piece in _PIECES(text)]
        turns = np.cumsum(list(map(len, pieces))) // _CHARACTERS_PER_TASK
        bounds = itertools.pairwise([*np.flatnonzero(np.diff(turns, prepend=-1)), len(pieces)])
        marks = b"".join(in_threads(functools.partial(_marks, language), [pieces[start:end] for start, end in bounds]))
        buffers = [None, pa.py_buffer(offsets_of(np.asarray(pc.binary_length(own)))), pa.py_buffer(marks)]
        marked = pc.replace_with_mask(marked, is_own, pa.Array.from_buffers(marked.type, len(own), buffers))
    return marked


def cut_words(
    texts: Utf8, marked: pa.Array | pa.ChunkedArray, offsets: Array, starts: Array, ends: Array, breaks: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """What `find_words` gave, cut up where the texts' marks say; then each word's tag."""
    (given, bounds), marks = bytes_of(marked), np.zeros(texts.offsets[-1], np.uint8)
    marks[np.repeat(np.diff(bounds) > 0, np.diff(texts.offsets))] = given
    cuts = np.flatnonzero(marks >= _BEGINS)
    low, high = np.searchsorted(cuts, starts, "right"), np.searchsorted(cuts, ends)
    firsts = offsets_of(high - low + 1)
    # Laid out as `find_words` does, so that kernels compile once.
    edges, is_first = np.empty((firsts[-1], 2), np.int32), np.zeros(firsts[-1], np.bool_)
    is_first[firsts[:-1]] = True
    edges[~is_first, 0] = cuts[ranges(low, high - low)]
    edges[:-1, 1] = edges[1:, 0]
    edges[firsts[:-1], 0], edges[firsts[1:] - 1, 1] = starts, ends
    # In Thai, a space ends a phrase.
    is_thai = (texts.data[starts] == 0xE0) & (texts.data[starts + 1] | 1 == 0xB9)
    is_first[firsts[:-1]] = breaks | is_thai
    return firsts[offsets], edges[:, 0], edges[:, 1], is_first, marks[edges[:, 1] - 1] & ~_BEGINS
