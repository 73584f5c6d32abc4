"""What each token may be in a label."""

import enum
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.text.lexicon import CONTENT, NUMBER, STOP
from keymatch.algorithms.text.segmenting import SEGMENTED
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.tokens import Tokens


class Role(enum.IntEnum):
    NONE = 0
    NOUN = 1
    TRAILING = 2  # an adjective that may follow its noun
    LEADING = 3  # any other modifier
    LINK = 4  # "of"
    ARTICLE = 5  # only after a link
    AND = 6
    NUMBER = 7


# Links, articles and conjunctions. Other prepositions and particles mostly join nouns into a clause.
_JOINERS = {
    "ca": ("de d del dels", "la l les", "i"),
    "de": ("von für der des", "", "und"),
    "en": ("of in on for", "the", "and"),
    "es": ("de del", "la las los", "y"),
    "fr": ("de d du des en", "la l", "et"),
    "it": ("di d del dell della delle dei degli", "", "e"),
    "ja": ("の", "", ""),
    "nl": ("van", "de het", "en"),
    "pl": ("", "", "i"),
    "pt": ("de do da dos das", "", "e"),
    "ru": ("", "", "и"),
    "tr": ("", "", "ve"),
}
_ADJECTIVE_FOLLOWS = ["ca", "es", "fr", "it", "pl", "pt", "ro"]
# Words that name no subject; in Turkish, which has no tagger, the endings of verbs and of oblique cases.
_UNFIT = {
    "en": r"^((twen|thir|for|fif|six|seven|eigh|nine)(ty|teen).*|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|hundreds?|thousands?|[mb]illions?|previous|present|recent|various|different|distinct"
    r"|certain|particular|numerous|similar|significant|additional|respective|possible|available|eligible"
    r"|consecutive|following|existing|proposed|given|resulting|greater|better|larger|largest|best|good|latest"
    r"|last|next|main|kinds?|lots?|things?|ways?|examples?|percent|today|yesterday|(mon|tues|wednes|thurs|fri)day)$",
    "tr": r"([ıiuü]yor(lar)?|m[ae]kt[ae](d[ıi]r)?|m[ıiuü][sş]t[ıiuü]r|[ae]bilir(siniz)?"
    r"|[ıiuü]nd[ae]n?|[ıiuü]n[ıiuü]|l[ae]rl[ae]|^yer|^ilgili)$",
    "ja": r"^\p{Hiragana}+$",
}
_ADDRESS_PARTS = "http https www com org htm html amp nbsp quot"
_LETTERS = "BCDEFGHJKLMNOPQRSTUVWXYZ"  # They count like numbers: vitamin D.
_CHARACTER_BYTES = 3


def _spellings(tokens: Tokens) -> pa.Array:
    return tokens.written(tokens.vocabulary.first_tokens, tokens.vocabulary.first_tokens)


def capitals_of(tokens: Tokens) -> Array:
    """Whether each word of the vocabulary starts with a capital."""
    return np.asarray(pc.utf8_is_upper(pc.utf8_slice_codeunits(_spellings(tokens), 0, 1)))


def roles_of(tokens: Tokens, tags: Array) -> Array:
    """Each token's `Role`, as bytes."""
    kinds, written = tokens.vocabulary.kinds, _spellings(tokens)
    lower, languages = pc.utf8_lower(written), tokens.vocabulary.languages.dictionary_decode()
    sizes = np.asarray(pc.binary_length(written))

    def among(values: pa.Array, wanted: Iterable[str]) -> Array:
        return np.asarray(pc.is_in(values, pa.array(list(wanted), pa.string())))

    def matches(pattern: str) -> Array:
        return np.asarray(pc.match_substring_regex(lower, pattern))

    is_number = (kinds == NUMBER) | among(written, _LETTERS)
    listed = np.where(is_number, Role.NUMBER, Role.NONE).astype(np.uint8)
    is_fit = (kinds == CONTENT) & (sizes > 1) & ~among(lower, _ADDRESS_PARTS.split())
    for language in set(tokens.languages):
        is_own = among(languages, [language])
        for role, words in zip((Role.LINK, Role.ARTICLE, Role.AND), _JOINERS.get(language, ()), strict=False):
            listed[is_own & among(lower, words.split())] = role
        if language in _UNFIT:
            is_fit &= ~(is_own & matches(_UNFIT[language]))
    by_tag = np.repeat(listed[:, None], len(Tag), axis=1)
    by_tag[is_fit, Tag.NOUN] = np.where(matches("['’]s$"), Role.LEADING, Role.NOUN)[is_fit]
    by_tag[is_fit, Tag.ADJECTIVE] = np.where(among(languages, _ADJECTIVE_FOLLOWS), Role.TRAILING, Role.LEADING)[is_fit]
    roles = by_tag[tokens.words, tags]
    # One character after a number is a unit, as in 1990年.
    is_character = among(languages, SEGMENTED) & (sizes == _CHARACTER_BYTES)
    roles[is_character[tokens.words] & (np.roll(tags, 1) == Tag.NUMERAL) & ~tokens.breaks] = Role.NONE
    # A stop word with a capital is part of a name, as in "Marine Le Pen"; but English titles have capitals throughout.
    is_particle = (kinds == STOP) & np.asarray(pc.utf8_is_title(written)) & ~among(languages, ["en"])
    is_inside = ~tokens.breaks & (tokens.texts.data[tokens.starts - 1] != ord("\n"))
    roles[is_particle[tokens.words] & (roles == Role.NONE) & is_inside] = Role.LEADING
    return roles
