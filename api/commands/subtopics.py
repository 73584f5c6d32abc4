"""`keymatch subtopics`."""

import argparse
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, describe_output, run_from, settings_from
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.settings.subtopics import NTCIR_RUN, SubtopicSettings

_TREES_SHOWN = 5


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    reading, settings = settings_from(arguments, ReadSettings), settings_from(arguments, SubtopicSettings)
    from keymatch.pipelines.running import run_job
    from keymatch.pipelines.subtopics import job

    return run_job(job(arguments.queries, arguments.documents, reading, settings), run_from(arguments))


def _describe(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    import pyarrow.compute as pc

    from keymatch.storage.publishing import read_table

    queries = read_table(arguments.output, "queries")
    subtopics = read_table(arguments.output, "subtopics", ["query_id", "level", "rank", "label", "size"])
    for query in queries.sort_by("query_id")[:_TREES_SHOWN].to_pylist():
        yield from _tree(query, subtopics.filter(pc.field("query_id") == query["query_id"]).to_pylist())
        yield ""
    counts = manifest["counts"]
    if len(queries) > _TREES_SHOWN:
        yield f"Queries: {len(queries):,}, of which {_TREES_SHOWN} are shown"
        if counts["queries_without_documents"]:
            yield f"Queries without documents: {counts['queries_without_documents']:,}"
    if counts["unused_resource_rows"]:
        yield f"Suggestions and items whose query_id is not among the queries: {counts['unused_resource_rows']:,}"
    if manifest["settings"]["ntcir"]:
        yield f"The IMine run is {NTCIR_RUN}, beside the tables"
    yield from describe_output(arguments, manifest)


def _tree(query: dict[str, Any], rows: list[dict[str, Any]]) -> Iterator[str]:
    if not query["documents"]:
        yield f"{query['query']}: no documents, so no subtopics"
        return
    size = f"{query['documents']:,} document{'s' * (query['documents'] > 1)}"
    unplaced = f", {query['unplaced']:,} in no subtopic" if query["unplaced"] else ""
    yield f"{query['query']}: {size}{unplaced if rows else ', but no subtopics'}"
    for row in rows:
        bullet = f"  {row['rank']}." if row["level"] == 1 else "     -"
        yield f"{bullet} {row['label']} ({row['size']:,})"


COMMAND = Command(
    name="subtopics",
    purpose="Outline a collection, or find what a query can mean in it, with the documents of each subtopic.",
    example="keymatch subtopics --query mercury examples/subtopics/documents.jsonl -o out/mercury",
    inputs={
        "queries": "file with the columns id and query; leave it out with --query, or for an outline",
        "documents": "file, folder or glob with the columns id and text; with query_id and rank, search results",
    },
    optional_inputs=["queries"],
    settings=[SubtopicSettings, ReadSettings],
    execute=_execute,
    describe=_describe,
)
