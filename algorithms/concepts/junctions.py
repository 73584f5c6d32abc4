"""Where a phrase must not be cut, and where it must end, going by how its text uses the words.

A name is never cut. Other junctions hold only if the text repeats them: "head and neck", "Apollo 11" and
"systems biology" do, while "cats and dogs", "received 11" and "men Javier Bardem" occur once.
"""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts.hints import NO_GENITIVE
from keymatch.algorithms.concepts.roles import CAN_END, HEAD, INNER, LINK, MODIFIER, TAIL
from keymatch.algorithms.concepts.traits import Trait
from keymatch.algorithms.concepts.usage import Usage
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.hashing import KeyIndex, extend_key
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.tagging import TAGGED

# The kinds of junction between a content word and the next token.
_PLAIN, _NAME, _DOUBTFUL, _AND, _NUMBER = range(5)
# The bits that say what a word is. A junction is doubtful after a noun that _ENDS, before a noun that _STARTS, and
# before an adjective that _STARTS_AS_ADJECTIVE.
_IS_AND, _IS_NUMBER, _IS_NAME, _IS_LOWER, _IS_OWNER, _ENDS, _ENDS_AS_NAME, _STARTS, _STARTS_AS_ADJECTIVE = (
    1 << bit for bit in range(9)
)

# The Chinese dictionary lists many verbs as nouns.
_WELL_TAGGED = TAGGED - {"zh"}
_SHORT_RUN = 3
# These write a compound as one word.
_COMPOUNDING = ("da", "nl", "no", "sv")
_WITHOUT_FIRST = np.array([0, LINK, INNER, TAIL, INNER, TAIL], np.uint8)
_WITHOUT_LAST = np.array([0, LINK, MODIFIER, MODIFIER, INNER, INNER], np.uint8)


def settle_junctions(words: Words, usage: Usage, in_definitions: Array, roles: Array, breaks: Array) -> None:
    """Changes `roles` so that no phrase is cut inside a term, and adds to `breaks`.

    `in_definitions` are the tokens inside an acronym's expansion, which is a term even if it occurs once.
    """
    tokens = words.tokens
    places, kinds, keys = np.empty(len(roles), np.int32), np.empty(len(roles), np.uint8), np.empty(len(roles), "u8")
    text = tokens.words, breaks, roles, usage.entry_of
    size = _find(text, _marks_of(words), usage.in_lower_case, places, kinds, keys)
    places, kinds = places[:size], kinds[:size]
    numbers, _ = KeyIndex(size).add(keys[:size])
    is_term = np.zeros(size, np.bool_)
    is_term[numbers[np.isin(places, in_definitions)]] = True
    repeats, is_term = np.bincount(numbers)[numbers], is_term[numbers]

    breaks[places[(kinds == _DOUBTFUL) & (repeats == 1) & ~is_term & ~_in_short_runs(words, places, kinds)]] = True
    at = kinds == _NUMBER
    _bind_numbers(words, usage, roles, places[at], repeats[at], is_term[at])
    at = kinds == _AND
    ands = places[at][is_term[at] | _are_fixed_pairs(words, usage, roles, places[at], numbers[at])]
    roles[ands] = LINK
    _bind(roles, np.concatenate([ands, ands + 1, places[kinds == _NAME]]))


def _are_fixed_pairs(words: Words, usage: Usage, roles: Array, places: Array, numbers: Array) -> Array:
    """Whether the "and" at each place is part of a term. Its repeats have the same number."""
    tokens, sides = words.tokens, np.stack([places - 1, places + 1])
    # After a compound, it joins two terms: "entity identification and document categorization".
    is_bare = tokens.breaks[places - 1] | (roles[places - 2] != HEAD)
    is_usual = 2 * np.bincount(numbers)[numbers] >= usage.counts[usage.entry_of[sides]].min(axis=0)
    is_usual &= np.not_equal(*usage.entry_of[sides])
    is_fixed = is_usual & (np.bincount(numbers, is_bare)[numbers] > 1)
    # Common nouns with capitals make a name: "Food and Drug Administration".
    return is_fixed | (words.have_at(Trait.RAISED, sides).all(axis=0) & is_bare & ~tokens.breaks[places - 1])


def _in_short_runs(words: Words, places: Array, kinds: Array) -> Array:
    """Without a tagger, a short run of content words passes for a phrase, and a long one for a clause."""
    found = np.zeros(len(places), np.bool_)
    if not words.languages <= _WELL_TAGGED:
        chosen = np.flatnonzero((kinds == _DOUBTFUL) & ~words.in_language(*_WELL_TAGGED)[words.tokens.words[places]])
        runs = np.cumsum(np.diff(places[chosen], prepend=-2) > 1)
        found[chosen] = np.bincount(runs)[runs] < _SHORT_RUN
    return found


