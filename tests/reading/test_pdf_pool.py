"""PDFs that cost too much, and the processes that read them."""

import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from keymatch.formats import pdf_pool
from keymatch.formats.pdf_pool import LIMITS, Pool
from keymatch.formats.records import UnreadableError
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import ReadSettings


def pdf(content):
    packed = zlib.compress(content, 1)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(packed), packed),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    numbered = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + numbered + b"trailer\n<</Root 1 0 R>>\n%%EOF"


PLAIN = pdf(b"BT /F 10 Tf 20 700 Td (Tidal marshes store carbon.) Tj ET")
READ = {"text": "Tidal marshes store carbon.", "title": ""}


@pytest.fixture(scope="module")
def drawing():
    return pdf(b"0 0 m 9 9 l S\n" * 3_000_000)


def readers(parent=None):
    return [child for child in psutil.Process(parent).children() if "pdf_worker" in " ".join(child.cmdline())]


def busy_reader(parent=None):
    """Waits until one is deep in the drawing."""
    while not (busy := [child for child in readers(parent) if child.memory_info().rss > 100 << 20]):
        time.sleep(0.01)
    return busy[0]


@pytest.mark.parametrize(("limit", "value", "reason"), [("memory", 200 << 20, "of memory"), ("seconds", 0.3, "longer")])
def test_a_costly_pdf_is_a_reject_and_the_rest_is_read(limit, value, reason, drawing, read, write, monkeypatch):
    monkeypatch.setitem(LIMITS, limit, value)
    paths = [write(name, content) for name, content in {"a.pdf": PLAIN, "b.pdf": drawing, "c.pdf": PLAIN}.items()]
    found = read(paths[0].parent)
    assert found.texts == dict.fromkeys("ac", "Tidal marshes store carbon.")
    assert reason in found.reasons[1]
    assert not readers()


def test_a_pdf_that_ends_two_processes_is_a_reject(drawing):
    with ThreadPoolExecutor(1) as threads:
        outcome = threads.submit(Pool(1).read, drawing)
        for _ in range(2):
            (victim := busy_reader()).kill()
            while victim.is_running():
                time.sleep(0.01)
        with pytest.raises(UnreadableError, match="crashes the reader"):
            outcome.result()
    assert not readers()


def test_a_process_is_used_again_and_its_death_is_not_blamed_on_the_next_pdf():
    pool = Pool(2)
    with pool.kept():
        assert not readers()
        assert pool.read(PLAIN) == pool.read(PLAIN)
        (only,) = readers()
        only.kill()
        assert pool.read(PLAIN) == READ


def test_threads_read_at_once_in_as_many_processes_as_the_pool_has_places(monkeypatch):
    pool, together, ask = Pool(2), threading.Barrier(2, timeout=120), pdf_pool._Worker.ask
    monkeypatch.setattr(pdf_pool._Worker, "ask", lambda *arguments: (together.wait(), ask(*arguments))[1])
    with pool.kept(), ThreadPoolExecutor(6) as threads:
        assert list(threads.map(pool.read, [PLAIN] * 6)) == [READ] * 6
        assert len(readers()) == 2
    assert not readers()


def test_a_failed_job_leaves_no_process(read, write):
    write("a.pdf", PLAIN)
    with pytest.raises(InputError, match="not a PDF"):
        read(write("b.pdf", "words").parent, settings=ReadSettings(strict=True))
    assert not readers()


def test_a_reader_that_cannot_start_is_no_fault_of_the_pdf(read, write, tmp_path, monkeypatch):
    write("broken/pypdfium2.py", "raise SystemExit(7)")
    monkeypatch.syspath_prepend(tmp_path / "broken")
    with pytest.raises(OSError, match="did not start; its exit code is 7"):
        read(write("a.pdf", PLAIN))


def test_a_script_needs_no_main_guard(write):
    folder = write("papers/a.pdf", PLAIN).parent
    script = write(
        "job.py", f"import keymatch, pathlib\nprint('once')\nkeymatch.concepts(pathlib.Path({str(folder)!r}))"
    )
    assert subprocess.run([sys.executable, script], check=True, capture_output=True, text=True).stdout == "once\n"


def test_a_busy_reader_ends_with_a_job_that_is_killed(drawing, write):
    code = "import sys; from keymatch.formats.pdf import read_pdf; read_pdf(open(sys.argv[1], 'rb').read())"
    with subprocess.Popen([sys.executable, "-c", code, write("a.pdf", drawing)], stderr=subprocess.PIPE) as job:
        busy_reader(job.pid)
        job.kill()
        # The reader shares this pipe, so its end comes only when both have gone.
        assert job.stderr.read() == b""
