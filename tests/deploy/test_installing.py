"""keymatch as users install it. The dependencies are those of the tests, so nothing is downloaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core.caching import _CacheLocator

import keymatch
from job_server import MATCH, tables_in, tables_of_local_run
from support import ROOT

PACKAGE = Path(keymatch.__file__).parent


def run(*command, **keywords):
    done = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(checkout):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=checkout)  # by way of a source distribution
    return next(checkout.glob("dist/*.whl"))


def as_git_url(checkout):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "All"]):
        run(*git, *arguments, cwd=checkout)
    return f"git+{checkout.as_uri()}"


def files_of(package):
    return {path.relative_to(package) for path in package.rglob("*") if "__pycache__" not in path.parts}


def lend_kernels(package, cache):
    """Spares the new copy its compiling. numba names a cache folder after the folder of the source."""
    name = _CacheLocator.get_suitable_cache_subpath
    for module in PACKAGE.rglob("__init__.py"):
        compiled = Path(numba.config.CACHE_DIR, name(str(module)))
        if compiled.is_dir():
            shutil.copytree(compiled, cache / name(str(package / module.relative_to(PACKAGE))))


@pytest.mark.parametrize("distribute", [as_wheel, as_git_url])
def test_an_install_adds_only_keymatch_and_matches_from_another_folder(tmp_path, distribute):
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    made = shutil.ignore_patterns(".git", ".venv*", ".*_cache", "__pycache__", "*.egg-info", "build", "dist", "out")
    shutil.copytree(ROOT, checkout, ignore=made)
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, distribute(checkout))
    shutil.rmtree(checkout)

    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "keymatch"}
    assert files_of(site / "keymatch") == files_of(PACKAGE)

    expected = tables_of_local_run(MATCH, tmp_path / "expected")
    lend_kernels(site / "keymatch", tmp_path / "kernels")
    environment = {**os.environ, "PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    elsewhere = {"cwd": tmp_path, "env": environment}
    assert run(sys.executable, "-c", "import keymatch; print(keymatch.__file__)", **elsewhere).startswith(str(site))
    run(site / "bin" / "keymatch", *MATCH, "-o", "out", **elsewhere)
    assert tables_in(tmp_path / "out") == expected
