"""Titles, authors, years and DOIs as evidence."""

import csv

import numpy as np
import pyarrow as pa
import pytest
from synthetic import make_subject

import keymatch
from keymatch.algorithms.matching.fields.names import names_in, parse_names, shared_names
from keymatch.algorithms.matching.fields.titles import Letters, covered
from keymatch.algorithms.text.transliteration import plain_words
from support import SHARED, needs_corpora, rows_of, write_jsonl

DOCUMENTS, ABSTRACTS = make_subject(60, seed=3)
TITLE = "Tidal mills on the Breton coast and their medieval dams"
OTHERS = [
    {"id": f"x{name}", "title": " ".join(text.replace(".", "").split()[:8]), "authors": f"A. {text.split()[9]}"}
    for name, text in ABSTRACTS.items()
]


def links_of(documents, abstracts, others=OTHERS[:20], **settings):
    rows = keymatch.match([*documents, *others], [*abstracts, *others], language="en", **settings).to_pylist()
    return {(row["document_id"], row["abstract_id"]): row for row in rows if not row["document_id"].startswith("x")}


def record(name, **fields):
    return dict.fromkeys(("text", "title", "authors", "year", "doi")) | {"id": name} | fields


def test_words_are_spelt_in_plain_letters():
    words = plain_words(pa.array(["Über-größe: É 2", None, "Москва", "深度 学习"]))
    assert words.to_pylist() == [["uber", "grosse", "e", "2"], [], ["moskva"], ["shen", "du", "xue", "xi"]]


def test_the_covered_share_is_that_of_the_best_stretch():
    random = np.random.default_rng(0)
    titles, pages = (
        ["".join(random.choice([*"abc"], size)) for size in random.integers(*sizes, 40)]
        for sizes in ((4, 30), (0, 200))
    )
    rows, letters = np.arange(40), [Letters.of(plain_words(pa.array(own))) for own in (titles, pages)]
    shares = covered(letters[0], np.ones(len(letters[0].data)), letters[1], (rows, rows))[0]
    for title, page, share in zip(titles, pages, shares, strict=True):
        wanted, there = ([text[at : at + 4] for at in range(len(text) - 3)] for text in (title, page))
        width = len(wanted) * 5 // 4 + 20
        found = (sum(gram in there[at : at + width] for gram in wanted) for at in range(len(there)))
        assert share == pytest.approx(max(found, default=0) / len(wanted))


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Müller, Jörg", "J. Mueller", True),
        ("Jorg Muller", "MÜLLER, J.", True),
        ("Smith JA", "Jane A. Smith", True),
        ("van der Berg, Anna", "Anna van der Berg", True),
        ("Wang Xiaoming", "Xiaoming Wang", True),
        ("Núria Gala Pavia", "Gala, N.", True),
        ("O'Neill, Pat, Jr.", "P O’Neill", True),
        ("Иванов, Пётр", "P. Ivanov", True),
        ("Okafor", "Chidi Okafor", True),
        ("Smith, Jane", "Smith, Robert", False),
        ("Jane Smith", "Jane Jones", False),
        ("et al.", "et al.", False),
    ],
)
def test_names_match_across_initials_order_and_accents(one, other, is_same):
    names = names_in(pa.table(parse_names(pa.array([one, other])), ["name_keys", "name_marks"]))
    assert shared_names(names, names, (np.array([0, 1]), np.array([1, 0])))[0].any() == is_same


@pytest.mark.parametrize("others", [[], OTHERS])
@pytest.mark.parametrize(
    "written", [TITLE, TITLE.upper() + ".", "Tidal mills on the Breton coast & their mediaeval dams"]
)
def test_a_title_and_authors_link_records_without_texts(written, others):
    documents = [record("d", title=TITLE, authors="Le Goff, Anne; Marec, Yann", year=2019)]
    abstracts = [record("a", title=written, authors="Y. Marec; A. Le Goff", year="2018-11-02")]
    link = links_of(documents, abstracts, others)["d", "a"]
    assert link["confidence"] > 0.95 and link["shared_fields"] == ["title", "authors", "year"]


def test_a_missing_field_is_no_evidence_against():
    full = record("d", title=TITLE, authors="Anne Le Goff", year=2019, doi="10.1000/mills")
    alone, beside = (links_of([own], [record("a", title=TITLE)])["d", "a"] for own in (record("d", title=TITLE), full))
    assert beside["confidence"] == alone["confidence"] > 0.99 and beside["shared_fields"] == ["title"]


@pytest.mark.parametrize("title", ["Editorial", "Letter to the Editor", "Guest editors' introduction", "Vorwort"])
@pytest.mark.parametrize(
    "fields", [{}, {"authors": ("A. Le Goff", "B. Okafor")}, {"text": (DOCUMENTS["0001"], ABSTRACTS["0040"])}]
)
def test_a_generic_title_links_nothing(title, fields):
    sides = (
        [record(name, title=title, **{key: own[side] for key, own in fields.items()})] for side, name in enumerate("da")
    )
    assert not links_of(*sides)


def test_authors_and_years_tell_records_of_one_title_apart():
    people = [("Anne Le Goff", 2019), ("Anne Le Goff", 2012), ("Chidi Okafor", 2019)]
    title = "Annual survey of Breton tidal mills"
    sides = (
        [record(f"{side}{at}", title=title, authors=name, year=year) for at, (name, year) in enumerate(people)]
        for side in "da"
    )
    assert set(links_of(*sides)) == {("d0", "a0"), ("d1", "a1"), ("d2", "a2")}