def _bind(roles: Array, places: Array) -> None:
    """Ties each of these tokens to the one before."""
    roles[places - 1] = _WITHOUT_LAST[roles[places - 1]]
    roles[places] = _WITHOUT_FIRST[roles[places]]


def _bind_numbers(words: Words, usage: Usage, roles: Array, places: Array, repeats: Array, is_term: Array) -> None:
    tokens = words.tokens
    before, following = tokens.words[places - 1], (places + 1) % max(len(roles), 1)
    is_label = words.have(Trait.LABEL, before)
    goes_on = is_label & ~tokens.breaks[following] & (roles[following] >= MODIFIER)  # type 2 diabetes
    after_link = is_label & ~goes_on & ~tokens.breaks[places - 1] & (roles[places - 2] == LINK)  # diabète de type 2
    is_usual = (repeats > 1) & (2 * repeats >= usage.counts[usage.entry_of[places - 1]])
    is_named = (is_term | is_usual) & ~is_label & ~words.have(Trait.COUNTER, before)  # Apollo 11
    is_named &= words.have(Trait.CAPITALIZED, before) | ~words.have_at(Trait.DATE, places)
    bound = places[goes_on | after_link | is_named]
    roles[bound] = TAIL
    _bind(roles, np.concatenate([bound, places[goes_on] + 1, places[after_link] - 1]))


def _marks_of(words: Words) -> Array:
    is_name = words.have(Trait.TITLE_CASE) & ~words.have(Trait.TITLE)
    is_unsure = ~words.in_language(*_WELL_TAGGED) & ~is_name
    ends = words.have(Trait.PLURAL | Trait.POSSESSIVE) | words.in_language(*_COMPOUNDING)
    flags = {
        _IS_AND: words.have(Trait.AND),
        _IS_NUMBER: words.have(Trait.NUMERAL | Trait.DATE),
        _IS_NAME: is_name,
        _IS_LOWER: words.have(Trait.LOWER_CASE | Trait.TITLE),
        _IS_OWNER: words.have(Trait.POSSESSIVE),
        _ENDS: is_unsure | (ends & words.have(Trait.LOWER_CASE)),
        _ENDS_AS_NAME: is_name & words.in_language(*NO_GENITIVE),
        _STARTS: is_unsure | words.have(Trait.NO_GENITIVE),
        _STARTS_AS_ADJECTIVE: words.have(Trait.PARTICIPLE) | words.in_language("en", "de", *_COMPOUNDING),
    }
    return np.bitwise_or.reduce([flag * np.uint16(bit) for bit, flag in flags.items()])


@kernel
def _find(text: tuple[Array, ...], marks: Array, in_lower_case: Array, places: Array, kinds: Array, keys: Array) -> int:
    """Lists the junctions that are not plain, each by its second token, with a key that its repeats share."""
    words, breaks, roles, entry_of = text
    # A first pass without branches leaves a few tokens in a hundred.
    rivals = unsigned(0)
    for token in range(unsigned(1), unsigned(len(words))):
        before, own = marks[unsigned(words[token - unsigned(1)])], marks[unsigned(words[token])]
        role, last_role = roles[token], roles[token - unsigned(1)]
        is_odd = before & (_ENDS | _ENDS_AS_NAME) | own & (_IS_NAME | _STARTS) | (role != HEAD) & last_role & CAN_END
        is_odd = (role >= MODIFIER) & (is_odd > 0) | (own & (_IS_AND | _IS_NUMBER) > 0)
        places[rivals] = token
        rivals += unsigned(is_odd & (last_role >= MODIFIER) & (not breaks[token]))
    size = 0
    for rival in range(rivals):
        token = unsigned(places[rival])
        previous, following = token - unsigned(1), min(token + unsigned(1), unsigned(len(words) - 1))
        before, own = marks[unsigned(words[previous])], marks[unsigned(words[token])]
        kind, last, is_noun = _PLAIN, token, roles[previous] & CAN_END
        if own & _IS_AND:
            if roles[following] >= MODIFIER and not breaks[following]:
                kind, last = _AND, following
        elif own & _IS_NUMBER:
            kind = _NUMBER if is_noun and not before & _ENDS else _PLAIN
        elif own & _IS_NAME and not in_lower_case[entry_of[token]]:
            if before & _IS_OWNER or (is_noun and before & _IS_LOWER):
                kind = _DOUBTFUL
            elif before & _IS_NAME and not in_lower_case[entry_of[previous]]:
                kind = _NAME
        elif is_noun:
            follows_name = before & _ENDS_AS_NAME and own & _IS_LOWER and not breaks[previous]
            if follows_name or before & _ENDS or own & (_STARTS if roles[token] == HEAD else _STARTS_AS_ADJECTIVE):
                kind = _DOUBTFUL
        places[size], kinds[size] = token, kind
        keys[size] = extend_key(unsigned(8 * entry_of[previous] + kind), unsigned(entry_of[last]))
        size += kind != _PLAIN
    return size
