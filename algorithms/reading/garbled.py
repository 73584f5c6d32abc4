"""Tells a text layer of nonsense from text, by the shape of its words. It needs no knowledge of the language."""

import functools
import re
import unicodedata

_SAMPLE = 600  # words
_FEWEST_CHARACTERS = 100
_RULE = re.compile(r"(.)\1{3,}")
_FIGURE = re.compile(r"[\W_]*\d[\d\W_]*")
_PARTS = re.compile(r"[^\W\d_]+")
_PLAIN = re.compile(r"[\W_]{0,3}[^\W_]+(?:[-'’./_:@=,(–—·]{1,3}[^\W_]+)*[\W_]{0,4}")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$|q[^ua]")
_HAN = re.compile("[\u3400-\u9fff]")
# Each character set's first level holds the characters in daily use.
_COMMON_HAN = {"gb2312": b"\xd8", "big5": b"\xc7", "euc_jp": b"\xd0"}


def is_garbled(text: str) -> bool:
    """A font without a table of its characters gives symbols, control codes or the wrong letters."""
    words = text.split()
    sample = [_RULE.sub(r"\1", word)[:60] for word in words[:: len(words) // _SAMPLE + 1]]
    # Figures and lone symbols are as common in a table or a formula as in nonsense.
    sample = [word for word in sample if _is_telling(word)]
    size = sum(map(len, sample))
    if size < _FEWEST_CHARACTERS:
        return False
    if sum(len(word) for word in sample if _is_word(word)) < 0.4 * size:
        return True
    joined = " ".join(sample)
    han = _HAN.findall(joined)[:_SAMPLE]
    if len(han) > min(size / 2, _SAMPLE - 1):
        return sum(map(_is_common_han, han)) < len(han) / 2
    latin = [part for part in _PARTS.findall(joined.lower()) if part.isascii() and len(part) > 3]
    has_alphabet = len(set("".join(latin))) > 15  # unlike DNA
    if has_alphabet and len(set(latin)) >= 15 and sum(map(len, latin)) > size / 2:
        return sum(bool(_UNSPEAKABLE.search(part)) for part in latin) > 0.4 * len(latin)
    return False


def _is_telling(word: str) -> bool:
    if not word.isprintable():
        return True
    # Symbols between digits, other than those of a number, a date or a sum, are no figure.
    return len(word) > 2 and not (_FIGURE.fullmatch(word) and not re.search(r"[!\"#$&'?@\\]\S", word[1:]))


def _is_word(word: str) -> bool:
    if word.isascii():
        return word.isprintable() and _is_latin_word(word)
    kinds = [unicodedata.category(character) for character in word]
    if 4 * sum(kind in ("Cc", "Co", "Cn", "Cs") for kind in kinds) + 4 * word.count("\ufffd") > len(word):
        return False
    letters = [character for character, kind in zip(word, kinds, strict=True) if kind[0] in "LM"]
    scripts = [unicodedata.name(letter, "").partition(" ")[0] for letter in letters]
    if 2 * scripts.count("LATIN") <= len(scripts):
        return 2 * len(letters) >= len(word) or "CJK" in scripts
    # No language writes long words in accented letters alone; another alphabet in a Latin font looks like that.
    if len(letters) > 3 and not any(map(str.isascii, letters)) and not any(letter > "\u1e00" for letter in letters):
        return False
    bare = (one for one in unicodedata.normalize("NFKD", word) if not unicodedata.combining(one))
    return _is_latin_word("".join(("X" if one.isupper() else "x") if one.isalpha() else one for one in bare))


def _is_latin_word(word: str) -> bool:
    parts = _PARTS.findall(word)
    return (
        2 * sum(map(len, parts)) >= len(word) - 1
        and bool(_PLAIN.fullmatch(word))
        and all(part.islower() or part.isupper() or part.istitle() or _is_camel_case(part) for part in parts)
    )


def _is_camel_case(part: str) -> bool:
    return sum(map(str.isupper, part)) <= len(part) / 2 or part[1:-1].isupper()


@functools.cache
def _is_common_han(character: str) -> bool:
    return any(b"\xa4" <= character.encode(name, "ignore") < end for name, end in _COMMON_HAN.items())
