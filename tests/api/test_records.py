"""Records with fields go in, and tables that can be used come out."""

import datetime
import json
import re
import uuid
from pathlib import Path

import apache_beam as beam
import numpy as np
import pandas as pd
import polars as pl
import pytest
from apache_beam.testing.util import assert_that, equal_to

import keymatch
from keymatch import beam as km
from keymatch.cli import main
from keymatch.schemas.settings.keep import KeepSettings, output_name
from support import records, rows_of, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::keymatch.RejectsWarning")

GOLD = sorted((row["document_id"], row["abstract_id"]) for row in records("gold.jsonl"))
DOCUMENTS = [row | {"title": f"On {row['id']}", "Shelf Mark": f"s/{row['id']}"} for row in records("documents.jsonl")]
ABSTRACTS = [row | {"Source": f"j/{row['id']}", "tags": [row["id"], "x"]} for row in records("abstracts.jsonl")]
TEXT_OF = {row["id"]: row["text"] for row in DOCUMENTS + ABSTRACTS}
BODIES, SUMMARIES = ([TEXT_OF[pair[side]] for pair in GOLD] for side in (0, 1))


def data_of(page):
    text = Path(page).read_text(encoding="utf-8")
    return json.JSONDecoder().raw_decode(text, re.search(r'\{"view"', text).start())[0]


def test_each_row_has_the_details_of_its_own_records(tmp_path):
    (tmp_path / "in").mkdir()
    files = {row["id"]: write_jsonl(tmp_path / "in" / f"{row['id']}.jsonl", [row]) for row in DOCUMENTS}
    abstracts, output = write_jsonl(tmp_path / "abstracts.jsonl", ABSTRACTS), str(tmp_path / "out")
    (stray,) = {row["id"] for row in ABSTRACTS} - {abstract for _, abstract in GOLD}
    claims = [{"document_id": GOLD[0][0], "abstract_id": stray}, {"document_id": "gone", "abstract_id": GOLD[1][1]}]
    links = write_jsonl(tmp_path / "links.jsonl", [*claims, {"document_id": GOLD[2][0], "abstract_id": GOLD[2][1]}])
    keep = ["--keep", "shelf mark", "--keep", "abstract=Source", "--keep", "abstract=tags"]
    assert main(["audit", str(tmp_path / "in"), abstracts, "--links", links, "-o", output, "-q", *keep]) == 0
    for table in ("matches", "unmatched", "audit"):
        rows = rows_of(output, table)
        assert rows
        for row in rows:
            if table == "unmatched":
                ends = (row["id"], row["best_candidate_id"])[:: 1 if row["side"] == "document" else -1]
            else:
                ends = row["document_id"], row["abstract_id"]
            document, abstract = (name if name in TEXT_OF else None for name in ends)
            expected = {
                "document_title": document and f"On {document}",
                "document_source": files.get(document),
                "document_shelf_mark": document and f"s/{document}",
                "abstract_title": None,
                "abstract_source": abstract and abstracts,
                "abstract_shelf_mark": None,
                "abstract_kept_source": abstract and f"j/{abstract}",
                "abstract_tags": abstract and f"{abstract}; x",
            }
            assert {name: row[name] for name in row if re.match("(document|abstract)_(?!id)", name)} == expected


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("Publication Year", "publication_year"),
        ("PublicationYear", "publication_year"),
        ("dc.date.issued[en]", "dc_date_issued_en"),
        ("Author(s) ID", "author_s_id"),
        ("DOI", "doi"),
        ("Année", "année"),
        ("Title", "kept_title"),
    ],
)
def test_kept_columns_are_named_in_snake_case(column, name):
    assert output_name(column) == name


def test_keep_refuses_what_it_cannot_deliver():
    assert KeepSettings(keep=("a=b", "documents=c", "C")).columns_of("document") == ("a=b", "c")
    with pytest.raises(keymatch.UsageError, match="would both become document_a_b"):
        KeepSettings(keep=("a.b", "a b"))
    with pytest.raises(keymatch.InputError, match="keep: no document or abstract has a column 'shelf'"):
        keymatch.match(DOCUMENTS, ABSTRACTS, keep="shelf")
    with pytest.raises(keymatch.InputError, match="no document has a column 'tags'"):
        keymatch.match(DOCUMENTS, ABSTRACTS, keep="document=tags")
    blank = keymatch.match([row | {"note": None} for row in DOCUMENTS], ABSTRACTS, keep="note")
    assert blank["document_note"].null_count == len(GOLD)


