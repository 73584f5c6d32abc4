"""From Beam's command-line options to a pipeline on the right runner."""

import argparse
import itertools
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DirectOptions,
    GoogleCloudOptions,
    PipelineOptions,
    SetupOptions,
    StandardOptions,
    TestOptions,
    WorkerOptions,
)
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator

from keymatch.algorithms.threads import cores
from keymatch.pipelines.local_runner import LocalRunner
from keymatch.schemas.errors import UsageError

_LOCAL = {"direct", "fnapi", "switchingdirect"}
# The batch options of Flink's job server, which Beam's Python side learns only when it submits a job.
_FLINK_OPTIONS = (
    "disable_metrics",
    "execution_mode_for_batch",
    "execution_retry_delay",
    "faster_copy",
    "flink_conf_dir",
    "force_slot_sharing_group",
    "max_bundle_size",
    "max_bundle_time_mills",
    "number_of_execution_retries",
    "object_reuse",
    "operator_chaining",
)


def pipeline_options(arguments: Sequence[str]) -> PipelineOptions:
    # Beam's --dry_run needs a value, and takes any for true.
    arguments = [
        "--dry_run=true" if argument == "--dry_run" and following.startswith("-") else argument
        for argument, following in itertools.pairwise([*arguments, "-"])
    ]
    if unknown := unknown_options(arguments):
        raise UsageError(f"neither keymatch nor Beam knows {unknown[0]}")
    options = PipelineOptions(arguments)
    testing = options.view_as(TestOptions)
    testing.dry_run = str(testing.dry_run).lower() != "false"
    if is_local_run(options):
        direct, given = options.view_as(DirectOptions), {argument.partition("=")[0] for argument in arguments}
        if "--direct_num_workers" not in given or direct.direct_num_workers < 1:
            direct.direct_num_workers = cores()
    elif runner_name(options) == "dataflow":
        _check_dataflow(options)
    return options


def runner_name(options: PipelineOptions) -> str:
    """Such as "flink", for FlinkRunner in any of the spellings that Beam takes."""
    return (options.view_as(StandardOptions).runner or "direct").rpartition(".")[2].lower().removesuffix("runner")


def is_local_run(options: PipelineOptions) -> bool:
    return runner_name(options) in _LOCAL


def new_pipeline(options: PipelineOptions) -> beam.Pipeline:
    """Also hands the options, such as an S3 endpoint, to Beam's file systems."""
    try:
        # Never DirectRunner itself, which would download Prism and open ports.
        return beam.Pipeline(LocalRunner() if is_local_run(options) else None, options)
    except ValueError as error:  # an unknown runner, or options that it refuses
        raise UsageError(" ".join(str(error).split())) from None


def _check_dataflow(options: PipelineOptions) -> None:
    # Without it, Beam would create a bucket of its own, even in a dry run.
    if PipelineOptionsValidator(options, None).validate_gcs_path(options.view_as(GoogleCloudOptions), "temp_location"):
        raise UsageError("Dataflow needs --temp_location gs://BUCKET/FOLDER")
    setup = options.view_as(SetupOptions)
    packages = setup.setup_file or setup.extra_packages or setup.requirements_file
    if not packages and not options.view_as(WorkerOptions).sdk_container_image:
        raise UsageError("Dataflow's workers need keymatch: pass --sdk_container_image, or a wheel as --extra_package")


def unknown_options(arguments: Sequence[str]) -> list[str]:
    """Beam itself ignores an option that it does not know."""
    if not arguments:
        return []
    parser = argparse.ArgumentParser(
        add_help=False, allow_abbrev=False, exit_on_error=False, conflict_handler="resolve"
    )
    parser.add_value_provider_argument = parser.add_argument  # type: ignore[attr-defined]
    for name in _FLINK_OPTIONS:
        parser.add_argument(f"--{name}", nargs="?")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    try:
        return parser.parse_known_args(arguments)[1]
    except argparse.ArgumentError as error:
        raise UsageError(str(error)) from None
