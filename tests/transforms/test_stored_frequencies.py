import dataclasses
import shutil

import apache_beam as beam
import pyarrow as pa
import pytest

from keymatch.algorithms.stages.frequencies import load_frequencies
from keymatch.algorithms.stages.results import Output, Staged
from keymatch.algorithms.text.terms import Ngrams, Stems, phrase_keys
from keymatch.pipelines.running import Job, run_job
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.settings.running import Run
from keymatch.transforms.corpus import ReadCorpus
from keymatch.transforms.frequencies import CountFrequencies, ReadFrequencies
from keymatch.transforms.steps import Step
from support import rows_of, write_jsonl


@dataclasses.dataclass(frozen=True)
class Forms(Stems):
    name = "forms"


def look_up(_, shards):
    frequencies = load_frequencies(shards)
    found = frequencies.look_up(phrase_keys(pa.array(["tide", "moon", "sun"])))
    seen = [frequencies.documents, frequencies.occurrences, *(column.tolist() for column in found)]
    return Staged(output=Output(facts={"seen": seen}))


def run(output, texts, kind, stored=None, language="en"):
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    location = write_jsonl(output.with_suffix(".jsonl"), rows)

    def build(pipeline, workspace):
        corpus = pipeline | ReadCorpus([Collection("document", location)], ReadSettings(language=language), workspace)
        if stored:
            shards = corpus.statistics | ReadFrequencies(str(stored), kind, workspace)
        else:
            shards = corpus.side("document") | CountFrequencies(kind, corpus.statistics, workspace)
        return [shards, corpus.statistics | Step("Looking", look_up, workspace, beam.pvalue.AsList(shards))]

    return run_job(Job("count", {}, [], ["document_frequencies"], build), Run(str(output), overwrite=True))["seen"]


@pytest.fixture(scope="module")
def background(tmp_path_factory):
    output = tmp_path_factory.mktemp("background") / "out"
    run(output, ["Spring tides and tides", "The moon", "A tide"], Ngrams(3))
    return output


@pytest.mark.parametrize("folder", ["", "document_frequencies"])
def test_stems_are_read_from_a_table_of_phrases(background, tmp_path, folder):
    assert run(tmp_path / "out", ["The sun"], Stems(), background / folder) == [3, 5, [2, 1, 0], [3, 1, 0]]


def test_a_result_that_replaces_its_source_keeps_the_table(background, tmp_path):
    shutil.copytree(background, tmp_path / "out")
    run(tmp_path / "out", ["The sun"], Stems(), tmp_path / "out")
    kept, original = (rows_of(folder, "document_frequencies") for folder in (tmp_path / "out", background))
    assert sorted(kept, key=str) == sorted(original, key=str)


@pytest.mark.parametrize(
    ("kind", "language", "folder", "message"),
    [
        (Forms(), "en", "", "kind phrases; this run uses forms"),
        (Stems(), "fr", "", "language en; the documents are in fr"),
        (Stems(), "en", "absent", "is no folder"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(background, tmp_path, kind, language, folder, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path / "out", ["The sun"], kind, background / folder, language)


def test_a_table_that_lacks_a_file_is_refused(background, tmp_path):
    shutil.copytree(background, tmp_path / "copy")
    min((tmp_path / "copy/document_frequencies").iterdir()).unlink()
    with pytest.raises(InputError, match="not one whole table"):
        run(tmp_path / "out", ["The sun"], Stems(), tmp_path / "copy")


@pytest.mark.parametrize(
    ("text", "seen"), [("The tide", [1, 1, [1, 0, 0], [1, 0, 0]]), ("The", [1, 0, [0] * 3, [0] * 3])]
)
def test_a_table_with_fewer_terms_than_shards_is_whole(tmp_path, text, seen):
    assert run(tmp_path / "first", [text], Stems()) == seen
    assert run(tmp_path / "second", ["The sun"], Stems(), tmp_path / "first") == seen
