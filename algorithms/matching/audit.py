"""The table `audit`: a verdict on each claimed pair."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.claims import FORBIDDEN
from keymatch.algorithms.matching.contest import Bar, in_works
from keymatch.algorithms.matching.explanations import Explanations, at, lists_of, take
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.matching.identifiers import find_ids
from keymatch.algorithms.matching.reprints import is_whole_document
from keymatch.algorithms.matching.traits import Trait
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.schemas.tables.match import AUDIT

CONFIRMED_FROM, WRONG_BELOW = 0.9, 0.1
_MANY_CLAIMANTS = 3


def audit_table(explain: Explanations, claimed: Pairs, unchecked: pa.Table) -> pa.Table:
    """`unchecked` has the rows of UNCHECKED."""
    parts = [AUDIT.empty_table(), _verdicts(explain, claimed), _unscored(explain, unchecked)]
    table = pa.concat_tables(parts, promote_options="permissive").cast(AUDIT)
    return table.sort_by([(name, "ascending") for name in (*PAIRS.names, "reason")])


def _verdicts(explain: Explanations, claimed: Pairs) -> pa.Table:
    """A claim is about works, so it does not matter which version it names."""
    contest, decisions, (documents, abstracts) = explain.contest, explain.decisions, explain.id_indexes
    works, edges = in_works(contest.works, claimed), contest.find(claimed)
    confidences, bars = decisions.confidences[edges], contest.bars[edges]
    winners = [explain.link_of[side][works[side]] for side in range(2)]
    # Two documents that both fit may both be given one abstract. Only one can win it, but the other is not wrong.
    is_shared = (decisions.log_odds[edges] > 0) & np.all([(won < 0) | np.isin(won, edges) for won in winners], axis=0)
    # Nor is an erratum plainly wrong while its paper is missing.
    is_stand_in = (bars == Bar.REPRINT) & (winners[0] < 0) & (winners[1] < 0)
    is_confirmed = confidences >= np.float32(CONFIRMED_FROM)
    is_wrong = (confidences < np.float32(WRONG_BELOW)) & ~is_shared & ~is_stand_in
    claimants = np.bincount(contest.graph.abstracts, contest.is_claimed, len(abstracts))[works[1]]
    flags = {
        "cut_off": abstracts.has(Trait.CUT_OFF)[claimed[1]],
        "boilerplate": abstracts.has(Trait.PLACEHOLDER)[claimed[1]]
        | explain.is_notice[works[1]]
        | ((claimants >= _MANY_CLAIMANTS) & ~is_confirmed),
        "whole_document": is_whole_document(contest.evidence[edges]),
    }
    # A document's other claims are no news.
    suggested = np.where(at(contest.is_claimed, winners[0]) > 0, -1, winners[0])
    columns = {
        "document_id": documents.ids.take(claimed[0]),
        "abstract_id": abstracts.ids.take(claimed[1]),
        "verdict": np.select([is_confirmed, is_wrong], ["confirmed", "wrong"], "doubtful"),
        "confidence": confidences,
        "score": decisions.scores[edges],
        "shared_concepts": explain.shared_concepts(edges),
        "shared_fields": explain.shared_fields(edges),
        "reason": pa.array(np.full(len(edges), "reprint"), mask=bars != Bar.REPRINT),
        "flags": lists_of(flags),
    }
    return pa.table(columns | _suggestions(explain, np.where(is_confirmed, -1, suggested)))


def _unscored(explain: Explanations, unchecked: pa.Table) -> pa.Table:
    """A document that lacks its abstract may still be given one."""
    works = at(explain.contest.works[0], find_ids(unchecked["document_id"], explain.id_indexes[0].ids))
    links, nothing = at(explain.link_of[0], works), pa.array([[]] * len(unchecked), pa.list_(pa.string()))
    columns = {name: unchecked[name] for name in unchecked.column_names}
    columns |= dict.fromkeys(("shared_concepts", "flags", "shared_fields"), nothing)
    is_forbidden = pc.equal(unchecked["reason"], FORBIDDEN)
    columns["verdict"] = pc.if_else(is_forbidden, "wrong", "unchecked")
    columns["confidence"] = pc.if_else(is_forbidden, pa.scalar(0, pa.float32()), None)
    return pa.table(columns | _suggestions(explain, np.where(at(explain.contest.is_claimed, links) > 0, -1, links)))


def _suggestions(explain: Explanations, links: Array) -> dict[str, pa.Array]:
    confidences = take(explain.decisions.confidences, links)
    return {"suggested_abstract_id": explain.ids(1, links), "suggested_confidence": confidences}
