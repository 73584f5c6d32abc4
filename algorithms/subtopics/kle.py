"""The KLE system: the first level is made of the second level's keywords, and groups it by word correlation."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from keymatch.algorithms.subtopics.patterns import Sides, commonest, find_matches, merge_variants, symbols_of
from keymatch.algorithms.subtopics.ranking import Resources, combine, rank_subtopics, resource_subtopics
from keymatch.algorithms.subtopics.results import Documents, Keywords, Results, Subtopic
from keymatch.schemas.settings.subtopics import SubtopicSettings


def mine_kle(results: Results, resources: Resources, settings: SubtopicSettings) -> list[Subtopic]:
    matches = list(find_matches(results, symbols_of(results)))
    mined = rank_subtopics(merge_variants(matches))
    known = Keywords().union(*(subtopic.keywords for subtopic in mined))
    second = combine(mined, resource_subtopics(results, resources, known))
    second = second[: settings.parents() * settings.second_level]
    keywords = select_keywords(results, second, settings.parents())
    groups = group_by_pmi(results, second, keywords, settings.second_level)
    sides = Sides(results, matches)
    first = [
        Subtopic(
            sides.attach(_spelling(results, keyword), Keywords([keyword])),
            Keywords([keyword]),
            Documents().union(*(child.documents for child in children)),
            sum(child.score for child in children),
            tuple(children),
        )
        for keyword, children in groups.items()
    ]
    return sorted(first, key=lambda parent: (-parent.score, parent.label))


def select_keywords(results: Results, second: Sequence[Subtopic], limit: int) -> list[int]:
    """Greedily, the results' keywords that occur in the most subtopics that earlier ones left uncovered."""
    chosen: list[int] = []
    while len(chosen) < limit:
        gains: dict[int, list[float]] = defaultdict(list)
        for subtopic in second:
            if subtopic.keywords.isdisjoint(chosen):
                for keyword in subtopic.keywords & results.term_of.keys():
                    gains[keyword].append(subtopic.score)
        if not gains:
            break
        chosen.append(max(gains, key=lambda keyword: (len(gains[keyword]), sum(gains[keyword]), keyword)))
    return chosen


def pmi(results: Results, one: int, other: int) -> float:
    """log(N df(x, y) / (df(x) df(y))) over the results; words that never meet get the least value there is."""
    ones, others = results.holding([one]), results.holding([other])
    both = len(ones & others)
    return math.log(len(results) * both / (len(ones) * len(others)) if both else 1 / len(results))


def group_by_pmi(
    results: Results, second: Sequence[Subtopic], keywords: Sequence[int], room: int
) -> dict[int, list[Subtopic]]:
    """Each subtopic goes to a keyword that it contains, or else to the one of highest mean PMI, while there is room."""
    pairs = []
    for place, subtopic in enumerate(second):
        for keyword in keywords:
            mean = math.fsum(pmi(results, keyword, own) for own in subtopic.keywords) / len(subtopic.keywords)
            pairs.append((keyword not in subtopic.keywords, -mean, place, keyword))
    groups: dict[int, list[int]] = defaultdict(list)
    placed = set()
    for *_, place, keyword in sorted(pairs):
        if place not in placed and len(groups[keyword]) < room:
            placed.add(place)
            groups[keyword].append(place)
    return {keyword: [second[place] for place in sorted(places)] for keyword, places in groups.items()}


def _spelling(results: Results, keyword: int) -> str:
    tokens = np.flatnonzero(results.keys == np.uint64(keyword))
    return commonest(list(map(results.text, results.starts[tokens], results.ends[tokens])))
