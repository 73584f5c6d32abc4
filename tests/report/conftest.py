import json
import re
import shutil

import pytest

from keymatch.cli import main
from support import EXAMPLES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="session")
def matched(tmp_path_factory):
    """A folder with the example's inputs and, in `out`, their result."""
    folder = tmp_path_factory.mktemp("matched")
    shutil.copytree(EXAMPLES / "review", folder, dirs_exist_ok=True)
    inputs = [str(folder / name) for name in ("documents.jsonl", "abstracts.jsonl")]
    assert main(["match", *inputs, "-o", str(folder / "out")]) == 0
    return folder


@pytest.fixture
def out(matched, tmp_path):
    return shutil.copytree(matched / "out", tmp_path / "out")


@pytest.fixture
def report():
    """Runs the command, and returns the page's data."""

    def run(folder, *options):
        assert main(["report", str(folder), *map(str, options)]) == 0
        page = (folder / "report.html").read_text(encoding="utf-8")
        return json.loads(re.search('type="application/json">(.*?)</script>', page)[1])

    return run


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, report):
    """Opens a result's report. The test fails on an error in the page, or if the page asks for any other file."""
    context, faults = browser.new_context(offline=True), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: faults.append(message.text))
    context.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))

    def open_page(folder, *options):
        data, page = report(folder, *options), context.new_page()
        page.goto((folder / "report.html").as_uri())
        return page, data

    yield open_page
    context.close()
    assert not faults
