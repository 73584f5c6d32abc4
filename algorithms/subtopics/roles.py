"""What each token may be in a label."""

import enum
import functools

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
# Words that name no subject, and verbs of languages without a tagger.
_UNFIT = {
    "en": r"^((twen|thir|for|fif|six|seven|eigh|nine)(ty|teen).*|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|hundreds?|thousands?|[mb]illions?|previous|present|recent|various|different|distinct"
    r"|certain|particular|numerous|similar|significant|additional|respective|possible|available|eligible"
    r"|consecutive|following|existing|proposed|given|resulting|greater|better|larger|largest|best|good|latest"
    r"|last|next|main|kinds?|lots?|things?|ways?|examples?|percent|today|yesterday|(mon|tues|wednes|thurs|fri)day)$",
    "tr": r"([ıiuü]yor(lar)?|m[ae]kt[ae](d[ıi]r)?|m[ıiuü][sş]t[ıiuü]r|[ae]bilir(siniz)?|[ıiuü]nd[ae]n?|[ıiuü]n[ıiuü]|l[ae]rl[ae]"
    r"|^yer|^ilgili)$",
    "ja": r"^\p{Hiragana}+$",
}
_ADDRESS_PARTS = r"^(https?|www|com|org|html?|amp|nbsp|quot)$"
_CHARACTER_BYTES = 3


def roles_of(tokens: Tokens, tags: Array) -> Array:
    vocabulary = tokens.vocabulary
    written = tokens.written(vocabulary.first_tokens, vocabulary.first_tokens)
    lower, languages = pc.utf8_lower(written), vocabulary.languages.dictionary_decode()
    listed = np.where(vocabulary.kinds == NUMBER, Role.NUMBER, Role.NONE).astype(np.uint8)
    is_fit = (vocabulary.kinds == CONTENT) & ~np.asarray(pc.match_substring_regex(lower, _ADDRESS_PARTS))
    is_fit &= np.asarray(pc.binary_length(written)) > 1
    listed[np.asarray(pc.match_substring_regex(written, "^[B-HJ-Z]$"))] = Role.NUMBER  # vitamin D
    for language in set(tokens.languages):
        is_own = np.asarray(pc.equal(languages, language))
        for role, words in zip((Role.LINK, Role.ARTICLE, Role.AND), _JOINERS.get(language, ()), strict=False):
            listed[is_own & np.asarray(pc.is_in(lower, pa.array(words.split(), pa.string())))] = role
        if language in _UNFIT:
            is_fit &= ~(is_own & np.asarray(pc.match_substring_regex(lower, _UNFIT[language])))
    spoken = functools.partial(pc.is_in, languages)
    is_possessive = np.asarray(pc.match_substring_regex(lower, "['’]s$"))
    as_noun = np.where(is_possessive, Role.LEADING, Role.NOUN)
    as_adjective = np.where(spoken(pa.array(_ADJECTIVE_FOLLOWS)), Role.TRAILING, Role.LEADING)
    by_tag = np.repeat(listed[:, None], len(Tag), axis=1)
    by_tag[is_fit, Tag.NOUN], by_tag[is_fit, Tag.ADJECTIVE] = as_noun[is_fit], as_adjective[is_fit]
    roles = by_tag[tokens.words, tags]
    # One character after a number is a unit, as in 1990年.
    is_character = np.asarray(spoken(pa.array(SEGMENTED.keys()))) & (
        np.asarray(pc.binary_length(written)) == _CHARACTER_BYTES
    )
    roles[is_character[tokens.words] & (np.roll(tags, 1) == Tag.NUMERAL) & ~tokens.breaks] = Role.NONE
    # Outside English, where titles have capitals, a stop word with one is part of a name: Marine Le Pen.
    is_particle = (
        (vocabulary.kinds == STOP) & np.asarray(pc.utf8_is_title(written)) & ~np.asarray(spoken(pa.array(["en"])))
    )
    roles[is_particle[tokens.words] & (roles == Role.NONE) & ~tokens.breaks] = Role.LEADING
    return roles
