"""The noun phrases that some documents use, as they wrote them: all that may become a label."""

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
# How much each of these makes a phrase look like a label, against a lone word.
_WITH_QUERY, _SEVERAL_WORDS, _LINKED, _NAME = 5.0, 3.0, 0.6, 1.3
_REPEATED = 1.5  # occurrences per document
_SPELLINGS = 40  # occurrences that vote on one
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


class _Occurrences:
    """Every run of tokens that the grammar accepts, shortest first. Runs with the same stems have one number."""

    def __init__(self, results: Results, roles: Array, breaks: Array) -> None:
        self.firsts, self.lengths, keys = _spans(results.keys, roles, breaks)
        self.ends = self.firsts + self.lengths
        self.numbers, self.examples = number_keys(keys)
        self.counts = np.bincount(self.numbers)
        entries = np.ones(len(keys)), (self.numbers, results.documents[self.firsts])
        self.uses = sparse.csr_array(entries, (len(self.counts), len(results)))

    def share(self, is_so: Array) -> Array:
        """Of each phrase's occurrences."""
        return np.bincount(self.numbers, is_so) / self.counts

    def are_fragments(self, terms: Array) -> Array:
        """Whether each phrase is mostly the start or the end of one of these longer ones that recurs."""
        repeats, most = np.zeros_like(self.counts), np.zeros_like(self.counts)
        repeats[terms] = self.counts[terms] * (self.counts[terms] > 1)
        bounds = np.searchsorted(self.lengths, np.arange(1, _LONGEST + 2))
        for edges in (self.firsts, self.ends):
            longer = np.zeros(edges.max(initial=0) + 1, np.int64)
            for length in range(_LONGEST, 0, -1):
                own = slice(bounds[length - 1], bounds[length])
                np.maximum.at(most, self.numbers[own], longer[edges[own]])
                longer[edges[own]] = np.maximum(longer[edges[own]], repeats[self.numbers[own]])
        return most >= _FRAGMENT * self.counts


class Phrases:
    """The phrases that are fit for a label, each with one row in each array."""

    def __init__(self, results: Results, roles: Array, capitals: Array, is_read: Array) -> None:
        """`roles` and `is_read` have a value for each token, and `capitals` for each word of the batch."""
        self._results, is_capital = results, capitals[results.words]
        roles, breaks = roles * is_read, results.breaks | (results.opens_line() & is_capital)  # as after a title
        size = len(results.query.keys)
        queries = results.find(results.query.keys) if size else np.zeros(0, np.int64)
        # The query's own stop words and numbers do not end a phrase.
        own = ranges(queries, np.full(len(queries), size))
        roles[own[results.is_stop[own] | (roles[own] > Role.LEADING)]] = Role.NOUN
        found = _Occurrences(results, roles, breaks)

        firsts, ends, documents = found.firsts[found.examples], found.ends[found.examples], np.diff(found.uses.indptr)
        has_query = np.searchsorted(queries, firsts) < np.searchsorted(queries + size, ends, "right")
        # What only one of many documents says is often a slip of the tagger, unless it is a kind of the query.
        is_kind = np.isin(ends, queries + size) | (has_query & (len(results) <= FEW_RESULTS))
        rows = np.flatnonzero((documents > 1) | is_kind | (len(results) <= _FEW_DOCUMENTS))
        firsts, lengths, has_query = firsts[rows], (ends - firsts)[rows], has_query[rows]
        counts, documents = found.counts[rows], documents[rows]

        # What stands around it: more of the noun phrase, or a number.
        is_content, is_number = (roles != Role.NONE) & (roles <= Role.LEADING), roles == Role.NUMBER
        follows = ~breaks[found.firsts]
        opens = found.share(~(follows & is_content[found.firsts - 1]))[rows]
        closes = found.share(~np.append((is_content | is_number) & ~breaks, False)[found.ends])[rows]
        is_unit = found.share(follows & is_number[found.firsts - 1])[rows] > 0.5
        is_name = found.share(follows & is_capital[found.firsts])[rows] > 0.3

        # What it is made of: the tokens of one occurrence, the last repeated to fill the row.
        tokens = firsts[:, None] + np.minimum(np.arange(_LONGEST), lengths[:, None] - 1)
        parts = np.where(np.arange(_LONGEST) < lengths[:, None], roles[tokens], Role.NONE)
        is_keyword = np.isin(parts, _KEYWORD_ROLES) & ~results.in_query[tokens]
        is_word = is_keyword & is_content[tokens] & ~results.is_stop[tokens]
        links = (parts == Role.LINK).sum(axis=1)
        # The share of its rarest word's occurrences that are in it.
        of_words = np.bincount(results.terms, is_read)[results.terms[tokens]].clip(1)
        tightness = (counts[:, None] / of_words * is_word).max(axis=1, initial=0)

        is_fit = (parts < Role.AND).all(axis=1) | ((documents > 1) & (tightness >= _TERM_SHARE))
        is_fit &= (links <= 1) & (is_keyword.sum(axis=1) <= _MOST_KEYWORDS) & ~is_unit
        is_fit &= ~found.are_fragments(rows[is_fit])[rows]
        written = results.ends[tokens[:, -1]] - results.starts[firsts]
        is_fit &= (written <= _LONGEST_BYTES) & (written + is_name > _FEWEST_BYTES)
        if results.are_long:  # A text repeats the words that it is about.
            is_fit &= (lengths > 1) | is_name | (counts >= _REPEATED * documents)
        forms = (
            np.select(
                [has_query, lengths > 1, is_name],
                [  # How much each of these makes a phrase look like a label, against a lone word.
                    _WITH_QUERY,
                    _SEVERAL_WORDS,
                    _NAME,
                ],
                1,
            )
            * _LINKED**links
        )
        forms = forms * np.sqrt(opens * closes) * tightness**0.25 * is_fit

        kept = np.flatnonzero(forms)
        self.uses = found.uses[rows[kept]]  # how often each document has it
        self.forms = forms[kept]  # how much it looks like a label, whatever it is about
        self.has_query, self.is_one_word = has_query[kept], lengths[kept] == 1
        self.terms, self.is_word = results.terms[tokens[kept]], is_word[kept]  # its words beyond the query
        self._keywords, self._lengths = np.where(is_keyword, results.keys[tokens], 0)[kept], lengths[kept]
        self._firsts = found.firsts[np.argsort(found.numbers, kind="stable")]
        self._bounds = offsets_of(found.counts)[rows[kept, None] + np.arange(2)]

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
        sizes = {own: max(4, len(word) - 3, len(own) - 3) for own in results.query.text.casefold().split()}
        return any(word[:size] == own[:size] for own, size in sizes.items())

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
