"""Citations, formulas, abstracts and the fields of JATS and TEI articles."""

import re
from pathlib import Path

import pytest

from keymatch.formats.articles import read_articles
from keymatch.schemas.settings.reading import ReadSettings
from support import SHARED, needs_corpora


def jats(body="", meta="", language=""):
    front = f"<front><article-meta>{meta}</article-meta></front>"
    return f'<article xmlns:m="http://www.w3.org/1998/Math/MathML" {language}>{front}<body>{body}</body></article>'


def tei(body="", header=""):
    text = f'<text xml:lang="de"><body><div>{body}</div></body></text>'
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader xml:lang="en">{header}</teiHeader>{text}</TEI>'


def fields(xml):
    return read_articles(xml.encode())[0]


def test_an_article_with_citations_and_formulas_reads_well():
    (article,) = read_articles((Path(__file__).with_name("cases") / "jats-citation-residue/article.nxml").read_bytes())
    assert article["body"] == (
        "The oxide film grows as √t in damp air. The corrosion rate falls as 1/t thereafter. "
        "As Ash (2001) showed, bronze needs no coating."
    )


# A citation is in braces.
CITED = {
    "Owls hunt [{1}, {2}–{4}], mice hide {[5]}–{[7]}.": "Owls hunt, mice hide.",
    "Owls hunt.{1},{2} Mice hide{3} well {4} .": "Owls hunt. Mice hide well.",
    "Owls hunt (Lee et al., {2001}, {2003}; van Dam &amp; Öz, {1999a}).": "Owls hunt.",
    "Owls hunt (e.g., {Lee, 2001}, p. 4; see also {Ng, 2002}) at night.": "Owls hunt at night.",
    "Owls hunt {(Lee, 2001;}{Ng, 2002)}.": "Owls hunt.",
    "Owls hunt {(Lee, 2001;}{}. Mice hide.": "Owls hunt. Mice hide.",
    "Owls hunt (Figure 2; {Lee, 2001}) and call (at 2 kHz [{3}]).": "Owls hunt (Figure 2) and call (at 2 kHz).",
    "Lee ({2001}) and {Ng (2002)} agree.": "Lee and Ng (2002) agree.",
    "As shown in [{3}], owls hunt. {[4]} disagrees.": "As shown in [3], owls hunt. [4] disagrees.",
    "The call f() is in [0, 1] ({2}).": "The call f() is in [0, 1].",
    "猫头鹰捕食（{1}）。": "猫头鹰捕食。",
}


@pytest.mark.parametrize("text", CITED)
def test_a_citation_goes_with_its_brackets_unless_the_sentence_needs_it(text):
    in_jats = text.replace("{", '<xref ref-type="bibr">').replace("}", "</xref>")
    in_tei = text.replace("{", '<ref type="bibr">').replace("}", "</ref>")
    assert fields(jats(f"<p>{in_jats}</p>"))["body"] == fields(tei(f"<p>{in_tei}</p>"))["body"] == CITED[text]


FRACTION = (
    "<m:math><m:mfrac><m:mrow><m:mi>a</m:mi><m:mo>+</m:mo><m:mi>b</m:mi></m:mrow><m:mn>2</m:mn></m:mfrac></m:math>"
)
BODIES = {
    f"<p>It is<inline-formula>{FRACTION}</inline-formula>at most.</p>": "It is (a+b)/2 at most.",
    "<p>It is<disp-formula><tex-math>x</tex-math></disp-formula>where it ends.</p>": "It is where it ends.",
    r"<p>An <inline-formula><tex-math>$\alpha$</tex-math></inline-formula>-helix.</p>": "An α-helix.",
    r"<p>So <tex-math>\frac{1}{n} \times \mathrm{CO}_2</tex-math>.</p>": "So 1/n × CO2.",
    "<p>Controls (<inline-graphic/>) fell.</p>": "Controls fell.",
    '<p>Owls<xref ref-type="fn">1</xref><fn><p>Barn owls.</p></fn> hunt.</p>': "Owls hunt.\n\nBarn owls.",
    "<p>Owls <fig><caption><p>An owl.</p></caption></fig>hunt.</p><p>End.</p>": "Owls hunt.\n\nAn owl.\n\nEnd.",
}


@pytest.mark.parametrize("body", BODIES)
def test_formulas_notes_and_figures_leave_the_sentence_whole(body):
    assert fields(jats(body))["body"] == BODIES[body]


