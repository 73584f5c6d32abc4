import gzip
import os
import re

import pytest

from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import ReadSettings
from support import SHARED, needs_corpora

JATS = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd" [{entities}]>
<article><front>
<journal-meta><journal-title-group><journal-title>Sea Letters</journal-title></journal-title-group></journal-meta>
<article-meta><article-id pub-id-type="doi">10.1/tide</article-id>
<title-group><article-title>On <italic>tides</italic></article-title></title-group>
<abstract abstract-type="teaser"><p>Read on!</p></abstract>
<abstract><title>Abstract</title><p>The caf&eacute; floods.</p></abstract></article-meta></front>
<body><sec><label>1</label><title>Start</title><p>H<sub>2</sub>O<!-- check --> rises
  in the café<xref ref-type="bibr">Lee 2001</xref>.&own;</p><ref-list><ref>Inner</ref></ref-list></sec></body>
<back><ref-list><ref>Lee</ref></ref-list></back><sub-article><body><p>Review</p></body></sub-article></article>"""
BODY = "On tides\n\nStart\n\nH2O rises in the café."
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Owls</title></titleStmt>
<sourceDesc><biblStruct><monogr><title level="j">Night</title></monogr></biblStruct></sourceDesc></fileDesc>
<profileDesc><abstract><p><s>Owls hunt.</s><s>Mice hide.</s></p></abstract></profileDesc></teiHeader>
<text><body><div><head>Aim</head><p>We watched<ref type="bibr">[1]</ref>.</p></div></body>
<back><listBibl><biblStruct>Lee</biblStruct></listBibl></back></text></TEI>"""


def jats(encoding="utf-8", entities=""):
    return JATS.format(encoding=encoding, entities=entities).encode(encoding)


def pdf(*lines, trailer=""):
    """A page of text. PDFium works out the missing table of objects."""
    content = "BT /F 10 Tf 20 700 Td 12 TL " + " ".join(f"({line}) '" for line in lines) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    numbered = "".join(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(objects, 1))
    return f"%PDF-1.4\n{numbered}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_text_file_reads_the_same_however_it_was_saved(encoding, read, write):
    assert read(write("a.txt", "Crème “brûlée”\r\nend".encode(encoding))).texts == {"a": "Crème “brûlée”\nend"}


def test_ids_are_paths_below_the_folder_and_only_input_is_input(read, write, tmp_path):
    folder = "my [old] files (2)"
    ours = ["out/run.json", "out/rejects/keymatch-" + "0" * 24 + ".parquet", "out/.keymatch-work/a.json"]
    for name in ["a.txt", "_b.v2.MD", "sub/a.txt", ".hidden.txt", ".git/c.txt", "~$d.xlsx", "_SUCCESS", *ours]:
        write(f"{folder}/{name}", "words")
    write(f"{folder}/e.txt.gz", gzip.compress(b"words"))
    write(f"{folder}/f.docx", "words")
    os.symlink(tmp_path / folder, tmp_path / folder / "sub/loop")
    os.symlink(tmp_path / "gone", tmp_path / folder / "g.txt")
    found = read(tmp_path / folder)
    assert sorted(found.texts) == ["_b.v2", "a", "e", "sub/a"]
    assert [(row["id"], row["reason"][:12]) for row in found.rejects] == [
        ("f.docx", "not a known "),
        ("g", "cannot be op"),
    ]
    for pattern, ids in {"a*.txt": ["a"], "**/a.txt": ["a", "sub/a"], "s*": ["sub/a"], "sub/a.txt": ["a"]}.items():
        assert sorted(read(tmp_path / folder / pattern).texts) == ids


def test_a_glob_may_have_a_character_class(read, write, tmp_path):
    for name in "123":
        write(f"{name}.txt", "words")
    assert list(read(tmp_path / "[12].txt").texts) == ["1", "2"]


def test_a_readme_beside_tables_is_no_document(read, write, tmp_path):
    write("README.md", "About")
    assert read(tmp_path).texts == {"README": "About"}
    write("data/a.csv", "id,text\n1,words")
    assert read(tmp_path).texts == {"1": "words"}


def test_many_small_files_share_a_batch_and_a_changed_one_changes_its_split(read, write, tmp_path):
    paths = [write(f"{number}.txt", "words") for number in range(300)]
    before = read(tmp_path)
    assert (len(before.records), len(before.batch_bytes)) == (300, 1)
    assert repr(read(tmp_path).splits) == repr(before.splits)
    os.utime(paths[7], (1, 1))
    assert repr(read(tmp_path).splits) != repr(before.splits)


