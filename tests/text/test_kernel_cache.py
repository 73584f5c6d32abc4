"""Machine code on disk is used again, unless it is damaged. Each run is a process of its own."""

import os
import shutil
import subprocess
import sys

import pytest

PROGRAM = """
from keymatch.algorithms.kernels import kernel

@kernel
def square(number):
    return number * number

@kernel
def area(side):
    return 6 * square(side)

print(area(2), area(0.5), square(3), "compiled" if area.stats.cache_misses or square.stats.cache_misses else "loaded")
"""
COMPILED, LOADED = "24 1.5 9 compiled\n", "24 1.5 9 loaded\n"


def run(folder, **environment):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache"), **environment}
    done = subprocess.run([sys.executable, folder / "cube.py"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "cube.py").write_text(PROGRAM)
    assert run(folder) == COMPILED
    shutil.copytree(folder / "cache", folder / "whole")
    return folder


@pytest.fixture
def folder(first_run):
    shutil.rmtree(first_run / "cache")
    shutil.copytree(first_run / "whole", first_run / "cache")
    return first_run


def overwritten(content):
    """At this place in a file of code, the pickle around the machine code stays valid."""
    return content[:200] + b"\xcc" * 32 + content[232:]


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.nbi", lambda content: content[: len(content) // 2]),
        ("*.nbi", overwritten),
        ("*.nbc", lambda content: b""),
        ("*.1.nbc", overwritten),
        ("*.sum", lambda content: b""),
    ],
    ids=["index cut", "index overwritten", "code emptied", "code overwritten", "sums emptied"],
)
def test_a_damaged_cache_is_rebuilt(folder, pattern, damage):
    for path in (folder / "cache").rglob(pattern):
        path.write_bytes(damage(path.read_bytes()))
    assert [run(folder), run(folder)] == [COMPILED, LOADED]


def test_a_whole_cache_is_used(folder):
    assert run(folder) == LOADED


@pytest.mark.skipif(sys.platform != "linux", reason="knows where the user's cache is")
def test_kernels_work_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "cube.py").write_text(PROGRAM)
    for name in ("cache", "__pycache__", "home"):  # Files in place of folders stop even root.
        (tmp_path / name).touch()
    assert run(tmp_path, HOME=str(tmp_path / "home"), XDG_CACHE_HOME=str(tmp_path / "home")) == COMPILED
    assert not list(tmp_path.rglob("*.nbi"))
