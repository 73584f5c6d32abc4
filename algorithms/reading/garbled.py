"""Tells a text layer of nonsense from text, by the shape of its words. It needs no knowledge of the language."""

import functools
import re
import unicodedata

_PASSAGES, _PASSAGE = 30, 120  # The sample is so many passages, of so many characters.
_FEWEST_CHARACTERS = 60
# Prose has about 0.9 of its characters in words, program code 0.7, and nonsense 0.1.
_LEAST_IN_WORDS = 0.3
_FEWEST_VOWELS = 0.24  # Languages have a third or more.
_RULE = re.compile(r"(.)\1{3,}")
# As common in a table as in nonsense: figures, codes, and a symbol with its value.
_FIGURE = re.compile(r"[(\[<>≤≥±+−~$€£¥#-]*(?:\w{1,2}[=<>])?\.?(?:[A-Z]*\d[A-Z]*[.,:/×±+–−e-]{0,2})++[%°*†)\],;]*")
_MATHEMATICS = re.compile("[\u2190-\u22ff\U0001d400-\U0001d7ff]")
_LATIN_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|[A-Z][a-z]{2}|^[A-Za-z][a-z](?=[.,;:]?$)")
_PLAIN = re.compile(r"[A-Za-z][a-z]+").fullmatch
_UNSPEAKABLE = re.compile(r"(?i:[^aeiouy]{5}|^[^aeiouy]+$)|[a-z][A-Z](?![a-z]{2})")
_HAN = re.compile("[\u3400-\u9fff]")
# Each character set's first level, which ends here, holds the characters in daily use.
_COMMON_HAN = {"gb2312": b"\xd8", "big5": b"\xc7", "euc_jp": b"\xd0"}


def is_garbled(text: str) -> bool:
    """A font without a table of its characters gives symbols, control codes or the wrong letters."""
    step = max(len(text) // _PASSAGES, _PASSAGE)
    passages = " ".join(text[start : start + _PASSAGE] for start in range(0, len(text), step))
    sample = _RULE.sub(r"\1", passages).split()
    telling = [word for word in sample if (len(word) > 1 or not word.isprintable()) and not _FIGURE.fullmatch(word)]
    telling = [word for word in telling if not _MATHEMATICS.search(word)]
    size = sum(map(len, telling))
    if size < _FEWEST_CHARACTERS:
        return False
    if sum(len(word) if _PLAIN(word) else _characters_in_words(word) for word in telling) < _LEAST_IN_WORDS * size:
        return True
    joined = " ".join(telling)
    if len(han := _HAN.findall(joined)) > size / 2:
        return sum(map(_is_common_han, han)) < len(han) / 2
    # Letters that stand for other letters are mostly consonants, with capitals in odd places.
    latin = [part for part in re.findall(r"[^\W\d_]{4,}", joined) if part.isascii()]
    letters = "".join(latin).lower()
    has_alphabet = len(set(letters)) > 15  # unlike DNA
    if has_alphabet and len(set(latin)) >= 15 and len(letters) > size / 3:
        is_unspeakable = sum(bool(_UNSPEAKABLE.search(part)) for part in latin) > 0.4 * len(latin)
        return is_unspeakable or sum(map(letters.count, "aeiouy")) < _FEWEST_VOWELS * len(letters)
    return False


def _characters_in_words(word: str) -> int:
    if not word.isascii():
        kinds = [unicodedata.category(character) for character in word]
        if 4 * sum(kind in ("Cc", "Co", "Cn") for kind in kinds) > len(word):
            return 0
        letters = [character for character, kind in zip(word, kinds, strict=True) if kind[0] in "LM"]
        if 2 * sum(map(_is_latin, letters)) <= len(letters):
            return len(letters) + 2 * len(_HAN.findall(word))  # Each of those is most of a word.
        # No language writes long words in accented letters alone; another alphabet in a Latin font looks like that.
        if len(letters) > 3 and all("\x80" < letter < "\u0300" for letter in letters):
            return 0
        word = "".join(
            ("X" if kind == "Lu" else "x") if kind[0] in "LM" else character
            for character, kind in zip(word, kinds, strict=True)
        )
    return sum(map(len, _LATIN_WORD.findall(word)))


def _is_latin(letter: str) -> bool:
    return letter < "\u0370" or "\u1e00" <= letter < "\u1f00"


@functools.cache
def _is_common_han(character: str) -> bool:
    return any(b"\xa4" <= character.encode(name, "ignore") < end for name, end in _COMMON_HAN.items())
