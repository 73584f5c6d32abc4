"""Turns a finished job's pending files into the output folder, and reads such a folder back."""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.io.filesystems import FileSystems

from keymatch.schemas.errors import InputError, OutputError
from keymatch.transforms import files
from keymatch.transforms.staging import Staged, Workspace
from keymatch.transforms.steps import VERSION, merge_times

MANIFEST = "run.json"
FORMAT = 1
# Only files named like this are ever deleted.
_OUR_PART = re.compile(r"keymatch-[0-9a-f]{24}\.parquet")


class Publish(beam.PTransform):
    """Staged results → the text of `run.json`, once their output tables are in place and the workspace is gone.

    `description` goes into `run.json`, and so does each result's fact "run".
    """

    def __init__(self, output: str, workspace: Workspace, description: dict[str, Any]) -> None:
        super().__init__()
        self.output, self.workspace, self.description = files.absolute(output), workspace, description

    def expand(self, results: beam.PCollection) -> beam.PCollection:
        publish = beam.Map(_publish, beam.pvalue.AsList(results), self.workspace, self.description)
        return results.pipeline | beam.Create([self.output]) | publish


def _publish(output: str, results: list[Staged], workspace: Workspace, description: dict[str, Any]) -> str:
    moves = {
        FileSystems.join(output, table, f"keymatch-{result.name}.parquet"): result.output_path(table)
        for table, parts in _parts_by_table(results).items()
        for result in parts
    }
    manifest = FileSystems.join(output, MANIFEST)
    outdated = [path for path in _our_parts(output) if path not in moves]
    # Without its manifest, a half-replaced folder cannot pass for a result.
    if FileSystems.exists(manifest):
        FileSystems.delete([manifest])
    if outdated:
        FileSystems.delete(outdated)
    for target, source in moves.items():
        if FileSystems.exists(source) or not FileSystems.exists(target):  # else an earlier try moved it
            files.move(source, target)
    for folder in {os.path.dirname(path) for path in outdated}:
        files.remove_if_empty(folder)
    text = json.dumps(_describe(results, description), indent=2, ensure_ascii=False)
    with files.create(manifest) as file:
        file.write(text.encode(errors="backslashreplace") + b"\n")
    workspace.remove()
    return text


def _parts_by_table(results: Sequence[Staged]) -> dict[str, list[Staged]]:
    """Each table's parts that have rows; for an empty table, one part, which gives readers the schema."""
    tables: dict[str, list[Staged]] = {}
    for result in sorted(results, key=repr):
        for table in result.outputs:
            tables.setdefault(table, []).append(result)
    return {table: [part for part in parts if part.outputs[table]] or parts[:1] for table, parts in tables.items()}


def _describe(results: Sequence[Staged], description: dict[str, Any]) -> dict[str, Any]:
    counts, rows = Counter[str](), Counter[str]()
    facts: dict[str, Any] = {}
    for result in results:
        counts.update(result.counts)
        rows.update(result.outputs)
        facts |= result.facts.get("run", {})
    times = sorted(merge_times(result.times for result in results).items(), key=lambda stage: stage[1])
    return {
        "program": "keymatch",
        "version": VERSION,
        "format": FORMAT,
        "finished": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        **description,
        **dict(sorted(facts.items())),
        "counts": dict(sorted(counts.items())),
        "tables": dict(sorted(rows.items())),
        "stage_seconds": {stage: round(end - start, 3) for stage, (start, end) in times},
    }


def _table_files(output: str) -> list[str]:
    """The Parquet files one folder below the output."""
    return [
        path
        for path in files.list_files(output)
        if path.endswith(".parquet") and os.path.dirname(os.path.dirname(path)) == output
    ]


def _our_parts(output: str) -> list[str]:
    return [path for path in _table_files(output) if _OUR_PART.fullmatch(os.path.basename(path))]


def check_output(output: str, tables: Sequence[str], overwrite: bool) -> None:
    """Refuses, before any work, a folder that the result must not go into."""
    if files.is_local(output) and os.path.isfile(output):
        raise OutputError(f"{output} is a file; the output is a folder")
    if FileSystems.exists(FileSystems.join(output, MANIFEST)):
        try:
            read_manifest(output)
        except InputError as error:
            raise OutputError(f"{error}; choose another output folder") from None
        if not overwrite:
            raise OutputError(f"{output} already holds a result; pass --overwrite to replace it")
    for path in _table_files(output):
        table, name = os.path.basename(os.path.dirname(path)), os.path.basename(path)
        if table in tables and not _OUR_PART.fullmatch(name):
            raise OutputError(f"{path} was not written by keymatch and would be read as part of the table; move it")


def read_manifest(output: str) -> dict[str, Any]:
    path = FileSystems.join(output, MANIFEST)
    if not FileSystems.exists(path):
        raise InputError(f"{output} holds no finished result: {MANIFEST} is missing")
    try:
        manifest = json.loads(files.read_bytes(path))
    except ValueError:
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("program") != "keymatch":
        raise InputError(f"{path} was not written by keymatch")
    if manifest["format"] > FORMAT:
        raise InputError(f"{output} was written by keymatch {manifest['version']}, in a newer format; upgrade keymatch")
    return manifest


def read_table(output: str, table: str, columns: list[str] | None = None) -> pa.Table:
    """One table of a finished result."""
    manifest = read_manifest(output)
    paths = [path for path in _our_parts(files.absolute(output)) if os.path.basename(os.path.dirname(path)) == table]
    if not paths:
        raise InputError(f"{output} has no table {table!r}; it has {', '.join(manifest['tables'])}")
    return pa.concat_tables(pq.ParquetFile(files.open_for_arrow(path)).read(columns) for path in paths)
