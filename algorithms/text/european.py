"""Parts of speech in European languages, from the lemmas of simplemma's dictionaries and a word's two neighbours.

The dictionaries name no word classes, but a lemma's other forms show its class: "montrer" is a verb because
"montrerait" is one of them.
"""

import functools
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.text.grammars import GRAMMARS
from keymatch.algorithms.text.languages import stop_words
from keymatch.algorithms.text.scanning import HYPHENS, INVISIBLES
from keymatch.algorithms.text.tags import Rule, Tag, context_table
from keymatch.algorithms.text.word_cache import once_per_word

_CLASSES = {
    "edge": Tag.OTHER,  # punctuation, or the end of the text
    "other": Tag.OTHER,
    "number": Tag.NUMERAL,
    "determiner": Tag.DETERMINER,
    "preposition": Tag.ADPOSITION,
    "conjunction": Tag.CONJUNCTION,
    "before-verb": Tag.OTHER,
    "before-adjective": Tag.OTHER,
    "noun": Tag.NOUN,
    "name": Tag.NOUN,
    "noun-or-verb": Tag.NOUN,
    "adjective": Tag.ADJECTIVE,
    "leading": Tag.ADJECTIVE,
    "verb": Tag.VERB,
    "infinitive": Tag.VERB,
    "participle": Tag.VERB,
    "adverb": Tag.ADVERB,
    # With a capital, which makes a name unless it opens a sentence.
    "Verb": Tag.NOUN,
    "Adjective": Tag.NOUN,
}
_NUMBER_OF = {name: number for number, name in enumerate(_CLASSES)}
_IS_LEMMA = 128
# Unpacking a dictionary makes it twenty times as fast. That pays once this share of its size has been asked for,
# unless it would take more than about 200 MB.
_UNPACKED_AFTER, _LARGEST_UNPACKED = 0.02, 1_500_000

_NOUNS = "noun noun-or-verb"
_CLOSERS = "edge conjunction verb before-verb before-adjective"
_COMMON: list[Rule] = [
    ("edge", "Verb", f"{_NOUNS} other number determiner preposition adjective leading infinitive adverb", Tag.VERB),
    ("edge", "Adjective", _NOUNS, Tag.ADJECTIVE),
    ("before-verb", "noun-or-verb", "*", Tag.VERB),
    (f"{_NOUNS} name", "noun-or-verb", "*", Tag.VERB),
]
_BEFORE_NOUNS: list[Rule] = [
    ("determiner preposition adjective participle", "participle", f"{_NOUNS} adjective", Tag.ADJECTIVE)
]
_RULES: dict[str, list[Rule]] = {
    "German": [
        *_BEFORE_NOUNS,
        ("determiner preposition adjective", "participle", "name", Tag.ADJECTIVE),
        ("determiner", "verb", "edge determiner", Tag.NOUN),  # in a text without capitals: die flut
    ],
    "Dutch": [*_BEFORE_NOUNS, ("determiner", "verb infinitive", "*", Tag.NOUN)],
    "Nordic": [*_BEFORE_NOUNS, ("determiner adjective", "verb infinitive", f"{_CLOSERS} preposition", Tag.NOUN)],
    "Slavic": [*_BEFORE_NOUNS, ("preposition", "verb", "*", Tag.NOUN), ("preposition", "adjective", "verb", Tag.NOUN)],
    "Romance": [
        ("determiner preposition leading number", "adjective", "*", Tag.NOUN),  # le président
        ("other edge verb infinitive conjunction", "adjective", "adjective", Tag.NOUN),
        ("determiner preposition leading", "verb participle", "*", Tag.NOUN),  # la montre
        ("determiner", "infinitive", "edge adjective preposition", Tag.NOUN),  # le pouvoir
        ("edge", "Adjective", "*", Tag.NOUN),
        (f"{_NOUNS} adjective", "noun", "*", Tag.ADJECTIVE),  # le ministre russe
        ("before-adjective", _NOUNS, "*", Tag.ADJECTIVE),  # plus rapide
        ("adjective", "noun-or-verb", "*", Tag.VERB),
        ("before-verb", "noun adjective", "*", Tag.VERB),
        (f"{_NOUNS} adjective", "participle noun-or-verb", _CLOSERS, Tag.ADJECTIVE),  # les forces armées.
    ],
}
# A noun that looks like an adverb still has a plural ("élément") or an instrumental case.
_NOUN_FORMS = "nt>nts о>ом o>em ie>iem e>em"


@functools.cache
def tags_in_context(language: str) -> Array:
    return context_table(_CLASSES, _COMMON + _RULES[GRAMMARS[language].family])


def word_classes(words: pa.Array, language: str) -> Array:
    """The class of each word as written, out of context."""
    return _describer(language)(words) % _IS_LEMMA


def are_lemmas(words: pa.Array, language: str) -> Array:
    return _describer(language)(words) >= _IS_LEMMA


@functools.cache
def _describer(language: str) -> Callable[[pa.Array], Array]:
    return once_per_word(_Classifier(language).describe)


