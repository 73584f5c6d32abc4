"""Runs a job's graph and publishes its result."""

import dataclasses
import logging
import re
import threading
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions, StandardOptions, TestOptions
from apache_beam.runners.runner import PipelineResult

from keymatch.algorithms.stages.results import PerProcess
from keymatch.algorithms.text import langid
from keymatch.pipelines.runners import is_local_run, new_pipeline, pipeline_options, runner_name
from keymatch.schemas.errors import KeymatchError, OutputError, UsageError
from keymatch.schemas.settings.options import Settings
from keymatch.schemas.settings.running import Run
from keymatch.storage import files
from keymatch.storage.publishing import check_output, check_owner, read_manifest
from keymatch.storage.workspace import Workspace
from keymatch.transforms.publishing import Publish


@dataclasses.dataclass(frozen=True)
class Job:
    name: str
    inputs: dict[str, str]
    settings: Sequence[Settings]
    tables: Sequence[str]
    # Adds the job's stages, and returns the results whose outputs and counts are to be published.
    build: Callable[[beam.Pipeline, Workspace], Sequence[beam.PCollection]]
    # Applied to the text of `run.json`, once the output is in place.
    afterwards: beam.PTransform | None = None


def run_job(job: Job, run: Run) -> dict[str, Any]:
    """Returns the content of `run.json`. After a crash, the workspace stays for the next try.

    A launch that does not wait for its job returns "job", "output" and "launch", which is "submitted" or "dry run";
    and on Dataflow, "job_id".
    """
    options = pipeline_options(run.beam_arguments)
    if not run.output:  # as from a variable that a script has not set
        raise UsageError("the output folder's name is empty")
    output = files.absolute(run.output)
    inputs = {name: files.absolute(location) for name, location in job.inputs.items()}
    for location in (*inputs.values(), output):
        if runner_name(options) == "dataflow" and files.is_local(location):
            raise UsageError(f"Dataflow's workers cannot reach {location}; use a gs:// or s3:// path")
    workspace = Workspace.of(output, options.view_as(GoogleCloudOptions).temp_location, uuid.uuid4().hex)
    description: dict[str, Any] = {
        "job": job.name,
        "inputs": inputs,
        "settings": {name: value for group in job.settings for name, value in dataclasses.asdict(group).items()},
    }
    if is_local_run(options) and not description["settings"].get("language"):
        # Most of that time is spent without the GIL, while the other core builds the graph.
        threading.Thread(target=langid.model, daemon=True).start()
    pipeline = new_pipeline(options)
    results = tuple(job.build(pipeline, workspace)) | "AllResults" >> beam.Flatten()
    published = results | Publish(output, workspace, description)
    if job.afterwards:
        published | job.afterwards

    if options.view_as(TestOptions).dry_run:
        # Only Dataflow knows of dry runs; any other runner would do the work.
        translate = pipeline.run if runner_name(options) == "dataflow" else pipeline.to_runner_api
        translate()
        return {"job": job.name, "output": output, "launch": "dry run"}
    with files.exclusive(output):
        check_output(output, job.tables, run.overwrite)
        resumes = workspace.claim()
        is_detached = _is_detached(options)  # Now, because a portable runner takes its name out of the options.
        try:
            submission = pipeline.run()
            named = _announce(submission)
            if is_detached:
                return {"job": job.name, "output": output, "launch": "submitted", **named}
            submission.wait_until_finish()
        except Exception as error:
            cause = _users_error(error)
            if not isinstance(cause, OutputError):
                check_owner(output, workspace)  # A run whose workspace was taken over can fail in any way.
            if cause is None:
                raise
            # Bad input leaves nothing behind, but must not cost an earlier run its finished stages.
            if isinstance(cause, KeymatchError) and not resumes and workspace.owner() == workspace.run_id:
                workspace.remove()
            raise cause from None
        finally:
            PerProcess.release()
        return read_manifest(output)


def _announce(submission: PipelineResult) -> dict[str, str]:
    """Dataflow's name for the job, by which it is watched or cancelled. A template has none yet."""
    if not getattr(submission, "has_job", False):
        return {}
    line = f"Dataflow job {submission.job_id()}"
    logging.getLogger("keymatch.progress").info(line, extra={"stage": line, "event": "started"})
    return {"job_id": submission.job_id()}


def _is_detached(options: PipelineOptions) -> bool:
    """A template's launcher must not wait: the job starts only once it has exited."""
    asked = options.view_as(StandardOptions).no_wait_until_finish
    return not is_local_run(options) and bool(asked or options.view_as(GoogleCloudOptions).template_location)


def _users_error(error: Exception) -> KeymatchError | OSError | None:
    """Beam adds the step's name to an error's message, and a remote runner passes on only a traceback's text."""
    text = f"{type(error).__module__}.{type(error).__name__}: {error}"
    kinds = {f"{kind.__module__}.{kind.__name__}": kind for kind in KeymatchError.__subclasses__()}
    found = re.search(rf"({'|'.join(kinds)}): (.*?)( \[while running .*)?$", text, re.MULTILINE)
    if found:
        return kinds[found[1]](found[2])
    found = re.search(r"\[Errno (\d+)\] (.*) \[while running ", text)  # such as a full disk
    return OSError(int(found[1]), found[2]) if found else None
