"""`keymatch match` and `keymatch audit`."""

import argparse
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, describe_output, run_from, settings_from
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.settings.report import expected_wrong

_INPUTS = {
    "documents": "file, folder or glob of full texts",
    "abstracts": "file, folder or glob of abstracts",
}
_REASONS = {
    "no_candidate": "without a candidate",
    "too_weak": "too weak",
    "other_language": "in another language",
    "lost_to_rival": "lost to a rival",
    "other_version": "other versions of linked ones",
    "reprint": "only quoting or quoted",
    "boilerplate": "boilerplate",
}
_UNCHECKED = {
    "no_abstract": "without an abstract of that id",
    "no_document": "without a document of that id",
    "empty_abstract": "with an empty abstract",
    "empty_document": "with an empty document",
    "rejected_abstract": "with a rejected abstract",
    "rejected_document": "with a rejected document",
}
_FLAGS = {"cut_off": "cut off", "boilerplate": "boilerplate", "whole_document": "the document itself"}


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = (
        settings_from(arguments, ReadSettings),
        settings_from(arguments, SearchSettings),
        settings_from(arguments, PaperSettings),
        settings_from(arguments, LinkSettings),
        settings_from(arguments, AuditSettings) if arguments.command is AUDIT else None,
        settings_from(arguments, KeepSettings),
    )
    from keymatch.pipelines.match import job
    from keymatch.pipelines.running import run_job

    return run_job(job(arguments.documents, arguments.abstracts, *settings), run_from(arguments))


def _listed(counts: dict[str, int], kind: str, texts: dict[str, str]) -> str:
    return ", ".join(f"{counts[key]:,} {text}" for name, text in texts.items() if (key := f"{kind}_{name}") in counts)


def describe_diagnosis(manifest: dict[str, Any]) -> Iterator[str]:
    if manifest["diagnosis"]:
        yield f"Next to nothing fits: {manifest['diagnosis']}"
    if manifest["counts"].get("unmatched_other_language"):
        yield "More can be linked across languages with --model NAME_OR_FOLDER, from the extra `languages`."


def _describe_matches(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    counts = manifest["counts"]
    yield "Matches: {matches:,}, among {documents:,} documents and {abstracts:,} abstracts".format(**counts)
    if counts["matches"]:
        expected = expected_wrong(manifest["expected_wrong_matches"])
        yield f"  With confidence 0.99 or more: {counts['sure_matches']:,}. Expected to be wrong, in all: {expected}"
    for row in manifest["examples"]:
        concepts = ", ".join([*(f"same {field}" for field in row["shared_fields"]), *row["shared_concepts"][:3]])
        yield f"  {row['document_id']} <-> {row['abstract_id']}  {row['confidence']:.2f}  {concepts}"
    if reasons := _listed(counts, "unmatched", _REASONS):
        documents, abstracts = (counts.get(f"unmatched_{side}", 0) for side in _INPUTS)
        yield f"Unmatched documents: {documents:,}; abstracts: {abstracts:,} ({reasons})"
    yield from describe_diagnosis(manifest)
    yield from describe_output(arguments, manifest)


def _describe_audit(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    verdicts = ", ".join(
        f"{manifest['counts'].get(name, 0):,} {name}" for name in ("confirmed", "doubtful", "wrong", "unchecked")
    )
    yield f"Claimed pairs: {verdicts}"
    for row in manifest["examples"]:
        if row["verdict"] in ("doubtful", "wrong"):
            suggestion = f"; suggested: {row['suggested_abstract_id']}" if row["suggested_abstract_id"] else ""
            yield f"  {row['document_id']} <-> {row['abstract_id']}  {row['verdict']}{suggestion}"
    for title, kind, texts in (("Unchecked", "unchecked", _UNCHECKED), ("Flagged abstracts", "flagged", _FLAGS)):
        if listed := _listed(manifest["counts"], kind, texts):
            yield f"{title}: {listed}"
    yield from describe_diagnosis(manifest)
    yield from describe_output(arguments, manifest)


MATCH = Command(
    name="match",
    purpose="Work out which abstract belongs to which document.",
    example="keymatch match examples/documents.jsonl examples/abstracts.jsonl -o out/example",
    inputs=_INPUTS,
    settings=[KeepSettings, LinkSettings, SearchSettings, ReadSettings, PaperSettings],
    execute=_execute,
    describe=_describe_matches,
)

AUDIT = Command(
    name="audit",
    purpose="Check the links that a collection already has, and suggest better ones.",
    example="keymatch audit examples/documents.jsonl examples/abstracts.jsonl --links examples/links.csv -o out/audit",
    inputs=_INPUTS,
    settings=[AuditSettings, KeepSettings, SearchSettings, ReadSettings],
    execute=_execute,
    describe=_describe_audit,
)