@functools.cache
def _pairs(paradigm: str) -> list[list[str]]:
    return [pair.split(">") for pair in paradigm.split()]


def _forms(word: str, paradigm: str) -> Iterator[str]:
    return (word.removesuffix(ending) + other for ending, other in _pairs(paradigm) if word.endswith(ending))


class _Classifier:
    def __init__(self, language: str) -> None:
        from simplemma.strategies.dictionaries import DefaultDictionaryFactory, StreamDictionaryFactory

        self._grammar = grammar = GRAMMARS[language]
        code = "nb" if language == "no" else language
        self._dictionary, self._described = StreamDictionaryFactory().get_dictionary(code), 0
        self._unpacked = functools.partial(DefaultDictionaryFactory().get_dictionary, code)
        self._lemma_of, self._lock = self._dictionary.get, threading.Lock()
        self._inflects = functools.lru_cache(1 << 16)(self._has_form)
        self._leading = frozenset(grammar.leading_adjectives.split())
        listed = {
            "determiner": grammar.determiners,
            "preposition": grammar.prepositions,
            "conjunction": grammar.conjunctions,
            "before-verb": grammar.before_verbs,
            "before-adjective": grammar.before_adjectives,
        }
        self._listed = dict.fromkeys(stop_words(language), "other")
        self._listed |= {word: name for name, words in listed.items() for word in words.split()}

    def describe(self, words: pa.Array) -> Array:
        with self._lock:
            self._described += len(words)
            if len(self._dictionary) < min(self._described / _UNPACKED_AFTER, _LARGEST_UNPACKED):
                self._lemma_of = self._unpacked().get
        joined = pc.replace_substring_regex(words, f"[{INVISIBLES}]\\s*|[{HYPHENS}]\\s+", "")
        return np.array([self._describe(unicodedata.normalize("NFKC", word)) for word in joined.to_pylist()], np.uint8)

    def _describe(self, written: str) -> int:
        word = written.lower()
        as_written = self._lemma_of(written)
        lemma = as_written if written == word else self._lemma_of(word)
        is_lemma = as_written == written or lemma == word
        return _NUMBER_OF[self._class_of(written, as_written, word, lemma)] + _IS_LEMMA * is_lemma

    def _class_of(self, written: str, as_written: str | None, word: str, lemma: str | None) -> str:
        if word in self._listed:
            return self._listed[word]
        if not any(map(str.isalpha, word)):
            return "number"
        if written == word:
            return self._class_in_lower_case(word, lemma)
        # Slavic endings are distinct enough to judge a word that the dictionary lacks.
        if not written.istitle() or (as_written or "").istitle() or not (lemma or self._grammar.family == "Slavic"):
            return "name"
        name = self._class_in_lower_case(word, lemma)
        if name in ("verb", "infinitive", "participle", "adverb"):
            return "Verb"
        return "Adjective" if name in ("adjective", "leading") else "name"

    def _has_form(self, lemma: str, paradigm: str) -> bool:
        return any(self._lemma_of(form) == lemma for form in _forms(lemma, paradigm))

    def _class_in_lower_case(self, word: str, lemma: str | None) -> str:
        grammar = self._grammar
        if lemma in self._leading:
            return "leading"
        if lemma and self._is_verb(word, lemma):
            if re.search(grammar.participle, word):
                return "participle"
            return "infinitive" if re.search(grammar.infinitive, word) else "verb"
        if not lemma and re.search(grammar.unlisted_verb, word):
            return "verb"
        if grammar.family == "German":
            if (lemma or self._lemma_of(word.title()) or "").istitle():
                return "noun"
            return "adjective" if re.search(grammar.adjective, word) else "adverb"
        if self._is_adverb(word, lemma):
            return "adverb"
        if lemma and self._inflects(lemma, grammar.adjectives):
            return "adjective"
        # In Slavic languages the dictionary settles it, since nouns share the endings.
        if not (lemma and grammar.family == "Slavic") and re.search(grammar.adjective, word):
            return "adjective"
        is_verb = any(self._inflects(infinitive, grammar.verbs) for infinitive in _forms(word, grammar.third_person))
        return "noun-or-verb" if is_verb else "noun"

    def _is_verb(self, word: str, lemma: str) -> bool:
        if self._inflects(lemma, self._grammar.verbs):
            return True
        # An irregular verb changes its stem, as nouns with an infinitive's ending do not.
        kept = {"Romance": lemma[:-2], "Slavic": lemma[:-2], "Dutch": lemma[:-1]}.get(self._grammar.family, "")
        return (
            not word.startswith(kept) and not lemma.endswith("nt") and bool(re.search(self._grammar.infinitive, lemma))
        )

    def _is_adverb(self, word: str, lemma: str | None) -> bool:
        grammar = self._grammar
        bases = map(self._lemma_of, _forms(word, grammar.adverbs_from)) if lemma in (word, None) else ()
        fits = re.search(grammar.adverb, word) or any(
            base and self._inflects(base, grammar.adjectives) for base in bases
        )
        return bool(fits) and not (lemma and self._inflects(lemma, _NOUN_FORMS))
