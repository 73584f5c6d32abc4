"""Turns a finished job's pending files into the output folder, and reads such a folder back."""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from keymatch.algorithms.stages.results import Staged, merge_times
from keymatch.schemas.errors import InputError, OutputError
from keymatch.storage import files
from keymatch.storage.spans import TablePart
from keymatch.storage.workspace import Workspace

VERSION = version("keymatch")
MANIFEST = "run.json"
FORMAT = 1
REPORT = "report.html"
REPORT_START = b"<!doctype html>\n<!-- keymatch report -->\n"
_NEEDED = {"format": int, "job": str, "inputs": dict, "settings": dict, "counts": dict, "tables": dict}
_COPIES_AT_ONCE = 16
# Only files named like this, in the folder of an old or a new table, are ever deleted.
_OUR_PART = re.compile(r"keymatch-[0-9a-f]{24}\.parquet")


def publish(results: list[Staged], output: str, workspace: Workspace, description: dict[str, Any]) -> str:
    """Can be cut short at any point and run again, also twice at once."""
    if not is_published(output, workspace):
        check_owner(output, workspace)
        _replace_result(output, results, workspace, {"run_id": workspace.run_id, **description})
    if workspace.owner() in (workspace.run_id, None):
        workspace.remove()
    return files.read_bytes(files.join(output, MANIFEST)).decode()


def is_published(output: str, workspace: Workspace) -> bool:
    """Whether the output is the result of this very run."""
    return workspace.run_id is not None and _manifest_in(output).get("run_id") == workspace.run_id


def check_owner(output: str, workspace: Workspace) -> None:
    if workspace.owner() != workspace.run_id and not is_published(output, workspace):
        raise OutputError(f"another run has taken over {output}; this one has published nothing")


def _replace_result(output: str, results: list[Staged], workspace: Workspace, description: dict[str, Any]) -> None:
    parts = _parts_by_table(results)
    sources = {
        files.join(output, table, f"keymatch-{os.path.basename(part.path).partition('.')[0]}.parquet"): part.path
        for table in parts
        for part in parts[table]
    }
    if set(sources.values()) - set(files.list_files(workspace.pending)):
        check_owner(output, workspace)
        if is_published(output, workspace):
            return
        workspace.remove()
        raise OutputError(f"files were deleted from {workspace.pending} before the job ended; run it again")

    # All that can fail for lack of space comes before the old result is touched.
    manifest, new_manifest = (files.join(folder, MANIFEST) for folder in (output, workspace.pending))
    text = json.dumps(_describe(results, description), indent=2, ensure_ascii=False) + "\n"
    content = text.encode(errors="backslashreplace")
    with workspace.create(new_manifest) as file:
        file.write(content)
    # The old manifest goes first, so its tables are noted for a try that comes after this one.
    note = files.join(workspace.pending, "tables.json")
    tables = {*parts, *_manifest_in(output).get("tables", ()), *json.loads(files.read_if_present(note) or "[]")}
    with workspace.create(note) as file:
        file.write(json.dumps(sorted(tables)).encode())
    outdated = [path for table in tables for path in _our_parts(output, table) if path not in sources]

    report = files.join(output, REPORT)
    if files.exists(report) and is_report(report):  # It shows the old result.
        outdated.append(report)

    # Without its manifest, a half-replaced folder cannot pass for a result.
    if _manifest_in(output) and not is_published(output, workspace):
        files.remove([manifest])
    files.remove(outdated)
    with ThreadPoolExecutor(_COPIES_AT_ONCE) as threads:
        list(threads.map(_put_in_place, sources.values(), sources))
    for table in tables:
        files.remove_if_empty(files.join(output, table))
    try:
        files.copy(new_manifest, manifest)
    except OSError:  # A twin of this task may have removed the workspace.
        with files.create(manifest) as file:
            file.write(content)


def is_report(path: str) -> bool:
    """Whether the file is there, and is a page that `keymatch report` wrote."""
    try:
        with files.open_binary(path) as file:
            return file.read(len(REPORT_START)) == REPORT_START
    except OSError:
        return False


def _put_in_place(source: str, target: str) -> None:
    try:
        files.copy(source, target)
    except OSError:
        if files.exists(source) or not files.exists(target):  # else a twin of this task has finished
            raise


