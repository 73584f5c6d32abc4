"""`keymatch summarize`."""

import argparse
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, describe_output, run_from, settings_from
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    reading, scoring = settings_from(arguments, ReadSettings), settings_from(arguments, ScoreSettings)
    summary = settings_from(arguments, SummarySettings)
    from keymatch.pipelines.running import run_job
    from keymatch.pipelines.summarize import job

    return run_job(job(arguments.documents, reading, scoring, summary), run_from(arguments))


def _describe(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    counts, rows = manifest["counts"], manifest["tables"]
    yield f"Summaries: {rows['summaries']:,}, with {counts['selected_sentences']:,} of {rows['sentences']:,} sentences"
    if counts["empty_summaries"]:
        reason = "no text" if manifest["settings"]["words"] is None else "no text, or no sentence within --words"
        yield f"Empty summaries: {counts['empty_summaries']:,} ({reason})"
    yield from describe_output(arguments, manifest)


COMMAND = Command(
    name="summarize",
    purpose="Rank each document's terms and sentences, and extract a summary.",
    example="keymatch summarize examples/summarize/articles.jsonl -o out/summaries --sentences 2",
    inputs={"documents": "file, folder or glob with the columns id and text"},
    settings=[SummarySettings, ScoreSettings, ReadSettings],
    execute=_execute,
    describe=_describe,
)
