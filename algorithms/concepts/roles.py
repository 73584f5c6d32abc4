"""The part that each token can play in a concept: from its tag, or from hints where there is no tagger."""

import dataclasses
import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.text.lexicon import CONTENT
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.text.word_cache import once_per_word

# A phrase starts with a modifier or a head, and ends with a head.
NONE, LINK, MODIFIER, HEAD = range(4)

# Function words that may stand inside a concept.
_LINKS = {
    "ca": "de d del dels la l",
    "de": "der des für von",
    "en": "of",
    "es": "de del la las los",
    "fr": "de d des du la l",
    "it": "di d del dell della delle dei degli",
    "ja": "の",
    "nl": "van de het",
    "pt": "de da das do dos",
}
# Where there is no tagger, these point to a noun.
_ARTICLES = {
    "ca": "el la l els les un una de d del dels al als en",
    "da": "en et den det de af i til",
    "de": "der die das den dem des ein eine einen einem einer eines im am vom zum zur von",
    "en": "the a an of in",
    "es": "el la los las un una de del al en su sus",
    "fr": "le la l les un une de d du des au aux en son sa ses",
    "it": "il lo la l i gli le un uno una di del dell della delle dei degli al alla nel nella in",
    "nl": "de het een van in",
    "no": "en ei et den det de av i til",
    "pt": "o a os as um uma de do da dos das no na nos nas em",
    "sv": "en ett den det de av i till",
}
# In lower case, these point to a thing rather than name it.
_VAGUE_MODIFIERS = """
    above-mentioned actual additional aforementioned appropriate called certain considerable corresponding desired
    different due earlier entire existing few following former given important interesting latter main mentioned
    numerous novel obtained particular possible presented previous proposed recent related respective resulting
    similar so-called substantial suitable typical useful usual various well-known
"""
# Headings and the like, in the letter case that they have there.
_FURNITURE = """
    Abstract Acknowledgements Background Conclusion Conclusions Discussion Einleitung Fig Figure Introducción
    Introduction Introduzione Methods References Results Résumé ABSTRACT INTRODUCTION http https www
"""
# A word after one of these is a verb.
_BEFORE_VERBS = {
    "es": "se he ha han hemos había yo",
    "fr": "je j tu il elle on nous vous ils elles qui ne n se s y ont avons avait avaient été est sont être",
    "it": "si ci ho ha hanno abbiamo è viene vengono",
    "nl": "ik hij we wij te",
    "pt": "eu ele ela eles foi foram são",
}
# Endings of adverbs and of verb forms that few nouns share.
_NO_NOUNS = {
    "ca": "(cament|lment|vament)$",
    "es": "(mente|ando|iendo|amos|emos|aron|ieron|ó)$",
    "fr": "([ae]mment|(qu|l|iv|eus|ct|èr|air|ort)ement|aient|èrent|eront|erons|erait)$",
    "it": "(mente|ando|endo|iamo|arono)$",
    "pt": "(mente|ando|endo|amos|emos|aram)$",
}
_SHAPES = {
    "capitalized": r"^\p{Lu}",
    "lower case": r"^\p{Ll}+$",
    "acronym": r"^\p{Lu}.{0,8}\p{Lu}.{0,3}$|^\p{Ll}\p{Lu}{2,8}s?$",
    "hyphenated": r".-\pL",
    "ideographic": r"\p{Han}",
}


@once_per_word
def _shapes_of(words: pa.Array) -> Array:
    """One bit for each of the shapes."""
    matches = [np.asarray(pc.match_substring_regex(words, pattern)) for pattern in _SHAPES.values()]
    return np.packbits(matches, axis=0, bitorder="little")[0]


