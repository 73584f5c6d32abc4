"""What concepts need to know about each distinct word of a batch."""

import dataclasses
import functools
from collections.abc import Callable, Mapping

import babel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts import hints
from keymatch.algorithms.hashing import KeyIndex, string_keys
from keymatch.algorithms.text.european import are_lemmas
from keymatch.algorithms.text.grammars import GRAMMARS
from keymatch.algorithms.text.lexicon import analyse
from keymatch.algorithms.text.scanning import APOSTROPHES
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.text.word_cache import WordCache

_PATTERNS = {
    "capitalized": r"^\p{Lu}",
    "title case": r"^\p{Lu}.*\p{Ll}{2}|^\p{Lu}\p{Ll}$",
    "lower case": r"^\p{Ll}\P{Lu}*$",
    "acronym": r"^\p{Lu}.{0,8}\p{Lu}.{0,3}$|^\p{Ll}\p{Lu}{2,8}s?$",
    "upper case": r"^\p{Lu}\P{Ll}+$",
    "ideographic": r"\p{Han}",
    "letter": r"^[\p{Latin}\p{Cyrillic}\p{Greek}]$",
    "numeral": r"^(\d{1,4}|\d\.\d|[AEGS]|[IV]{1,3})$",
    "plural": r"^\p{Ll}+[^siu'’]s$|^(men|women|children|people)$",
    "possessive": f"[{APOSTROPHES}][sS]$",
    "contraction": f"[{APOSTROPHES}](d|ll|m|re|t|ve)$",
    "gerund": "..ing$",
    "abstract": "(ion|ment|ity|ics|ogy|ism|ance|ence|ure|sis|ing)s?$|"
    "(ies|ité|isme|gie|ção|ções|dade|ismo|ncia|gia|ión|dad|ung|ungen|ци[яий]|ни[ея]|ост[ьи]|ств[оа]|ик[аи])$",
}
_LISTS = {
    "vague": hints.VAGUE_MODIFIERS,
    "furniture": hints.FURNITURE,
    "label": f"{hints.LABELS} {hints.LABELS.title()}",
    "counter": f"{hints.COUNTERS} {hints.COUNTERS.title()}",
    "title": hints.TITLES,
    "et": "et",
    "al": "al",
}
_SHAPES = WordCache(np.uint32)


def _shapes_of(words: pa.Array) -> Array:
    """One bit for each pattern and list."""
    matches = [pc.match_substring_regex(words, pattern) for pattern in _PATTERNS.values()]
    matches += [pc.is_in(words, pa.array(listed.split())) for listed in _LISTS.values()]
    return np.bitwise_or.reduce([np.asarray(match).astype(np.uint32) << bit for bit, match in enumerate(matches)])


@functools.cache
def _stem_keys(listed: str, language: str) -> Array:
    return string_keys(analyse(pa.array(listed.split()), language)[0])


@functools.cache
def _calendar(language: str) -> list[str]:
    """The names of months and weekdays."""
    if not babel.localedata.exists(language):
        return []
    locale = babel.Locale(language)
    parts = locale.months["format"], locale.months["stand-alone"], locale.days["format"]
    return [name for part in parts for name in part["wide"].values()]


@dataclasses.dataclass(frozen=True)
class Words:
    """Each array has a value for each word of the vocabulary."""

    tokens: Tokens

    @functools.cached_property
    def written(self) -> pa.Array:
        firsts = self.tokens.vocabulary.first_tokens
        return self.tokens.written(firsts, firsts)

    @functools.cached_property
    def languages(self) -> set[str]:
        return set(self.tokens.by_language().languages)

    def in_language(self, *codes: str) -> Array:
        languages = self.tokens.vocabulary.languages
        return np.isin(languages.dictionary.to_pylist(), codes)[languages.indices.to_numpy()]

    def by_language(self, entries: Mapping[str, str], test: Callable[[str, str], Array | pa.Array]) -> Array:
        """Applies `test` to each language's entry and code, for the words of that language."""
        found = np.zeros(len(self.written), np.bool_)
        for code in entries.keys() & self.languages:
            found |= np.asarray(test(entries[code], code)) & self.in_language(code)
        return found

    def listed(self, lists: Mapping[str, str]) -> Array:
        return self.by_language(lists, lambda listed, _: pc.is_in(self.written, pa.array(listed.split(), pa.string())))

    def listed_by_stem(self, lists: Mapping[str, str]) -> Array:
        keys = self.tokens.vocabulary.stem_keys
        return self.by_language(lists, lambda listed, code: KeyIndex.of(_stem_keys(listed, code)).find(keys) >= 0)

    def matching(self, patterns: Mapping[str, str]) -> Array:
        return self.by_language(patterns, lambda pattern, _: pc.match_substring_regex(self.written, pattern))

    @functools.cached_property
    def is_link(self) -> Array:
        return self.listed({code: f"{links} {links.title()} {links.upper()}" for code, links in hints.LINKS.items()})

    @functools.cached_property
    def is_date(self) -> Array:
        return self.listed({code: " ".join(_calendar(code)) for code in self.languages})

    @functools.cached_property
    def is_empty(self) -> Array:
        return self.listed_by_stem(hints.EMPTY_NOUNS) | self.shapes["letter"]

    @functools.cached_property
    def awkwardness(self) -> Array:
        """Of a phrase's variants, one is shown that is not shouted, and has no case ending, or a short one."""
        endings = np.zeros(len(self.written), np.uint8)
        for code in self.languages & {code for code, grammar in GRAMMARS.items() if grammar.family != "Romance"}:
            own = np.flatnonzero(self.in_language(code))
            endings[own] = ~are_lemmas(self.written.take(own), code) * np.minimum(self.sizes[own], 20)
        return endings + np.uint8(24) * self.shapes["upper case"]

    @functools.cached_property
    def shapes(self) -> dict[str, Array]:
        bits, _ = _SHAPES.look_up(string_keys(self.written), lambda new: (_shapes_of(self.written.take(new)), None))
        bits = np.ascontiguousarray(bits)
        return {name: bits & (1 << bit) > 0 for bit, name in enumerate([*_PATTERNS, *_LISTS])}

    @functools.cached_property
    def sizes(self) -> Array:
        return np.asarray(pc.utf8_length(self.written))
