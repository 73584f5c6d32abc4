"""What a word's spelling and language say about it, worked out once for each distinct word."""

import enum
import functools
from collections import defaultdict

import babel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts import hints
from keymatch.algorithms.hashing import KeyIndex, string_keys
from keymatch.algorithms.text.english import are_names
from keymatch.algorithms.text.lexicon import analyse
from keymatch.algorithms.text.scanning import APOSTROPHES


class Trait(enum.IntFlag):
    LOWER_CASE = enum.auto()
    CAPITALIZED = enum.auto()
    TITLE_CASE = enum.auto()
    UPPER_CASE = enum.auto()
    ACRONYM = enum.auto()
    RAISED = enum.auto()  # a common word, with a capital
    IDEOGRAPHIC = enum.auto()
    NUMERAL = enum.auto()  # such as may be part of a name
    PLURAL = enum.auto()
    GERUND = enum.auto()
    POSSESSIVE = enum.auto()
    CONTRACTION = enum.auto()
    DATE = enum.auto()
    ET = enum.auto()
    AL = enum.auto()
    # These are explained in `hints`.
    LINK = enum.auto()
    ARTICLE = enum.auto()
    VAGUE = enum.auto()
    EMPTY = enum.auto()
    FURNITURE = enum.auto()
    WE = enum.auto()
    AND = enum.auto()
    LABEL = enum.auto()
    COUNTER = enum.auto()
    TITLE = enum.auto()
    NO_GENITIVE = enum.auto()
    PARTICIPLE = enum.auto()
    DERIVED = enum.auto()  # shares its stem with a noun, but is none


DESCRIPTION = np.dtype([("traits", np.uint32), ("size", np.uint32)])
LONGEST = 20  # No word's size counts as more letters.

_WITH_CAPITALS = {
    Trait.CAPITALIZED: r"^\p{Lu}",
    Trait.TITLE_CASE: r"^\p{Lu}(.*\p{Ll}{2}|\p{Ll}$)",
    Trait.UPPER_CASE: r"^\p{Lu}\P{Ll}+$",
    Trait.ACRONYM: r"^(\p{Lu}.{0,8}\p{Lu}.{0,3}|\p{Ll}\p{Lu}{2,8}s?)$",
}
_SHORT = {
    Trait.NUMERAL: r"^(\d{1,4}|\d\.\d|[AEGS]|[IV]{1,3})$",
    # Letters, units, and the abbreviations in dates.
    Trait.EMPTY: r"^([A-Za-zÀ-ԯ]|[kmnµμ][glLm]|"
    r"[cd][mlL]|mmHg|mmol|min|Chr|Jh|Feb|Apr|Aug|Sept?|Oct|Nov|Dec)$",
}
_WITH_APOSTROPHE = {
    Trait.POSSESSIVE: f"[{APOSTROPHES}][sS]$",
    Trait.CONTRACTION: f"[{APOSTROPHES}](d|ll|m|re|t|ve)$",
}
_IN_LOWER_CASE = {
    Trait.PLURAL: {"en": "[^siu'’]s$|^(men|women|children|people)$"},
    Trait.DERIVED: {"en": "...(ed|ing|ful|ly)$"},
    Trait.NO_GENITIVE: hints.NO_GENITIVE,
    Trait.PARTICIPLE: hints.PARTICIPLES,
}


def describe_words(words: pa.Array, stem_keys: Array, language: str) -> Array:
    """A `DESCRIPTION` of each."""
    listed, traits_of_listed = _listed(language)
    traits = traits_of_listed[pc.index_in(words, listed).fill_null(-1).to_numpy()]
    sizes, is_lower = np.asarray(pc.utf8_length(words)), np.asarray(pc.utf8_is_lower(words))
    traits[is_lower] |= np.uint32(Trait.LOWER_CASE)
    traits[np.asarray(pc.ends_with(words, "ing"))] |= np.uint32(Trait.GERUND)
    # A regular expression is slow, and so meets only the words that it may fit.
    for may_fit, patterns in (
        (np.asarray(pc.not_equal(words, pc.utf8_lower(words))), _WITH_CAPITALS),
        (sizes <= 4, _SHORT),
        (np.asarray(pc.match_substring_regex(words, f"[{APOSTROPHES}]")), _WITH_APOSTROPHE),
        (~np.asarray(pc.string_is_ascii(words)), {Trait.IDEOGRAPHIC: r"\p{Han}"}),
        (is_lower, {trait: own[language] for trait, own in _IN_LOWER_CASE.items() if language in own}),
    ):
        chosen, some = np.flatnonzero(may_fit), words.filter(may_fit)
        for trait, pattern in patterns.items():
            traits[chosen[np.asarray(pc.match_substring_regex(some, pattern))]] |= np.uint32(trait)
    for trait, lists in ((Trait.VAGUE, hints.VAGUE_STEMS), (Trait.EMPTY, hints.EMPTY_NOUNS)):
        if language in lists:
            traits[_stems(lists[language], language).find(stem_keys) >= 0] |= np.uint32(trait)
    if language == "en":
        chosen = np.flatnonzero(traits & Trait.TITLE_CASE.value)
        traits[chosen[~are_names(words.take(chosen))]] |= np.uint32(Trait.RAISED)
    described = np.empty(len(words), DESCRIPTION)
    described["traits"], described["size"] = traits, np.minimum(sizes, LONGEST)
    return described


@functools.cache
def _listed(language: str) -> tuple[pa.Array, Array]:
    """The words of all lists, and their traits; then none, for any other word."""
    links = hints.LINKS.get(language, "")
    lists = {
        Trait.LINK: f"{links} {links.title()} {links.upper()}",
        Trait.ARTICLE: hints.ARTICLES.get(language, ""),
        Trait.WE: hints.WE.get(language, ""),
        Trait.AND: hints.ANDS.get(language, ""),
        Trait.DATE: " ".join(_months_and_days(language)),
        Trait.VAGUE: hints.VAGUE_MODIFIERS,
        Trait.FURNITURE: hints.FURNITURE,
        Trait.LABEL: f"{hints.LABELS} {hints.LABELS.title()}",
        Trait.COUNTER: f"{hints.COUNTERS} {hints.COUNTERS.title()}",
        Trait.TITLE: hints.TITLES,
        Trait.ET: "et",
        Trait.AL: "al",
    }
    traits: dict[str, int] = defaultdict(int)
    for trait, words in lists.items():
        for word in words.split():
            traits[word] |= trait
    return pa.array(traits), np.array([*traits.values(), 0], np.uint32)


@functools.cache
def _stems(words: str, language: str) -> KeyIndex:
    return KeyIndex.of(string_keys(analyse(pa.array(words.split()), language)[0]))


def _months_and_days(language: str) -> list[str]:
    if not babel.localedata.exists(language):
        return []
    locale = babel.Locale(language)
    parts = locale.months["format"], locale.months["stand-alone"], locale.days["format"]
    return [name for part in parts for name in part["wide"].values() if " " not in name]
