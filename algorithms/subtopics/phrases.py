"""The noun phrases that some documents use, as they wrote them: all that may become a label."""

import os

import numpy as np
from scipy import sparse

from keymatch.algorithms.arrays import Array, offsets_of, ranges
from keymatch.algorithms.subtopics.patterns import commonest
from keymatch.algorithms.subtopics.results import FEW_RESULTS, Keywords, Results, number_keys
from keymatch.algorithms.subtopics.roles import Role

_LONGEST, _MOST_KEYWORDS = 6, 4
_FEWEST_BYTES, _LONGEST_BYTES = 3, 100
_FEW_DOCUMENTS = 5
_KEYWORD_ROLES = [Role.NOUN, Role.TRAILING, Role.LEADING, Role.NUMBER]
# A phrase is a fragment if a longer one has this share of its occurrences: "neck cancer", of "head and neck cancer".
_FRAGMENT = 0.7
# A phrase with a number or "and" is a term if it has this share of the occurrences of one of its words.
_TERM_SHARE = 0.3
_WITH_QUERY, _SEVERAL_WORDS, _LINKED, _NAME = 5.0, 3.0, 0.6, 1.3
_REPEATED = 1.5
_SPELLINGS = 40
_MIXER = np.uint64(0x9E3779B97F4A7C15)

# A finite automaton: each state's next state, by role. A phrase ends in one of `_FINAL`.
_DEAD, _START, _MODIFIED, _HEADED, _LINKING, _JOINING, _NUMBERED = range(7)
_OPENING = {Role.NOUN: _HEADED, Role.LEADING: _MODIFIED, Role.TRAILING: _MODIFIED}
_GRAMMAR = {
    _START: _OPENING,
    _MODIFIED: _OPENING | {Role.AND: _JOINING},
    _HEADED: _OPENING | {Role.TRAILING: _HEADED, Role.LINK: _LINKING, Role.AND: _JOINING, Role.NUMBER: _NUMBERED},
    _LINKING: _OPENING | {Role.ARTICLE: _JOINING},
    _JOINING: _OPENING,
    _NUMBERED: _OPENING,
}
_NEXT = np.array([[_GRAMMAR.get(state, {}).get(role, _DEAD) for role in Role] for state in range(7)], np.uint8)
_FINAL = np.isin(np.arange(7), [_HEADED, _NUMBERED])


