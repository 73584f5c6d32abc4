"""Runs a job's pipeline for a Python call: the inputs in memory become files, and the result's files become tables."""

import contextlib
import dataclasses
import functools
import importlib
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from apache_beam.io.filesystems import FileSystems

from keymatch.algorithms.arrays import one_chunk
from keymatch.formats.records import BATCH_BYTES
from keymatch.functions.results import Tables
from keymatch.pipelines.runners import is_local_run, pipeline_options
from keymatch.pipelines.running import run_job
from keymatch.schemas.errors import InputError, KeymatchError, UsageError
from keymatch.schemas.settings.options import Settings
from keymatch.schemas.settings.running import Run
from keymatch.storage import files
from keymatch.storage.publishing import read_manifest, read_table

Held = Mapping[str, pa.Table | list[str]]

# Local runs take turns: each uses all cores, and Beam keeps a pipeline's options in global state.
_LOCAL_RUN = threading.Lock()
_HELD_FILE = r"(?s)^.*\.keymatch-inputs-\w+[/\\](\w+)\.\w+$"
_NOT_WAITING = ("--dry_run", "--no_wait_until_finish", "--template_location")


class _Scratch:
    """A private folder, removed once nothing refers to it, or at exit."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="keymatch-")
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def run_graph(
    pipeline: str,
    arguments: Sequence[Any],
    held: Held,
    output: str | None,
    overwrite: bool,
    options: tuple[str, ...],
) -> Tables:
    if refused := [option for option in options if option.startswith(_NOT_WAITING)]:
        raise UsageError(f"a function waits for its tables, so {refused[0]} is for the command only")
    beam_options = pipeline_options(options)
    if output is None and not is_local_run(beam_options):
        raise UsageError("this runner needs output, a folder that its workers can reach")
    scratch = _Scratch()
    output = scratch.path if output is None else output
    with _LOCAL_RUN if is_local_run(beam_options) else contextlib.nullcontext():
        FileSystems.set_options(beam_options)
        with _as_files(held, scratch.path if is_local_run(beam_options) else files.absolute(output)) as paths:
            module, run = importlib.import_module(f"keymatch.pipelines.{pipeline}"), Run(output, overwrite, options)
            located = [_with_paths(one, paths) for one in arguments]
            manifest = module.ingest(*located, run) if pipeline == "ingest" else run_job(module.job(*located), run)
    result = _Result(files.absolute(output), manifest["run_id"], scratch)
    return Tables({name: functools.partial(result.read, name) for name in manifest["tables"]}, manifest)


@contextlib.contextmanager
def _as_files(held: Held, parent: str) -> Iterator[dict[str, str]]:
    """The path of each input. Messages keep calling it by its name."""
    folder, paths = files.join(parent, f".keymatch-inputs-{uuid.uuid4().hex}"), {}
    try:
        for name, value in held.items():
            extension = ".txt" if isinstance(value, list) else ".parquet"
            paths[name] = files.join(folder, name.strip("<>") + extension)
            with files.create(paths[name]) as file:
                if isinstance(value, list):
                    file.write("\n".join(value).encode("utf-8-sig", "replace"))
                else:
                    rows = len(value) * (BATCH_BYTES // 8) // (value.nbytes + 1) + 1
                    pq.write_table(value, file, rows, use_dictionary=False, compression="none", write_statistics=False)
        yield paths
    except KeymatchError as error:
        message = str(error)
        for name, path in paths.items():
            message = message.replace(path, name)
        raise type(error)(message) from None
    finally:
        files.remove_folder(folder)


def _with_paths(argument: Any, paths: Mapping[str, str]) -> Any:
    if isinstance(argument, Settings):
        names = [field.name for field in dataclasses.fields(argument) if f"<{field.name}>" in paths]
        return dataclasses.replace(argument, **{name: paths[f"<{name}>"] for name in names})
    if isinstance(argument, dict):
        return {name: _with_paths(value, paths) for name, value in argument.items()}
    return paths.get(argument, argument)


@dataclasses.dataclass(frozen=True)
class _Result:
    output: str
    run_id: str
    scratch: _Scratch

    def read(self, name: str) -> pa.Table:
        if read_manifest(self.output)["run_id"] != self.run_id:
            raise InputError(f"{self.output} now holds the result of a later run")
        table = read_table(self.output, name)
        for place, column in enumerate(table.column_names):
            if column in ("source", "document_source", "abstract_source"):
                table = table.set_column(place, table.field(place), _by_name(table[column]))
        return table


def _by_name(sources: pa.ChunkedArray) -> pa.Array:
    """An input in memory goes by its name, also where an earlier call has stored it."""
    encoded = one_chunk(sources).dictionary_encode()
    return pc.replace_substring_regex(encoded.dictionary, _HELD_FILE, r"<\1>").take(encoded.indices)