@dataclasses.dataclass(frozen=True)
class Words:
    """What candidates and their features need to know about each word of a batch's vocabulary."""

    tokens: Tokens

    @functools.cached_property
    def written(self) -> pa.Array:
        firsts = self.tokens.vocabulary.first_tokens
        return self.tokens.written(firsts, firsts)

    def matching(self, pattern: str) -> Array:
        return np.asarray(pc.match_substring_regex(self.written, pattern))

    def among(self, listed: str) -> Array:
        return np.asarray(pc.is_in(self.written, pa.array(listed.split())))

    def in_language(self, *codes: str) -> Array:
        languages = self.tokens.vocabulary.languages
        return np.isin(languages.dictionary.to_pylist(), codes)[languages.indices.to_numpy()]

    def listed(self, lists: dict[str, str]) -> Array:
        lowered, listed = pc.utf8_lower(self.written), np.zeros(len(self.written), np.bool_)
        for code in lists.keys() & set(self.tokens.languages):
            listed |= np.asarray(pc.is_in(lowered, pa.array(lists[code].split()))) & self.in_language(code)
        return listed

    @functools.cached_property
    def is_link(self) -> Array:
        return self.listed(_LINKS)

    @functools.cached_property
    def is_article(self) -> Array:
        return self.listed(_ARTICLES)

    @functools.cached_property
    def shapes(self) -> dict[str, Array]:
        bits = _shapes_of(self.written)
        return {name: bits & (1 << bit) > 0 for bit, name in enumerate(_SHAPES)}

    @functools.cached_property
    def sizes(self) -> Array:
        return np.asarray(pc.utf8_length(self.written))


def roles_of(words: Words, tags: Array) -> Array:
    tokens, languages = words.tokens, set(words.tokens.languages)
    is_content = tokens.vocabulary.kinds == CONTENT
    table = np.zeros((len(is_content), len(Tag)), np.uint8)
    table[is_content, Tag.ADJECTIVE], table[is_content, Tag.NOUN] = MODIFIER, HEAD
    table[words.among(_VAGUE_MODIFIERS), Tag.ADJECTIVE] = NONE
    for code in languages & _NO_NOUNS.keys():
        table[words.in_language(code) & words.matching(_NO_NOUNS[code]) & ~words.shapes["capitalized"]] = NONE
    table[words.is_link] = LINK
    roles = table.ravel().take(tokens.words * len(Tag) + tags)
    _drop_furniture(words, roles)
    if languages & _BEFORE_VERBS.keys():
        follows = words.listed(_BEFORE_VERBS)[tokens.words[:-1]] & ~tokens.breaks[1:]
        roles[1:][follows & ~words.shapes["capitalized"][tokens.words[1:]]] = NONE
    if "de" in languages:
        _mark_german_modifiers(words, roles)
    if "zh" in languages:
        _mark_chinese_nouns(words, tags, roles)
    return roles


def _drop_furniture(words: Words, roles: Array) -> None:
    """Only where no noun follows: "Background radiation" stays."""
    tokens = words.tokens
    found = np.flatnonzero(words.among(_FURNITURE).take(tokens.words))
    is_alone = tokens.breaks.take(found + 1, mode="wrap") | (roles.take(found + 1, mode="wrap") < MODIFIER)
    roles[found[is_alone]] = NONE


def _mark_german_modifiers(words: Words, roles: Array) -> None:
    """A word in lower case is no noun, unless the text has no capitals. It may be an inflected adjective."""
    tokens = words.tokens
    rows, is_capitalized = owners(tokens.offsets), words.shapes["capitalized"][tokens.words]
    has_capitals = np.bincount(rows[is_capitalized], minlength=len(tokens)) > 0
    is_lower = (words.in_language("de") & words.shapes["lower case"])[tokens.words]
    chosen = is_lower & (roles == HEAD) & has_capitals[rows]
    roles[chosen] = np.where(words.matching("e[mnrs]?$"), MODIFIER, NONE)[tokens.words[chosen]]


def _mark_chinese_nouns(words: Words, tags: Array, roles: Array) -> None:
    """The dictionary lists nouns of action as verbs. One that recurs after the same noun is a noun: 机器学习."""
    tokens = words.tokens
    can_be_noun = words.in_language("zh") & (words.sizes > 1) & (tokens.vocabulary.kinds == CONTENT)
    verbs = np.flatnonzero(can_be_noun[tokens.words] & (tags == Tag.VERB) & ~tokens.breaks)
    verbs = verbs[roles[verbs - 1] >= MODIFIER]
    pairs = np.stack([owners(tokens.offsets)[verbs], tokens.words[verbs - 1], tokens.words[verbs]], 1)
    _, numbers, counts = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    roles[verbs[counts[numbers.ravel()] > 1]] = HEAD
