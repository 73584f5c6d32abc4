"""The measures of the NTCIR-11 IMine task, and those for labelled documents. Each scores one query."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

# First-level labels with their children's labels, both best first.
Tree = Sequence[tuple[str, Sequence[str]]]

FIRST_CUTOFF, SECOND_CUTOFF = 5, 50


@dataclass(frozen=True)
class Intents:
    """One level of a query's true subtopics."""

    probabilities: Mapping[str, float]
    intent_of: Mapping[str, str]  # by judged label


def intent_recall(labels: Sequence[str], intents: Intents, cutoff: int) -> float:
    """I-rec: the share of intents that the top labels express."""
    found = {intents.intent_of[label] for label in labels[:cutoff] if label in intents.intent_of}
    return len(found) / max(len(intents.probabilities), 1)


def d_ndcg(labels: Sequence[str], intents: Intents, cutoff: int) -> float:
    """nDCG, where a label gains its intent's probability and the ideal list is made of all judged labels."""
    gains = {label: intents.probabilities[intent] for label, intent in intents.intent_of.items()}
    ideal = _discounted(sorted(gains.values(), reverse=True)[:cutoff])
    return _discounted(gains.get(label, 0) for label in labels[:cutoff]) / ideal if ideal else 0.0


def _discounted(gains: Iterable[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def hscore(tree: Tree, correct: Collection[tuple[str, str]]) -> float:
    """The mean, over parents, of the share of their children that are known to belong there."""
    shares = [fmean((parent, child) in correct for child in children) for parent, children in tree if children]
    return fmean(shares or [0])


def imine_scores(
    tree: Tree, first: Intents, second: Intents, correct: Collection[tuple[str, str]], is_broad: bool
) -> dict[str, float]:
    """Fscore and Sscore are the D#-nDCG of the first level and of all children, read parent by parent."""
    scores = {"hscore": hscore(tree, correct)}
    for level, name, labels, intents, cutoff in (
        ("first", "fscore", [parent for parent, _ in tree], first, FIRST_CUTOFF),
        ("second", "sscore", [child for _, children in tree for child in children], second, SECOND_CUTOFF),
    ):
        distinct = list(dict.fromkeys(labels))
        recall, gain = intent_recall(distinct, intents, cutoff), d_ndcg(distinct, intents, cutoff)
        scores |= {f"{level}_i_rec": recall, f"{level}_d_ndcg": gain, name: (recall + gain) / 2}
    quality = scores["sscore"] if is_broad else (scores["fscore"] + scores["sscore"]) / 2
    return scores | {"h_measure": scores["hscore"] * quality}


def adjusted_rand_index(ones: Sequence[Hashable], others: Sequence[Hashable]) -> float:
    """Agreement of two partitions on which pairs belong together: 0 by chance, 1 at best."""

    def pairs(labels: Iterable[Hashable]) -> int:
        return sum(math.comb(count, 2) for count in Counter(labels).values())

    both, first, second = pairs(zip(ones, others, strict=True)), pairs(ones), pairs(others)
    if both == first == second:
        return 1.0
    expected = first * second / math.comb(len(ones), 2)
    return (both - expected) / ((first + second) / 2 - expected)


def clustering_scores(
    clusters: Sequence[Sequence[str]], ranking: Sequence[str], gold: Mapping[str, Sequence[str]]
) -> dict[str, float]:
    """Scores clusters of documents, best first, against each labelled document's subtopics.

    A document counts in its best cluster; one that has none stands alone, after the clusters. The Rand index takes
    each labelled document's first subtopic. Recall is the share of subtopics that the first labelled documents of the
    five best clusters show.
    """
    documents = list(dict.fromkeys([*ranking, *sorted(gold)]))
    home = {document: len(clusters) + place for place, document in enumerate(documents)}
    home |= {document: place for place in reversed(range(len(clusters))) for document in clusters[place]}
    labelled = [document for document in documents if document in gold]
    heads = {home[document]: gold[document] for document in reversed(labelled)}
    shown = {subtopic for place in sorted(set(home.values()))[:FIRST_CUTOFF] for subtopic in heads.get(place, ())}
    return {
        "adjusted_rand_index": adjusted_rand_index([gold[one][0] for one in labelled], [home[one] for one in labelled]),
        "subtopic_recall_at_5": len(shown) / len({subtopic for own in gold.values() for subtopic in own}),
    }


def agrees_with_parent(child: Iterable[str], parent: Iterable[str], gold: Mapping[str, Sequence[str]]) -> bool | None:
    """Whether the commonest true subtopic of both sets of documents is the same; None if either has no label."""
    counts = [Counter(gold[one][0] for one in documents if one in gold) for documents in (child, parent)]
    if not all(counts):
        return None
    return len({min(own.items(), key=lambda item: (-item[1], item[0]))[0] for own in counts}) == 1
