"""Stores the results of a task, and finds them again for a job that resumes.

A task's name is a digest of all that it is computed from, the code included.
"""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from keymatch.algorithms.stages.results import Bulk, Staged
from keymatch.schemas.errors import DamageError
from keymatch.storage import files
from keymatch.storage.encoding import bulks_in, checksum_of, decode, digest, encode
from keymatch.storage.spans import Carried, Span, write_part, write_spans
from keymatch.storage.workspace import Workspace

_FILE_BYTES = 4 << 20
# A message up to this size costs less in Beam's shuffle than as a read: from a disk, and from an object store.
_CARRIED_BYTES = {True: 16 << 10, False: 1 << 20}


@functools.cache
def code_digest() -> str:
    """Of the code and the fitted models, so that no result is taken from another version of them."""
    paths = (path for path in sorted(Path(__file__).parents[1].rglob("*")) if path.suffix in (".py", ".json"))
    return checksum_of(*(path.read_bytes() for path in paths))


def store_results(workspace: Workspace, task: str, results: Iterable[Staged]) -> list[Staged]:
    """Gives each new Bulk its source. Those of the last result keep their values too, for a fused stage."""
    stored, waiting, size = list[Staged](), list[tuple[Bulk[Any], list[memoryview]]](), 0

    def flush() -> None:
        payloads = [pieces for _, pieces in waiting]
        spans = write_spans(payloads, lambda name: files.join(workspace.scratch, f"{name}.bulk"), workspace.create)
        for (bulk, _), span in zip(waiting, spans, strict=True):
            bulk.source = span
        waiting.clear()

    for result in results:
        if size > _FILE_BYTES:
            written, size = [bulk for bulk, _ in waiting], 0
            flush()
            for bulk in written:
                bulk.release()
        for bulk in bulks_in(result):
            if bulk.source is None:
                pieces = encode(bulk.get())
                if bulk.is_message and sum(map(len, pieces)) <= _CARRIED_BYTES[files.is_local(workspace.scratch)]:
                    bulk.source = Carried(pa.array([b"".join(pieces)]))
                    bulk.release()
                else:
                    waiting.append((bulk, pieces))
                    size += sum(map(len, pieces))
        for table, bulk in result.output.tables.items():
            path_for = functools.partial(_pending_path, workspace, task, len(stored), table)
            bulk.source = write_part(bulk.get(), path_for, workspace.create)
            bulk.release()
        stored.append(result)
    flush()
    if stored:
        receipt = b"".join(encode(stored))
        with workspace.create(_receipt_path(workspace, task)) as file:
            file.write(receipt + checksum_of(receipt).encode())
    return stored


def stored_results(workspace: Workspace, task: str) -> list[Staged] | None:
    """None unless the task was finished, and all its files are whole."""
    receipt, length = files.read_if_present(_receipt_path(workspace, task)), len(checksum_of())
    if not receipt or checksum_of(receipt[:-length]).encode() != receipt[-length:]:
        return None
    results = decode(pa.py_buffer(receipt))
    try:
        for bulk in bulks_in([results, [[*result.output.tables.values()] for result in results]]):
            if isinstance(bulk.source, Span):
                bulk.source.read()
    except DamageError:
        return None
    return results


def _receipt_path(workspace: Workspace, task: str) -> str:
    return files.join(workspace.scratch, f"{task}.receipt")


def _pending_path(workspace: Workspace, *about: Any) -> str:
    return files.join(workspace.pending, f"{digest(*about)}.pending")