@pytest.mark.parametrize(
    "id_of",
    [lambda n: 100 - n, lambda n: 2**62 + n, lambda n: uuid.UUID(int=n), lambda n: datetime.date(2020, 1, 1 + n)],
)
def test_ids_keep_their_type(id_of):
    ids = list(map(id_of, range(len(GOLD))))
    documents, abstracts = dict(zip(ids, BODIES, strict=True)), dict(zip(ids[1:], SUMMARIES[1:], strict=True))
    copy = id_of(20)
    tables = keymatch.tables_of(keymatch.match(documents | {copy: BODIES[1]}, abstracts))
    works = [{row["document_id"], *row["other_document_ids"]} for row in tables["matches"].to_pylist()]
    assert sorted(map(sorted, works)) == sorted([sorted([ids[1], copy]), *([one] for one in ids[2:])])
    assert set(tables["matches"]["abstract_id"].to_pylist()) == set(ids[1:])
    assert ids[0] in tables["unmatched"]["id"].to_pylist()
    assert set(tables["edges"]["document_id"].to_pylist()) <= {*ids, copy}
    assert keymatch.concepts(documents, top=1)["document_id"].to_pylist() == ids


@pytest.mark.parametrize("options", [[], ["--direct_num_workers=2"]])
def test_a_result_merges_with_the_frames_that_it_came_from(options):
    documents = pd.DataFrame({"id": range(50, 50 + len(GOLD)), "text": BODIES, "pages": np.arange(len(GOLD)) / 2})
    abstracts = pl.DataFrame({"id": [name for _, name in GOLD], "text": SUMMARIES})[1:]
    matches = keymatch.match(documents.set_index("id"), abstracts, keep="pages", beam_options=options)
    merged = matches.to_pandas().merge(documents, left_on="document_id", right_on="id")
    assert list(merged["abstract_id"]) == list(abstracts["id"])
    assert list(merged["document_pages"]) == list(merged["pages"])
    assert (set(merged["document_source"]), set(merged["abstract_source"])) == ({"<documents>"}, {"<abstracts>"})
    assert keymatch.tables_of(matches)["unmatched"]["id"].to_pylist() == ["50"]


@pytest.mark.parametrize("ids", [range(10, 0, -1), [7, 7, None, 3, 3, 3, 1, None, 2, 0], None])
@pytest.mark.parametrize("options", [[], ["--direct_num_workers=2"]])
def test_audit_of_a_frame_has_one_row_for_each_row(ids, options):
    bodies, abstracts = list(BODIES), list(SUMMARIES)
    abstracts[:2] = abstracts[1], abstracts[0]
    abstracts[2:6], bodies[5:7] = [None, "", " ", None], [None, None]
    frame = pd.DataFrame({"text": bodies, "abstract": abstracts, "n": range(10)})
    # A row's own fields must not vouch for its abstract.
    frame = frame.assign(doi=[f"10.1000/{n}" for n in range(10)], authors=[[f"Name{n}, A."] for n in range(10)])
    given = [f"10.1000/{n}" for n in range(10)]
    if ids:
        frame["id"] = pd.array(given := list(ids), "Int64")
    audit = keymatch.audit(frame, keep="document=n", beam_options=options).to_pydict()
    assert audit["document_id"] == audit["abstract_id"] == given
    assert audit["document_n"] == list(range(10))
    assert audit["verdict"] == ["wrong"] * 2 + ["unchecked"] * 5 + ["confirmed"] * 3
    assert audit["suggested_abstract_id"][:2] == given[1::-1]


def test_audit_keeps_the_type_of_a_claimed_id_that_is_not_there():
    audit = keymatch.audit(dict(enumerate(BODIES)), dict(enumerate(SUMMARIES)), links=[(0, 0), (1, 99)])
    assert audit["abstract_id"].to_pylist() == [0, 99]


@pytest.mark.parametrize(
    "authors",
    [
        ["Lee, Ann", "Bo Ng"],
        ("Lee, Ann", "Bo Ng"),
        np.array(["Lee, Ann", "Bo Ng"]),
        [{"family": "Lee", "given": "Ann"}, {"name": "Bo Ng"}],
    ],
)
def test_fields_in_memory_may_be_of_mixed_types(authors):
    frame = pd.DataFrame({"text": BODIES[:3], "authors": [authors, "X Y", pd.NA], "year": [2020, "n.d.", None]})
    matches = keymatch.match(frame, SUMMARIES, keep=["authors", "year"])
    assert matches["document_authors"].to_pylist() == [["Lee, Ann", "Bo Ng"], ["X Y"], None]
    assert matches["document_year"].to_pylist() == ["2020", "n.d.", None]


