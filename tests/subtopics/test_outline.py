import random

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.testing.util import assert_that, equal_to
from scipy import sparse

import keymatch
import keymatch.beam as km
from keymatch.algorithms.stages import outline
from keymatch.algorithms.subtopics.communities import find_communities
from keymatch.cli import main
from support import rows_of, write_jsonl

SUBJECTS = {
    ("coral reefs", "diver ocean lagoon"): {
        "mass bleaching": "heat algae summer temperature",
        "parrotfish grazing": "herbivore seaweed sand beak",
    },
    ("steam engines", "boiler coal furnace"): {
        "railway locomotives": "track tender station wagon",
        "cotton mills": "loom factory spindle weaver",
    },
    ("violin music", "concert melody composer"): {
        "string quartets": "cello viola chamber ensemble",
        "folk dances": "fiddle village reel wedding",
    },
}


def collection(each=12, seed=0):
    """Ids tell the true parent and child."""
    generator, texts = random.Random(seed), {}
    for (parent, common), children in SUBJECTS.items():
        for child, own in children.items():
            for number in range(each):
                words = generator.sample(common.split(), 2) + generator.sample(own.split(), 3)
                texts[f"{parent}/{child}/{number}"] = f"On {parent}, and on {child}: the {', the '.join(words)}."
    return texts


def tree_of(rows):
    labels = {row["subtopic_id"]: row["label"] for row in rows}
    return {(labels.get(row["parent_id"]), row["label"]): set(row["document_ids"]) for row in rows}


def true_tree(texts):
    tree = {}
    for id_ in texts:
        parent, child, _ = id_.split("/")
        for key in ((None, parent), (parent, child)):
            tree.setdefault(key, set()).add(id_)
    return tree


def test_subjects_and_their_parts_are_found_and_named():
    texts = collection()
    assert tree_of(keymatch.subtopics(texts, first_level=3, second_level=2).to_pylist()) == true_tree(texts)


def test_a_sample_places_all_documents_and_rows_list_only_the_most_typical(monkeypatch):
    monkeypatch.setattr(outline, "SAMPLE", 60)
    monkeypatch.setattr(outline, "LISTED", 7)
    texts = collection(100)
    tables = keymatch.tables_of(keymatch.subtopics(documents=texts, first_level=3, second_level=2))
    rows = {row["subtopic_id"]: row for row in tables["subtopics"].to_pylist()}
    assert {(row["level"], row["size"], len(row["document_ids"])) for row in rows.values()} == {
        (1, 200, 7),
        (2, 100, 7),
    }
    assert tables["results"]["document_id"].to_pylist() == list(texts)
    for row in tables["results"].to_pylist():
        assert [rows[row[name]]["label"] for name in ("subtopic_id", "child_id")] == row["document_id"].split("/")[:2]


def test_files_in_any_order_give_the_tables_of_a_small_call(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(outline, "SAMPLE", 50)
    texts = collection() | {"odd/one/out": "Zebras yawn."}
    records = [{"id": id_, "text": text} for id_, text in texts.items()]
    (tmp_path / "in").mkdir()
    for part in range(3):
        write_jsonl(tmp_path / f"in/{part}.jsonl", records[::-1][part::3])
    out = str(tmp_path / "out")
    assert main(["subtopics", str(tmp_path / "in"), "-o", out, "--first-level", "3"]) == 0
    assert "All documents: 73 documents, 1 in no subtopic" in capsys.readouterr().out
    direct = keymatch.tables_of(keymatch.subtopics(None, texts, first_level=3))
    for name in ("subtopics", "results", "queries"):
        assert sorted(rows_of(out, name), key=str) == sorted(direct[name].to_pylist(), key=str)
    gold = [{"subtopic_id": id_.split("/")[0], "document_id": id_} for id_ in texts]
    assert main(["evaluate", out, "--gold", str(write_jsonl(tmp_path / "gold.jsonl", gold))]) == 0
    assert "adjusted Rand index 1.0000" in capsys.readouterr().out
    assert main(["report", out]) == 0
    assert "steam engines" in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_transform_needs_no_settings(tmp_path):
    texts, workspace = collection(), km.Workspace.of(str(tmp_path))
    with beam.Pipeline(km.LocalRunner()) as pipeline:
        records = pipeline | beam.Create([{"id": id_, "text": text} for id_, text in texts.items()])
        rows = records | km.ToCorpus(workspace) | km.Subtopics(workspace) | km.ToRows("subtopics")
        assert_that(rows, equal_to(keymatch.subtopics(texts).to_pylist()))


@pytest.mark.parametrize("texts", [["Tides."], ["the of", "and"], ["Tides rise.", "Zebras yawn."], ["Sea tides."] * 30])
def test_texts_that_share_nothing_or_everything_have_no_outline(texts):
    tables = keymatch.tables_of(keymatch.subtopics(texts))
    assert not len(tables["subtopics"])
    assert tables["queries"]["unplaced"].to_pylist() == [len(texts)]


@pytest.mark.parametrize("seed", range(15))
def test_any_texts_give_a_well_formed_outline(seed):
    generator = random.Random(seed)
    words = " ".join(collection(1).values()).split()
    texts = [" ".join(generator.choices(words, k=generator.choice([1, 5, 90]))) for _ in range(2 + seed**2)]
    rows = keymatch.subtopics(texts, first_level=4, second_level=3, language="en").to_pylist()
    by_id = {row["subtopic_id"]: set(row["document_ids"]) for row in rows}
    assert len({row["label"] for row in rows}) == len(rows)
    for parent in {row["parent_id"] for row in rows}:
        siblings = [row for row in rows if row["parent_id"] == parent]
        assert [row["rank"] for row in siblings] == list(range(1, min(len(siblings), 3 if parent else 4) + 1))
        members = [id_ for row in siblings for id_ in row["document_ids"]]
        assert len(members) == len(set(members)) == sum(row["size"] for row in siblings)
        assert set(members) <= by_id.get(parent, set(members))
    assert all(any(row["label"] in text for text in texts) for row in rows)


@pytest.mark.parametrize(("limit", "expected"), [(6, [0, 1, 2, 3]), (2, [0, 0, 1, 1])])
def test_cliques_are_communities_and_the_closest_join_to_fit_the_limit(limit, expected):
    ties = np.array([[1, 0.1, 0, 0], [0.1, 1, 0.01, 0], [0, 0.01, 1, 0.1], [0, 0, 0.1, 1]])
    graph = np.pad(np.kron(ties, np.ones((5, 5))) - np.eye(20), (0, 1))
    *groups, loner = find_communities(sparse.csr_array(graph), sparse.csr_array(graph), limit).tolist()
    assert [list(dict.fromkeys(groups)).index(group) for group in groups] == np.repeat(expected, 5).tolist()
    assert loner == -1
