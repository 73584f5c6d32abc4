"""The odds that two records are one work, from their texts and their fields together."""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.fields.agreement import is_named
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.shares import overall_prior
from keymatch.schemas.tables.corpus import FIELDS

# The log odds of a pair before its fields are seen, among a thousand records or fewer; and with unlike texts.
_UNSEEN, _UNLIKE_TEXTS = -6.5, -8.0
_LARGEST_PRIOR = 3.0
_ON_THE_SUBJECT = 5.5  # what a title can be worth for sharing no more than its subject
_RETITLED, _SAME_AUTHORS = -4.1, 3.5  # Lower odds of a title are those of another part, or of a comment.
_USUAL_REWORDING = 0.1  # share of the links
_USUAL_LINKS = 20  # A run's own rate of disagreement counts once it has about this many links.


def with_fields(
    graph: Graph, text_odds: Array, has_texts: Array, agreement: Array, sizes: tuple[int, int], complete: bool
) -> Array:
    """`text_odds` count where an edge `has_texts` to compare. `sizes` are those of the two collections."""
    parts = {name: agreement[name].astype(np.float32) for name in FIELDS}
    # Texts that are alike already predict like titles and, from siblings, the same authors.
    title, is_repeated = parts["title"], has_texts & ~is_named(agreement)
    weak = np.clip(title, 0, _ON_THE_SUBJECT)
    parts["title"] = np.where(has_texts & (title > 0), 0.3 * weak + 1.4 * (title - weak), title)
    for name in ("authors", "year"):
        parts[name] = np.where(is_repeated & (parts[name] > 0), 0.65 * parts[name], parts[name])
    # Authors often retitle a paper.
    parts["title"][has_texts & (title < 0) & (title > _RETITLED) & (agreement["authors"] >= _SAME_AUTHORS)] = 0

    support = sum(part.clip(0) for part in parts.values())
    unseen = _UNSEEN - np.log(max(*sizes, 1000) / 1000) / 2
    start = np.where(support > 3, np.maximum(text_odds, _UNLIKE_TEXTS), text_odds)
    odds = np.where(has_texts, start, unseen) + support
    chances = propagate_beliefs(graph, odds)
    is_likely = chances > 0.9
    for part in parts.values():
        odds += np.maximum(part.clip(max=0), _log_rate(part[is_likely] < 0, part[is_likely] != 0))
    # Where titles are copied faithfully, one that is only alike is more likely a sibling's.
    is_reworded = ~has_texts & (title > 0) & ~agreement["is_same_title"]
    rate = (is_reworded[is_likely].sum() + _USUAL_REWORDING * _USUAL_LINKS) / (
        (title[is_likely] > 0).sum() + _USUAL_LINKS
    )
    odds += is_reworded * np.clip(np.log(rate / _USUAL_REWORDING), -2.5, 0.7)
    # Where first pages print their titles, one that does not is a sign.
    pages = agreement["page"][is_likely]
    absence = np.log(max(((pages < 0).sum() + 3) / ((pages != 0).sum() + 3), 0.05))
    odds += absence * ((agreement["page"] < 0) & (agreement["title"] == 0))

    if not has_texts.all():
        prior = _LARGEST_PRIOR if complete else min(overall_prior(graph, odds, sizes), _LARGEST_PRIOR)
        odds += prior * ~has_texts
    return odds


def _log_rate(disagrees: Array, is_compared: Array) -> float:
    """A field that often differs between likely links, such as a translated title, says little by differing."""
    return float(np.log((disagrees.sum() + 1e-3) / (is_compared.sum() + _USUAL_LINKS)))
