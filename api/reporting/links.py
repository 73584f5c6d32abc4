"""The review queue of `match`, `audit` and `ingest`."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.review.queue import histogram, most_doubtful, near_misses, with_rivals, without
from keymatch.reporting.comparisons import add_comparisons
from keymatch.reporting.directory import Directory
from keymatch.reporting.next_run import next_command
from keymatch.reporting.subject import Row, Subject, listing
from keymatch.schemas.settings.report import PAIRS_SHOWN, expected_wrong
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.schemas.tables.match import DECIDED

_SHOWN = *PAIRS.names, "confidence", "score", "kind", "verdict", "reason", "side", "rival_id", "other", "linked"
_MOST_CHANGES = 5000


def review(subject: Subject) -> Row:
    is_audit = subject.manifest["job"] == "audit"
    matches, unmatched = subject.table("matches"), subject.table("unmatched")
    pairs = {"link": matches, "near miss": near_misses(unmatched)}
    if is_audit:
        claims = subject.table("audit").filter(pc.field("verdict") != "unchecked")
        pairs = {
            "link": claims,
            "near miss": without(pairs["near miss"], claims),
            "unclaimed": without(matches, claims),
        }
    names = {
        "link": "claimed pairs" if is_audit else "links",
        "near miss": "near misses",
        "unclaimed": "unclaimed links",
    }

    directory, only = Directory(matches, unmatched, subject.settings.only), subject.settings.only
    if only:
        subject.check_only(directory.ids(), "document or abstract")
    chosen = {kind: table.filter(_touching(only, only)) if only else table for kind, table in pairs.items()}
    queue = most_doubtful(chosen, subject.settings.limit or PAIRS_SHOWN)
    nearby = _touching(*([row[name] for row in queue] for name in PAIRS.names))
    edges = subject.table("edges", [*PAIRS.names, "score", "confidence"], nearby)
    items = with_rivals(queue, edges, matches.filter(nearby))
    shown = [pair for item in items for pair in item]
    ends = {side: {pair[f"{side}_id"] for pair in shown} for side in SIDES}
    records = {side: subject.records(side, ends[side] | directory.untitled(side)) for side in SIDES}
    add_comparisons(subject, shown, *records.values())

    whole = ", ".join(f"{names[kind]}: {len(table):,}" for kind, table in pairs.items())
    part = (
        "all pairs" if len(queue) == sum(map(len, pairs.values())) else f"the {len(queue):,} most doubtful of the pairs"
    )
    many_abstracts = len(pc.unique(matches["document_id"])) < len(matches)
    return {
        "view": "review",
        "selection": f"The queue holds {f'{len(queue):,} pairs chosen by id' if only else part} ({whole}).",
        "figures": _figures(subject, unmatched),
        "histogram": [[names[kind], histogram(pairs[kind]["confidence"])] for kind in ("link", "near miss")],
        "items": [
            [{name: pair[name] for name in (*_SHOWN, "shown") if name in pair} for pair in item] for item in items
        ],
        "directory": {side: directory.entries(side, records[side], ends[side]) for side in SIDES},
        "only": only,
        "given": _given(subject),
        "changes": _changes(subject),
        "many_abstracts": many_abstracts or bool(subject.manifest["settings"].get("many_abstracts")),
        "command": next_command(subject),
        "listings": listing("Unmatched", "unmatched", unmatched.select(["side", "id", "reason", "best_candidate_id"])),
    }


def _touching(documents: Sequence[str], abstracts: Sequence[str]) -> pc.Expression:
    is_document = pc.field("document_id").isin(pa.array(documents, pa.string()))
    return is_document | pc.field("abstract_id").isin(pa.array(abstracts, pa.string()))


def _figures(subject: Subject, unmatched: pa.Table) -> list[tuple[str, int | str]]:
    counts = subject.manifest["counts"]
    figures = [(name, counts[name]) for name in ("documents", "abstracts") if name in counts]
    if subject.manifest["job"] == "audit":
        return [*figures, *((name, counts.get(name, 0)) for name in ("confirmed", "doubtful", "wrong", "unchecked"))]
    return [
        *figures,
        ("links", counts["matches"]),
        ("sure links", counts["sure_matches"]),
        ("expected to be wrong", expected_wrong(subject.manifest["expected_wrong_matches"])),
        *((f"unmatched {side}s", len(unmatched.filter(pc.field("side") == side))) for side in SIDES),
    ]


def _given(subject: Subject) -> dict[str, list[list[str]]]:
    """The decisions that the run had, as a column of documents and one of abstracts."""
    given = {name: subject.table("decisions", where=pc.field("decision") == name) for name in DECIDED}
    return {name: [table[column].to_pylist() for column in PAIRS.names] for name, table in given.items()}


def _changes(subject: Subject) -> Row | None:
    """Only a store knows its last run. For other jobs, the browser remembers the last report."""
    if subject.manifest["job"] != "ingest":
        return None
    changes = {}
    for name in ("added", "removed"):
        pairs = subject.table("changes", where=pc.field("change") == name).select(PAIRS.names)
        changes[name] = {"total": len(pairs), "pairs": [[*row.values()] for row in pairs[:_MOST_CHANGES].to_pylist()]}
    return changes
