"""gs:// with Google's own client, against a small server on loopback. It says nothing of the service itself."""

import gzip
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from apache_beam.internal.gcp import auth
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from job_server import MATCH, tables_of_local_run
from keymatch import cli
from keymatch.formats.finding import File
from keymatch.formats.streams import read_whole
from keymatch.storage import durable, files
from keymatch.storage.buckets.clients import buckets_of
from support import EXAMPLES

pytestmark = pytest.mark.cloud


class Bucket(ThreadingHTTPServer):
    """The part of the JSON API that keymatch uses. Names that contain "secret" are forbidden."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects, self.packed, self.requests = {}, set(), []

    def about(self, name):
        about = {"name": name, "bucket": "papers", "size": len(self.objects[name]), "updated": "2024-01-01T00:00:00.0Z"}
        return about | ({"contentEncoding": "gzip"} if name in self.packed else {})

    def answer(self, method, url, headers, body):
        """A status, and bytes or JSON."""
        path, query = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
        name, _, target = map(unquote, path.partition("/o/")[2].partition("/copyTo/b/papers/o/"))
        if path.startswith("/upload/"):
            parts = body.split(b"--" + headers.get_boundary().encode())[1:-1]
            about, content = (part.partition(b"\r\n\r\n")[2][:-2] for part in parts)
            name = json.loads(about)["name"]
        if "secret" in name + query.get("prefix", ""):
            return 403, {"error": {"message": "The caller does not have\naccess to the object."}}
        if path.startswith("/upload/"):
            if query.get("ifGenerationMatch") == "0" and name in self.objects:
                return 412, {}
            self.objects[name] = content
            return 200, self.about(name) | {"crc32c": json.loads(about).get("crc32c")}
        if path.endswith("/o"):
            return 200, {"items": [self.about(one) for one in list(self.objects) if one.startswith(query["prefix"])]}
        if not name:
            return 200, {"name": "papers"}
        if name not in self.objects:
            return 404, {}
        if method == "DELETE":
            del self.objects[name]
            return 204, b""
        if target:
            self.objects[target] = self.objects[name]
        if query.get("alt") != "media":
            return 200, self.about(target or name)
        if not headers["Range"]:
            return 200, self.objects[name]
        first, last = map(int, re.findall(r"\d+", headers["Range"]))
        return (206, part) if (part := self.objects[name][first : last + 1]) else (416, {})


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body, headers = self.rfile.read(int(self.headers["Content-Length"] or 0)), {}
        if self.path.startswith("/batch/"):
            calls = re.findall(r"^(DELETE) (\S+) HTTP", body.decode(), re.MULTILINE)
            statuses = [self.server.answer(*call, {}, b"")[0] for call in calls]
            part = "--end\nContent-Type: application/http\n\nHTTP/1.1 {} Status\nContent-Length: 0\n\n\n"
            status, content = 200, ("".join(map(part.format, statuses)) + "--end--").encode()
            headers["Content-Type"] = "multipart/mixed; boundary=end"
        else:
            status, content = self.server.answer(self.command, self.path, self.headers, body)
        if isinstance(content, dict):
            content = json.dumps(content).encode()
        elif unquote(urlsplit(self.path).path.partition("/o/")[2]) in self.server.packed:
            headers["Content-Encoding"] = "gzip"
        if not urlsplit(self.path).path.endswith("/b/papers"):  # The client asks this by itself, in the background.
            self.server.requests.append(len(content))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(monkeypatch):
    """No client, keymatch's or Beam's, looks for credentials or for another server."""
    with Bucket() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(auth, "get_service_credentials", lambda options: None)
        FileSystems.set_options(PipelineOptions(["--no_auth"]))
        yield server
        server.shutdown()


def test_a_small_read_is_one_request_for_just_its_bytes(bucket):
    bucket.objects["large"] = bytes(range(256)) * 10_000
    with files.open_for_arrow("gs://papers/large") as file:
        file.seek(1000)
        assert file.read_buffer(100).to_pybytes() == bucket.objects["large"][1000:1100]
        assert bucket.requests == [100]
        file.seek(3_000_000)
        assert (file.read(1), file.size()) == (b"", 2_560_000)


def test_a_missing_object_is_a_missing_file(bucket):
    with pytest.raises(FileNotFoundError, match="gs://papers/none"), files.open_for_arrow("gs://papers/none") as file:
        file.read_buffer(1)
    assert files.read_if_present("gs://papers/none") is None
    assert not files.exists("gs://papers/none") and not files.exists("gs://papers")


def test_a_folder_is_deleted_in_batches(bucket):
    bucket.objects.update({f"out [1]/{number}": b"" for number in range(150)} | {"out [1] too/file": b""})
    files.remove_folder("gs://papers/out [1]")
    assert (list(bucket.objects), len(bucket.requests)) == (["out [1] too/file"], 3)
    files.remove(["gs://papers/none"])
    with pytest.raises(PermissionError, match="secret"):
        files.remove(["gs://papers/none", "gs://papers/secret"])


def test_threads_share_one_client(bucket):
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(buckets_of, ["gs://papers/file"] * 8))) == 1


def test_an_object_with_gzip_encoding_is_readable(bucket):
    bucket.objects["in/texts.csv"] = gzip.compress(text := b"id,text\n1,words\n")
    bucket.packed.add("in/texts.csv")
    assert files.read_bytes("gs://papers/in/texts.csv") == text
    (entry,) = files.list_entries("gs://papers/in")
    assert entry == files.entry(entry.path)
    assert read_whole(File(entry.path, entry.size, entry.modified, "texts", "delimited", entry.is_packed)) == text


def test_of_two_commits_the_first_stays(bucket):
    for content in (b"first", b"second"):
        durable.create_if_absent("gs://papers/manifest", content)
    assert bucket.objects == {"manifest": b"first"}


def test_a_missing_permission_is_one_line(bucket, capsys):
    assert cli.main([*MATCH, "-o", "gs://papers/secret", "--no_auth"]) == 1
    assert re.fullmatch(r"keymatch: error: .*Permission denied.*gs://papers/secret.*\n", capsys.readouterr().err)


def test_match_with_every_file_there_equals_a_local_run(bucket, tmp_path):
    expected = tables_of_local_run(MATCH, tmp_path)
    bucket.objects.update({name: (EXAMPLES / name).read_bytes() for name in ("documents.jsonl", "abstracts.jsonl")})
    bucket.objects["documents.jsonl"] = gzip.compress(bucket.objects["documents.jsonl"])
    bucket.packed.add("documents.jsonl")
    arguments = ["match", "gs://papers/documents.jsonl", "gs://papers/abstracts.jsonl", "--no_auth"]
    assert tables_of_local_run(arguments, "gs://papers/out") == expected
    assert not [name for name in bucket.objects if "keymatch-work" in name]
