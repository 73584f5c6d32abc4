"""A two-stage job with no kernels, for tests of running and publishing."""

import json
from pathlib import Path

import pyarrow as pa

from keymatch.pipelines.running import Job, run_job
from keymatch.schemas.settings.running import Run
from keymatch.storage.publishing import read_table
from keymatch.storage.staging import Result
from keymatch.transforms.spreading import Only, Spread
from keymatch.transforms.steps import Step

# A test may set this, to act between the stages.
between_stages = None


def _store(number):
    return Result(tables={"numbers": pa.table({"number": [number]})})


def _square(stored, table):
    if between_stages:
        between_stages()
    number = stored.read("numbers")["number"][0].as_py()
    return Result(outputs={table: pa.table({"square": [number**2]})}, counts={"numbers": 1})


def square(numbers, output, *beam_arguments, overwrite=False, table="squares"):
    def build(pipeline, workspace):
        stored = pipeline | Only(numbers) | Spread(sorted) | Step("Storing", _store, workspace)
        return [stored | Step("Squaring", _square, workspace, table=table)]

    return run_job(Job("square", {}, [], [table], build), Run(str(output), overwrite, beam_arguments))


def squares_in(output):
    return sorted(read_table(str(output), "squares")["square"].to_pylist())


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def contents_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def manifest_in(folder):
    return json.loads((Path(folder) / "run.json").read_text())
