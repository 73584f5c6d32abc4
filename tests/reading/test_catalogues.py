# ruff: noqa: E501
import csv
import gzip
import io
import json
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from keymatch.formats.authors import separated
from keymatch.formats.catalogues.latex import plain_text
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import ReadSettings
from support import SHARED, needs_corpora

CASES = Path(__file__).parent / "cases"
EXPORTS = SHARED / "formats/exports"

TITLE, DOI = "Tides of the Baltic Sea", "10.5555/tides"
FIRST, SECOND = "The sea rises by 5% in spring.", "It falls again."
TEXT = f"{FIRST} {SECOND}"
NAMES = "Müller, Ann; Li, Bo"
PEOPLE = [{"family": "Müller", "given": "Ann"}, {"family": "Li", "given": "Bo"}]
INDEX = {word: [place] for place, word in reversed(list(enumerate(TEXT.split())))}


def table(row, above="", **dialect):
    csv.writer(file := io.StringIO(newline=""), **dialect).writerows([row, row.values()])
    return above + file.getvalue()


RIS = f"TY  - JOUR\nAU  - Müller, Ann\nAU  - Li, Bo\nTI  - {TITLE}\nAB  - {FIRST}\n{SECOND}\nPY  - 2021///\nDO  - {DOI}\nER  - \n"
BIBTEX = (
    "% Encoding: UTF-8\n@String{li = {Li, Bo}}\n% @article{old,\n%  title = {Gone},\n% }\n"
    '@Article{tides21,\n  Author = "M{\\"u}ller, Ann and " # li # { and others},\n  title = {Tides of the {Baltic}\n Sea},\n'
    f"  abstract = {{{TEXT}}}, year = 2021, doi = {{{DOI}}}\n}}\n"
)
PUBMED = f"""<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet SYSTEM "missing.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2021 Jan-Feb</MedlineDate></PubDate></JournalIssue></Journal>
<ArticleTitle>Tides of the <i>Baltic</i> Sea</ArticleTitle>
<Abstract><AbstractText>{FIRST}</AbstractText><AbstractText>{SECOND}</AbstractText></Abstract>
<AuthorList><Author><LastName>Müller</LastName><ForeName>Ann</ForeName><Initials>A</Initials></Author>
<Author><LastName>Li</LastName><ForeName>Bo</ForeName></Author></AuthorList></Article></MedlineCitation>
<PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList>
</Reference></ReferenceList><ArticleIdList><ArticleId IdType="doi">{DOI}</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle></PubmedArticleSet>"""
CROSSREF = {
    "DOI": DOI,
    "URL": f"https://doi.org/{DOI}",
    "title": [TITLE],
    "author": [person | {"sequence": "first", "affiliation": []} for person in PEOPLE],
    "issued": {"date-parts": [[2021, 3]]},
    "abstract": f"<jats:p>{TEXT}</jats:p>",
    "reference": [{"key": "r1", "article-title": "Cited"}],
}
OPENALEX = {
    "id": "W1",
    "doi": f"https://doi.org/{DOI}",
    "display_name": TITLE,
    "publication_year": 2021,
    "authorships": [{"author_position": "first", "author": {"display_name": name}} for name in NAMES.split("; ")],
    "abstract_inverted_index": INDEX,
}
# fmt: off
# By file name: the id, and the content.
WRITTEN = {
    "plain.ris": (DOI, RIS),
    "wiley.txt": (DOI, "Provider: A Publisher\nContent: text/plain\n\n" + RIS.replace("  - ", "  -  ")),
    "one space.ris": (DOI, RIS.replace("  - ", " - ")),
    "old tags": ("9", "ID  - 9\n" + RIS.replace("AU ", "A1 ").replace("TI ", "T1 ").replace("AB ", "N2 ").replace("PY", "Y1")),
    "medline.ris": ("7", (
        f"\nPMID- 7\nDP  - 2021 Mar\nTI  - Tides of the \n      Baltic Sea\nLID - S12 [pii]\nLID - {DOI} [doi]\n"
        f"AB  - {FIRST}\n      {SECOND}\nFAU - Müller, Ann\nAU  - Müller A\nFAU - Li, Bo\nAU  - Li B\n"
    )),
    "savedrecs.txt": ("WOS:1", (
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Muller, A\n   Li, B\nAF Müller, Ann\n   Li, Bo\n"
        f"TI Tides of the\n   Baltic Sea\nID TIDES; SEA\nAB {FIRST}\n   {SECOND}\nPY 2021\nDI {DOI}\nUT WOS:1\nER\n\nEF"
    )),
    "tabs.txt": ("WOS:1", table(
        {"PT": "J", "AF": NAMES, "TI": TITLE, "ID": "SEA", "AB": TEXT, "PY": 2021, "DI": DOI, "UT": "WOS:1"}, delimiter="\t"
    )),
    "endnote.enw": (DOI, f"%0 Journal Article\n%T {TITLE}\n%A Müller, Ann\n%A Li, Bo\n%D 2021\n%R {DOI}\n%X {TEXT}\n"),
    "refworks.txt": (DOI, f"RT Journal Article\nA1 Müller, Ann\nA1 Li, Bo\nT1 {TITLE}\nYR 2021\nDO {DOI}\nAB {TEXT}\n"),
    "library.bib": ("tides21", BIBTEX),
    "scholar.txt": ("tides21", BIBTEX),
    "pubmed.xml": ("7", PUBMED),
    "endnote.xml": ("9", (
        "<xml><records><record><rec-number>9</rec-number><contributors><authors><author><style>Müller, Ann</style>"
        f"</author><author>Li, Bo</author></authors></contributors><titles><title><style>{TITLE}</style></title></titles>"
        f"<dates><year>2021</year></dates><electronic-resource-num>{DOI}</electronic-resource-num>"
        f"<abstract>{TEXT}</abstract></record></records></xml>"
    )),
    "oai.xml": ("oai:x:1", (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords><record><header><identifier>oai:x:1'
        '</identifier></header><metadata><oai_dc:dc xmlns:oai_dc="o" xmlns:dc="d"><dc:creator>Müller, Ann</dc:creator>'
        f"<dc:creator>Li, Bo</dc:creator><dc:title>{TITLE}</dc:title><dc:date>2021-03</dc:date><dc:description>{TEXT}"
        f"</dc:description><dc:identifier>http://x/1</dc:identifier><dc:identifier>doi:{DOI}</dc:identifier>"
        "</oai_dc:dc></metadata></record></ListRecords></OAI-PMH>"
    )),
    "eprints.xml": ("9", (
        '<eprints xmlns="http://eprints.org/ep2/data/2.0"><eprint><eprintid>9</eprintid><creators><item><name><given>Ann'
        "</given><family>Müller</family></name></item><item><name><family>Li</family><given>Bo</given></name></item>"
        f"</creators><title>{TITLE}</title><abstract>{TEXT}</abstract><date>2021</date><id_number>{DOI}</id_number>"
        "</eprint></eprints>"
    )),
    "datacite.xml": (DOI, (
        f'<resource xmlns="http://datacite.org/schema/kernel-4"><identifier>{DOI}</identifier><creators><creator>'
        "<creatorName>Müller, Ann</creatorName></creator><creator><creatorName>Li, Bo</creatorName></creator></creators>"
        f"<titles><title>{TITLE}</title></titles><publicationYear>2021</publicationYear><descriptions>"
        f'<description descriptionType="Abstract">{TEXT}</description></descriptions></resource>'
    )),
    "csl.json": ("c", json.dumps([CROSSREF | {"id": "c", "title": TITLE}], indent=1)),
    "crossref.json": (DOI, json.dumps({"status": "ok", "message": {"facets": {}, "items": [CROSSREF]}})),
    "one work.json": (DOI, json.dumps({"status": "ok", "message": CROSSREF})),
    "openalex.jsonl": ("W1", json.dumps(OPENALEX)),
    "openalex.csv": ("W1", table({
        "id": "W1", "doi": DOI, "title": TITLE, "publication_year": 2021, "abstract_inverted_index": INDEX,
        "authorships.author.display_name": "Müller, Ann|Li, Bo",
    })),
    "semantic scholar.json": ("s", json.dumps({"total": 1, "data": [{
        "paperId": "s", "externalIds": {"MAG": "1", "DOI": DOI}, "title": TITLE, "abstract": TEXT, "year": 2021,
        "tldr": {"text": "Short."}, "authors": [{"authorId": "1", "name": name} for name in NAMES.split("; ")],
    }]})),
    "datacite.json": (DOI, json.dumps({"data": [{"id": DOI, "type": "dois", "attributes": {
        "doi": DOI, "titles": [{"title": TITLE}, {"title": "Other", "titleType": "Subtitle"}], "publicationYear": 2021,
        "creators": [{"name": name, "affiliation": []} for name in NAMES.split("; ")],
        "descriptions": [{"description": "Buoys", "descriptionType": "Methods"}, {"description": TEXT, "descriptionType": "Abstract"}],
    }}]})),
    "zotero.json": ("K", json.dumps([{"key": "K", "data": {
        "title": TITLE, "abstractNote": TEXT, "date": "March 2021", "DOI": DOI, "creators": [
            {"creatorType": kind, "firstName": first, "lastName": last}
            for kind, first, last in [("author", "Ann", "Müller"), ("editor", "E", "D"), ("author", "Bo", "Li")]
        ],
    }}])),
    "eprints.json": ("9", json.dumps([{
        "eprintid": 9, "title": TITLE, "abstract": TEXT, "date": "2021-03", "id_number": f"doi:{DOI}",
        "creators": [{"name": person, "id": None} for person in PEOPLE],
    }])),
    "dspace.json": ("u", json.dumps([{"uuid": "u", "metadata": {
        name: [{"value": value, "language": "en", "place": 0} for value in values] for name, values in {
            "dc.title": [TITLE], "dc.description.abstract": [TEXT], "dc.contributor.author": NAMES.split("; "),
            "dc.date.issued": ["2021"], "dc.identifier.doi": [DOI],
        }.items()
    }}]).replace("uuid", "id")),
    "dspace.csv": ("u", table({
        "id": "u", "dc.title": "", "dc.title[en]": f"{TITLE}||Gezeiten", "dc.description[en]": "A thesis",
        "dc.description.abstract[en_US]": TEXT, "dc.contributor.author[]": "Müller, Ann||Li, Bo",
        "dc.date.accessioned": "2024", "dc.date.issued": "2021", "dc.identifier.doi": DOI,
    })),
    "ieee.csv": (DOI, table({
        "Document Title": TITLE, "Authors": NAMES, "Publication Title": "J", "Publication Year": 2021, "Abstract": TEXT,
        "DOI": DOI, "Document Identifier": "IEEE Journals",
    })),
    "dimensions.csv": ("7", table({
        "Rank": 1, "Publication ID": "pub.1", "DOI": DOI, "PMID": 7, "Title": TITLE, "Abstract": TEXT, "PubYear": 2021,
        "Authors": NAMES,
    }, above='"About the data: Exported today, by title",,,\n')),
    "lens.csv": (DOI, table({
        "Lens ID": "0-1", "Title": TITLE, "Publication Year": 2021, "Author/s": NAMES, "Abstract": TEXT, "PMID": "", "DOI": DOI,
    })),
    "embase.csv": (DOI, table({
        "Title": TITLE, "Author Names": NAMES, "Author Addresses": "Banff, AB, Canada, AB, Canada", "Publication Year": 2021,
        "Abstract": TEXT, "DOI": DOI,
    }, above="SEARCH QUERY;tides;;\n", delimiter=";")),
}
# fmt: on
EXPECTED = {"title": TITLE, "text": TEXT, "authors": NAMES, "year": 2021, "doi": DOI}


