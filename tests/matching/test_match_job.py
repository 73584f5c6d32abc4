import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from synthetic import make_pairs

from keymatch.cli import main
from keymatch.schemas.tables.match import EDGES, MATCHES, UNMATCHED
from support import EXAMPLES, rows_of, without_sources, write_jsonl


def read_example(name):
    return [json.loads(line) for line in (EXAMPLES / name).read_text(encoding="utf-8").splitlines()]


DOCUMENTS, ABSTRACTS = read_example("documents.jsonl"), read_example("abstracts.jsonl")
GOLD = {row["document_id"]: row["abstract_id"] for row in read_example("gold.jsonl")}
TEXT_OF = {row["id"]: row["text"] for row in DOCUMENTS + ABSTRACTS}


@pytest.fixture
def run(tmp_path):
    def run(*options, documents=DOCUMENTS, abstracts=ABSTRACTS, command="match", exit_code=0):
        inputs = (
            write_jsonl(tmp_path / "documents.jsonl", documents),
            write_jsonl(tmp_path / "abstracts.jsonl", abstracts),
        )
        assert main([command, *inputs, "-o", str(tmp_path / "out"), "--overwrite", *options]) == exit_code
        return tmp_path / "out"

    return run


@pytest.fixture
def pairs(tmp_path):
    def pairs(name, *rows):
        return write_jsonl(tmp_path / f"{name}.jsonl", [{"document_id": d, "abstract_id": a} for d, a in rows])

    return pairs


def links(output):
    return {row["document_id"]: row["abstract_id"] for row in rows_of(output, "matches")}


def unmatched(output):
    return {row["id"]: row for row in rows_of(output, "unmatched")}


def test_the_example_is_matched_and_explained(run, capsys):
    output = run()
    assert links(output) == GOLD
    assert {name: row["reason"] for name, row in unmatched(output).items()} == {
        "paper-11": "too_weak",
        "abstract-f": "too_weak",
    }
    matches = {row["document_id"]: row for row in rows_of(output, "matches")}
    assert "IL-6" in matches["paper-05"]["shared_concepts"]
    assert matches["paper-05"]["runner_up_abstract_id"] == "abstract-k"
    assert all(row["confidence"] > 0.9 and row["score"] > row["runner_up_abstract_score"] for row in matches.values())
    for row in rows_of(output, "concepts"):
        assert TEXT_OF[row["document_id"]][row["start"] : row["end"]] == row["concept"]
    assert "Matches: 10, among 11 documents and 11 abstracts" in capsys.readouterr().out
    assert main(["evaluate", str(output), "--gold", str(EXAMPLES / "gold.jsonl")]) == 0
    assert "precision 1.0000  recall 1.0000  F1 1.0000" in capsys.readouterr().out


@pytest.mark.parametrize(("preset", "concepts"), [("deft-full", 60), ("deft-short", 30)])
def test_presets_score_by_the_papers_f1(run, preset, concepts):
    output = run("--preset", preset, "--complete")
    assert links(output).items() >= GOLD.items()
    assert max(row["rank"] for row in rows_of(output, "concepts")) <= concepts
    for edge in rows_of(output, "edges"):
        assert edge["score"] == pytest.approx(2 / (1 / edge["precision"] + 1 / edge["recall"]))


