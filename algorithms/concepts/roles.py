"""The part that each token can play in a concept, going by its tag."""

import numpy as np

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.concepts.traits import Trait
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.kernels import kernel, unsigned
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
    tokens = words.tokens
    is_content = (tokens.vocabulary.kinds == CONTENT) & ~words.have(Trait.DATE | Trait.CONTRACTION)
    as_noun = np.where(words.have(Trait.LINK), LINK, HEAD * is_content).astype(np.uint8)
    as_adjective = np.where(as_noun == HEAD, MODIFIER * ~words.have(Trait.VAGUE), as_noun).astype(np.uint8)
    roles = np.empty(len(tags), np.uint8)
    _look_up(tokens.words, tags, np.stack([as_noun * (as_noun == LINK), as_noun, as_adjective], 1), roles)
    _drop_furniture(words, roles)
    _drop_cited_authors(words, roles)
    articles = words.tokens_with(Trait.ARTICLE)
    roles[articles[(roles[articles - 1] != LINK) | tokens.breaks[articles]]] = NONE
    if not words.languages.isdisjoint(HEAD_FIRST):
        _mark_tails(words, roles)
    if "zh" in words.languages:
        _mark_chinese_nouns(words, tags, roles)
    return roles


@kernel
def _look_up(words: Array, tags: Array, table: Array, roles: Array) -> None:
    """The table has a word's role as any other part of speech, as a noun, and as an adjective."""
    for token in range(unsigned(len(words))):
        column = (tags[token] == Tag.NOUN) + 2 * (tags[token] == Tag.ADJECTIVE)
        roles[token] = table[unsigned(words[token]), unsigned(column)]


def _drop_furniture(words: Words, roles: Array) -> None:
    """Only where no word in lower case follows: "Background radiation" stays."""
    tokens = words.tokens
    found = words.tokens_with(Trait.FURNITURE)
    following = (found + 1) % max(len(roles), 1)
    goes_on = ~tokens.breaks[following] & (roles[following] >= MODIFIER)
    roles[found[~(goes_on & words.have_at(Trait.LOWER_CASE, following))]] = NONE


def _drop_cited_authors(words: Words, roles: Array) -> None:
    tokens = words.tokens
    found = words.tokens_with(Trait.AL)
    found = found[words.have_at(Trait.ET, found - 1) & ~tokens.breaks[found] & ~tokens.breaks[found - 1]]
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