def fields(record):
    return {name: record[name] for name in ("id", *EXPECTED)}


@pytest.mark.parametrize("name", WRITTEN)
def test_every_export_gives_the_same_record(name, read, write):
    own_id, content = WRITTEN[name]
    saved = (
        [content]
        if name.endswith("xml")
        else [content, content.replace("\r", "").replace("\n", "\r\n").encode("utf-16")]
    )
    for side, content in zip(["document", "abstract"], [saved[0], saved[-1]], strict=True):
        found = read(write(name, content), side)
        assert (list(map(fields, found.records)), found.rejects) == ([{"id": own_id, **EXPECTED}], [])


def test_a_folder_may_mix_exports_and_texts(read, write, tmp_path):
    for name, (_, content) in WRITTEN.items():
        write(name, content)
    write("packed.xml.gz", gzip.compress(PUBMED.encode()))
    write(
        "paper.txt", "Title\tAbstract\nOn citing\n" + "A line of prose about reference managers.\n" * 20 + RIS + BIBTEX
    )
    found = read(tmp_path)
    assert ([row["title"] for row in found.records].count(TITLE), found.rejects) == (len(WRITTEN) + 1, [])
    assert found.texts["paper"].startswith("Title")


def test_an_export_that_hides_among_many_texts_is_not_taken_for_one(read, write, tmp_path, monkeypatch):
    monkeypatch.setattr("keymatch.formats.survey._FEW", 4)
    monkeypatch.setattr("keymatch.formats.survey._SAMPLE", 2)
    for name in "abcdef":
        write(f"{name}.txt", RIS if name == "b" else "Prose")
    assert "an export of many records" in read(tmp_path).reasons[1]


