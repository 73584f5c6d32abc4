"""`keymatch match` and `keymatch audit`."""

import argparse
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, describe_output, run_from, settings_from
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.reading import ReadSettings

_INPUTS = {
    "documents": "file, folder or glob of full texts",
    "abstracts": "file, folder or glob of abstracts",
}
_REASONS = {
    "no_candidate": "without a candidate",
    "too_weak": "too weak",
    "lost_to_rival": "lost to a rival",
    "duplicate": "indistinguishable duplicates",
}


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = (
        settings_from(arguments, ReadSettings),
        settings_from(arguments, SearchSettings),
        settings_from(arguments, PaperSettings),
        settings_from(arguments, LinkSettings),
        settings_from(arguments, AuditSettings) if arguments.command is AUDIT else None,
    )
    from keymatch.pipelines.match import job
    from keymatch.pipelines.running import run_job

    return run_job(job(arguments.documents, arguments.abstracts, *settings), run_from(arguments))


def _describe_matches(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    counts = manifest["counts"]
    yield "Matches: {matches:,}, among {documents:,} documents and {abstracts:,} abstracts".format(**counts)
    if counts["matches"]:
        wrong = manifest["expected_wrong_matches"]
        expected = f"about {wrong:,.0f}" if wrong >= 1 else "fewer than 1"
        yield f"  With confidence 0.99 or more: {counts['sure_matches']:,}. Expected to be wrong, in all: {expected}"
    for row in manifest["examples"]:
        concepts = ", ".join(row["shared_concepts"][:3])
        yield f"  {row['document_id']} <-> {row['abstract_id']}  {row['confidence']:.2f}  {concepts}"
    reasons = [
        f"{counts[key]:,} {text}" for reason, text in _REASONS.items() if (key := f"unmatched_{reason}") in counts
    ]
    if reasons:
        documents, abstracts = (counts[side] - counts["matches"] for side in _INPUTS)
        yield f"Unmatched documents: {documents:,}; abstracts: {abstracts:,} ({', '.join(reasons)})"
    yield from describe_output(arguments, manifest)


def _describe_audit(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    verdicts = ", ".join(f"{manifest['counts'].get(name, 0):,} {name}" for name in ("confirmed", "doubtful", "wrong"))
    yield f"Claimed pairs: {verdicts}"
    for row in manifest["examples"]:
        if row["verdict"] != "confirmed":
            suggestion = f"; suggested: {row['suggested_abstract_id']}" if row["suggested_abstract_id"] else ""
            yield f"  {row['document_id']} <-> {row['abstract_id']}  {row['verdict']}{suggestion}"
    yield from describe_output(arguments, manifest)


MATCH = Command(
    name="match",
    purpose="Work out which abstract belongs to which document.",
    example="keymatch match examples/documents.jsonl examples/abstracts.jsonl -o out/example",
    inputs=_INPUTS,
    settings=[LinkSettings, SearchSettings, ReadSettings, PaperSettings],
    execute=_execute,
    describe=_describe_matches,
)

AUDIT = Command(
    name="audit",
    purpose="Check the links that a collection already has, and suggest better ones.",
    example="keymatch audit examples/documents.jsonl examples/abstracts.jsonl --links examples/links.csv -o out/audit",
    inputs=_INPUTS,
    settings=[AuditSettings, SearchSettings, ReadSettings],
    execute=_execute,
    describe=_describe_audit,
)