def test_a_title_makes_a_record_except_where_the_job_needs_a_text():
    titles = [{"id": f"t{n}", "title": f"Volume {n}"} for n in range(20)]
    tables = keymatch.tables_of(keymatch.match(DOCUMENTS, ABSTRACTS + titles))
    assert (len(tables["rejects"]), tables.run["counts"]["abstracts"]) == (0, len(ABSTRACTS) + 20)
    rejects = keymatch.tables_of(keymatch.summarize(DOCUMENTS + titles))["rejects"]
    assert rejects["reason"].to_pylist() == ["no text, only a title"] * 20
    with pytest.raises(keymatch.InputError, match="no column 'text'"):
        keymatch.concepts(titles)


@pytest.mark.parametrize("piped", [False, True])
def test_report_shows_texts_that_were_in_memory(piped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = keymatch.match(dict(enumerate(BODIES)), SUMMARIES, output="out" if piped else None)
    page = keymatch.report(result, only=[3])
    assert Path(page).resolve() == tmp_path / ("out/report.html" if piped else "report.html")
    data = data_of(page)
    assert (data["notices"], data["command"], data["items"][0][0]["document_id"]) == ([], None, "3")
    assert max(SUMMARIES[3].split(), key=len) in json.dumps(data["items"][0][0]["shown"], ensure_ascii=False)


@pytest.mark.parametrize(
    ("call", "view"),
    [
        (lambda: keymatch.audit({"text": BODIES, "abstract": SUMMARIES}), "review"),
        (lambda: keymatch.concepts(BODIES), "concepts"),
        (lambda: keymatch.summarize(BODIES[0]), "sentences"),
        (lambda: keymatch.subtopics(["crane"], records("subtopics/documents.jsonl")), "subtopics"),
    ],
)
def test_every_function_has_a_report(call, view, tmp_path):
    data = data_of(keymatch.report(call(), tmp_path / "page.html"))
    assert (data["view"], data["notices"]) == (view, [])
    assert data["items"]


def test_report_notices_a_changed_field(tmp_path):
    documents = write_jsonl(tmp_path / "documents.jsonl", DOCUMENTS)
    keymatch.match(documents, write_jsonl(tmp_path / "abstracts.jsonl", ABSTRACTS), output=tmp_path / "out")
    write_jsonl(tmp_path / "documents.jsonl", [row | {"unread": 1} for row in DOCUMENTS[::-1]])
    keymatch.report(tmp_path / "out")
    write_jsonl(tmp_path / "documents.jsonl", [DOCUMENTS[0] | {"year": 2001}, *DOCUMENTS[1:]])
    with pytest.raises(keymatch.InputError, match="have changed since the run"):
        keymatch.report(tmp_path / "out")


def test_transforms_pass_kept_fields_through(tmp_path):
    workspace, keep = km.Workspace.of(str(tmp_path)), ["document=Shelf Mark", "abstract=tags"]
    with beam.Pipeline(km.LocalRunner()) as pipeline:
        sides = {
            "documents": pipeline | "Documents" >> beam.Create(DOCUMENTS),
            "abstracts": pipeline | "Abstracts" >> beam.Create(ABSTRACTS),
        }
        rows = sides | km.ToCorpus(workspace, keep=keep) | km.Match(workspace) | km.ToRows("matches")
        kept = rows | beam.Map(lambda row: (row["document_title"], row["document_shelf_mark"], row["abstract_tags"]))
        assert_that(kept, equal_to([(f"On {one}", f"s/{one}", f"{other}; x") for one, other in GOLD]))


def test_transforms_refuse_windowed_and_unbounded_input(tmp_path):
    pipeline, to_corpus = beam.Pipeline(km.LocalRunner()), km.ToCorpus(km.Workspace.of(str(tmp_path)))
    windowed = pipeline | beam.Create(DOCUMENTS) | beam.WindowInto(beam.window.FixedWindows(60))
    with pytest.raises(keymatch.UsageError, match="all documents at once, and these are windowed"):
        windowed | "Windowed" >> to_corpus
    windowed | "Whole" >> beam.WindowInto(beam.window.GlobalWindows()) | "Mended" >> to_corpus
    with pytest.raises(keymatch.UsageError, match="unbounded"):
        beam.PCollection(pipeline, is_bounded=False) | "Unbounded" >> to_corpus


def test_a_catalogue_in_memory_is_read_like_its_file():
    def index_of(text):
        words = text.split()
        return {word: [place for place, other in enumerate(words) if other == word] for word in words}

    works = [
        {"DOI": f"10.1000/{n}" if n else None, "PMID": 900 + n, "abstract_inverted_index": index_of(text)}
        for n, text in enumerate(SUMMARIES)
    ]
    assert keymatch.match(BODIES, works)["abstract_id"].to_pylist() == list(range(900, 910))
    without_ids = keymatch.match(BODIES, pd.DataFrame(works).drop(columns="PMID"))
    assert without_ids["abstract_id"].equals(without_ids["document_id"])
    assert len(without_ids) == len(works)
