"""How the work of `match` grows, and what its graph is made of."""

from collections import Counter

import apache_beam as beam
import pytest
from apache_beam.portability import common_urns
from synthetic import make_pairs

import keymatch
from keymatch import beam as km
from keymatch.algorithms.stages import joins, scoring, searches
from keymatch.cli import main
from keymatch.storage import files
from support import write_jsonl

OPERATIONS = "open_for_arrow", "open_binary", "read_if_present", "create", "copy", "exists", "list_files"


def watch(monkeypatch, module, name, note):
    call = getattr(module, name)

    def watched(*arguments, **named):
        result = call(*arguments, **named)
        note(result)
        return result

    monkeypatch.setattr(module, name, watched)


def test_file_operations_grow_linearly_with_the_corpus_and_the_index(tmp_path, monkeypatch):
    monkeypatch.setattr("keymatch.formats.sources.BATCH_BYTES", 5000)
    monkeypatch.setattr("keymatch.formats.sources._ENOUGH_BATCHES", 10**6)
    monkeypatch.setattr("keymatch.algorithms.stages.frequencies._DOCUMENTS_PER_SHARD", 10)
    operations, partitions = [], []
    watch(monkeypatch, searches, "_search", lambda search: partitions[-1].append(search.partitions))
    for name in OPERATIONS:
        watch(monkeypatch, files, name, lambda _, name=name: operations[-1].update([name]))
    for size in (60, 240):
        sides = [
            write_jsonl(tmp_path / f"{at}.jsonl", rows) for at, rows in enumerate(make_pairs(size, document_words=150))
        ]
        operations.append(Counter())
        partitions.append([])
        assert main(["match", *sides, "-o", str(tmp_path / str(size)), "--index-megabytes=0.02", "--language=en"]) == 0
    assert partitions[1][0] >= 3 * partitions[0][0] > 12
    assert operations[1].total() <= 4.4 * operations[0].total()


@pytest.mark.parametrize("megabytes", [4096, 0.02])
def test_each_candidate_is_scored_once_however_large_the_index(monkeypatch, megabytes):
    documents, abstracts = make_pairs(80, document_words=150)
    scored, sizes = [], []
    watch(monkeypatch, scoring, "score_pairs", lambda found: scored.append(len(found[0])))
    watch(monkeypatch, joins, "InvertedIndex", lambda index: sizes.append(len(index._postings)))
    arguments = documents[:60], abstracts[20:]
    tables = keymatch.tables_of(keymatch.match(*arguments, complete=True, index_megabytes=megabytes))
    assert len(scored) > 1 and sum(scored) == len(tables["edges"])
    assert bool(sizes) == (megabytes < 1)
    assert tables["edges"] == keymatch.tables_of(keymatch.match(*arguments, complete=True))["edges"]


def test_the_graph_adds_up_and_chooses_in_combines_and_has_few_side_inputs(tmp_path):
    pipeline, workspace = beam.Pipeline(km.LocalRunner()), km.Workspace.of(str(tmp_path))
    sides = [km.Collection("document", "documents"), km.Collection("abstract", "abstracts")]
    pipeline | km.ReadCorpus(sides, km.ReadSettings(), workspace) | km.Match(workspace)
    steps = pipeline.to_runner_api().components.transforms.values()

    def named(kind):
        return " ".join(step.unique_name for step in steps if step.spec.urn == kind.urn)

    assert "Counting document frequencies: CountBatch" in named(common_urns.composites.COMBINE_PER_KEY)
    assert "Choosing the matching" in named(common_urns.composites.COMBINE_PER_KEY)
    views = [
        source for step in steps if not step.subtransforms for name, source in step.inputs.items() if "side" in name
    ]
    assert len(set(views)) <= 4 and len(views) <= 16
