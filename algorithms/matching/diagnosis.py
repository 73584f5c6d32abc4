"""Why a run has linked next to nothing."""

import numpy as np
import pyarrow.compute as pc

from keymatch.algorithms.matching.contest import Bar, Contest
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.id_index import SIDES, IdIndex, IdIndexes
from keymatch.algorithms.matching.traits import Trait

_NEXT_TO_NOTHING = 0.05  # of the smaller side's works
_CLEAR_LEAD = 1.5


def diagnose(contest: Contest, id_indexes: IdIndexes, likely_links: int) -> str | None:
    """A sentence for the user; None if the run has linked a fair share."""
    works = min(contest.sizes)
    if not works or likely_links > _NEXT_TO_NOTHING * works:
        return None
    for side, id_index in zip(SIDES, id_indexes, strict=True):
        if id_index.has(Trait.PLACEHOLDER).mean() > 0.5:
            return f"most {side}s are placeholders, or have no content words; is the right column read as the text?"
    languages = [_commonest_language(id_index) for id_index in id_indexes]
    if all(languages) and languages[0] != languages[1]:
        return (
            f"the documents are mostly in the language {languages[0]} and the abstracts in {languages[1]}, "
            "and they share too few names, numbers and related words."
        )
    scores = likelihood_score(contest.evidence)
    is_clear = scores > _CLEAR_LEAD * np.maximum(*contest.graph.rival_weights(scores))
    if (is_clear & (contest.bars == Bar.OTHER_GROUP)).sum() > 0.2 * works:
        return "the best pairs lie in different groups; do both sides write the values of --group-by alike?"
    if np.median(id_indexes[1].words) > 2 * np.median(id_indexes[0].words):
        return "the abstracts are longer than the documents; are the two inputs the wrong way round?"
    return "the best pairs fit no better than chance ones, so the two collections seem unrelated."


def _commonest_language(id_index: IdIndex) -> str | None:
    counts = pc.value_counts(id_index.table["language"].drop_null()).to_pylist()
    return min(counts, key=lambda one: (-one["counts"], one["values"]))["values"] if counts else None
