"""From the pruned edges to the tables and figures of `match` and `audit`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.audit import audit_table
from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.contest import Contest
from keymatch.algorithms.matching.decisions import decide, judge
from keymatch.algorithms.matching.diagnosis import diagnose
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.explanations import Explanations
from keymatch.algorithms.matching.graph import pairs_of
from keymatch.algorithms.matching.id_index import IdIndexes
from keymatch.algorithms.matching.translation.odds import translated_versions
from keymatch.algorithms.matching.translation.passages import EmbedPassages
from keymatch.algorithms.threads import in_threads
from keymatch.schemas.settings.match import LinkSettings
from keymatch.schemas.tables.match import SURE

_EXAMPLES = 3


class Outcome(NamedTuple):
    tables: dict[str, pa.Table]
    counts: dict[str, int]
    facts: dict[str, Any]


def choose_matching(
    edges: Edges,
    shared_concepts: Callable[[Array], pa.Array],
    id_indexes: IdIndexes,
    constraints: Constraints,
    settings: LinkSettings,
    by_paper: bool = False,
    unchecked: pa.Table | None = None,
    embed: EmbedPassages | None = None,
) -> Outcome:
    """`edges` are sorted as a Graph's; `shared_concepts` gives those of the edges at some positions.

    An audit passes the claims that are `unchecked`.
    """
    contest = Contest.of(edges, id_indexes, constraints, settings)
    log_odds = judge(contest, settings.complete, embed)
    if contest.crosses_languages and not settings.many_abstracts:
        translated = translated_versions(contest.graph, log_odds, contest.languages[1])
        if len(translated[0]):
            contest = Contest.of(edges, id_indexes, constraints, settings, translated)
            log_odds = judge(contest, settings.complete, embed)
    scores = edges.f1 if by_paper else likelihood_score(edges.evidence)
    decisions = decide(contest, log_odds, scores[contest.sources], settings, by_paper)
    explain = Explanations(edges, shared_concepts, contest, decisions, id_indexes, has_encoder=embed is not None)
    makers = {"matches": explain.matches, "edges": lambda: explain.edges(scores), "unmatched": explain.unmatched}
    tables = dict(zip(makers, in_threads(lambda name: makers[name](), [*makers], len(edges)), strict=True))
    confidences = decisions.confidences[decisions.links]
    counts = {"matches": len(confidences), "sure_matches": int((confidences >= np.float32(SURE)).sum())}
    counts |= _counts(tables["unmatched"]["reason"], "unmatched_{}") | _counts(
        tables["unmatched"]["side"], "unmatched_{}s"
    )
    shown = tables["matches"]
    if unchecked is not None:
        tables["audit"] = audit = audit_table(explain, pairs_of(constraints.claimed), unchecked)
        reasons = audit.filter(pc.equal(audit["verdict"], "unchecked"))["reason"]
        counts |= _counts(audit["verdict"], "{}") | _counts(reasons, "unchecked_{}")
        counts |= _counts(pc.list_flatten(audit["flags"]), "flagged_{}")
        shown = audit.sort_by("confidence")
    facts = {
        "expected_wrong_matches": round(float((1 - confidences).sum(dtype=np.float64)), 1),
        "examples": shown[:_EXAMPLES].to_pylist(),
        "diagnosis": diagnose(contest, id_indexes, int((decisions.confidences >= 0.5).sum())),
    }
    return Outcome(tables, counts, facts)


def _counts(values: pa.ChunkedArray, name: str) -> dict[str, int]:
    return {name.format(one["values"]): one["counts"] for one in pc.value_counts(values).to_pylist()}
