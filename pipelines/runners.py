"""From Beam's command-line options to a pipeline on the right runner."""

import argparse
import itertools
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DirectOptions,
    FlinkRunnerOptions,
    GoogleCloudOptions,
    PipelineOptions,
    PortableOptions,
    SetupOptions,
    SparkRunnerOptions,
    StandardOptions,
    TestOptions,
    TypeOptions,
    WorkerOptions,
)
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator

from keymatch.algorithms.threads import cores
from keymatch.pipelines.local_runner import LocalRunner
from keymatch.schemas.errors import UsageError

_LOCAL = {"direct", "fnapi", "switchingdirect"}
# The options of Flink's job server, which Beam's Python side learns only when it submits a job.
_FLINK_OPTIONS = """
    allow_non_restored_state attached_mode auto_balance_write_files_sharding_enabled auto_watermark_interval
    cache_side_input_materialization checkpoint_timeout_millis checkpointing_interval checkpointing_mode disable_metrics
    enable_stable_input_drain execution_mode_for_batch execution_retry_delay externalized_checkpoints_enabled
    faster_copy file_input_split_max_size_m_b finish_bundle_before_checkpointing flink_conf_dir
    force_slot_sharing_group force_unaligned_checkpoint_enabled job_check_interval_in_secs latency_tracking_interval
    max_bundle_size max_bundle_time_mills min_pause_between_checkpoints num_concurrent_checkpoints
    number_of_execution_retries object_reuse operator_chaining report_checkpoint_duration
    retain_externalized_checkpoints_on_cancellation savepoint_path shutdown_sources_after_idle_ms state_backend
    state_backend_factory state_backend_storage_path tolerable_checkpoint_failure_number unaligned_checkpoint_enabled
"""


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
        # The graph's types are the same in every run, and checking them takes a quarter of a small one.
        options.view_as(TypeOptions).pipeline_type_check = False
    elif runner_name(options) == "dataflow":
        _check_dataflow(options)
    elif options.view_as(StandardOptions).no_wait_until_finish:
        _check_outlives_launcher(options)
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


def _check_outlives_launcher(options: PipelineOptions) -> None:
    """A job server or a worker that the launcher has started ends with it."""
    portable, flink = options.view_as(PortableOptions), options.view_as(FlinkRunnerOptions)
    runner, has_master = runner_name(options), flink.flink_master not in ("[local]", "[auto]")
    # Whether Beam would hand the job to the cluster itself, for each runner that can start a job server.
    uploads = {
        "flink": flink.flink_submit_uber_jar and has_master,
        "spark": options.view_as(SparkRunnerOptions).spark_submit_uber_jar,
        "prism": False,
    }
    if portable.job_endpoint == "embed" or not (portable.job_endpoint or uploads.get(runner, True)):
        raise UsageError(
            "--no_wait_until_finish would stop the job server before the job has run; name a running one with "
            "--job_endpoint, or give a Flink cluster --flink_submit_uber_jar"
        )
    is_loopback_by_default = runner == "prism" or (runner == "flink" and not has_master)
    if portable.environment_type == "LOOPBACK" or (is_loopback_by_default and not portable.environment_type):
        raise UsageError("--no_wait_until_finish would stop the LOOPBACK workers; choose another --environment_type")


def unknown_options(arguments: Sequence[str]) -> list[str]:
    """Beam itself ignores an option that it does not know."""
    if not arguments:
        return []
    parser = argparse.ArgumentParser(
        add_help=False, allow_abbrev=False, exit_on_error=False, conflict_handler="resolve"
    )
    parser.add_value_provider_argument = parser.add_argument  # type: ignore[attr-defined]
    for name in _FLINK_OPTIONS.split():
        parser.add_argument(f"--{name}", nargs="?")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    try:
        return parser.parse_known_args(arguments)[1]
    except argparse.ArgumentError as error:
        raise UsageError(str(error)) from None
