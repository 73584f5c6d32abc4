"""Runs a job's graph and publishes its result."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions

from keymatch.pipelines.runners import pipeline_options
from keymatch.schemas.errors import KeymatchError
from keymatch.schemas.settings.options import Settings
from keymatch.schemas.settings.running import Run
from keymatch.transforms import files
from keymatch.transforms.publishing import Publish, check_output, read_manifest
from keymatch.transforms.staging import Workspace
from keymatch.transforms.steps import PerProcess


@dataclasses.dataclass(frozen=True)
class Job:
    name: str
    inputs: dict[str, str]
    settings: Sequence[Settings]
    tables: Sequence[str]
    # Adds the job's stages, and returns the results whose outputs and counts are to be published.
    build: Callable[[beam.Pipeline, Workspace], Sequence[beam.PCollection]]


def run_job(job: Job, run: Run) -> dict[str, Any]:
    """Returns the content of `run.json`. After a crash, the workspace stays for the next try."""
    options = pipeline_options(run.beam_arguments)
    output = files.absolute(run.output)
    workspace = Workspace.of(output, options.view_as(GoogleCloudOptions).temp_location)
    check_output(output, job.tables, run.overwrite)
    description = {
        "job": job.name,
        "inputs": {name: files.absolute(location) for name, location in job.inputs.items()},
        "settings": {name: value for group in job.settings for name, value in dataclasses.asdict(group).items()},
    }
    pipeline = beam.Pipeline(options=options)
    results = tuple(job.build(pipeline, workspace)) | "AllResults" >> beam.Flatten()
    results | Publish(output, workspace, description)
    try:
        pipeline.run().wait_until_finish()
    except Exception as error:
        cause = _users_error(error)
        if cause is None:
            raise
        workspace.remove()
        files.remove_if_empty(output)
        raise cause from None
    finally:
        PerProcess.release()
    return read_manifest(output)


def _users_error(error: Exception) -> KeymatchError | None:
    """Beam adds the step's name to an error's message, and a remote runner passes on only a traceback's text."""
    text = f"{type(error).__module__}.{type(error).__name__}: {error}"
    kinds = {f"{kind.__module__}.{kind.__name__}": kind for kind in KeymatchError.__subclasses__()}
    found = re.search(rf"({'|'.join(kinds)}): (.*?)( \[while running .*)?$", text, re.MULTILINE)
    return kinds[found[1]](found[2]) if found else None
