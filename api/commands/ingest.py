"""`keymatch ingest`."""

import argparse
import dataclasses
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, describe_output, run_from
from keymatch.commands.match import describe_diagnosis
from keymatch.schemas.settings.ingest import IngestSettings
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import LinkSettings, SearchSettings
from keymatch.schemas.settings.reading import ReadSettings

_SETTINGS = IngestSettings, KeepSettings, LinkSettings, SearchSettings, ReadSettings


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    names = (field.name for group in _SETTINGS for field in dataclasses.fields(group))
    given = {name: getattr(arguments, name) for name in names if name in arguments}
    from keymatch.pipelines.ingest import ingest

    return ingest(arguments.store, given, run_from(arguments))


def _describe(arguments: argparse.Namespace, manifest: dict[str, Any]) -> Iterator[str]:
    counts = manifest["counts"]
    for side in ("document", "abstract"):
        news = ", ".join(f"{counts[f'{side}s_{kind}']:,} {kind}" for kind in ("added", "replaced", "deleted"))
        yield f"{side.title()}s: {counts[f'{side}s']:,} ({news}; files read: {counts[f'{side}_files_read']:,})"
    yield "Matches: {matches:,} ({links_added:,} added, {links_removed:,} removed)".format(**counts)
    yield from describe_diagnosis(manifest)
    state = "is now at" if manifest["committed"] else "stays at"
    yield f"The store {state} generation {manifest['generation']}"
    yield from describe_output(arguments, manifest)


COMMAND = Command(
    name="ingest",
    purpose="Add new and changed files to a store, and bring its links up to date.",
    example=(
        "keymatch ingest out/store --documents examples/documents.jsonl --abstracts examples/abstracts.jsonl"
        " -o out/ingest"
    ),
    inputs={"store": "the store's folder, which the first run creates"},
    settings=_SETTINGS,
    execute=_execute,
    describe=_describe,
)
