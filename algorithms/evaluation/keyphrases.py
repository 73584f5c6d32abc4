"""Ranked keyphrases against people's, by the measure of SemEval-2010 task 5."""

import functools
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from keymatch.algorithms.text.languages import stem
from keymatch.algorithms.text.segmenting import SEGMENTED


@dataclass(frozen=True)
class Gold:
    """One document's right answers."""

    keyphrases: Sequence[Sequence[str]]  # each as its accepted variants
    language: str
    is_stemmed: bool = False

    @functools.cached_property
    def _numbers(self) -> dict[str, int]:
        return {
            _normal_form(variant, self.language, self.is_stemmed): number
            for number, variants in enumerate(self.keyphrases)
            for variant in variants
        }

    def __len__(self) -> int:
        """A keyphrase that is listed twice counts once."""
        return len(set(self._numbers.values()))

    def numbers_of(self, phrases: Sequence[str]) -> list[int]:
        """Which keyphrase each phrase is, or -1."""
        return [self._numbers.get(_normal_form(phrase, self.language, False), -1) for phrase in phrases]


@functools.cache
def _stemmer(language: str) -> Callable[[str], str]:
    if language != "en":
        return functools.lru_cache(1 << 16)(lambda word: stem([word], language)[0])
    # Published figures and stemmed gold use Porter's own version of his stemmer.
    from nltk.stem import PorterStemmer

    return functools.lru_cache(1 << 16)(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)


def _normal_form(phrase: str, language: str, is_stemmed: bool) -> str:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", phrase).lower())
    if language in SEGMENTED:
        return "".join(words)
    return " ".join(words if is_stemmed else map(_stemmer(language), words))


def scores_at(top: int, rankings: Sequence[Sequence[str]], golds: Sequence[Gold]) -> dict[str, float]:
    """Micro-averaged over documents. A document with fewer than `top` phrases counts as if the rest were wrong."""
    right = sum(len(set(gold.numbers_of(ranking[:top])) - {-1}) for ranking, gold in zip(rankings, golds, strict=True))
    given, wanted = top * len(golds), sum(map(len, golds))
    return {"precision": right / given, "recall": right / max(wanted, 1), "f1": 2 * right / (given + wanted)}
