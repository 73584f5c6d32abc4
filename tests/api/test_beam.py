"""The PTransforms in a user's own pipeline."""

import apache_beam as beam
import pyarrow as pa
import pytest
from apache_beam.testing.util import assert_that, equal_to

import keymatch
from keymatch import beam as km
from support import EXAMPLES, records


def test_match_on_records_and_tables_with_counters(tmp_path):
    documents, abstracts = records("documents.jsonl"), records("abstracts.jsonl")
    pipeline, workspace = beam.Pipeline(km.LocalRunner()), km.Workspace.of(str(tmp_path))
    sides = {
        "documents": pipeline | "Documents" >> beam.Create([*documents, {"id": "no text"}]),
        "abstracts": pipeline
        | "Abstracts" >> beam.Create([abstracts])
        | beam.Map(lambda rows: pa.Table.from_pylist(rows)),
    }
    results = sides | km.ToCorpus(workspace) | km.Match(workspace)
    expected = keymatch.match(documents, abstracts).to_pylist()
    assert_that(results | km.ToRows("matches"), equal_to(expected))
    counters = {one.key.metric.name: one.result for one in pipeline.run().metrics().query()["counters"] if one.result}
    assert (counters["document_records"], counters["document_rejects"]) == (len(documents), 1)
    assert counters["matches"] == len(expected)


@pytest.mark.parametrize(
    ("job", "table", "function"),
    [
        (km.Concepts, "concepts", keymatch.concepts),
        (km.Summarize, "summaries", keymatch.summarize),
        (
            lambda workspace: km.Subtopics(workspace, km.SubtopicSettings(query="crane")),
            "subtopics",
            lambda documents: keymatch.subtopics("crane", documents),
        ),
    ],
)
def test_jobs_equal_their_functions(job, table, function, tmp_path):
    documents, workspace = records("subtopics/documents.jsonl"), km.Workspace.of(str(tmp_path))
    with beam.Pipeline(km.LocalRunner()) as pipeline:
        rows = pipeline | beam.Create(documents) | km.ToCorpus(workspace) | job(workspace) | km.ToRows(table)
        assert_that(rows, equal_to(function(documents).to_pylist()))


def test_audit_of_files_equals_its_function(tmp_path):
    documents, abstracts, links = (str(EXAMPLES / name) for name in ("documents.jsonl", "abstracts.jsonl", "links.csv"))
    sides, workspace = (
        [km.Collection("document", documents), km.Collection("abstract", abstracts)],
        km.Workspace.of(str(tmp_path)),
    )
    expected = keymatch.audit(documents, abstracts, links=links).to_pylist()
    assert {row["verdict"] for row in expected} >= {"confirmed", "wrong"}
    with beam.Pipeline(km.LocalRunner()) as pipeline:
        results = (
            pipeline
            | km.ReadCorpus(sides, km.ReadSettings(), workspace)
            | km.Audit(workspace, km.AuditSettings(links=links))
        )
        assert_that(results | km.ToRows("audit"), equal_to(expected))
