"""A two-stage job with no kernels, for tests of running and publishing."""

import json
from dataclasses import dataclass
from pathlib import Path

import apache_beam as beam
import pyarrow as pa

from keymatch.algorithms.stages.results import Bulk, Output, Staged
from keymatch.pipelines.running import Job, run_job
from keymatch.schemas.settings.running import Run
from keymatch.storage.publishing import read_table
from keymatch.transforms.steps import Step

# A test may set this, to act between the stages.
between_stages = None


@dataclass(frozen=True)
class Number(Staged):
    table: Bulk


def _store(number) -> Number:
    return Number(Bulk(pa.table({"number": [number]})))


def _square(stored, table):
    if between_stages:
        between_stages()
    number = stored.table.get()["number"][0].as_py()
    return Staged(output=Output.of({table: pa.table({"square": [number**2]})}, {"numbers": 1}))


def square(numbers, output, *beam_arguments, overwrite=False, table="squares"):
    def build(pipeline, workspace):
        stored = pipeline | beam.Create(numbers) | Step("Storing", _store, workspace)
        return [stored | Step("Squaring", _square, workspace, table)]

    return run_job(Job("square", {}, [], [table], build), Run(str(output), overwrite, beam_arguments))


def squares_in(output):
    return sorted(read_table(str(output), "squares")["square"].to_pylist())


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def contents_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def manifest_in(folder):
    return json.loads((Path(folder) / "run.json").read_text())