def test_parquet_may_nest_its_fields(read, tmp_path):
    index = pa.array([list(INDEX.items())], pa.map_(pa.string(), pa.list_(pa.int32())))
    columns = {name: [value] for name, value in OPENALEX.items()} | {"abstract_inverted_index": index}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert list(map(fields, read(tmp_path).records)) == [{"id": "W1", **EXPECTED}]


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("export-as-one-text", "pubmed.txt"),
        ("export-as-one-text", "savedrecs.txt"),
        ("openalex-inverted-index", "works.json"),
        ("dspace-language-columns", "export.csv"),
        ("scopus-surplus-cell", "scopus.csv"),
    ],
)
def test_the_six_records_of_each_case(name, file, read):
    with open(CASES / "export-as-one-text/savedrecs.txt", encoding="utf-8-sig") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    found = read(CASES / name / file, "abstract", extra_columns=("EID",))
    assert [(row["title"], row["text"]) for row in found.records] == [(row["TI"], row["AB"]) for row in rows]
    if file == "savedrecs.txt":
        assert list(found.texts) == [row["UT"] for row in rows]
    if file == "scopus.csv":
        assert [row["EID"] for row in found.records] == [f"2-s2.0-{row}" for row in range(6)]


def test_a_field_is_named_by_its_tag_or_its_usual_name(read, write):
    path = write("a.ris", RIS.replace("ER ", "KW  - sea\nKW  - moon\nJO  - Shores\nC7  - e1\nER "))
    (record,) = read(path, extra_columns=("kw", "Keywords", "C7", "absent"), group_column="journal").records
    assert [record[name] for name in ("kw", "Keywords", "C7", "absent", "group")] == ["sea; moon"] * 2 + [
        "e1",
        None,
        "Shores",
    ]
    assert read(path, settings=ReadSettings(id_column=("C7",), text_column=("JO",))).texts == {"e1": "Shores"}
    with pytest.raises(InputError, match=r"no column 'XY'; .* pass --text-column"):
        read(path, settings=ReadSettings(text_column=("XY",)))


