"""The default tree: senses of the query, named and divided by the phrases that their documents share."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from keymatch.algorithms.subtopics.concepts import SharedConcepts
from keymatch.algorithms.subtopics.patterns import PHRASES, Match, Sides, find_matches, merge_variants, symbols_of
from keymatch.algorithms.subtopics.ranking import Resources, combine, rank_subtopics, resource_subtopics
from keymatch.algorithms.subtopics.results import Documents, Keywords, Results, Subtopic
from keymatch.algorithms.subtopics.senses import (
    FEW_RESULTS,
    Grouping,
    Specificity,
    find_senses,
    key_concepts,
    similarities,
)
from keymatch.schemas.settings.subtopics import SubtopicSettings

# A phrase that was seen with the whole query makes a more natural label than one that is put together.
_ASSEMBLED = 0.5
# More so in long documents, whose concepts may have little to do with the query.
_ASSEMBLED_FROM_LONG = 0.2
# A phrase words a concept if it is in this share of the concept's documents.
_USUAL = 1 / 3
# A phrase is a fragment if a longer one has this share of its documents.
_FRAGMENT = 0.7
_SHORTEST_ECHO = 5
_NO_LETTER = re.compile(r"\W")


def mine_senses(
    results: Results, specificity: Specificity, resources: Resources, settings: SubtopicSettings, grouping: Grouping
) -> list[Subtopic]:
    vectors, is_key = key_concepts(results, specificity, grouping)
    cosines = similarities(vectors, grouping)
    senses = list(find_senses(results, cosines, specificity.trust, grouping))
    homes = {document: number for number, (documents, _) in enumerate(senses) for document in documents}
    symbols = symbols_of(results)
    matches = list(find_matches(results, symbols, PHRASES))
    phrases = list(_phrases(results, specificity, matches))
    concepts, sides = SharedConcepts(results, symbols, is_key, specificity.weights), Sides(results, matches)
    mined, offered = _by_home(phrases, homes), _by_home(resource_subtopics(results, resources, phrases), homes)
    discount = _ASSEMBLED_FROM_LONG if results.are_long else _ASSEMBLED
    tree: list[Subtopic] = []
    used: set[Keywords] = set()
    for number, (documents, score) in enumerate(senses):
        if len(documents) == 1 and len(results) > FEW_RESULTS:  # an outlier rather than a sense
            continue
        shared = [one._replace(score=one.score * discount) for one in concepts.of(documents, sides)]
        candidates = _merged(results, _by_home(shared, homes)[number] or shared, mined[number])
        candidates = [one for one in _whole(candidates) if one.keywords not in used]
        if not candidates:
            continue
        name = min(candidates, key=lambda one: (-_fit(one, documents), len(one.label), one.label))
        used.add(name.keywords)
        if len(documents) == 1:  # It shares no concept, so only its phrases are worth showing.
            candidates = [one for one in candidates if one in mined[number]]
        ranked = rank_subtopics(list(_within(candidates, documents, used)))
        ranked.sort(key=lambda one: len(one.documents) == 1)
        children = combine(ranked, list(_within(offered[number], documents, used)))[: settings.second_level]
        used.update(child.keywords for child in children)
        scaled = tuple(child._replace(score=child.score * score) for child in children)
        tree.append(Subtopic(name.label, name.keywords, documents, score, scaled))
        if len(tree) == settings.first_level:
            break
    return tree


def _phrases(results: Results, specificity: Specificity, matches: list[Match]) -> Iterator[Subtopic]:
    """Scored by their keywords' mean specificity.

    A phrase that one document has must be seen with the whole query. If it has several keywords, a second document must
    hold them too, as the others are mostly slips of the tagger.
    """
    attested = {match.before | match.after for match in matches if match.pattern <= 2}
    weights = specificity.weights.tolist()
    for one in merge_variants(matches):
        is_attested = one.keywords in attested
        if len(one.documents) > 1 or (
            is_attested and (len(one.keywords) == 1 or len(results.holding(one.keywords)) > 1)
        ):
            mean = math.fsum([weights[results.term_of[keyword]] for keyword in one.keywords]) / len(one.keywords)
            yield one._replace(score=mean if is_attested else mean * _ASSEMBLED)


def _by_home(candidates: Iterable[Subtopic], homes: dict[int, int]) -> dict[int, list[Subtopic]]:
    """A candidate belongs to the sense that has the most of its documents; among equals, to the better sense."""
    homed = defaultdict(list)
    for one in candidates:
        own = sorted([homes[document] for document in one.documents])
        if own:
            homed[max(dict.fromkeys(own), key=own.count)].append(one)
    return homed


def _merged(results: Results, concepts: Sequence[Subtopic], phrases: Sequence[Subtopic]) -> list[Subtopic]:
    """Merges a phrase and a concept of the same keywords. No label spells the query twice: Monte Carlo Monte-Carlo."""
    merged = {one.keywords: one for one in concepts}
    for one in phrases:
        twin = merged.get(one.keywords)
        if twin:
            usual = one if len(one.documents) >= _USUAL * len(twin.documents) else twin
            merged[one.keywords] = usual._replace(documents=one.documents | twin.documents)
        else:
            merged[one.keywords] = one
    query = _NO_LETTER.sub("", results.query.text.casefold())
    if len(query.encode()) < _SHORTEST_ECHO:
        return list(merged.values())
    return [one for one in merged.values() if _NO_LETTER.sub("", one.label.casefold()).count(query) < 2]


def _fit(candidate: Subtopic, documents: Documents) -> float:
    """How well a candidate names a group: its score × the squared F1 of its documents."""
    f1 = 2 * len(candidate.documents & documents) / (len(candidate.documents) + len(documents))
    return candidate.score * f1**2


def _within(candidates: Sequence[Subtopic], documents: Documents, used: set[Keywords]) -> Iterator[Subtopic]:
    for one in candidates:
        if one.keywords not in used:
            yield one._replace(documents=one.documents & documents)


def _whole(candidates: list[Subtopic]) -> list[Subtopic]:
    """Leaves out fragments, such as "Depression Inventory" beside "Beck Depression Inventory"."""
    by_keyword = defaultdict(list)
    for one in candidates:
        for keyword in one.keywords:
            by_keyword[keyword].append(one)
    return [
        one
        for one in candidates
        if not any(
            one.keywords < other.keywords and len(one.documents & other.documents) >= _FRAGMENT * len(one.documents)
            for other in by_keyword[min(one.keywords)]
        )
    ]
