"""Cuts Japanese and Chinese, which are written without spaces, into words."""

import functools
import importlib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from keymatch.algorithms.arrays import Array, Utf8, offsets_of, ranges
from keymatch.algorithms.text.tags import Tag
from keymatch.schemas.errors import InputError

SEGMENTED = {"ja": "Japanese", "zh": "Chinese"}

Segmenter = Callable[[str], Sequence[tuple[str, Tag]]]

_UNSPACED = "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]").search
# Sudachi refuses more than 48 KB at once.
_PIECES = re.compile(".{1,2000}", re.DOTALL).findall
_HIRAGANA = re.compile("[\u3040-\u309f]").match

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
# fmt: on


def _library(module: str, language: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{SEGMENTED[language]} text needs the extra {language!r}: pip install 'keymatch[{language}]'"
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


def _japanese() -> Segmenter:
    tokenizer = _japanese_dictionary().tokenizer()  # One per call, as threads cannot share it.

    def segment(text: str) -> list[tuple[str, Tag]]:
        words: list[tuple[str, Tag]] = []
        after_prefix = False
        for morpheme in tokenizer.tokenize(text):
            word, (major, minor, detail, *_) = morpheme.surface(), morpheme.part_of_speech()
            tag = Tag.NUMERAL if minor == "数詞" or detail == "助数詞" else _JAPANESE_TAGS.get(major, Tag.OTHER)
            if minor == "形状詞的":
                tag = Tag.ADJECTIVE
            # The dictionary splits affixes off: 図書 + 館.
            is_suffix = major == "接尾辞" and tag != Tag.NUMERAL and not _HIRAGANA(word)
            if after_prefix or (is_suffix and words and words[-1][1] in (Tag.NOUN, Tag.ADJECTIVE)):
                word = words.pop()[0] + word
            words.append((word, tag))
            after_prefix = major == "接頭辞"
        return words

    return segment


def _chinese() -> Segmenter:
    tag_words = _library("rjieba", "zh").tag
    return lambda text: [
        (word, _CHINESE_TAGS.get(tag) or _CHINESE_TAGS.get(tag[:1], Tag.OTHER)) for word, tag in tag_words(text)
    ]


def _cut(run: str, segment: Segmenter) -> Iterator[tuple[int, Tag]]:
    """Each word's size in bytes, and its tag. Words in other scripts, such as IL-6, stay whole."""
    pending, pending_tag = "", Tag.NOUN
    if _HAS_UNSPACED(run):
        for word, tag in (found for piece in _PIECES(run) for found in segment(piece) if found[0]):
            if pending and (_HAS_UNSPACED(pending[-1]) or _HAS_UNSPACED(word[0])):
                yield len(pending.encode()), pending_tag
                pending = ""
            pending, pending_tag = pending + word, tag if _HAS_UNSPACED(word) else Tag.NOUN
    yield len((pending or run).encode()), pending_tag


def segment_words(
    texts: Utf8, languages: Sequence[str], offsets: Array, starts: Array, ends: Array, breaks: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """What `find_words` gave, with the runs of letters in Japanese and Chinese texts cut up; then each word's tag."""
    segmenters = {code: build() for code, build in (("ja", _japanese), ("zh", _chinese)) if code in languages}
    pieces, is_cut = np.ones(len(starts), np.int64), np.zeros(len(starts), np.bool_)
    found: list[tuple[int, Tag]] = []
    for row, language in enumerate(languages):
        if language in segmenters:
            own = slice(offsets[row], offsets[row + 1])
            runs = [list(_cut(run, segmenters[language])) for run in texts.slices(starts[own], ends[own]).to_pylist()]
            pieces[own], is_cut[own] = [len(run) for run in runs], True
            found.extend(word for run in runs for word in run)
    firsts = offsets_of(pieces)
    cut = ranges(firsts[:-1][is_cut], pieces[is_cut])
    sizes, tags = np.repeat(ends - starts, pieces), np.zeros(firsts[-1], np.uint8)
    sizes[cut], tags[cut] = [size for size, _ in found], [tag for _, tag in found]
    before = offsets_of(sizes)
    edges = np.empty((firsts[-1], 2), np.int32)  # laid out as `find_words` does, so that kernels compile once
    edges[:, 0] = before[:-1] + np.repeat(starts - before[firsts[:-1]], pieces)
    edges[:, 1] = edges[:, 0] + sizes
    word_breaks = np.zeros(firsts[-1], np.bool_)
    word_breaks[firsts[:-1]] = breaks
    return firsts[offsets], edges[:, 0], edges[:, 1], word_breaks, tags
