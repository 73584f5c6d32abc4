"""What `audit` says of each claim."""

import pyarrow as pa
import pytest
from synthetic import edited, make_subject

import keymatch
from keymatch.algorithms.matching.identifiers import find_ids
from keymatch.cli import main
from support import ROOT, records, rows_of, without_sources, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::keymatch.RejectsWarning")

CASES = ROOT / "tests/matching/cases"
DOCUMENTS, ABSTRACTS = make_subject(100, seed=8)


def audit(documents=DOCUMENTS, abstracts=ABSTRACTS, **settings):
    return keymatch.audit(documents, abstracts, **{"language": "en"} | settings).to_pylist()


def faults(rows, *columns):
    return {
        tuple(row[name] for name in ("document_id", "abstract_id", "verdict", *columns))
        for row in rows
        if row["verdict"] != "confirmed"
    }


@pytest.mark.parametrize("repeats_documents", [False, True])
def test_three_summaries_of_an_article_are_each_confirmed(repeats_documents):
    thirds = {
        f"{name}-{part}": ". ".join(text.split(". ")[2 * part : 2 * part + 2])
        for name, text in ABSTRACTS.items()
        for part in range(3)
    }
    thirds["0001-0"], thirds["0002-0"] = thirds["0002-0"], thirds["0001-0"]
    if repeats_documents:
        rows = audit({name: DOCUMENTS[name[:4]] for name in thirds}, thirds)
    else:
        rows = audit(DOCUMENTS, thirds, links=[(name[:4], name) for name in thirds])
    assert [row["abstract_id"] for row in rows if row["verdict"] == "wrong"] == ["0001-0", "0002-0"]
    assert sum(row["verdict"] == "confirmed" for row in rows) >= 295


def test_each_version_of_a_paper_is_confirmed():
    documents = DOCUMENTS | {f"v{number}": edited(DOCUMENTS["0003"], 0.1, number) for number in (1, 2)}
    rows = audit(documents, links=[(name, name if name in ABSTRACTS else "0003") for name in documents])
    assert len(rows) == 102 and not faults(rows)


def test_a_wrong_claim_is_found_although_both_true_partners_are_missing():
    documents, abstracts = (dict(list(side.items())[:99]) for side in (DOCUMENTS, ABSTRACTS))
    assert faults(audit(documents, abstracts | {"0005": ABSTRACTS["0099"]})) == {("0005", "0005", "wrong")}


def test_dois_are_equal_in_any_spelling_and_written_as_given():
    rows = audit(CASES / "doi-spelling/documents.csv", CASES / "doi-spelling/abstracts.csv")
    assert faults(rows, "suggested_abstract_id") == {
        ("10.5555/Jx.SALT", "10.5555/jx.salt", "wrong", "10.5555/jx.sleep"),
        ("10.5555/Jx.SLEEP", "10.5555/jx.sleep", "wrong", "10.5555/jx.salt"),
    }
    assert (len(rows), rows[-1]["abstract_id"]) == (6, "https://doi.org/10.5555/Jx.YEAST")


def test_another_spelling_counts_only_where_it_names_one_id():
    ids = pa.array(["10.1/A(1)", "Key", "key", "PMC7"])
    wanted = [
        "doi:10.1/a(1)",
        "DOI: 10.1/A(1)",
        "http://dx.doi.org/10.1%2Fa%281%29",
        " pmc7",
        "key",
        "KEY",
        "doi:PMC7",
        None,
    ]
    assert find_ids(pa.array(wanted), ids).tolist() == [0, 0, 0, 3, 2, -1, -1, -1]


def test_an_erratum_in_the_papers_place_is_doubtful():
    rows = audit(CASES / "erratum-for-paper/documents_replaced.csv", CASES / "erratum-for-paper/abstracts.csv")
    assert faults(rows, "reason") == {("peat", "peat", "doubtful", "reprint")}


def test_a_cover_notice_is_wrong_and_flagged():
    rows = audit(CASES / "cover-page-as-abstract/documents.csv", CASES / "cover-page-as-abstract/abstracts.csv")
    assert faults(rows) == {("bells", "bells", "wrong")}
    assert [row["flags"] for row in rows if row["flags"]] == [["boilerplate"]]


def test_every_id_and_every_empty_summary_has_a_row(tmp_path, capsys):
    documents = DOCUMENTS | {"0001": ""}
    abstracts = ABSTRACTS | dict.fromkeys(list(ABSTRACTS)[70:], " ") | {"blank": ""}
    abstracts["moved"] = abstracts.pop("0002")
    inputs = [
        write_jsonl(tmp_path / f"{name}.jsonl", [{"id": key, "text": text} for key, text in side.items()])
        for name, side in (("documents", documents), ("abstracts", abstracts))
    ]
    assert main(["audit", *inputs, "-o", str(tmp_path / "out"), "--language", "en"]) == 0
    rows = rows_of(tmp_path / "out", "audit")
    assert faults(rows, "reason", "suggested_abstract_id") == {
        ("0001", "0001", "unchecked", "empty_document", None),
        ("0002", None, "unchecked", "no_abstract", "moved"),
        (None, "moved", "unchecked", "no_document", None),
        (None, "blank", "unchecked", "empty_abstract", None),
        *((name, name, "unchecked", "empty_abstract", None) for name in list(ABSTRACTS)[70:]),
    }
    summary = capsys.readouterr().out
    assert "68 confirmed, 0 doubtful, 0 wrong, 34 unchecked" in summary and "31 with an empty abstract" in summary
    assert without_sources(audit(documents, abstracts)) == without_sources(rows)
    assert main(["report", str(tmp_path / "out")]) == 0


def test_a_claim_that_names_an_unknown_id_has_a_row():
    links = [("0001", "0001"), ("0002", "gone"), ("lost", "0003")]
    rows = audit(abstracts=ABSTRACTS | {"0004": ""}, links=links)
    assert len(rows) == 4
    assert faults(rows, "reason") == {
        ("0002", "gone", "unchecked", "no_abstract"),
        ("lost", "0003", "unchecked", "no_document"),
        (None, "0004", "unchecked", "empty_abstract"),
    }


def test_flags_mark_faulty_summaries():
    texts = {row["id"]: row["text"] for name in ("documents.jsonl", "abstracts.jsonl") for row in records(name)}
    documents = {row["document_id"]: texts[row["document_id"]] for row in records("gold.jsonl")}
    abstracts = {row["document_id"]: texts[row["abstract_id"]] for row in records("gold.jsonl")}
    abstracts |= {
        "paper-01": abstracts["paper-01"][:150] + "…",
        "paper-02": abstracts["paper-02"][:-12].rstrip(" ,."),
        "paper-03": "Abstract not available.",
        "paper-04": documents["paper-04"],
        "paper-07": abstracts["paper-07"].split(". ")[0],
    }
    assert {row["document_id"]: row["flags"] for row in audit(documents, abstracts) if row["flags"]} == {
        "paper-01": ["cut_off"],
        "paper-02": ["cut_off"],
        "paper-03": ["boilerplate"],
        "paper-04": ["whole_document"],
    }
