"""What runs of `ingest` do to the links."""

import json
import random
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from keymatch import cli
from keymatch.algorithms.ingestion import sides
from keymatch.algorithms.stages.frequencies import FrequencyShard
from keymatch.algorithms.stages.results import of_kind
from keymatch.schemas.errors import InputError, UsageError
from keymatch.storage.cache import Cache
from keymatch.storage.store import Store, files_of
from landing import Landing, abstract, document, links_in, pairs, state_of
from support import SHARED, needs_corpora, rows_of, write_jsonl


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def match(landing, *options):
    inputs = [str(landing.folder / side) for side in ("documents", "abstracts")]
    assert cli.main(["match", *inputs, "-o", str(landing.folder / "once"), *options]) == 0
    return landing.folder / "once"


def test_a_full_pass_is_match(landing, capsys):
    once = match(landing, "--language=en")
    for table in ("matches", "unmatched", "edges"):
        assert landing.table(table) == rows_of(once, table)
    assert landing.changes() == sorted(("added", *pair) for pair in pairs(range(30)))

    gold = write_jsonl(landing.folder / "gold.jsonl", [{"document_id": "d1", "abstract_id": "a1"}])
    assert cli.main(["evaluate", landing.output, "--gold", gold]) == 0
    assert "1 right, 29 wrong, 0 missed" in capsys.readouterr().out


def test_complete_links_what_match_links(landing):
    landing.ingest(complete=True)
    assert landing.table("edges") == rows_of(match(landing, "--language=en", "--complete"), "edges")
    landing.deliver("second", [document(50)])
    assert landing.ingest()["pass"] == "incremental"
    assert landing.links() == pairs([*range(30), 50])


def test_late_arrivals_find_their_partners_and_a_repeat_changes_nothing(landing):
    landing.deliver("second", map(document, [50, 51, 52]), map(abstract, [30, 51]))
    run = landing.ingest("--direct_runner_bundle_repeat=1")
    assert (run["pass"], run["generation"], run["counts"]["document_records"]) == ("incremental", 2, 3)
    assert landing.changes() == sorted(("added", *pair) for pair in pairs([30, 50, 51]))
    assert landing.links() == pairs([*range(31), 50, 51])
    for row in landing.table("matches"):
        assert set(" ".join(row["shared_concepts"]).split()) <= set(
            abstract(int(row["abstract_id"][1:]))["text"].split()
        )

    before, matches = contents(landing.store), landing.table("matches")
    assert not landing.ingest()["committed"]
    assert (landing.changes(), landing.table("matches"), contents(landing.store)) == ([], matches, before)


def test_a_better_candidate_displaces_a_link_and_deleting_it_brings_the_link_back(landing):
    landing.deliver("second", abstracts=[abstract(31, 0.6) | {"id": "sibling"}])
    landing.ingest()
    assert landing.changes() == [("added", "d31", "sibling")]
    landing.deliver("third", abstracts=[abstract(31)])
    landing.ingest()
    assert landing.changes() == [("removed", "d31", "sibling"), ("added", "d31", "a31")]

    (landing.folder / "delete.csv").write_text("Document_ID\nd2\nunknown\n")
    landing.ingest(delete=["abstract=a31", str(landing.folder / "delete.csv")])
    assert landing.changes() == [("removed", "d2", "a2"), ("removed", "d31", "a31"), ("added", "d31", "sibling")]
    assert [row["id"] for row in landing.table("rejects")] == ["unknown"]
    assert not {"d2", "a31"} & state_of(landing.store)[0].keys()


