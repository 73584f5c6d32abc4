"""Where a phrase must not be cut, and where it must end, going by how its text uses the words.

A name is never cut. Other junctions hold only if the text repeats them: "head and neck", "Apollo 11" and
"systems biology" do, while "cats and dogs", "received 11" and "men Javier Bardem" occur once.
"""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts import hints
from keymatch.algorithms.concepts.roles import CAN_END, HEAD, HEAD_FIRST, INNER, LINK, MODIFIER, TAIL
from keymatch.algorithms.concepts.usage import Usage
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.hashing import KeyIndex, extend_key
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.english import are_names
from keymatch.algorithms.text.segmenting import SEGMENTED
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
    is_fixed = is_usual & (np.bincount(numbers, is_bare)[numbers] > 1)
    if "en" in words.languages:
        # Common nouns with capitals make a name: "Food and Drug Administration".
        is_raised = words.shapes["title case"] & words.in_language("en") & ~are_names(words.written)
        is_fixed |= is_raised[tokens.words[sides]].all(axis=0) & is_bare & ~tokens.breaks[places - 1]
    return is_fixed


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
    is_label = words.shapes["label"][before]
    goes_on = is_label & ~tokens.breaks[following] & (roles[following] >= MODIFIER)  # type 2 diabetes
    after_link = is_label & ~goes_on & ~tokens.breaks[places - 1] & (roles[places - 2] == LINK)  # diabète de type 2
    is_usual = (repeats > 1) & (2 * repeats >= usage.counts[usage.entry_of[places - 1]])
    is_named = (is_term | is_usual) & ~is_label & ~words.shapes["counter"][before]  # Apollo 11
    is_named &= words.shapes["capitalized"][before] | ~words.is_date[tokens.words[places]]
    bound = places[goes_on | after_link | is_named]
    roles[bound] = TAIL
    _bind(roles, np.concatenate([bound, places[goes_on] + 1, places[after_link] - 1]))


def _marks_of(words: Words) -> Array:
    shapes, is_english, is_compounding = words.shapes, words.in_language("en"), words.in_language(*_COMPOUNDING)
    is_lower, is_owner, is_name = shapes["lower case"], shapes["possessive"], shapes["title case"] & ~shapes["title"]
    is_unsure = ~words.in_language(*_WELL_TAGGED) & ~is_name
    flags = {
        _IS_AND: words.listed(hints.ANDS),
        _IS_NUMBER: shapes["numeral"] | words.is_date,
        _IS_NAME: is_name,
        _IS_LOWER: is_lower | shapes["title"],
        _IS_OWNER: is_owner,
        _ENDS: is_unsure | (is_lower & ((is_english & (shapes["plural"] | is_owner)) | is_compounding)),
        _ENDS_AS_NAME: is_name & words.in_language(*hints.NO_GENITIVE),
        _STARTS: is_unsure | (is_lower & words.matching(hints.NO_GENITIVE)),
        _STARTS_AS_ADJECTIVE: ~words.in_language(*HEAD_FIRST, *hints.NO_GENITIVE, *SEGMENTED)
        | (is_lower & words.matching(hints.PARTICIPLES)),
    }
    return np.bitwise_or.reduce([flag * np.uint16(bit) for bit, flag in flags.items()])


@kernel
def _find(text: tuple[Array, ...], marks: Array, in_lower_case: Array, places: Array, kinds: Array, keys: Array) -> int:
    """Lists the junctions that are not plain, each by its second token, with a key that its repeats share."""
    words, breaks, roles, entry_of = text
    size = 0
    for token in range(unsigned(1), unsigned(len(words))):
        previous, following = token - unsigned(1), min(token + unsigned(1), unsigned(len(words) - 1))
        own = marks[unsigned(words[token])]
        if not (
            (roles[previous] >= MODIFIER)
            & (not breaks[token])
            & ((roles[token] >= MODIFIER) | (own & (_IS_AND | _IS_NUMBER) > 0))
        ):
            continue
        before, kind, last = marks[unsigned(words[previous])], _PLAIN, token
        is_noun = roles[previous] & CAN_END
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
        elif is_noun and (before & _ENDS or own & (_STARTS if roles[token] == HEAD else _STARTS_AS_ADJECTIVE)):
            kind = _DOUBTFUL
        elif before & _ENDS_AS_NAME and is_noun and own & _IS_LOWER and not breaks[previous]:
            kind = _DOUBTFUL
        places[size], kinds[size] = token, kind
        keys[size] = extend_key(extend_key(unsigned(kind), unsigned(2 * entry_of[previous])), unsigned(entry_of[last]))
        size += kind != _PLAIN
    return size
