"""Versions of one work, reprints of an abstract, and several summaries of one document."""

import itertools

import numpy as np
import pytest
from synthetic import edited, make_subject

import keymatch
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.sketches import resemblances, sketch_texts
from support import ROOT, records, tokens_of

CASES = ROOT / "tests/matching/cases"
DOCUMENTS, ABSTRACTS = make_subject(80, seed=5, document_words=500)
NAME = "0007"


def match(documents=DOCUMENTS, abstracts=ABSTRACTS, **settings):
    """The links by abstract, and the unmatched by id."""
    tables = keymatch.tables_of(keymatch.match(documents, abstracts, language="en", **settings))
    return (
        {row[key]: row for row in tables[name].to_pylist()}
        for name, key in (("matches", "abstract_id"), ("unmatched", "id"))
    )


def without(texts, *names):
    return {name: text for name, text in texts.items() if name not in names}


def test_a_sketch_estimates_the_share_of_common_pairs():
    texts = [edited(DOCUMENTS[NAME], share, 0) for share in (0, 0.1, 0.3, 0.6)] + [DOCUMENTS["0001"], ABSTRACTS[NAME]]
    content = ContentTokens.of(tokens_of(*texts))[0]
    sketches = sketch_texts(content.offsets, content.words, content.stem_keys)[1]
    pairs = [set(itertools.pairwise(text.replace(".", "").split())) for text in texts]
    expected = [len(pairs[0] & other) / len(pairs[0] | other) for other in pairs]
    assert resemblances(sketches, np.zeros(len(texts)), np.arange(len(texts))) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("share", [0, 0.05, 0.2])
@pytest.mark.parametrize(("documents", "abstracts"), [(1, 0), (2, 0), (0, 2), (2, 2), (12, 0)])
def test_versions_give_one_sure_link(documents, abstracts, share):
    more = [
        {f"{side}{number}": edited(texts[NAME], share, number) for number in range(count)}
        for side, texts, count in (("d", DOCUMENTS, documents), ("a", ABSTRACTS, abstracts))
    ]
    links, unmatched = match(DOCUMENTS | more[0], ABSTRACTS | more[1])
    (link,) = (row for row in links.values() if row["document_id"] in (NAME, *more[0]))
    assert len(links) == 80 and link["confidence"] >= 0.99
    assert sorted([link["document_id"], *link["other_document_ids"]]) == sorted([NAME, *more[0]])
    assert sorted([link["abstract_id"], *link["other_abstract_ids"]]) == sorted([NAME, *more[1]])
    assert {row["reason"] for row in unmatched.values()} == {"other_version"}


def test_the_fullest_version_is_named():
    links, _ = match({"0": DOCUMENTS[NAME][:2500]} | DOCUMENTS, {"0": ABSTRACTS[NAME][:250]} | ABSTRACTS)
    assert (links[NAME]["document_id"], links[NAME]["other_document_ids"], links[NAME]["other_abstract_ids"]) == (
        NAME,
        ["0"],
        ["0"],
    )


def test_siblings_that_share_most_of_their_text_stay_apart():
    methods = DOCUMENTS["0001"] + " " + DOCUMENTS["0002"] + " " + DOCUMENTS["0003"]
    siblings = {name: f"{DOCUMENTS[name]} {methods}" for name in ("0004", "0005")}
    links, _ = match(without(DOCUMENTS, "0001", "0002", "0003") | siblings, without(ABSTRACTS, "0001", "0002", "0003"))
    assert [(links[name]["document_id"], links[name]["other_document_ids"]) for name in siblings] == [
        ("0004", []),
        ("0005", []),
    ]


def test_with_complete_and_equal_sides_like_texts_each_get_a_partner():
    more = [{"twin": edited(texts[NAME], 0.05, 0)} for texts in (DOCUMENTS, ABSTRACTS)]
    links, unmatched = match(DOCUMENTS | more[0], ABSTRACTS | more[1], complete=True)
    assert len(links) == 81 and not unmatched
    links, unmatched = match(DOCUMENTS | more[0], ABSTRACTS, complete=True)
    assert len(links) == 80 and [row["reason"] for row in unmatched.values()] == ["other_version"]