def test_an_english_abstract_of_a_german_paper_is_english(read, write):
    texts = ["The tides of the northern sea follow the moon, and the fishermen follow them.", "Gezeiten"]
    path = write("a.ris", "".join(f"TY  - JOUR\nLA  - ger\nAB  - {text}\nER  -\n" for text in texts))
    assert [row["language"] for row in read(path).records] == ["en", "de"]


def test_abstracts_in_two_languages_are_both_kept(read, write):
    content = "id,dc.description.abstract[en],dc.description.abstract[fr]\n1,Sea,Mer\n2,Sea,Sea\n3,,Mer||Meer\n"
    assert read(write("a.csv", content)).texts == {"1": "Sea\n\nMer", "2": "Sea", "3": "Mer\n\nMeer"}


@pytest.mark.parametrize("name", ["highlights", "tldr"])
def test_other_names_of_a_summary(name, read, write):
    path = write("a.csv", f"id,text,{name}\n1,long,short\n")
    assert (read(path).texts, read(path, "abstract").texts) == ({"1": "long"}, {"1": "short"})


@pytest.mark.parametrize(
    ("name", "content", "titles", "reasons"),
    [
        ("a.ris", "TY  - JOUR\nTI  - A\nTY  - JOUR\nTI  - B\nER  -\nTI  - C\nER  -\nTY  - JOUR\nTI  - Cu", "ABC", {4: "the file ends"}),
        ("a.ris", "TY  - JOUR\nTI  - A\n\ufeffTY  - JOUR\nTI  - B", "AB", {}),
        ("a.ris", "TY  - JOUR\nTI  - A\nN1  - éé\nER  -\nTY  - JOUR\nTI  - \udcff\nER  -", "A", {2: "not valid text"}),
        ("a.bib", "@a{x,title={A}}\n@a{y,title={B}\n@a{x,title={C},title={D}}", "AC", {2: "not valid BibTeX: line 2"}),
        ("a.bib", "@a{,title={A}} @a{y,year=1}", "A", {2: "no text"}),
    ],
)  # fmt: skip
def test_no_record_of_a_damaged_export_is_lost_in_silence(name, content, titles, reasons, read, write):
    found = read(write(name, content.encode(errors="surrogateescape")))
    assert "".join(row["title"] for row in found.records) == titles
    assert {position: reason[: len(reasons[position])] for position, reason in found.reasons.items()} == reasons


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ris", "<html>Please log in</html>", "no record begins as in RIS"),
        ("a.bib", "Please log in", "no BibTeX entry"),
        ("a.xml", PUBMED[:-30], "not well-formed XML"),
        ("a.ris", "TY  - JOUR\nTI  - " + "x" * (17 << 20), "limit of 16 MB"),
        ("a.bib", "@string{a={xxxx}}\n" + "@string{a=a#a#a#a}\n" * 40, "limit of 16 MB"),
    ],
    ids=["ris", "bibtex", "xml", "large", "strings"],
)
def test_an_export_that_cannot_be_read_is_an_error(name, content, message, read, write):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