def test_a_changed_text_replaces_the_old_and_a_growing_file_undoes_nothing(landing):
    landing.deliver("second", [document(60) | {"id": "d1"}])
    landing.deliver("correction", [document(50) | {"id": "d1"}])
    run = landing.ingest(delete=["document=d2"])
    assert [run["counts"][f"documents_{kind}"] for kind in ("added", "replaced", "deleted")] == [0, 1, 1]
    assert landing.changes() == [("removed", "d1", "a1"), ("removed", "d2", "a2"), ("added", "d1", "a50")]
    assert [Path(row["source"]).name for row in landing.table("rejects")] == ["second.jsonl"]

    landing.deliver("first", map(document, range(41)))
    assert landing.ingest()["counts"]["documents_added"] == 1
    assert landing.changes() == []
    assert state_of(landing.store)[0]["d1"] == document(50)["text"]


def test_of_exact_copies_the_one_that_has_the_link_keeps_it(landing):
    landing.deliver("second", [document(3) | {"id": "copy"}])
    landing.ingest()
    assert landing.changes() == []
    landing.ingest(rebuild_after=0)
    assert landing.changes() == []
    landing.ingest(delete=["document=d3"])
    assert landing.changes() == [("removed", "d3", "a3"), ("added", "copy", "a3")]


def test_pinned_and_forbidden_pairs_are_kept_until_forgotten(landing):
    rows = {"pinned": ("d35", "a4"), "forbidden": ("d5", "a5")}
    tables = {
        name: write_jsonl(landing.folder / f"{name}.jsonl", [{"document_id": one, "abstract_id": other}])
        for name, (one, other) in rows.items()
    }
    landing.ingest(**tables)
    assert landing.changes() == [("removed", "d4", "a4"), ("removed", "d5", "a5"), ("added", "d35", "a4")]
    write_jsonl(Path(tables["pinned"]), [{"document_id": "not here yet", "abstract_id": "a4"}])
    landing.ingest(forget=["forbidden"])
    assert landing.links() == pairs(range(30))
    assert [row["source"] for row in landing.table("rejects")] == [tables["pinned"]]


def test_groups_are_kept_apart_and_a_side_may_start_empty(tmp_path):
    landing = Landing(tmp_path)
    landing.deliver("first", abstracts=[abstract(number) | {"journal": "A"} for number in range(20)])
    landing.ingest(group_by="journal")
    assert landing.links() == set()
    landing.deliver("second", [document(number) | {"journal": "A"} for number in [*range(18), 30]])
    landing.ingest()
    late = [abstract(30) | {"journal": "a"}, abstract(17) | {"journal": "B"}]
    landing.deliver("third", [document(18) | {"journal": "A"}, document(19) | {"journal": "B"}], late)
    assert landing.ingest()["pass"] == "incremental"
    assert landing.links() == pairs([*range(17), 18, 30])
    with pytest.raises(UsageError, match="made with --group-by journal"):
        landing.ingest(group_by="year")


def test_small_segments_are_joined_and_nothing_else_is_left(landing, monkeypatch):
    monkeypatch.setattr(sides, "_MOST_SMALL_SEGMENTS", 1)
    for number in (60, 61):
        landing.deliver(f"day{number}", [document(number)], [abstract(number)])
        landing.ingest()
    store = Store.open(landing.store)
    assert sorted(store.manifest()["segments"].values()) == ["abstract", "abstract", "document", "document"]
    assert store.listing() - files_of(store.manifest()) == {"manifests/00000003.json", "manifests/00000003.reported"}
    assert state_of(landing.store)[1] == pairs([*range(30), 60, 61])


def test_growth_leads_to_a_full_pass(landing):
    landing.deliver("second", map(document, range(40, 51)))
    assert landing.ingest(rebuild_after=0.25)["pass"] == "full"
    assert landing.changes() == [("added", "d50", "a50")]


def test_bad_input_leaves_the_store_as_it_was(landing):
    before = contents(landing.store)
    landing.deliver("second", [document(60), document(61) | {"id": "d60"}])
    with pytest.raises(InputError, match="id occurs more than once"):
        landing.ingest(strict=True)
    with pytest.raises(InputError, match="does not exist"):
        landing.ingest(documents=str(landing.folder / "misspelt"))
    with pytest.raises(InputError, match="document=ID"):
        landing.ingest(delete=["d1"])
    assert contents(landing.store) == before