def test_records_made_from_one_template_stay_apart():
    random = np.random.default_rng(0)
    facts = {
        f"{number}": [f"{word}{random.integers(10**6)}" for word in ("Mount", "Lake", "Port")] for number in range(40)
    }
    documents = {
        name: f"{DOCUMENTS[NAME][:900]} {' '.join(own)}. {DOCUMENTS[NAME][900:1500]} {own[0]}"
        for name, own in facts.items()
    }
    abstracts = {name: f"{own[0]} {ABSTRACTS[NAME][:200]} {own[1]} {own[2]}" for name, own in facts.items()}
    links, _ = match(documents, abstracts)
    assert {name: (row["document_id"], row["other_document_ids"]) for name, row in links.items()} == {
        name: (name, []) for name in facts
    }


def test_pins_choose_the_version_and_can_part_versions():
    documents, abstracts = DOCUMENTS | {"copy": DOCUMENTS[NAME]}, ABSTRACTS | {"twin": ABSTRACTS[NAME]}
    links, _ = match(documents, abstracts, pinned=[("copy", NAME)])
    assert (links[NAME]["document_id"], links[NAME]["other_document_ids"], len(links)) == ("copy", [NAME], 80)
    links, _ = match(documents, abstracts, pinned=[("copy", NAME), (NAME, "twin")])
    assert (links[NAME]["document_id"], links["twin"]["document_id"]) == ("copy", NAME)


def test_a_forbidden_pair_does_not_return_through_a_copy():
    links, _ = match(DOCUMENTS | {"copy": DOCUMENTS[NAME]}, forbidden=[("copy", NAME)])
    assert NAME not in links


@pytest.mark.parametrize("text", ["No abstract available.", "[Abstract not available]", "N/A", "Pas de résumé", "-"])
def test_a_placeholder_matches_nothing(text):
    documents = DOCUMENTS | {"lone": f"{text} The abstract is available, as is the résumé. {text}"}
    links, unmatched = match(documents, ABSTRACTS | {"none": text}, complete=True)
    assert len(links) == 80 and unmatched["none"]["reason"] == "boilerplate"


REPRINTS = {
    "erratum": f"Erratum: {DOCUMENTS[NAME][:60]}\n\nIt should read as follows. {ABSTRACTS[NAME]}",
    "one sentence": f"Journal of Bogs 12\nCorrection to: {DOCUMENTS[NAME][:60]}\n\n{ABSTRACTS[NAME][:160]}",
    "unheaded note": f"{DOCUMENTS['0001'][:180]} {ABSTRACTS[NAME]}",
    "list": "\n\n".join(ABSTRACTS[f"{number:04}"] for number in range(7, 27)),
    "list of others": "\n\n".join(np.insert([*make_subject(10, seed=6)[1].values()], 5, "X").tolist()).replace(
        "X", ABSTRACTS[NAME]
    ),
}


@pytest.mark.parametrize("kind", REPRINTS)
def test_a_reprint_loses_to_the_paper_and_is_no_link_without_it(kind):
    for paper in (DOCUMENTS[NAME], f"{ABSTRACTS[NAME]}\n\n{DOCUMENTS[NAME]}"):
        links, unmatched = match(DOCUMENTS | {NAME: paper, "reprint": REPRINTS[kind]})
        assert all(row["document_id"] == name for name, row in links.items()) and len(links) == 80
        assert links[NAME]["confidence"] >= 0.99 and not links[NAME]["other_document_ids"]
    links, unmatched = match(without(DOCUMENTS, NAME) | {"reprint": REPRINTS[kind]})
    assert len(links) == 79 and unmatched[NAME]["reason"] == unmatched["reprint"]["reason"] == "reprint"


def test_the_paper_beats_its_erratum_among_a_handful():
    case = CASES / "erratum-for-paper"
    links, unmatched = match(case / "documents_both.csv", case / "abstracts.csv")
    assert [row["document_id"] for row in links.values()] == list(links) and len(links) == 6
    assert unmatched["peat-erratum"]["reason"] == "reprint"


def test_an_erratum_gets_its_own_abstract():
    note = f"Erratum: {DOCUMENTS[NAME][:700]}"
    links, _ = match(DOCUMENTS | {NAME: note}, ABSTRACTS | {NAME: f"In the original article, {note[100:300]}"})
    assert links[NAME]["document_id"] == NAME