def test_chosen_files_keep_the_ids_that_the_folder_gives_them(read, write, tmp_path):
    write("a.txt", "old")
    new = str(write("sub/b.txt", "new"))
    assert [(row["id"], row["source"]) for row in read(tmp_path, only_files=(new,)).records] == [("sub/b", new)]
    assert read(tmp_path, only_files=()).records == []


@pytest.mark.parametrize("rule", ["---", "--- "])
def test_markdown_loses_its_link_targets_but_not_its_offsets(rule, read, write):
    text = f"{rule}\nlayout: post\n{rule}\nThe [moon](https://example.org/m) pulls."
    found = read(write("a.md", text)).texts["a"]
    assert (found.split(), found.index("pulls")) == (["The", "[moon]", "pulls."], text.index("pulls"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_a_jats_article_gives_body_or_main_abstract(encoding, read, write):
    path = write("a.nxml", jats(encoding))
    (record,) = read(path, group_column="journal").records
    assert [record[name] for name in ("id", "text", "title", "group")] == ["a", BODY, "On tides", "Sea Letters"]
    assert read(path, "abstract", ReadSettings(id_column=("DOI",))).texts == {"10.1/tide": "The café floods."}


def test_a_tei_article_gives_body_or_abstract(read, write):
    path = write("a.grobid.tei.xml", TEI)
    assert read(path).texts == {"a": "Owls\n\nAim\n\nWe watched."}
    assert read(path, "abstract", group_column="journal").records[0]["group"] == "Night"
    assert read(path, "abstract").texts == {"a": "Owls hunt. Mice hide."}
    with pytest.raises(InputError, match="no field 'volume' to group by"):
        read(path, group_column="volume")


def test_a_set_of_articles_gives_a_record_each(read, write):
    article = "<article><body><p>{}</p></body></article>"
    found = read(write("a.xml", f"<pmc-articleset>{article.format('One')}{article.format('')}</pmc-articleset>"))
    assert (found.texts, found.reasons) == ({"a#1": "One"}, {2: "no text"})


def test_entities_never_reach_outside_the_file(read, write):
    private = write("private.txt", "private")
    assert read(write("a.xml", jats(entities=f'<!ENTITY own SYSTEM "{private.as_uri()}">'))).texts == {"a": BODY}
    assert read(write("a.xml", jats(entities='<!ENTITY own " Daily.">'))).texts == {"a": BODY + " Daily."}


def test_a_pdf_gives_its_text_without_references(read, write):
    path = write("a.pdf", pdf("The moon pulls the nor-", "thern sea twice a day.", "References", "Lee 2001"))
    assert read(path).texts["a"].split() == ["The", "moon", "pulls", "the", "northern", "sea", "twice", "a", "day."]


LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
BAD = {
    "scan.pdf": (pdf(), "without a text layer"),
    "locked.pdf": (pdf("Words", trailer=LOCK), "an encrypted PDF"),
    "page.pdf": ("<html>", "not a PDF"),
    "cut.xml": (jats()[:-30], "not well-formed"),
    "other.xml": ("<project/>", "neither JATS nor TEI"),
    "deep.xml": ("<article>" + "<sec>" * 5000 + "</sec>" * 5000 + "</article>", "depth"),
    "laughs.xml": (jats(entities=f'<!ENTITY e0 "ha">{LAUGHS}<!ENTITY own "&e10;">'), "amplification"),
    "empty.txt": (" \n", "no text"),
    "image.txt": (bytes(range(256)), "not valid"),
    "huge.txt.gz": (gzip.compress(b"a" * (1 << 22)) * 1000, "larger than the limit"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_one_reject(name, read, write):
    content, reason = BAD[name]
    found = read(write(name, content))
    assert (found.records, len(found.rejects)) == ([], 1)
    assert reason in found.reasons[1]


@needs_corpora
def test_published_articles_are_read(read):
    folder = SHARED / "formats"
    for kind, count, empty in [("jats", 14, []), ("tei", 8, ["article_withdrawn"])]:
        bodies, abstracts = read(folder / kind), read(folder / kind, "abstract")
        assert [row["id"] for row in bodies.rejects] == [row["id"] for row in abstracts.rejects] == empty
        assert len(bodies.records) == count
        assert all(300 < len(abstracts.texts[name]) < len(body) / 3 for name, body in bodies.texts.items())
    for name, text in read(folder / "pdf").texts.items():
        words = set(re.findall(r"\w+", abstracts.texts[name]))
        assert len(words & set(re.findall(r"\w+", text))) > 0.95 * len(words)
