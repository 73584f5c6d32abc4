"""Names and divides groups of documents by the phrases that they use."""

from collections.abc import Iterator

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.subtopics.phrases import Phrases
from keymatch.algorithms.subtopics.results import Documents, Keywords, Results, Subtopic

# Against a background, a child's words must be this specific on average; a lone word more so.
_LEAST_WEIGHT, _LEAST_WEIGHT_ALONE = 1.3, 2.2
# A child needs two documents, unless it adds one word to the query. In a larger group, a lone word needs three.
_SMALL_GROUP = 8
# A name must cover its group, so its form and specificity count for less than a child's.
_PLAINNESS = 0.15
# A word gives way to a phrase that has this share of its documents.
_USUAL = 0.3
_CANDIDATES_PER_CHILD = 4
# What a document still counts for, once a better child has it.
_COVERED = 0.5
# A child is worth showing if it has this share of the best one's merit.
_WEAKEST = 0.03
# A longer phrase adds nothing to a shorter one if it has this share of its documents.
_SAME = 0.7


class Namer:
    """Gives no two subtopics the same keywords."""

    def __init__(self, results: Results, phrases: Phrases, weights: Array, trust: float) -> None:
        """`weights` say how specific each term is, and `trust` how far they rest on other documents."""
        self._results, self._phrases = results, phrases
        self.used: set[Keywords] = set()
        self._sizes = phrases.is_word.sum(axis=1)
        specific = (weights[phrases.terms] * phrases.is_word).sum(axis=1) / self._sizes
        least = np.where(phrases.is_one_word, _LEAST_WEIGHT_ALONE, _LEAST_WEIGHT)
        least = 1 - trust + trust * least * min(2 * trust, 1)  # Little can be asked where little is known.
        self._specificity = np.minimum(specific / least, 1).round(9)  # 1 if it is enough
        self._holders, self._repeats = phrases.uses.sign(), phrases.uses.minimum(4).sqrt()
        self._totals = np.diff(phrases.uses.indptr)
        self._merits = phrases.forms * specific

    def _merits_in(self, is_member: Array) -> tuple[Array, Array]:
        """How many members use each phrase; and its merit × their use of it × the share of its users that they are."""
        members = is_member.astype(np.float64)
        inside = self._holders @ members
        merits = self._merits * (self._repeats @ members) * inside / (self._totals + 1)
        return inside, merits * np.where(inside > 1, 1, 0.5 / self._sizes**2)

    def _unused(self, merits: Array) -> Iterator[tuple[int, Keywords]]:
        usable = np.flatnonzero(merits)
        for phrase in usable[np.argsort(-merits[usable].round(9), kind="stable")]:
            if (keywords := self._phrases.keywords(phrase)) not in self.used and not self._phrases.echoes(phrase):
                yield phrase, keywords

    def name(self, is_member: Array) -> Subtopic | None:
        """The group under its best phrase. That should cover it, if only with its words, and little else."""
        phrases, (inside, merits) = self._phrases, self._merits_in(is_member)
        holders = self._results.counts_in(is_member)[phrases.terms]
        covered = np.where(phrases.is_word, holders, len(is_member)).min(axis=1, initial=len(is_member))
        fits = merits * covered * np.sqrt(inside / self._totals) * self._specificity**2 / self._merits**_PLAINNESS
        fits *= np.where(phrases.is_one_word, 1 / np.sqrt(phrases.forms), 1)  # "cancer" is mostly part of a phrase
        if not (best := next(self._unused(fits), None)):
            return None
        if phrases.is_one_word[best[0]]:  # "sense" becomes "word sense disambiguation"
            is_usual = (phrases.terms == phrases.terms[best[0], 0]).any(axis=1) & ~phrases.is_one_word
            is_usual &= (inside >= _USUAL * inside[best[0]]) & (merits >= _USUAL * merits[best[0]])
            best = next(self._unused(merits * is_usual), best)
        self.used.add(best[1])
        return Subtopic(phrases.label(best[0], is_member), best[1], Documents(np.flatnonzero(is_member).tolist()))

    def children(self, name: Subtopic, is_member: Array, limit: int) -> list[Subtopic]:
        """The group's other typical phrases, each with the members that use it. Those that reach new members lead."""
        phrases, (inside, merits) = self._phrases, self._merits_in(is_member)
        is_small = np.count_nonzero(is_member) <= _SMALL_GROUP
        is_attested = inside >= 2 + (phrases.is_one_word & (not is_small))
        is_attested |= phrases.has_query & (self._sizes == 1)
        merits *= is_attested & (self._specificity == 1)
        merits *= merits >= _WEAKEST * merits.max(initial=0)
        pool: dict[Keywords, tuple[int, Documents]] = {}
        for phrase, keywords in self._unused(merits):
            users = phrases.uses.indices[phrases.uses.indptr[phrase] : phrases.uses.indptr[phrase + 1]]
            pool.setdefault(keywords, (phrase, Documents(users[is_member[users]].tolist())))
            if len(pool) == _CANDIDATES_PER_CHILD * limit:
                break
        chosen, covered = [name], Documents()

        def gain(keywords: Keywords) -> float:
            phrase, documents = pool[keywords]
            return round(merits.item(phrase) * (1 - (1 - _COVERED) * len(documents & covered) / len(documents)), 9)

        while pool and len(chosen) <= limit:
            phrase, documents = pool.pop(keywords := max(pool, key=gain))
            if not any(_repeats(keywords, documents, other) for other in chosen):
                chosen.append(Subtopic(phrases.label(phrase, is_member), keywords, documents))
                covered |= documents
        return chosen[1:]


def _repeats(keywords: Keywords, documents: Documents, other: Subtopic) -> bool:
    return keywords <= other.keywords or (other.keywords < keywords and len(documents) >= _SAME * len(other.documents))