@pytest.mark.parametrize("covered", [3, 20, 80])
def test_a_cover_notice_stored_as_an_abstract_is_no_link(covered):
    cover = make_subject(1, seed=7, prefix="z")[1]["z0000"]
    documents = DOCUMENTS | {
        name: f"{cover}\n\n{DOCUMENTS[name]}" for name in [NAME, *without(DOCUMENTS, NAME)][:covered]
    }
    links, _ = match(documents, ABSTRACTS | {NAME: cover})
    assert list(links) == list(without(ABSTRACTS, NAME))
    rows = keymatch.audit(documents, ABSTRACTS | {NAME: cover}, language="en").to_pylist()
    assert [(row["abstract_id"], row["verdict"], row["flags"]) for row in rows if row["verdict"] != "confirmed"] == [
        (NAME, "wrong", ["boilerplate"])
    ]


def test_a_cover_notice_is_found_on_documents_in_another_language():
    cover = records("abstracts.jsonl")[4]["text"] + " " + records("abstracts.jsonl")[7]["text"]
    documents = [{"id": name, "text": f"{cover}\n\n{text}", "lang": "fr"} for name, text in DOCUMENTS.items()]
    abstracts = [{"id": name, "text": text, "lang": "fr"} for name, text in without(ABSTRACTS, NAME).items()]
    rows = keymatch.audit(documents, [*abstracts, {"id": NAME, "text": cover, "lang": "en"}]).to_pylist()
    assert [(row["abstract_id"], row["flags"]) for row in rows if row["verdict"] != "confirmed"] == [
        (NAME, ["boilerplate"])
    ]


@pytest.mark.parametrize("kind", ["same text", "own abstract first", "extract"])
def test_collections_whose_true_pairs_are_reprints(kind):
    documents, abstracts = {
        "same text": (ABSTRACTS, ABSTRACTS),
        "own abstract first": ({name: f"{ABSTRACTS[name]} {text}" for name, text in DOCUMENTS.items()}, ABSTRACTS),
        "extract": (DOCUMENTS, {name: ". ".join(text.split(". ")[20:23]) for name, text in DOCUMENTS.items()}),
    }[kind]
    links, _ = match(documents, abstracts)
    assert [row["document_id"] for row in links.values()] == list(DOCUMENTS)


def test_a_document_may_take_several_summaries():
    thirds = {
        f"{name}-{part}": ". ".join(text.split(". ")[2 * part : 2 * part + 2])
        for name, text in ABSTRACTS.items()
        for part in range(3)
    }
    documents = dict(list(DOCUMENTS.items())[:60])
    links, _ = match(documents, thirds, many_abstracts=True)
    right = [name for name, row in links.items() if row["document_id"] == name[:4]]
    assert len(right) >= 175 and len(links) - len(right) <= 3
    assert len(next(match(documents, thirds))) <= 60
    pins = [("0001", "0070-0"), ("0001", "0071-0")]
    links, _ = match(documents, thirds, many_abstracts=True, pinned=pins)
    assert {links[name]["document_id"] for name in ("0070-0", "0071-0", "0001-0")} == {"0001"}


def test_a_run_that_links_nothing_says_what_the_evidence_suggests():
    def diagnosis(*inputs, **settings):
        return keymatch.tables_of(keymatch.match(*inputs, **settings)).run["diagnosis"]

    papers, abstracts = records("documents.jsonl"), records("abstracts.jsonl")
    german = [
        "Die Untersuchung zeigt, dass sich der Wasserstand in den Mooren nach dem Bau der Dämme deutlich erhöht hat.",
        "Wir haben die Glocken von zwanzig Kirchen geprüft und dabei in vielen von ihnen feine Risse gefunden.",
    ]
    assert diagnosis(papers, abstracts) is None
    assert "language en and the abstracts in de" in diagnosis(papers, german)
    assert "placeholders" in diagnosis(papers, ["No abstract available"] * 5)
    grouped = [
        [row | {"journal": name} for row in side]
        for side, name in ((papers, "J. Nat."), (abstracts, "Journal of Nature"))
    ]
    assert "different groups" in diagnosis(*grouped, group_by="journal")