def test_order_sharding_and_workers_change_nothing(tmp_path):
    documents, abstracts = make_pairs(90)
    sides = {"documents": documents[:70], "abstracts": abstracts[20:]}

    def tables(name, files, *options):
        for side, rows in sides.items():
            (tmp_path / name / side).mkdir(parents=True)
            shuffled = random.Random(files).sample(rows, len(rows))
            for part in range(files):
                pq.write_table(pa.Table.from_pylist(shuffled[part::files]), tmp_path / name / side / f"{part}.parquet")
        output = tmp_path / name / "out"
        assert main(["match", *(str(tmp_path / name / side) for side in sides), "-o", str(output), *options]) == 0
        found = {table: without_sources(rows_of(output, table)) for table in ("matches", "unmatched", "edges")}
        return found | {
            table: sorted(rows_of(output, table), key=repr) for table in ("concepts", "document_frequencies")
        }

    whole = tables("whole", 1, "--direct_num_workers", "1")
    assert {(row["document_id"], row["abstract_id"]) for row in whole["matches"]} == {
        (f"d{n:03}", f"a{n:03}") for n in range(20, 70)
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("keymatch.formats.sources.BATCH_BYTES", 4000)
        assert tables("pieces", 5, "--direct_num_workers", "3", "--index-megabytes", "0.1") == whole


def test_collections_with_nothing_in_common(run):
    other = [{"id": "x", "text": "Zebras graze."}, {"id": "y", "text": "the of"}]
    output = run("--complete", abstracts=other)
    assert {name: row["reason"] for name, row in unmatched(output).items() if row["reason"] != "no_candidate"} == {
        "y": "boilerplate"
    }
    assert len(unmatched(output)) == 13
    details = [f"{side}_{name}" for side in ("document", "abstract") for name in ("title", "source")]
    assert pq.read_table(output / "matches").drop_columns(details).equals(MATCHES.empty_table())
    assert pq.read_table(output / "edges").equals(EDGES.empty_table())
    assert pq.read_table(output / "unmatched").schema.names == [*UNMATCHED.names, *details]


def test_one_abstract_finds_its_document_among_many(run):
    assert links(run(abstracts=ABSTRACTS[:1])) == {"paper-05": "abstract-a"}


def test_copies_are_one_work_and_placeholders_match_nothing(run, capsys):
    filler = [{"id": f"none-{number}", "text": "No abstract available"} for number in range(50_000)]
    twin = {"id": "abstract-z", "text": TEXT_OF["abstract-a"].upper()}
    output = run("--complete", "--language", "en", abstracts=[*ABSTRACTS, twin, *filler])
    assert links(output).items() >= GOLD.items()
    assert not any(name.startswith("none") for name in links(output).values())
    left = unmatched(output)
    assert {left[name]["reason"] for name in ("none-0", "none-49999")} == {"boilerplate"}
    other = left["abstract-z"]
    assert (other["reason"], other["rival_id"], other["best_candidate_id"]) == (
        "other_version",
        "abstract-a",
        "paper-05",
    )
    assert len(rows_of(output, "edges")) < 200
    assert "1 other versions of linked ones, 50,000 boilerplate" in capsys.readouterr().out


def test_a_draft_is_another_version_of_its_paper(run):
    draft = {"id": "paper-00", "text": TEXT_OF["paper-01"].split("Rent books")[0]}
    output = run(documents=[*DOCUMENTS, draft])
    other = unmatched(output)["paper-00"]
    assert (other["reason"], other["best_candidate_id"], other["rival_id"]) == (
        "other_version",
        "abstract-b",
        "paper-01",
    )
    assert rows_of(output, "matches")[0]["other_document_ids"] == ["paper-00"]


def test_min_confidence_moves_the_cut_off(run):
    vague = [
        *ABSTRACTS,
        {
            "id": "abstract-z",
            "text": "Farms sell cheese and wool to tourists on the ice.",
        },
    ]
    assert links(run(abstracts=vague)) == GOLD
    assert links(run("--min-confidence", "0", abstracts=vague)) == GOLD | {"paper-11": "abstract-z"}


def test_groups_are_never_crossed(run):
    documents = [{**row, "journal": "Sport" if row["id"] == "paper-05" else "Nature notes"} for row in DOCUMENTS]
    abstracts = [{**row, "journal": " nature NOTES"} for row in ABSTRACTS]
    output = run("--group-by", "journal", documents=documents, abstracts=abstracts)
    assert links(output) == {d: a for d, a in GOLD.items() if d != "paper-05"}
    assert unmatched(output)["paper-05"]["reason"] == "no_candidate"


def test_pinned_and_forbidden_pairs(run, pairs):
    pinned = pairs("pinned", ("paper-11", "abstract-b"), ("paper-99", "abstract-c"))
    output = run("--pinned", pinned, "--forbidden", pairs("forbidden", ("paper-03", "abstract-d")))
    assert links(output) == {d: a for d, a in GOLD.items() if d not in ("paper-01", "paper-03")} | {
        "paper-11": "abstract-b"
    }
    assert [(row["document_id"], row["confidence"]) for row in rows_of(output, "matches") if row["pinned"]] == [
        ("paper-11", 1)
    ]
    assert unmatched(output)["paper-01"]["rival_id"] == "paper-11"
    assert [row["reason"] for row in rows_of(output, "rejects")] == ["no document has the id 'paper-99'"]


def test_a_pin_settles_which_copy_is_meant(run, pairs):
    abstracts = [*ABSTRACTS, {"id": "abstract-z", "text": TEXT_OF["abstract-a"]}]
    output = run("--pinned", pairs("pinned", ("paper-05", "abstract-z")), abstracts=abstracts)
    assert links(output) == GOLD | {"paper-05": "abstract-z"}


@pytest.mark.parametrize(
    ("pinned", "forbidden", "message"),
    [
        ([("paper-01", "abstract-a"), ("paper-01", "abstract-b")], [], "the document 'paper-01' more than one partner"),
        ([("paper-01", "abstract-a")], [("paper-01", "abstract-a")], "both pinned and forbidden"),
        ([("abstract-a", "paper-01")], [], "names no pair of these collections"),
    ],
)
def test_contradictory_pairs_are_refused(run, pairs, capsys, pinned, forbidden, message):
    forbidden = ["--forbidden", pairs("forbidden", *forbidden)] if forbidden else []
    assert not run("--pinned", pairs("pinned", *pinned), *forbidden, exit_code=3).exists()
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_step_of_the_paper_needs_a_preset(run, capsys):
    run("--no-idf", exit_code=2)
    assert "needs --preset" in capsys.readouterr().err


def test_audit_finds_swapped_links(run):
    rows = rows_of(run("--links", str(EXAMPLES / "links.csv"), command="audit"), "audit")
    faults = {
        row["document_id"]: (row["verdict"], row["suggested_abstract_id"])
        for row in rows
        if row["verdict"] != "confirmed"
    }
    assert faults == {"paper-05": ("wrong", "abstract-a"), "paper-06": ("wrong", "abstract-k")}
    assert len(rows) == 10


def test_audit_claims_equal_ids_and_copes_with_copies(run):
    abstracts = [{"id": document, "text": TEXT_OF[abstract]} for document, abstract in GOLD.items()]
    abstracts += [{"id": "paper-11", "text": TEXT_OF["abstract-b"]}]
    abstracts[1]["text"] = abstracts[2]["text"] = "No abstract available"
    verdicts = {
        row["document_id"]: row["verdict"] for row in rows_of(run(command="audit", abstracts=abstracts), "audit")
    }
    assert verdicts == dict.fromkeys(GOLD, "confirmed") | dict.fromkeys(["paper-02", "paper-03", "paper-11"], "wrong")