class Phrases:
    """The phrases that are fit for a label. Those with the same stems are one, and have one row in each array."""

    def __init__(self, results: Results, roles: Array, is_read: Array) -> None:
        """`roles` and `is_read` have a value for each token."""
        self._results = results
        roles, breaks = roles * is_read, results.breaks | results.opens_line()
        size = len(results.query.keys)
        queries = results.find(results.query.keys) if size else np.zeros(0, np.int64)
        # The query's own stop words and numbers do not end a phrase.
        own = ranges(queries, np.full(len(queries), size))
        roles[own[results.is_stop[own] | (roles[own] > Role.LEADING)]] = Role.NOUN
        firsts, lengths, keys = _spans(results.keys, roles, breaks)
        numbers, examples = number_keys(keys)
        ends, occurrences = firsts + lengths, np.bincount(numbers)
        shape = len(examples), len(results)
        uses = sparse.csr_array((np.ones(len(numbers)), (numbers, results.documents[firsts])), shape)
        has_query = np.searchsorted(queries, firsts[examples]) < np.searchsorted(
            queries + size, ends[examples], "right"
        )
        # What only one of many documents says is often a slip of the tagger, unless it is a kind of the query.
        is_kind = np.isin(ends[examples], queries + size) | (has_query & (len(results) <= FEW_RESULTS))
        shared = np.flatnonzero((np.diff(uses.indptr) > 1) | is_kind | (len(results) <= _FEW_DOCUMENTS))

        def share(is_so: Array) -> Array:
            return np.bincount(numbers, is_so)[shared] / occurrences[shared]

        is_content, is_number = (roles != Role.NONE) & (roles <= Role.LEADING), roles == Role.NUMBER
        follows = ~breaks[firsts]
        opens = share(~(follows & is_content[firsts - 1]))
        closes = share(~np.append((is_content | is_number) & ~breaks, False)[ends])
        is_unit = share(follows & is_number[firsts - 1]) > 0.5
        is_name = share(follows & results.is_capital(firsts)) > 0.3

        # Each phrase's tokens in one of its occurrences, the last repeated to fill the row.
        first, length, has_query = firsts[examples[shared]], lengths[examples[shared]], has_query[shared]
        tokens = first[:, None] + np.minimum(np.arange(_LONGEST), length[:, None] - 1)
        own_roles = np.where(np.arange(_LONGEST) < length[:, None], roles[tokens], Role.NONE)
        is_keyword = np.isin(own_roles, _KEYWORD_ROLES) & ~results.in_query[tokens]
        is_word, links = (
            is_keyword & is_content[tokens] & ~results.is_stop[tokens],
            (own_roles == Role.LINK).sum(axis=1),
        )
        # The share of its rarest word's occurrences that are in the phrase.
        of_terms = np.bincount(results.terms, is_read)[results.terms[tokens]]
        tightness = (occurrences[shared, None] / of_terms.clip(1) * is_word).max(axis=1, initial=0)
        is_plain = (own_roles < Role.AND).all(axis=1)
        is_term = is_plain | ((np.diff(uses.indptr)[shared] > 1) & (tightness >= _TERM_SHARE))
        is_term &= (links <= 1) & (is_keyword.sum(axis=1) <= _MOST_KEYWORDS) & ~is_unit
        repeats = np.zeros(len(examples), np.int64)
        repeats[shared] = occurrences[shared] * (is_term & (occurrences[shared] > 1))
        is_whole = _longer_terms(numbers, firsts, lengths, repeats)[shared] < _FRAGMENT * occurrences[shared]
        written = results.ends[tokens[:, -1]] - results.starts[first]
        is_legible = (written <= _LONGEST_BYTES) & (written + is_name > _FEWEST_BYTES)
        if results.are_long:  # A text repeats the words that it is about.
            is_term &= (length > 1) | is_name | (occurrences[shared] >= _REPEATED * np.diff(uses.indptr)[shared])
        forms = np.select([has_query, length > 1, is_name], [_WITH_QUERY, _SEVERAL_WORDS, _NAME], 1) * _LINKED**links
        forms = forms * np.sqrt(closes * opens) * tightness**0.25 * (is_term & is_whole & is_legible)

        kept = np.flatnonzero(forms)
        self.uses = uses[shared[kept]]  # how often each document has it
        self.forms = forms[kept]  # how much it looks like a label, whatever it is about
        self.has_query, self.is_one_word = has_query[kept], length[kept] == 1
        self.terms, self.is_word = results.terms[tokens[kept]], is_word[kept]  # its words beyond the query
        self._keywords, self._lengths = np.where(is_keyword, results.keys[tokens], 0)[kept], length[kept]
        self._firsts = firsts[np.argsort(numbers, kind="stable")]
        self._bounds = offsets_of(occurrences)[shared[kept, None] + np.arange(2)]

    def keywords(self, phrase: int) -> Keywords:
        return Keywords(self._keywords[phrase].tolist()) - {0}

    def all_keywords(self) -> Keywords:
        return Keywords(self._keywords[self._keywords > 0].tolist())

    def echoes(self, phrase: int) -> bool:
        """Whether it is only another form of a word of the query, as "parser" is of "parsing"."""
        if not self.is_one_word[phrase]:
            return False
        results, token = self._results, self._firsts[self._bounds[phrase, 0]]
        word = results.text(results.starts[token], results.ends[token]).casefold()
        return any(
            len(os.path.commonprefix([word, own])) >= max(4, max(len(word), len(own)) - 3)
            for own in results.query.text.casefold().split()
        )

    def label(self, phrase: int, is_member: Array) -> str:
        """Its commonest spelling in some documents."""
        results, firsts = self._results, self._firsts[slice(*self._bounds[phrase])]
        firsts = firsts[is_member[results.documents[firsts]]][:_SPELLINGS]
        starts, ends = results.starts[firsts].tolist(), results.ends[firsts + self._lengths[phrase] - 1].tolist()
        return " ".join(commonest(list(map(results.text, starts, ends))).split())


def _spans(stems: Array, roles: Array, breaks: Array) -> tuple[Array, Array, Array]:
    """The first token, the length and the key of each run of tokens that the grammar accepts."""
    following = np.append(roles * ~breaks, Role.NONE)
    firsts, states, keys = np.arange(len(stems)), _NEXT[_START, roles], stems
    found = []
    for length in range(1, _LONGEST + 1):
        is_final = _FINAL[states]
        found.append((firsts[is_final], np.full(np.count_nonzero(is_final), length), keys[is_final]))
        states = _NEXT[states, following[firsts + length]]
        alive = np.flatnonzero(states)
        firsts, states = firsts[alive], states[alive]
        keys = (keys[alive] >> np.uint64(1)) * _MIXER + stems[firsts + length] | np.uint64(1)
    firsts, lengths, keys = map(np.concatenate, zip(*found, strict=True))
    return firsts, lengths, keys


def _longer_terms(numbers: Array, firsts: Array, lengths: Array, repeats: Array) -> Array:
    """For each phrase, the most `repeats` of a longer one that starts or ends with it. `lengths` ascend."""
    most, bounds = np.zeros_like(repeats), np.searchsorted(lengths, np.arange(1, _LONGEST + 2))
    for edges in (firsts, firsts + lengths):
        longer = np.zeros(edges.max(initial=0) + 1, np.int64)
        for length in range(_LONGEST, 0, -1):
            own = slice(bounds[length - 1], bounds[length])
            np.maximum.at(most, numbers[own], longer[edges[own]])
            longer[edges[own]] = np.maximum(longer[edges[own]], repeats[numbers[own]])
    return most