def _parts_by_table(results: Sequence[Staged]) -> dict[str, list[TablePart]]:
    """Each table's parts that have rows or metadata; for an empty table, one part, which gives readers the schema."""
    tables: dict[str, list[TablePart]] = {}
    for result in results:
        for table, bulk in result.output.tables.items():
            assert isinstance(bulk.source, TablePart)
            tables.setdefault(table, []).append(bulk.source)
    return {
        table: [part for part in parts if part.rows or part.has_metadata] or [min(parts, key=lambda part: part.path)]
        for table, parts in tables.items()
    }


def _describe(results: Sequence[Staged], description: dict[str, Any]) -> dict[str, Any]:
    counts, facts = Counter[str](), dict[str, Any]()
    for result in results:
        counts.update(result.output.counts)
        facts |= result.output.facts
    rows = {table: sum(part.rows for part in parts) for table, parts in _parts_by_table(results).items()}
    times = sorted(merge_times(results).items(), key=lambda stage: stage[1])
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


def _table_files(output: str, table: str) -> list[str]:
    folder = files.join(output, table)
    return [path for path in files.list_files(folder) if path.endswith(".parquet")]


def _is_our_part(path: str, output: str, table: str) -> bool:
    folder, name = os.path.split(path)
    return folder == files.join(output, table) and _OUR_PART.fullmatch(name) is not None


def _our_parts(output: str, table: str) -> list[str]:
    return [path for path in _table_files(output, table) if _is_our_part(path, output, table)]


def _manifest_in(output: str) -> dict[str, Any]:
    """The manifest of the result that is about to be replaced; empty if there is none."""
    try:
        return read_manifest(output)
    except InputError as error:
        if files.exists(files.join(output, MANIFEST)):
            raise OutputError(f"{error}; choose another output folder") from None
        return {}


def check_output(output: str, tables: Sequence[str], overwrite: bool) -> None:
    """Refuses, before any work, a folder that the result must not go into."""
    for folder in (output, *(files.join(output, table) for table in tables)):
        if files.is_local(folder) and os.path.isfile(folder):
            raise OutputError(f"{folder} is a file, and the result needs a folder there")
    if _manifest_in(output) and not overwrite:
        raise OutputError(f"{output} already holds a result; pass --overwrite to replace it")
    for table in tables:
        for path in _table_files(output, table):
            if not _is_our_part(path, output, table):
                raise OutputError(f"{path} was not written by keymatch and would be read as part of the table; move it")


def read_manifest(output: str) -> dict[str, Any]:
    path = files.join(files.absolute(output), MANIFEST)
    content = files.read_if_present(path)
    if content is None:
        raise InputError(f"{output} holds no finished result: {MANIFEST} is missing")
    try:
        manifest = json.loads(content)
    except ValueError:
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("program") != "keymatch":
        raise InputError(f"{path} is damaged, or was not written by keymatch")
    if isinstance(manifest.get("format"), int) and manifest["format"] > FORMAT:
        raise InputError(
            f"{output} was written by keymatch {manifest.get('version')}, in a newer format; upgrade keymatch"
        )
    for key, kind in _NEEDED.items():
        if not isinstance(manifest.get(key), kind):
            raise InputError(f"{path} is damaged: it lacks {key!r}; run the job again")
    return manifest


def read_table(
    output: str, table: str, columns: list[str] | None = None, where: pc.Expression | None = None
) -> pa.Table:
    """One table of a finished result. With `where`, the other rows are dropped file by file."""
    manifest = read_manifest(output)
    if table not in manifest["tables"]:
        raise InputError(f"{output} has no table {table!r}; it has {', '.join(manifest['tables'])}")
    paths = _our_parts(files.absolute(output), table)
    parts, rows, expected = [], 0, manifest["tables"][table]
    for path in paths:
        part = read_parquet(path, columns)
        parts.append(part if where is None else part.filter(where))
        rows += len(part)
    if not parts or rows != expected:
        raise InputError(f"{output} is damaged: {table} has {rows} rows in {len(parts)} files, and had {expected} rows")
    return pa.concat_tables(parts)


def read_parquet(path: str, columns: list[str] | None) -> pa.Table:
    file = files.open_for_arrow(path)
    try:
        table = pq.ParquetFile(file, page_checksum_verification=True).read(columns)
        table.validate(full=True)  # Files of format 1 may have no checksums.
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path} is damaged: {' '.join(str(error).split())}") from None
    return table