def test_a_store_of_the_first_format_still_opens(tmp_path, capsys):
    store = shutil.copytree(Path(__file__).with_name("store_format_1"), tmp_path / "store")
    late = write_jsonl(tmp_path / "late.jsonl", [abstract(5)])
    assert cli.main(["ingest", str(store), "--abstracts", late, "-o", str(tmp_path / "out")]) == 0
    assert "Matches: 6 (1 added, 0 removed)" in capsys.readouterr().out
    assert links_in(tmp_path / "out") == pairs(range(6))
    assert json.loads((tmp_path / "out" / "run.json").read_text())["settings"]["min_confidence"] == 0.6


@needs_corpora
@pytest.mark.parametrize("rebuild_after", [0.25, 1000])
def test_five_batches_of_scisummnet_end_with_the_links_of_one_match(tmp_path, rebuild_after):
    landing, rows = Landing(tmp_path), pq.read_table(SHARED / "pairs" / "scisummnet.parquet").to_pylist()
    rng = random.Random(0)
    days = [rng.sample(range(5), 2) for _ in rows]
    for day in range(5):
        delivered = (
            [{"id": str(at), "text": row[column]} for at, row in enumerate(rows) if days[at][side] == day]
            for side, column in enumerate(("body", "abstract"))
        )
        landing.deliver(f"day{day}", *delivered)
        landing.ingest(rebuild_after=rebuild_after)
    expected, found = links_in(match(landing)), landing.links()
    print(f"{len(found & expected)} of {len(expected)} links, and {len(found - expected)} others")
    assert len(found & expected) >= 0.99 * max(len(expected), len(found)) > 600


def test_a_late_version_joins_its_work_and_changes_no_link(landing):
    landing.deliver("second", [document(3) | {"id": "d3-again"}], [{"id": "a4-cut", "text": abstract(4)["text"][:250]}])
    assert landing.ingest()["pass"] == "incremental"
    assert landing.changes() == []
    others = {
        row["document_id"]: row["other_document_ids"] + row["other_abstract_ids"] for row in landing.table("matches")
    }
    assert {name: ids for name, ids in others.items() if ids} == {"d3": ["d3-again"], "d4": ["a4-cut"]}


def test_a_linked_document_takes_a_late_second_summary(landing):
    landing.ingest(many_abstracts=True)
    landing.deliver("second", [], [{"id": "digest", "text": " ".join(document(5)["text"].split()[120:160])}])
    assert landing.ingest()["pass"] == "incremental"
    assert landing.changes() == [("added", "d5", "digest")]


def test_groups_of_one_link_no_strangers_as_they_arrive(tmp_path):
    landing = Landing(tmp_path)
    for name, numbers in (("first", range(40)), ("second", range(40, 50))):
        documents = [document(number) | {"box": number} for number in numbers]
        abstracts = [abstract(number if number % 2 else number + 100) | {"box": number} for number in numbers]
        landing.deliver(name, documents, abstracts)
        run = landing.ingest(group_by="box")
    assert (run["pass"], landing.links()) == ("incremental", pairs(range(1, 50, 2)))


def test_incremental_passes_count_each_document_once(landing):
    for number in (50, 51):
        landing.deliver(str(number), [document(number)], [abstract(number)])
        landing.ingest(rebuild_after=9)
    store = Store.open(landing.store)
    shards = of_kind(Cache(store, store.manifest()["cache"]["tag"]).load(), FrequencyShard)
    texts = [text.split() for name, text in state_of(landing.store)[0].items() if name.startswith("d")]
    counted = [shard.counts.get()["documents"].to_numpy().sum() for shard in shards if shard.kind == "stems"]
    assert sum(counted) == sum(len(set(words)) for words in texts)