def test_tei_formulas_and_notes_leave_the_sentence_whole():
    body = '<p>Let<formula>x</formula>grow<note place="foot">Slowly.</note> now.</p><formula>x = 2</formula>'
    assert fields(tei(body))["body"] == "Let x grow now.\n\nSlowly."


MAIN = "Barn owls find mice by ear, even under snow."


@pytest.mark.parametrize(
    "other",
    [
        '<abstract abstract-type="graphical"><p>{}</p></abstract>',
        '<abstract specific-use="teaser"><p>{}</p></abstract>',
        "<abstract><title>Graphical Abstract</title><p>{}</p></abstract>",
        "<abstract><sec><title>Author summary</title><p>{}</p></sec></abstract>",
        "<abstract><p>Read on!</p></abstract>",
        '<abstract xml:lang="fr"><p>{}</p></abstract>',
        "<trans-abstract><p>{}</p></trans-abstract>",
    ],
)
@pytest.mark.parametrize("kind", ["", 'abstract-type="primary"'])
def test_the_main_abstract_need_not_come_first(other, kind):
    meta = other.format("Something else that is about as long as it.") + f"<abstract {kind}><p>{MAIN}</p></abstract>"
    assert fields(jats(meta=meta, language='xml:lang="en"'))["abstract"] == MAIN


def test_the_abstract_in_the_language_of_the_body_is_chosen_and_the_other_has_a_name(read, write):
    meta = (
        '<abstract xml:lang="en"><p>Owls.</p></abstract><trans-abstract xml:lang="pt"><p>Corujas.</p></trans-abstract>'
    )
    path = write("a.xml", jats("<p>Texto.</p>", meta, 'xml:lang="pt-BR"'))
    other = ReadSettings(text_column=("trans_abstract",))
    found = [*read(path).records, *read(path, "abstract").records, *read(path, "abstract", other).records]
    assert [(row["text"], row["language"]) for row in found] == [("Texto.", "pt"), ("Corujas.", "pt"), ("Owls.", "en")]


def test_a_translation_stands_in_for_a_missing_abstract():
    meta = f'<abstract abstract-type="toc"><p>Read on!</p></abstract><trans-abstract><p>{MAIN}</p></trans-abstract>'
    article = fields(jats(meta=meta, language='xml:lang="es"'))
    assert (article["abstract"], article["abstract_language"]) == (MAIN, "")


def test_articles_give_title_authors_year_and_doi(read, write, tmp_path):
    meta = """<article-id pub-id-type="doi">10.1234/OWL</article-id>
    <title-group><article-title>Owls</article-title><subtitle>a survey</subtitle></title-group>
    <contrib-group><contrib contrib-type="author"><name><surname>Ng</surname><given-names>Ada B</given-names></name>
    <xref ref-type="aff">1</xref></contrib><contrib contrib-type="author"><collab>Owl Group</collab></contrib>
    <contrib contrib-type="editor"><name><surname>Roy</surname></name></contrib></contrib-group>
    <pub-date pub-type="pmc-release"><year>2021</year></pub-date><pub-date><year>2020</year></pub-date>"""
    header = """<fileDesc><titleStmt><title>Owls</title><title type="sub">a survey</title></titleStmt><sourceDesc>
    <biblStruct><analytic><author><persName><forename>Ada</forename><forename>B</forename><surname>Ng</surname>
    </persName></author><author><affiliation>Leeds</affiliation></author><author>Owl Group</author></analytic>
    <monogr><imprint><date when="2020-03-01"/></imprint></monogr><idno type="DOI">10.1234/OWL</idno></biblStruct>
    </sourceDesc></fileDesc>"""
    write("a.xml", jats("<p>Text.</p>", meta))
    write("b.xml", tei("<p>Text.</p>", header))
    found = [[row[name] for name in ("title", "authors", "year", "doi")] for row in read(tmp_path).records]
    assert found == [["Owls: a survey", "Ng, Ada B; Owl Group", 2020, "10.1234/owl"]] * 2


@pytest.mark.parametrize("piece", ['(<xref ref-type="bibr">1</xref>)', '[<xref ref-type="bibr">Lee</xref>, ', "("])
def test_very_many_citations_are_no_obstacle(piece):
    assert fields(jats(f'<p>Owls{piece * 20_000} hunt<xref ref-type="bibr">1</xref>.</p>'))["body"].endswith("hunt.")


@needs_corpora
def test_published_articles_have_no_empty_brackets(read):
    for kind in ("jats", "tei"):
        for text in read(SHARED / "formats" / kind).texts.values():
            assert not re.findall(r"\s[(\[][\s,;–-]*[)\]]", text)
