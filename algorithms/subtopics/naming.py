"""The default tree: senses of the query, named and divided by the phrases that their documents share."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.subtopics.patterns import PHRASES, Sides, commonest, find_matches, merge_variants, symbols_of
from keymatch.algorithms.subtopics.ranking import Resources, combine, rank_subtopics, resource_subtopics
from keymatch.algorithms.subtopics.results import Documents, Keywords, Results, Subtopic
from keymatch.algorithms.subtopics.senses import Grouping, Specificity, find_senses, in_focus, similarities
from keymatch.schemas.settings.subtopics import SubtopicSettings

# A phrase that was seen with the whole query makes a more natural label than one that is put together.
_ASSEMBLED = 0.5
_LONGEST_CONCEPT = 3
_SHORTEST_ECHO = 5
_NO_LETTER = re.compile(r"\W")
_CONCEPTS_PER_SENSE = 15
# Among more results than this, a document that is like no other is an outlier rather than a sense.
_FEW_RESULTS = 20


def mine_senses(
    results: Results, specificity: Specificity, resources: Resources, settings: SubtopicSettings, grouping: Grouping
) -> list[Subtopic]:
    symbols, focus = symbols_of(results), in_focus(results)
    matches = list(find_matches(results, symbols, PHRASES))
    attested = {match.before | match.after for match in matches if match.pattern <= 2}
    phrases = [
        dataclasses.replace(
            one, score=_weight(results, specificity, one.keywords) * (1 if one.keywords in attested else _ASSEMBLED)
        )
        for one in merge_variants(matches)
        if one.keywords in attested or len(one.documents) > 1
    ]
    concepts = _Concepts(results, specificity, symbols, focus, Sides(results.query.text, matches))
    offered = resource_subtopics(results, resources, phrases)
    tree: list[Subtopic] = []
    used: set[Keywords] = set()
    cosines = similarities(results, specificity, focus, grouping)
    for documents, score in find_senses(cosines, specificity.trust, grouping):
        if len(documents) == 1 and len(results) > _FEW_RESULTS:
            continue
        candidates = {one.keywords: one for one in concepts.of(documents)}
        candidates |= {one.keywords: one for one in phrases if not documents.isdisjoint(one.documents)}
        unused = [one for keywords, one in candidates.items() if keywords not in used and _is_clean(results, one)]
        if not unused:
            continue
        name = min(unused, key=lambda one: (-_fit(results, one, documents), len(one.label), one.label))
        used.add(name.keywords)
        mined = _children(results, list(_within(unused, documents, used)))
        ranked = sorted(rank_subtopics(mined), key=lambda one: len(one.documents) == 1)
        children = combine(ranked, list(_within(offered, documents, used)))[: settings.second_level]
        used.update(child.keywords for child in children)
        scaled = tuple(dataclasses.replace(child, score=child.score * score) for child in children)
        tree.append(Subtopic(name.label, name.keywords, documents, score, scaled))
        if len(tree) == settings.first_level:
            break
    return tree


def _weight(results: Results, specificity: Specificity, keywords: Keywords) -> float:
    return float(sum(specificity.weights[results.term_of[keyword]] for keyword in sorted(keywords))) / len(keywords)


def _is_clean(results: Results, candidate: Subtopic) -> bool:
    """False for a label that spells the query a second time, as "Monte Carlo Monte-Carlo" does."""
    label, query = (_NO_LETTER.sub("", text.casefold()) for text in (candidate.label, results.query.text))
    return len(query) < _SHORTEST_ECHO or label.count(query) < 2


def _fit(results: Results, candidate: Subtopic, documents: Documents) -> float:
    """How well a candidate names a group: its score × the squared F1 of the documents that hold its keywords."""
    holders = results.holding(candidate.keywords)
    return candidate.score * (2 * len(holders & documents) / (len(holders) + len(documents))) ** 2


def _within(candidates: Sequence[Subtopic], documents: Documents, used: set[Keywords]) -> Iterator[Subtopic]:
    """The candidates that have at least half of their documents in the group, with those alone."""
    for one in candidates:
        shared = one.documents & documents
        if shared and 2 * len(shared) >= len(one.documents) and one.keywords not in used:
            yield Subtopic(one.label, one.keywords, shared, one.score)


def _children(results: Results, candidates: list[Subtopic]) -> list[Subtopic]:
    """Leaves out a candidate that says part of what another says about the same documents.

    Also left out is a phrase of several keywords that no second document has, as most are slips of the tagger.
    """
    candidates = [one for one in candidates if len(one.keywords) == 1 or len(results.holding(one.keywords)) > 1]
    rivals: dict[Documents, list[Keywords]] = {}
    for one in candidates:
        rivals.setdefault(one.documents, []).append(one.keywords)
    return [one for one in candidates if not any(one.keywords < other for other in rivals[one.documents])]


class _Concepts:
    """Noun phrases and their heads that need not touch the query, such as "cigarettes" for "Camel"."""

    def __init__(self, results: Results, specificity: Specificity, symbols: Array, focus: Array, sides: Sides) -> None:
        self._results, self._sides = results, sides
        is_noun, is_adjective = symbols == ord("N"), symbols == ord("A")
        continues = is_noun & np.roll(is_noun | is_adjective, 1) & ~results.breaks
        edges = np.append(np.flatnonzero(~continues), len(symbols))
        firsts, ends = edges[:-1], edges[1:]
        kept = is_noun[ends - 1] & (ends - firsts <= _LONGEST_CONCEPT) & focus[firsts]
        heads = ends[kept & (ends - firsts > 1)] - 1
        token_weights = specificity.weights[results.terms]
        keys = np.append(np.add.reduceat(results.keys, firsts)[kept], results.keys[heads])
        weights = np.append((np.add.reduceat(token_weights, firsts) / (ends - firsts))[kept], token_weights[heads])
        self._firsts, self._ends = np.append(firsts[kept], heads), np.append(ends[kept], heads + 1)
        self._documents = results.documents[self._firsts]
        _, examples, self._concept_of = np.unique(keys, return_index=True, return_inverse=True)
        self._weights = weights[examples]
        pairs = np.unique(self._concept_of * len(results) + self._documents)
        self._held, self._holder = np.divmod(pairs, len(results))
        self._totals = np.bincount(self._held)

    def of(self, documents: Documents) -> Iterator[Subtopic]:
        """The group's best concepts, attached to the query. Two of its documents must share each, if it has two."""
        results = self._results
        is_member = np.zeros(len(results), np.bool_)
        is_member[list(documents)] = True
        inside = np.bincount(self._held[is_member[self._holder]], minlength=len(self._totals))
        merits = (inside >= min(2, len(documents))) * inside**2 / self._totals * self._weights
        for concept in np.argsort(-merits, kind="stable")[: min(_CONCEPTS_PER_SENSE, np.count_nonzero(merits))]:
            found = np.flatnonzero(self._concept_of == concept)
            firsts, ends = self._firsts[found], self._ends[found]
            written = map(results.text, results.starts[firsts].tolist(), results.ends[ends - 1].tolist())
            keywords = frozenset(results.keys[firsts[0] : ends[0]].tolist())
            label = self._sides.attach(" ".join(commonest(Counter(written)).split()), keywords)
            score = float(self._weights[concept]) * _ASSEMBLED
            yield Subtopic(label, keywords, frozenset(self._documents[found].tolist()), score)
