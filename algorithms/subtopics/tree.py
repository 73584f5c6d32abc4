"""A query's default tree: its senses or facets, named and divided by the phrases that their documents use."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.subtopics.naming import Namer
from keymatch.algorithms.subtopics.phrases import Phrases
from keymatch.algorithms.subtopics.ranking import Resources, combine, resource_subtopics
from keymatch.algorithms.subtopics.results import FEW_RESULTS, Documents, Results, Subtopic
from keymatch.algorithms.subtopics.roles import capitals_of, roles_of
from keymatch.algorithms.subtopics.senses import Grouping, attach_rest, find_groups, rank_groups, similarities
from keymatch.algorithms.subtopics.vectors import Specificity, in_focus, prefix_keys, term_vectors
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.settings.subtopics import SubtopicSettings


@dataclass(frozen=True)
class Background:
    """What all queries of a batch share."""

    frequencies: Frequencies
    roles: Array  # for each token
    capitals: Array  # for each word
    prefixes: Array

    @classmethod
    def of(cls, tokens: Tokens, tags: Array, frequencies: Frequencies) -> "Background":
        return cls(frequencies, roles_of(tokens, tags), capitals_of(tokens), prefix_keys(tokens))


def mine_tree(
    results: Results, background: Background, resources: Resources, settings: SubtopicSettings, grouping: Grouping
) -> list[Subtopic]:
    specificity, is_read = Specificity.of(results, background.frequencies), in_focus(results)
    roles = background.roles[results.places]
    cosines = similarities(term_vectors(results, specificity, background.prefixes, roles, is_read), grouping)
    groups = find_groups(results, cosines, specificity.trust, grouping)
    phrases = Phrases(results, roles, background.capitals, is_read)
    namer, scores = Namer(results, phrases, specificity.weights, specificity.trust), {}
    for group, score in rank_groups(cosines, groups, grouping):
        is_member = groups == group
        if (len(results) <= FEW_RESULTS or np.count_nonzero(is_member) > 1) and namer.name(is_member):
            scores[group] = score
            if len(scores) == settings.parents():
                break
    if not scores:
        return []
    # The groups that can be named take in the rest, and are then named as they finally are.
    homes = attach_rest(cosines, groups, list(scores), grouping)
    namer.used.clear()
    names = [namer.name(homes == place) for place in range(len(scores))]
    offered, tree = resource_subtopics(results, resources, phrases.all_keywords()), []
    for place, (name, score) in enumerate(zip(names, scores.values(), strict=True)):
        if name:
            mined = namer.children(name, homes == place, settings.second_level)
            own = [one for one in _offered_to(place, offered, homes) if one.keywords not in namer.used]
            children = combine(mined, own)[: settings.second_level]
            namer.used.update(child.keywords for child in children)
            scaled = tuple(child._replace(score=child.score * score) for child in children)
            tree.append(name._replace(score=score, children=scaled))
    return tree


def _offered_to(place: int, offered: list[Subtopic], homes: Array) -> Iterator[Subtopic]:
    """An offer belongs to the group that has the most of its documents; among equals, to the better group."""
    for one in offered:
        own = homes[list(one.documents)]
        if place in own and np.bincount(own[own >= 0]).argmax() == place:
            yield one._replace(documents=Documents(document for document in one.documents if homes[document] == place))
