"""`keymatch concepts`."""

import argparse
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, describe_output, run_from, settings_from
from keymatch.schemas.settings.concepts import ConceptFiles, ConceptSettings
from keymatch.schemas.settings.reading import ReadSettings


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    reading, settings = settings_from(arguments, ReadSettings), settings_from(arguments, ConceptSettings)
    files = settings_from(arguments, ConceptFiles)
    from keymatch.pipelines.concepts import job
    from keymatch.pipelines.running import run_job

    return run_job(job(arguments.documents, reading, settings, files), run_from(arguments))


def _describe(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    counts, rows = manifest["counts"], manifest["tables"]
    yield f"Documents: {counts['document_records']:,}, with {rows['concepts']:,} concepts"
    for document, concepts in manifest["sample"].items():
        yield f"  {document}: {'; '.join(concepts)}"
    if counts["documents_without_concepts"]:
        yield f"Documents without a concept: {counts['documents_without_concepts']:,} (no phrase in them fits)"
    yield from describe_output(arguments, manifest)


COMMAND = Command(
    name="concepts",
    purpose="Extract each document's key-concepts.",
    example="keymatch concepts examples/concepts/documents.jsonl -o out/concepts --top 10",
    inputs={"documents": "file, folder or glob with the columns id and text"},
    settings=[ConceptSettings, ConceptFiles, ReadSettings],
    execute=_execute,
    describe=_describe,
)
