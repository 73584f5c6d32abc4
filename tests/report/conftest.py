import json
import re
import shutil

import pytest

from keymatch.cli import main
from support import EXAMPLES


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
