"""Subtopics against labelled documents, judged labels, or both."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

import pyarrow as pa

from keymatch.algorithms.evaluation.subtopics import Intents, agrees_with_parent, clustering_scores, imine_scores
from keymatch.formats.tables import read_columns
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.evaluate import EvaluateSettings
from keymatch.schemas.settings.subtopics import OUTLINE_ID
from keymatch.schemas.tables.subtopics import GOLD_SUBTOPICS, HIERARCHY_JUDGMENTS
from keymatch.storage.publishing import read_table

Rows = list[dict[str, Any]]

_LINES = {
    "adjusted_rand_index": "adjusted Rand index {adjusted_rand_index:.4f}  subtopic recall at 5 "
    "{subtopic_recall_at_5:.4f}",
    "children_with_parent": "children with their parent's true subtopic {children_with_parent:.4f}",
    "fscore": "first level:  I-rec {first_i_rec:.4f}  D-nDCG {first_d_ndcg:.4f}  D#-nDCG (Fscore) {fscore:.4f}",
    "sscore": "second level: I-rec {second_i_rec:.4f}  D-nDCG {second_d_ndcg:.4f}  D#-nDCG (Sscore) {sscore:.4f}",
    "hscore": "Hscore {hscore:.4f}  H-measure {h_measure:.4f}",
    "queries": "over {queries:,} queries, of which the result lacks {missing_queries:,}",
}


def evaluate(output: str, settings: EvaluateSettings) -> dict[str, Any]:
    """Means over the gold's queries; the share of children is over all children that have a labelled document."""
    queries = set(read_table(output, "queries")["query_id"].to_pylist())
    optional = GOLD_SUBTOPICS.names[2:] + ["query_id"] * (queries == {OUTLINE_ID})
    gold = _by_query(read_columns(str(settings.gold), GOLD_SUBTOPICS, optional))
    judgments = _by_query(read_columns(settings.hierarchy, HIERARCHY_JUDGMENTS)) if settings.hierarchy else None
    trees = _by_query(read_table(output, "subtopics").sort_by("rank"))
    results = _by_query(read_table(output, "results").sort_by([("rank", "ascending"), ("document_id", "ascending")]))
    figures: dict[str, list[float]] = defaultdict(list)
    for query, truth in gold.items():
        truth = [row for row in truth if row["subtopic_id"]]
        rows = trees[query]
        tree = [(row, [child for child in rows if child["parent_id"] == row["subtopic_id"]]) for row in rows]
        tree = [(row, children) for row, children in tree if row["level"] == 1]
        scores = list(_score_documents(tree, results[query], truth))
        if any(row["label"] for row in truth):
            scores += _score_labels(tree, truth, None if judgments is None else judgments[query]).items()
        for name, score in scores:
            figures[name].append(score)
    if not figures:
        raise InputError(f"{settings.gold} has no subtopic_id with a document_id or a label")
    missing = gold.keys() - queries
    if len(missing) == len(gold):
        raise InputError(f"no query_id of {settings.gold} is in the result")
    return {name: fmean(own) for name, own in figures.items()} | {"queries": len(gold), "missing_queries": len(missing)}


def _by_query(table: pa.Table) -> dict[str, Rows]:
    rows = defaultdict(list)
    for row in table.to_pylist():
        rows[row["query_id"] or OUTLINE_ID].append(row)
    return rows


def _score_documents(tree: list[tuple[dict, Rows]], results: Rows, truth: Rows) -> Iterator[tuple[str, float]]:
    subtopics = defaultdict(list)
    for row in truth:
        if row["document_id"]:
            subtopics[row["document_id"]].append(row["subtopic_id"])
    if subtopics:
        # An outline's rows may not list all of their documents.
        ids = [parent["subtopic_id"] for parent, _ in tree]
        clusters = [[row["document_id"] for row in results if row["subtopic_id"] == id_] for id_ in ids]
        yield from clustering_scores(clusters, [row["document_id"] for row in results], subtopics).items()
    for parent, children in tree:
        for child in children:
            if (agrees := agrees_with_parent(child["document_ids"], parent["document_ids"], subtopics)) is not None:
                yield "children_with_parent", agrees


def _score_labels(tree: list[tuple[dict, Rows]], truth: Rows, judgments: Rows | None) -> dict[str, float]:
    """Without judgments, a child is correct if its true subtopic is a child of its parent's."""
    first, second = (_intents([row for row in truth if bool(row["parent_id"]) == lower]) for lower in (False, True))
    labels = [(_plain(parent["label"]), [_plain(child["label"]) for child in own]) for parent, own in tree]
    if judgments is None:
        links = {(row["parent_id"], row["subtopic_id"]) for row in truth}
        pairs = ((parent, child) for parent, children in labels if parent in first.intent_of for child in children)
        correct = {pair for pair in pairs if (first.intent_of[pair[0]], second.intent_of.get(pair[1])) in links}
    else:
        correct = {(_plain(row["first"]), _plain(row["second"])) for row in judgments if row["correct"]}
    return imine_scores(labels, first, second, correct, any(_plain(row["kind"]) == "broad" for row in truth))


def _intents(rows: Rows) -> Intents:
    """Where no probability is given, all subtopics are equally likely."""
    given = {row["subtopic_id"]: row["probability"] for row in rows if row["probability"] is not None}
    return Intents(
        {row["subtopic_id"]: given.get(row["subtopic_id"], 0 if given else 1) for row in rows},
        {_plain(row["label"]): row["subtopic_id"] for row in rows if row["label"]},
    )


def _plain(label: str | None) -> str:
    return " ".join((label or "").casefold().split())


def describe(figures: dict[str, Any]) -> Iterator[str]:
    return (line.format(**figures) for name, line in _LINES.items() if name in figures)
