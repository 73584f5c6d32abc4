"""From the pruned edges to the tables and figures of `match` and `audit`."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.decisions import decide
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.explanations import Explanations
from keymatch.algorithms.matching.graph import pairs_of
from keymatch.algorithms.matching.roster import Rosters
from keymatch.schemas.settings.match import LinkSettings

_EXAMPLES = 3


class Outcome(NamedTuple):
    tables: dict[str, pa.Table]
    counts: dict[str, int]
    facts: dict[str, Any]


def choose_matching(
    edges: Edges,
    shared_concepts: Callable[[Array], pa.Array],
    rosters: Rosters,
    constraints: Constraints,
    settings: LinkSettings,
    by_paper: bool = False,
    audit: bool = False,
) -> Outcome:
    """`edges` are sorted as a Graph's; `shared_concepts` gives those of the edges at some positions."""
    pinned, claimed = pairs_of(constraints.pinned), constraints.claimed_originals(rosters)
    decisions = decide(edges, rosters, pinned, claimed, settings, by_paper)
    explain = Explanations(decisions, rosters, shared_concepts)
    tables = {"matches": explain.matches(), "unmatched": explain.unmatched(), "edges": explain.edges(edges)}
    confidences = decisions.confidences[decisions.links]
    counts = Counter(matches=len(confidences), sure_matches=int((confidences >= np.float32(0.99)).sum()))
    counts.update(f"unmatched_{reason}" for reason in tables["unmatched"]["reason"].to_pylist())
    if audit:
        tables["audit"] = explain.audit(pairs_of(constraints.claimed))
        counts.update(tables["audit"]["verdict"].to_pylist())
    shown = tables["audit"].sort_by("confidence") if audit else tables["matches"]
    facts = {
        "expected_wrong_matches": round(float((1 - confidences).sum(dtype=np.float64)), 1),
        "examples": shown[:_EXAMPLES].to_pylist(),
    }
    return Outcome(tables, dict(counts), facts)
