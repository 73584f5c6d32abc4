"""Ranks second-level subtopics, balancing popularity and diversity. The formulas are reconstructed."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from keymatch.algorithms.subtopics.results import Documents, Keywords, Results, Subtopic, Wording

_MOST_CANDIDATES = 300
_ITEM_BONUS = 0.5


def hierarchy(candidates: Sequence[Subtopic]) -> list[Subtopic]:
    """The two levels below the query: primary subtopics by popularity, with their secondary ones as children.

    Each level is chosen greedily, by newly covered documents × (1 + distinctness entropy) × the candidate's score.
    A primary's secondaries are chosen among the other candidates that have most of their documents in it.
    """
    pool = sorted(candidates, key=_by_popularity)[:_MOST_CANDIDATES]
    merits = dict(zip(pool, _distinctness(pool), strict=True))
    primaries = sorted(_cover(merits), key=_by_popularity)
    members: dict[Subtopic, dict[Subtopic, float]] = {primary: {} for primary in primaries}
    for candidate, merit in merits.items():
        if candidate not in members:
            overlaps = [len(primary.documents & candidate.documents) for primary in primaries]
            members[primaries[overlaps.index(max(overlaps))]][candidate] = merit
    return [primary._replace(children=tuple(_in_rounds(members[primary]))) for primary in primaries]


def _by_popularity(subtopic: Subtopic) -> tuple[float, int, str]:
    return -len(subtopic.documents) * subtopic.score, len(subtopic.keywords), subtopic.label


def _distinctness(pool: Sequence[Subtopic]) -> list[float]:
    """score × (1 + H), where H = -Σ p log p over the shares p of its documents that each other candidate covers."""
    sizes = np.array([len(one.documents) for one in pool], np.int64)
    documents = np.array([document for one in pool for document in one.documents], np.int64)
    covers = np.zeros((len(pool), 64 * (1 + documents.max(initial=0) // 64)), np.bool_)
    covers[np.repeat(np.arange(len(pool)), sizes), documents] = True
    bits = np.packbits(covers, axis=1).view(np.uint64).T
    shares = np.bitwise_count(bits[:, :, None] & bits[:, None, :]).sum(axis=0) / sizes[:, None]
    return ((1 + entr(shares).sum(axis=1)) * [one.score for one in pool]).round(9).tolist()


def _cover(merits: dict[Subtopic, float]) -> Iterator[Subtopic]:
    """Greedy set cover. A gain can only fall, so only the leader's is brought up to date."""
    queue = [(-len(one.documents) * merit, place, one) for place, (one, merit) in enumerate(merits.items())]
    heapq.heapify(queue)
    covered = Documents()
    while queue:
        known, place, leader = heapq.heappop(queue)
        gain = len(leader.documents - covered) * merits[leader]
        if gain == -known:
            covered |= leader.documents
            yield leader
        elif gain:
            heapq.heappush(queue, (-gain, place, leader))


def _in_rounds(merits: dict[Subtopic, float]) -> Iterator[Subtopic]:
    while merits:
        for chosen in list(_cover(merits)):
            del merits[chosen]
            yield chosen


def rank_subtopics(candidates: Sequence[Subtopic]) -> list[Subtopic]:
    """The hierarchy as a list: a primary's k-th secondary counts for its popularity over k + 1, at most its own."""
    entries = []
    for primary in hierarchy(candidates):
        for place, member in enumerate([primary._replace(children=()), *primary.children], 1):
            entries.append((max(_by_popularity(primary)[0] / place, _by_popularity(member)[0]), place, member))
    return [member for *_, member in sorted(entries, key=lambda entry: entry[:2])]


@dataclass(frozen=True)
class Resources:
    suggestions: Sequence[Wording] = ()  # most popular first
    dimensions: Sequence[Sequence[Wording]] = ()


def resource_subtopics(results: Results, resources: Resources, known: Keywords) -> list[Subtopic]:
    """Suggestions and the items of relevant dimensions, as subtopics whose score is their bonus for `combine`.

    A suggestion outranks whatever is only mined. A dimension is relevant if one of its items is made of
    `known` keywords: those of the mined phrases.
    """
    query = results.query
    offers = [(suggestion, 1 + 1 / rank) for rank, suggestion in enumerate(resources.suggestions, 1)]
    for items in resources.dimensions:
        if any(Keywords() < item.keywords - query.keywords <= known for item in items):
            offers += [(item, _ITEM_BONUS) for item in items]
    found: dict[Keywords, Subtopic] = {}
    for wording, bonus in offers:
        if keywords := wording.keywords - query.keywords:
            label = wording.text if wording.keywords & query.keywords else f"{query.text} {wording.text}"
            found.setdefault(keywords, Subtopic(label, keywords, results.holding(keywords), bonus))
    return list(found.values())


def combine(ranked: Sequence[Subtopic], offered: Sequence[Subtopic]) -> list[Subtopic]:
    """Re-ranks by reciprocal rank plus bonus. A subtopic that is in both lists takes the offered wording."""
    scores: dict[Keywords, float] = defaultdict(float)
    for rank, subtopic in enumerate(ranked, 1):
        scores[subtopic.keywords] += 1 / rank
    for subtopic in offered:
        scores[subtopic.keywords] += subtopic.score
    merged = {subtopic.keywords: subtopic for subtopic in itertools.chain(ranked, offered)}
    scored = (subtopic._replace(score=scores[keywords]) for keywords, subtopic in merged.items())
    return sorted(scored, key=lambda subtopic: (-subtopic.score, -len(subtopic.documents), subtopic.label))
