"""Jobs whose workers share nothing but an S3 server, which runs on loopback."""

import os
import shlex
import socket
import subprocess
import sys

import pytest
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

import small_job
from job_server import MATCH, run_on_job_server, tables_in, tables_of_local_run
from keymatch.commands import COMMANDS
from keymatch.schemas.errors import BusyError, InputError, OutputError
from keymatch.storage import files
from keymatch.storage.buckets.clients import buckets_of
from keymatch.storage.store import Store, files_of
from keymatch.storage.workspace import Workspace
from landing import Landing, abstract, document, pairs, state_of
from small_job import square, squares_in
from support import EXAMPLES, ROOT

pytestmark = pytest.mark.cloud


@pytest.fixture(scope="module")
def endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch):
    """An empty bucket. No client, here or in a worker, looks anywhere else for an endpoint or for keys."""
    import boto3

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1,localhost",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    FileSystems.set_options(PipelineOptions([]))  # not those of the test before
    bucket = boto3.Session().resource("s3").create_bucket(Bucket="papers")
    yield bucket
    bucket.objects.delete()


def folders_in(bucket):
    return sorted({item.key.split("/keymatch-")[0] for item in bucket.objects.all()})


def test_a_result_is_written_and_replaced_with_doubled_bundles(bucket, endpoint, monkeypatch):
    out = "s3://papers/out[1]"
    bucket.put_object(Key="out[1]/notes.txt", Body=b"mine")
    options = f"--s3_endpoint_url={endpoint}", "--temp_location=s3://papers/temp", "--direct_runner_bundle_repeat=1"
    with socket.socket() as deaf:  # Only the option leads to the server.
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        square([1, 2], out, *options)
        with pytest.raises(OutputError, match="--overwrite"):
            square([2, 3], out, *options)
        assert square([2, 3], out, *options, overwrite=True)["counts"] == {"numbers": 2}
        assert squares_in(out) == [4, 9]
    assert folders_in(bucket) == ["out[1]/notes.txt", "out[1]/run.json", "out[1]/squares"]


def test_of_two_runs_the_later_one_publishes(bucket, monkeypatch):
    monkeypatch.setattr(small_job, "between_stages", Workspace.of("s3://papers/out", run_id="later").claim)
    with pytest.raises(OutputError, match="another run has taken over"):
        square([1], "s3://papers/out")
    monkeypatch.setattr(small_job, "between_stages", None)
    square([2], "s3://papers/out")
    assert squares_in("s3://papers/out") == [4]
    assert folders_in(bucket) == ["out/run.json", "out/squares"]


def test_a_failed_write_or_copy_leaves_no_object(bucket):
    with pytest.raises(InputError), files.create("s3://papers/file") as file:
        file.write(b"half")
        raise InputError
    with pytest.raises(FileNotFoundError, match="papers/file"):
        files.copy("s3://papers/file", "s3://papers/copy")
    assert folders_in(bucket) == []


def test_match_on_a_job_server_with_every_file_in_s3_equals_a_local_run(bucket, endpoint, tmp_path, monkeypatch):
    names = ["documents.jsonl", "abstracts.jsonl"]
    expected = tables_of_local_run(MATCH, tmp_path / "local")
    for name in names:
        bucket.upload_file(str(EXAMPLES / name), f"in/{name}")
    inputs = [f"s3://papers/in/{name}" for name in names]
    arguments = ["match", *inputs, "-o", "s3://papers/out", "--temp_location=s3://papers/temp"]
    with socket.socket() as deaf, monkeypatch.context() as changed:  # Only the option leads the workers to the server.
        deaf.bind(("127.0.0.1", 0))
        changed.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        status, errors = run_on_job_server([*arguments, f"--s3_endpoint_url={endpoint}"], tmp_path)
    assert status == 0, errors
    assert tables_in("s3://papers/out") == expected
    assert not [key for key in folders_in(bucket) if "keymatch-work" in key]

    # With no pipeline to give Beam its options.
    evaluate = [sys.executable, "-m", "keymatch", "evaluate", "s3://papers/out", "--gold", EXAMPLES / "gold.jsonl"]
    subprocess.run(evaluate, check=True)


@pytest.mark.parametrize("job", [command for command in COMMANDS if command.is_job], ids=lambda job: job.name)
def test_each_jobs_example_gives_the_same_tables_in_s3_with_doubled_bundles(bucket, tmp_path, monkeypatch, job):
    monkeypatch.chdir(ROOT)
    arguments = shlex.split(job.example)[1:]  # A later -o replaces the example's.
    expected = tables_of_local_run(
        [str(tmp_path / one) if one.startswith("out/") else one for one in arguments], tmp_path
    )
    assert any(expected.values())
    remote = [f"s3://papers/{one}" if one.startswith(("examples/", "out/")) else one for one in arguments]
    assert remote != arguments
    for path in EXAMPLES.rglob("*.*"):
        bucket.upload_file(str(path), path.relative_to(ROOT).as_posix())
    assert tables_of_local_run([*remote, "--direct_runner_bundle_repeat=1"], "s3://papers/out") == expected


def test_a_store_in_s3_grows_and_takes_one_commit_per_generation(bucket, tmp_path):
    landing = Landing(tmp_path)
    landing.store, landing.output = "s3://papers/store", "s3://papers/out"
    landing.deliver("first", map(document, range(20)), map(abstract, range(19)))
    landing.ingest()
    landing.deliver("second", abstracts=[abstract(19)])
    assert landing.ingest(delete=["document=d0"])["pass"] == "incremental"
    assert landing.changes() == [("removed", "d0", "a0"), ("added", "d19", "a19")]
    assert state_of(landing.store)[1] == pairs(range(1, 20))

    store = Store.open(landing.store)
    assert store.listing() - files_of(store.manifest()) == {"manifests/00000002.json", "manifests/00000002.reported"}
    store.commit(store.manifest() | {"run_id": "first"})
    with pytest.raises(BusyError):
        store.commit(store.manifest() | {"run_id": "second"})
    assert Store.open(landing.store).run_id == "first"


def test_a_small_read_is_one_request_by_the_processs_one_client(bucket):
    bucket.put_object(Key="large", Body=bytes(range(256)) * 1000)
    asked = []
    events = buckets_of("s3://papers")._client.meta.events
    events.register("before-send.s3", lambda request, **_: asked.append(request.headers.get("Range")))
    with files.open_for_arrow("s3://papers/large") as file:
        file.seek(257)
        assert file.read_buffer(3).to_pybytes() == bytes([1, 2, 3])
    assert asked == [b"bytes=257-259"]
    with pytest.raises(FileNotFoundError), files.open_for_arrow("s3://papers/none") as file:
        file.read_buffer(1)


def test_importing_keymatch_leaves_beams_file_systems_alone():
    script = (
        "import boto3, keymatch.beam\n"
        "from apache_beam.io.aws.clients.s3 import boto3_client\n"
        "from apache_beam.io.filesystems import FileSystems\n"
        "assert boto3_client.boto3 is boto3 and FileSystems._pipeline_options is None"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