@pytest.mark.parametrize("seed", range(6))
def test_records_are_the_same_wherever_a_chunk_ends(seed, read, write, monkeypatch):
    pick = random.Random(seed)
    titles = [" ".join(pick.choices(["sea", "été", "ER", "TY", "@x"], k=pick.randint(1, 9))) for _ in range(60)]
    form = ["TY  - JOUR\nTI  - {1}\nER  - \n", "PMID- {0}\nTI  - {1}\n\n", "@misc{{k{0},\n title={{{1}}}}}\n"][seed % 3]
    content = "".join(form.format(*pair) for pair in enumerate(titles)).replace("\n", pick.choice(["\r\n", "\r"]))
    monkeypatch.setattr("keymatch.formats.catalogues.entries.CHUNK_BYTES", pick.randrange(5, 60))
    found = read(write("a.txt", content))
    assert ([row["title"] for row in found.records], found.rejects) == (titles, [])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Lee A, Dos Santos HB, Li B Jr.", "Lee A; Dos Santos HB; Li B Jr."),
        ("Lee A.B., Jalil N.-E.", "Lee A.B.; Jalil N.-E."),
        ("Lee, A., Li, B. C., & Wu, C.", "Lee, A.; Li, B. C.; Wu, C."),
        ("A. Lee, B. Li", "A. Lee; B. Li"),
        ("Ann Lee, Bo Li and Cy Wu", "Ann Lee; Bo Li; Cy Wu"),
        ("Lee, Ann\n and Van Dam, Jean Paul\n", "Lee, Ann; Van Dam, Jean Paul"),
        ("Lee A, Li B, et al.", "Lee A; Li B"),
        ("[No author name available]", ""),
        *(
            (one, one)
            for one in ["Van Dam, Jean Paul", "King, Martin L., Jr.", "Lee, A", "Lee, A.; Food and Drug Unit"]
        ),
    ],
)
def test_authors_are_separated_by_semicolons(written, expected):
    assert separated(pa.chunked_array([[written, None]])).to_pylist() == [expected, None]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (r"Schr\"odinger, Erd\H{o}s, {\v S}koda, Fran\c cois, Mart{\'\i}n", "Schrödinger, Erdős, Škoda, François, Martín"),
        (r"Stra\ss e, {\O}rsted, \L{}\'od\'z", "Straße, Ørsted, Łódź"),
        (r"5% & 6\% of {DNA} \& \emph{RNA}, {\it in vivo}~\cite{a}", "5% & 6% of DNA & RNA, in vivo"),
        (r"$\alpha$-helix at $p < 0.05$ costs $5 or $6", "α-helix at p < 0.05 costs $5 or $6"),
        (r"``One''---\BERT{} and \ours{two}, x \textless{} y \textendash{} \url{a.b}", "“One”—BERT and two, x < y – a.b"),
    ],
)  # fmt: skip
def test_bibtex_values_become_plain_text(written, expected):
    assert plain_text(written) == expected


# Counted by the lines that begin a record, or by Python's csv module.
REAL = {"cochrane": 3, "cochrane_endnote": 3, "mdpi": 11, "openalex": 9, "taln": 88, "pubmed.ris": 50, "pubmed.xml": 1}


@needs_corpora
def test_real_exports_are_read_whole(read):
    sizes = {path: REAL.get(path.name) or REAL.get(path.stem, 10) for path in EXPORTS.iterdir()}
    for path, size in [*sizes.items(), (EXPORTS, sum(sizes.values()))]:
        found = read(path, "abstract")
        assert (len(found.texts), found.rejects) == (size, []), path
        assert sum(not (row["title"] and row["authors"]) for row in found.records) <= 1