@pytest.mark.parametrize(
    "titles",
    [(f"{TITLE}. Part I", f"{TITLE}. Part 2"), (TITLE, f"Comment on: {TITLE}"), (TITLE, f"Erratum to “{TITLE}”")],
)
def test_another_part_and_a_piece_about_the_work_are_not_the_work(titles):
    assert not links_of(
        *([record(name, title=title, authors="Anne Le Goff")] for name, title in zip("da", titles, strict=True))
    )


def test_a_doi_links_whatever_the_titles_and_a_preprints_own_doi_is_no_obstacle():
    documents = [
        record("d1", title="Moulins à marée", doi="10.1000/Mills"),
        record("d2", title=TITLE, doi="10.48550/arXiv.1"),
    ]
    abstracts = [
        record("a1", title="Sea power", doi="https://doi.org/10.1000/mills"),
        record("a2", title=TITLE, doi="10.1000/2"),
    ]
    links = links_of(documents, abstracts)
    assert links["d1", "a1"]["shared_fields"] == ["doi"] and links["d2", "a2"]["confidence"] > 0.99


def test_a_first_page_prints_the_fields():
    page = "2019\n\nT IDAL MILLS ON THE BRETON\nCOAST AND THEIR MEDIEVAL DAMS\n\nAnne Le Goff1, Yann Marec2\n\n"
    documents = [
        record("d", text=page + DOCUMENTS["0001"]),
        record("e", text=f"doi:10.1000/xyz.\n\n{DOCUMENTS['0002']}"),
    ]
    abstracts = [
        record("a", title=TITLE, authors="Le Goff, A.; Marec, Y.", year=2019),
        record("sibling", title="Tidal mills on the Norman coast", authors="Le Goff, A.; Marec, Y."),
        record("b", title="Salt marshes", doi="10.1000/xyz"),
    ]
    links = links_of(documents, abstracts)
    assert {pair: row["shared_fields"] for pair, row in links.items()} == {
        ("d", "a"): ["title", "authors", "year"],
        ("e", "b"): ["doi"],
    }


def test_a_record_with_a_placeholder_is_linked_by_its_title():
    abstracts = [record("a", text="[No abstract available]", title=TITLE)]
    assert links_of([record("d", text=DOCUMENTS["0001"], title=TITLE)], abstracts)["d", "a"]["confidence"] > 0.99


def test_fields_that_came_with_a_claim_do_not_vouch_for_a_swapped_abstract():
    swapped = ABSTRACTS | {"0001": ABSTRACTS["0002"], "0002": ABSTRACTS["0001"]}
    sides = (
        [row | {"id": name, "text": texts[name]} for name, row in zip(texts, OTHERS, strict=True)]
        for texts in (DOCUMENTS, swapped)
    )
    rows = keymatch.audit(*sides, language="en").to_pylist()
    wrong = {row["document_id"]: row["suggested_abstract_id"] for row in rows if row["verdict"] != "confirmed"}
    assert wrong == {"0001": "0002", "0002": "0001"}


def test_a_partitioned_index_and_another_order_give_the_same_links(tmp_path):
    abstracts = [row | {"text": ABSTRACTS[row["id"][1:]] * (at % 2)} for at, row in enumerate(OTHERS)]
    documents = [{"id": row["id"], "text": f"{row['title']}\n\n{DOCUMENTS[row['id'][1:]]}"} for row in OTHERS]
    whole = keymatch.match(documents, abstracts, language="en").select(range(4)).to_pylist()
    files = (write_jsonl(tmp_path / f"{at}.jsonl", rows[::-1]) for at, rows in enumerate((documents, abstracts)))
    assert keymatch.match(*files, language="en", index_megabytes=0.05).select(range(4)).to_pylist() == whole
    assert (
        [row["document_id"] for row in whole] == [row["abstract_id"] for row in whole] == [row["id"] for row in OTHERS]
    )


def test_a_store_links_its_old_documents_to_a_catalogue_that_comes_later(tmp_path):
    documents = [{"id": "d", "text": f"{TITLE}\n\nAnne Le Goff\n\n{DOCUMENTS['0001']}"}]
    documents += [{"id": name, "text": DOCUMENTS[name]} for name in list(DOCUMENTS)[10:]]
    store, out = tmp_path / "store", tmp_path / "out"
    keymatch.ingest(store, documents=documents, abstracts=dict(list(ABSTRACTS.items())[10:]), language="en", output=out)
    keymatch.ingest(store, abstracts=[{"id": "a", "title": TITLE, "authors": "Le Goff, Anne"}], output=out)
    assert [(row["change"], row["document_id"], row["abstract_id"]) for row in rows_of(out, "changes")] == [
        ("added", "d", "a")
    ]


@needs_corpora
def test_a_proceedings_pdfs_find_their_catalogue_records():
    folder = SHARED / "formats/proceedings"
    gold = {tuple(row) for row in csv.reader((folder / "gold.csv").open(encoding="utf-8-sig"))}
    links = keymatch.match(folder / "pdf", folder / "catalogue.csv").select(range(2)).to_pydict().values()
    assert len(found := set(zip(*links, strict=True))) >= 53 and found <= gold
