import shutil

import pytest

from landing import Landing, abstract, document


@pytest.fixture(scope="session")
def first_day(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ingestion")
    return folder / "live", folder / "saved"


@pytest.fixture
def landing(first_day):
    """A store of the documents 0 to 39, and the abstracts 0 to 29 and 50."""
    live, saved = first_day
    shutil.rmtree(live, ignore_errors=True)
    live.mkdir()
    landing = Landing(live)
    landing.deliver("first", map(document, range(40)), map(abstract, [*range(30), 50]))
    if saved.exists():
        shutil.copytree(saved, live, dirs_exist_ok=True)
    else:
        landing.ingest()
        shutil.copytree(live, saved)
    return landing
