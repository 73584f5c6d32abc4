import json

import pytest

from keymatch.algorithms.text.terms import Stems
from keymatch.pipelines.running import Job, run_job
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.running import Run
from keymatch.transforms.corpus import ReadCorpus
from keymatch.transforms.frequencies import CountFrequencies
from support import rows_of, write_jsonl


def count(location, output):
    def build(pipeline, workspace):
        corpus = pipeline | ReadCorpus([Collection("document", location)], ReadSettings(), workspace)
        return [*corpus, corpus.side("document") | CountFrequencies(Stems(), corpus.statistics, workspace)]

    return run_job(Job("count", {"documents": location}, [], ["document_frequencies"], build), Run(str(output)))


def test_frequencies_are_counted_over_all_files(tmp_path):
    (tmp_path / "in").mkdir()
    write_jsonl(tmp_path / "in/a.jsonl", [{"id": "1", "text": "Tides and tides"}, {"id": "2", "text": "The moon"}])
    write_jsonl(tmp_path / "in/b.jsonl", [{"id": "3", "text": "A tide"}])
    manifest = count(str(tmp_path / "in"), tmp_path / "out")
    rows = sorted(tuple(row.values()) for row in rows_of(tmp_path / "out", "document_frequencies"))
    assert rows == [("moon", 1, 1), ("tide", 2, 3)]
    assert manifest == json.loads((tmp_path / "out/run.json").read_text())
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["document_frequencies", "rejects", "run.json"]


def test_an_error_in_a_worker_reaches_the_caller_in_one_line(tmp_path):
    location = write_jsonl(tmp_path / "a.jsonl", [{"id": "1", "text": "Tides"}] * 2)
    with pytest.raises(InputError, match=r"id '1' occurs more than once[^\[]*$"):
        count(location, tmp_path / "out")
    assert not (tmp_path / "out").exists()
