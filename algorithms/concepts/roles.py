"""The part that each token can play in a concept, going by its tag."""

import numpy as np

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.concepts.hints import ARTICLES, VAGUE_STEMS
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.text.grammars import GRAMMARS
from keymatch.algorithms.text.lexicon import CONTENT
from keymatch.algorithms.text.tags import Tag

# A phrase starts with a MODIFIER or a HEAD, and ends with a HEAD or a TAIL. Those and INNER are its content words.
NONE, LINK, MODIFIER, HEAD, INNER, TAIL = range(6)
# The bits of a content word's role.
CAN_END, CANNOT_START = 1, 4

# Languages in which an adjective may follow its noun.
HEAD_FIRST = ("pl", *(code for code, grammar in GRAMMARS.items() if grammar.family == "Romance"))


def roles_of(words: Words, tags: Array) -> Array:
    tokens, shapes = words.tokens, words.shapes
    is_content = (tokens.vocabulary.kinds == CONTENT) & ~words.is_date & ~shapes["contraction"]
    table = np.zeros((len(is_content), len(Tag)), np.uint8)
    table[is_content, Tag.ADJECTIVE], table[is_content, Tag.NOUN] = MODIFIER, HEAD
    table[shapes["vague"] | words.listed_by_stem(VAGUE_STEMS), Tag.ADJECTIVE] = NONE
    table[words.is_link] = LINK
    roles = table.ravel().take(tokens.words * len(Tag) + tags)
    _drop_furniture(words, roles)
    _drop_cited_authors(words, roles)
    if not words.languages.isdisjoint(ARTICLES):
        articles = np.flatnonzero(words.listed(ARTICLES).take(tokens.words))
        roles[articles[roles[articles - 1] != LINK]] = NONE
    if not words.languages.isdisjoint(HEAD_FIRST):
        _mark_tails(words, roles)
    if "zh" in words.languages:
        _mark_chinese_nouns(words, tags, roles)
    return roles


def _drop_furniture(words: Words, roles: Array) -> None:
    """Only where no word in lower case follows: "Background radiation" stays."""
    tokens = words.tokens
    found = np.flatnonzero(words.shapes["furniture"].take(tokens.words))
    following = (found + 1) % max(len(roles), 1)
    goes_on = ~tokens.breaks[following] & (roles[following] >= MODIFIER)
    roles[found[~(goes_on & words.shapes["lower case"][tokens.words[following]])]] = NONE


def _drop_cited_authors(words: Words, roles: Array) -> None:
    tokens = words.tokens
    found = np.flatnonzero(words.shapes["al"].take(tokens.words[2:])) + 2
    found = found[words.shapes["et"][tokens.words[found - 1]] & ~tokens.breaks[found] & ~tokens.breaks[found - 1]]
    roles[found - 2] = NONE


def _mark_tails(words: Words, roles: Array) -> None:
    """Up to three adjectives after a noun: "traitement automatique"."""
    tokens = words.tokens
    found = np.flatnonzero(words.in_language(*HEAD_FIRST).take(tokens.words) & (roles == MODIFIER) & ~tokens.breaks)
    for _ in range(3):
        roles[found[(roles[found - 1] == HEAD) | (roles[found - 1] == TAIL)]] = TAIL


def _mark_chinese_nouns(words: Words, tags: Array, roles: Array) -> None:
    """The dictionary lists nouns of action as verbs. One that recurs after the same noun is a noun: 机器学习."""
    tokens = words.tokens
    can_be_noun = words.in_language("zh") & (words.sizes > 1) & (tokens.vocabulary.kinds == CONTENT)
    verbs = np.flatnonzero(can_be_noun[tokens.words] & (tags == Tag.VERB) & ~tokens.breaks)
    verbs = verbs[roles[verbs - 1] >= MODIFIER]
    pairs = np.stack([owners(tokens.offsets)[verbs], tokens.words[verbs - 1], tokens.words[verbs]], 1)
    _, numbers, counts = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    roles[verbs[counts[numbers.ravel()] > 1]] = HEAD
