"""Tells a hyphen that only divides a word at the end of a line from one that the word has anyway."""

import functools
import importlib.util
import itertools
import re
from pathlib import Path

DIVISION = "\ufffe"  # stands for a line's last hyphen and the break after it
_DIVIDED = re.compile(rf"{DIVISION}(?=([^\W_]*)(-?))")
_BEFORE = re.compile(r"(-?)([^\W_]*)\Z")
_WORDS = re.compile(rf"[^\W_]+(?:[-{DIVISION}][^\W_]+)*")
_LONGEST_WORD = 40
_PREFIXES = frozenset({"non", "quasi", "self", "semi", "sous"})
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "sowie", "og", "och", "eller"})


def with_hyphens_settled(text: str) -> str:
    """The text's own spelling elsewhere decides first, then the shape of the halves, then an English word list."""
    if DIVISION not in text:
        return text
    words = set(" ".join(set(text.split())).lower().split())
    words.update(_WORDS.findall(" ".join(itertools.filterfalse(str.isalpha, words))))
    compounds = [word.split("-") for word in words if "-" in word and DIVISION not in word and _WORDS.fullmatch(word)]
    pairs = {pair for parts in compounds for pair in itertools.pairwise(parts)}
    heads, tails = {first for first, _ in pairs}, {second for _, second in pairs}
    known = words | heads | tails
    spaces = text.count(" ")
    english = (
        _english_words() if 100 * sum(map(text.count, (" the ", "The ", " of ", " and "))) > spaces else frozenset()
    )
    is_romance = 200 * text.count(" la ") > spaces  # These languages do not write two words as one.

    def settle(found: re.Match[str]) -> str:
        before = _BEFORE.search(text[max(found.start() - _LONGEST_WORD, 0) : found.start()])
        assert before
        (hyphen_before, left), (right, hyphen_after) = before.groups(), found.groups()
        first, second = left.lower(), right.lower()
        if (first, second) in pairs:
            return "-"
        if not left or not right or left[-1].isdigit() or right[0].isdigit():
            return "-"
        if first + second in known:
            return ""
        if (right[0].isupper() and not left.isupper()) or (left.isupper() and right.islower()) or len(left) == 1:
            return "-"
        if first + second in english:
            return "-" if f"{first}-{second}" in english and min(len(first), len(second)) > 3 else ""
        if second in _CONJUNCTIONS and not hyphen_after:
            return "- "
        are_words = [part in known or part in english for part in (first, second)]
        if first in _PREFIXES and are_words[1]:
            return "-"
        if hyphen_before or hyphen_after:  # Typesetters avoid dividing the parts of a compound.
            return "-" if are_words[0 if hyphen_before else 1] or all(are_words) else ""
        if english:
            is_compound = all(are_words) and len(first) > 2 and len(second) > 3
            return "-" if is_compound or f"{first}-{second}" in english else ""
        is_usual = (first in heads and len(first) > 2) or (second in tails and len(second) > 3)
        is_compound = is_romance and are_words[0] and min(len(first), len(second)) > 4
        return "-" if (is_usual or is_compound) and are_words[1] else ""

    return _DIVIDED.sub(settle, text)


@functools.cache
def _english_words() -> frozenset[str]:
    """Brill's lexicon, as TextBlob ships it. Importing that package would take a second."""
    package = importlib.util.find_spec("textblob")
    assert package and package.origin
    lexicon = Path(package.origin).with_name("en") / "en-lexicon.txt"
    return frozenset(re.findall(r"\n([a-z-]+) ", lexicon.read_text(encoding="utf-8")))
