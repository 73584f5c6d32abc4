import pytest
from apache_beam.options.pipeline_options import DirectOptions

from keymatch.algorithms.threads import cores
from keymatch.pipelines.local_runner import LocalRunner
from keymatch.pipelines.runners import new_pipeline, pipeline_options
from keymatch.schemas.errors import UsageError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--runer FlinkRunner", "knows --runer"),
        ("--temp_loc /tmp", "knows --temp_loc"),
        ("--over-write", "knows --over-write"),
        ("third.jsonl", "knows third.jsonl"),
        ("--direct_num_workers two", "invalid int"),
        ("--runner DataflowRunner --sdk_container_image image", "needs --temp_location"),
        ("--runner dataflow --temp_location /tmp --sdk_container_image image", "needs --temp_location"),
        ("--runner DataflowRunner --temp_location gs://bucket/temp", "workers need keymatch"),
        ("--no_wait_until_finish --runner FlinkRunner --flink_master manager:8081", "stop the job server"),
        ("--no_wait_until_finish --runner FlinkRunner --flink_submit_uber_jar", "stop the job server"),
        ("--no_wait_until_finish --runner PrismRunner", "stop the job server"),
        ("--no_wait_until_finish --runner SparkRunner", "stop the job server"),
        ("--no_wait_until_finish --runner FlinkRunner --job_endpoint server:1", "LOOPBACK workers"),
        ("--no_wait_until_finish --runner portable --job_endpoint server:1 --environment_type LOOPBACK", "LOOPBACK"),
    ],
)
def test_a_wrong_option_is_named(arguments, message):
    with pytest.raises(UsageError, match=message):
        pipeline_options(arguments.split())


def test_a_misspelt_runner_is_named():
    with pytest.raises(UsageError, match="Flonk"):
        new_pipeline(pipeline_options(["--runner", "Flonk"]))


def test_the_options_of_flinks_job_server_are_passed_on():
    options = pipeline_options(["--runner=FlinkRunner", "--attached_mode", "--number_of_execution_retries", "3"])
    assert options.get_all_options(retain_unknown_options=True)["number_of_execution_retries"] == "3"


@pytest.mark.parametrize("runner", ["direct", "DirectRunner", "apache_beam.runners.direct.DirectRunner"])
def test_the_direct_runner_never_means_prism(runner):
    options = pipeline_options(["--runner", runner, "--direct_num_workers", "3"])
    assert type(new_pipeline(options).runner) is LocalRunner
    assert options.view_as(DirectOptions).direct_num_workers == 3


@pytest.mark.parametrize("arguments", [[], ["--direct_num_workers=0"], ["--direct_num_workers=-1"]])
def test_by_default_each_core_gets_a_thread(arguments):
    pipeline = new_pipeline(pipeline_options(arguments))
    direct = pipeline.options.view_as(DirectOptions)
    assert type(pipeline.runner) is LocalRunner
    assert (direct.direct_running_mode, direct.direct_num_workers) == ("in_memory", cores())


@pytest.mark.parametrize(
    "arguments",
    [
        "--runner FlinkRunner --flink_master manager:8081 --flink_submit_uber_jar",
        "--runner PortableRunner --job_endpoint server:8099 --environment_type EXTERNAL",
    ],
)
def test_a_job_that_outlives_its_launcher_need_not_be_waited_for(arguments):
    assert pipeline_options(["--no_wait_until_finish", *arguments.split()]).get_all_options()["no_wait_until_finish"]
