"""What a PDF's pages give. The files in `cases/` come from another PDF writer than those made here."""

import csv
import random
import re
import textwrap
from pathlib import Path

import pytest
import stopwordsiso
from babel import Locale, localedata

from keymatch import read_texts
from keymatch.algorithms.reading.garbled import is_garbled
from keymatch.algorithms.reading.glyphs import with_lost_ligatures
from keymatch.algorithms.reading.hyphens import DIVISION, with_hyphens_settled
from keymatch.cli import main
from keymatch.formats.pdf_pool import LIMITS
from keymatch.formats.pdf_worker import Reader
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import ReadSettings
from support import SHARED, needs_corpora, rows_of

CASES = Path(__file__).with_name("cases")
PROSE = (
    "Salt marshes trap mud when the tide runs out, and so they rise with the sea. We set plates under the surface of "
    "twelve marshes in Essex and Kent and measured the mud above them every spring. Marshes behind a wall gained half "
    "as much as open ones, because fewer tides reached them. Grazing made no difference, although cattle pressed the "
    "soil near the creeks. Where the wall had been breached, glasswort came back within three years and the surface "
    "then rose faster than anywhere else. Planners who want a marsh to last should therefore let the water in early."
)
IMAGE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"


def at(x, y, text, size=10, font="F", matrix="1 0 0 1"):
    """Each character is 0.6 of the size wide."""
    codes = text if isinstance(text, bytes) else text.encode("cp1252")
    return f"BT /{font} {size} Tf {matrix} {x} {y} Tm <{codes.hex()}> Tj ET"


def column(x, y, lines, size=10, step=12):
    return [at(x, y - step * row, line, size) for row, line in enumerate(lines)]


def pdf(*pages, meanings=None):
    """In the font U, `meanings` says what each code stands for."""
    pairs = " ".join(f"<{code:02x}> <{text.encode('utf-16-be').hex()}>" for code, text in (meanings or {}).items())
    table = f"1 begincodespacerange <00> <ff> endcodespacerange {len(meanings or {})} beginbfchar {pairs} endbfchar"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding{}>>"
    kids = " ".join(f"{6 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects += [font.format(""), font.format("/ToUnicode 5 0 R"), f"<</Length {len(table)}>>stream\n{table}\nendstream"]
    for content in map("\n".join, pages):
        fonts = "/Resources<</Font<</F 3 0 R/U 4 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R{fonts}>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    numbered = "".join(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(objects, 1))
    return f"%PDF-1.4\n{numbered}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def fields(data):
    return Reader(LIMITS).fields_of(data.read_bytes() if isinstance(data, Path) else data)


def paragraphs(data):
    return fields(data)["text"].split("\n\n")


def in_parts(count, width=40):
    lines = textwrap.wrap(PROSE, width)
    size = -(-len(lines) // count)
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def test_pdfs_with_detached_accents_match_their_abstracts(tmp_path):
    case = CASES / "pdf-detached-accents"
    assert paragraphs(case / "papers/maree.pdf")[0].startswith("Les marées et l'érosion des récifs. L'érosion côtière")
    assert main(["match", str(case / "papers"), str(case / "abstracts.csv"), "-o", str(tmp_path / "out")]) == 0
    assert [row["document_id"] == row["abstract_id"] for row in rows_of(tmp_path / "out", "matches")] == [True] * 3


def test_offsets_slice_the_texts_that_users_can_read(tmp_path):
    papers = CASES / "pdf-running-headers"
    assert main(["concepts", str(papers), "-o", str(tmp_path / "out")]) == 0
    rows, text = rows_of(tmp_path / "out", "concepts"), read_texts(papers)["peat"]
    assert [text[row["start"] : row["end"]] for row in rows] == [row["concept"] for row in rows] != []


@pytest.mark.parametrize("order", ["before", "after", "last"])
def test_an_accent_joins_the_letter_under_it_whenever_it_is_drawn(order):
    bare, accents = "Muller y Nunez, a Besancon", {1: "¨", 10: "´", 11: "˜", 16: "`", 23: "¸"}
    drawn = [(place + 0.0, at(50 + 6 * place, 700, letter)) for place, letter in enumerate(bare)]
    shift = {"before": -0.5, "after": 0.5, "last": 100}[order]
    drawn += [(place + shift, at(50 + 6 * place, 700, accent)) for place, accent in accents.items()]
    page = [command for _, command in sorted(drawn)] + [at(50, 600, "Type `ls` or x^2 ~ y, it´s fine.")]
    assert paragraphs(pdf(page)) == ["Müller y Núñez, à Besançon", "Type `ls` or x^2 ~ y, it´s fine."]


def test_arabic_pdfs_have_the_words_of_their_abstracts():
    case = CASES / "pdf-arabic"
    abstracts = dict(csv.reader((case / "abstracts.csv").read_text("utf-8").splitlines()))
    for name, word in {"school": "الأطفال", "sun": "الألواح", "water": "استهلاك"}.items():
        assert word in abstracts[name].split()
        assert word in fields(case / f"papers/{name}.pdf")["text"].split()


@pytest.mark.parametrize("lam_alef", ["لا", "\ufefb"])
def test_the_letters_of_any_arabic_ligature_keep_their_order(lam_alef):
    glyphs = ["ا", "ل", "س", lam_alef, "م", " ", "في", " ", "ا", "لم", "د", "ن"]
    page = [at(50, 700, bytes(range(65, 65 + len(glyphs)))[::-1], font="U")]
    assert paragraphs(pdf(page, meanings=dict(enumerate(glyphs, 65)))) == ["السلام في المدن"]


def test_columns_drawn_row_by_row_read_like_those_drawn_in_turn():
    by_row, by_column = (paragraphs(CASES / f"pdf-two-columns/by_{name}.pdf") for name in ("row", "column"))
    assert by_row == by_column
    assert "Loss of carbon dioxide from the rewetted plots was about half of that from the controls." in by_row[1]


@pytest.mark.parametrize(("count", "width", "offset"), [(2, 40, 0), (3, 26, 0), (2, 40, 5)])
def test_any_number_of_columns_may_be_drawn_row_by_row(count, width, offset):
    parts = enumerate(in_parts(count, width))
    columns = [column(30 + (6 * width + 14) * number, 700 - offset * number, part) for number, part in parts]
    rows = [one[row] for row in range(len(columns[0])) for one in columns if row < len(one)]
    title = "How walls and cattle change the rise of salt marshes"
    assert fields(pdf([at(30, 740, title, 14), *rows])) == {"text": f"{title}\n\n{PROSE}", "title": title}


def test_a_table_stays_in_rows():
    rows = [("Tollesbury north", "12.5 (11.0-14.1)"), ("Abbotts Hall east", "17.0 (15.2-19.9)")] * 4
    page = [
        at(x, 700 - 12 * row, cell) for row, cells in enumerate(rows) for x, cell in zip((50, 250), cells, strict=True)
    ]
    assert re.split("\n+", fields(pdf(page))["text"]) == list(map(" ".join, rows))


def test_heads_and_feet_stand_once_before_the_text():
    head, stamp, title, body = paragraphs(CASES / "pdf-running-headers/peat.pdf")
    assert (head[:13], stamp[:10], title[:9]) == ("Northern Land", "Downloaded", "Rewetting")
    assert "nine bogs with peat plugs" in body
    assert "was about half of that" in body


def test_heads_that_alternate_numbers_and_a_stamp_in_the_margin_are_left_out():
    heads, stamp = ["Coast Letters 7", "Ng and Roy"], "Licensed to Fenwick Institute"
    pages = [
        [
            *column(50, 700, part),
            at(50, 760, heads[number % 2]),
            at(300, 40, f"- {number + 8} -"),
            at(580, 300, stamp, 8, matrix="0 1 -1 0"),
        ]
        for number, part in enumerate(in_parts(4))
    ]
    assert paragraphs(pdf(*pages)) == [heads[0], stamp, PROSE]


@pytest.mark.parametrize(("x", "every", "is_interleaved"), [(20, 1, True), (20, 1, False), (320, 5, True)])
def test_line_numbers_are_left_out(x, every, is_interleaved):
    lines = column(50, 700, textwrap.wrap(PROSE, 36), step=24)
    numbers = [at(x, 724 - 24 * row, f"{row}" * (row % every == 0), 8) for row in range(1, len(lines) + 1)]
    page = [one for pair in zip(numbers, lines, strict=True) for one in pair] if is_interleaved else numbers + lines
    assert paragraphs(pdf(page)) == [PROSE]


@pytest.mark.parametrize("size", [8, 10])
def test_a_footnote_and_a_caption_follow_the_paragraph_that_they_interrupt(size):
    first, second = in_parts(2)
    note, caption = (
        "1 The plates were of steel, as in the older surveys of this coast.",
        "Figure 2: The marshes at dawn.",
    )
    lines = column(50, 700, first)
    lines.insert(3, at(50 + 6 * len(first[2]), 680, "1", 6))
    pages = (
        [*lines, *column(50, 100, textwrap.wrap(note, 40), size, size + 2)],
        [at(50, 720, caption), *column(50, 500, second)],
    )
    assert paragraphs(pdf(*pages)) == [PROSE, note, caption]


def test_an_exponent_is_no_note_mark():
    assert paragraphs(pdf([at(50, 700, "It covers 5 km"), at(134, 704, "2", 6), at(138, 700, ".")])) == [
        "It covers 5 km2."
    ]


def test_the_first_page_keeps_its_blocks_and_names_its_title(read, write):
    byline = ["Ada Ng, Omar Roy", "Fenwick Institute, Leeds"]
    page = [at(50, 770, "Journal of Coasts and Seas", 20), *column(50, 730, ["Mud and the rise", "of marshes"], 16, 19)]
    page += [*column(50, 680, byline), *column(50, 620, textwrap.wrap(PROSE, 60))]
    (record,) = read(write("a.pdf", pdf(page))).records
    assert record["title"] == "Mud and the rise of marshes"
    assert record["text"].split("\n\n") == ["Journal of Coasts and Seas", record["title"], "\n".join(byline), PROSE]


def test_a_real_hyphen_at_the_end_of_a_line_stays():
    lines = [
        "We compare the results of state-",
        "of-the-art models of the nor-",
        "thern coast with well-",
        "known ones.",
    ]
    expected = "We compare the results of state-of-the-art models of the northern coast with well-known ones."
    assert paragraphs(pdf(column(50, 700, lines))) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "the state-of~the-art and the long~term, self~supervised one",
        "the infor|mation is there|fore with|out COVID~19, anti~Semitic or DNA~binding words",
        "the pre~ and postwar years",
        "une analyse morpho-syntaxique, puis morpho~syntaxique, de la tra|duction",
        "die Sprach|modelle der Nord~Süd-Achse",
        "the data|set, as a dataset is called",
    ],
)
def test_hyphens_that_stay_and_hyphens_that_go(text):
    assert with_hyphens_settled(re.sub(r"~ ?|\|", DIVISION, text)) == text.replace("~", "-").replace("|", "")


def test_ligatures_that_a_font_does_not_name_are_guessed_from_their_words():
    text = 'A classi!cation of the !rst speci!c signi!cant di#erent e#ects o#ered. Yes! In C# "too".'
    expected = 'A classification of the first specific significant different effects offered. Yes! In C# "too".'
    assert with_lost_ligatures(text) == expected
    assert with_lost_ligatures("fits$name, first$date, fine$line") == "fits$name, first$date, fine$line"


def substituted(codes):
    """As a font gives it that numbers its glyphs in the order of their first use."""
    return PROSE.translate(dict(zip(map(ord, dict.fromkeys(PROSE.replace(" ", ""))), codes, strict=False)))


NONSENSE = {
    "symbols": substituted(range(33, 127)),
    "controls": substituted([*range(1, 9), *range(14, 28), *range(33, 60)]),
    "private": substituted(range(0xF021, 0xF0FF)),
    "replacement": substituted([0xFFFD] * 99),
    "accented": substituted(range(0x102, 0x17F)),
    "shifted": "".join(chr(ord(one) - 29) if one > "@" else one for one in PROSE),
    "shifted with spaces": "".join(chr(ord(one) - 29) for one in PROSE),
    "han": PROSE[:500].encode().decode("utf-16-be"),
    "cyrillic in a latin font": " ".join(Locale("ru").languages.values()).encode("cp1251", "ignore").decode("latin-1"),
}


@pytest.mark.parametrize("kind", NONSENSE)
def test_nonsense_is_garbled(kind):
    assert is_garbled("Proceedings of the meeting, page 4 " + NONSENSE[kind])


def test_no_language_is_garbled():
    texts = {code: " ".join(sorted(stopwordsiso.stopwords(code))) for code in stopwordsiso.langs()}
    for code in (code for code in localedata.locale_identifiers() if "_" not in code):
        texts[f"names in {code}"] = ", ".join(Locale(code).territories.values())
    assert len(texts) > 200
    assert [name for name, text in texts.items() if is_garbled(text)] == []


def test_figures_formulas_code_and_sequences_are_not_garbled():
    choose = random.Random(1)
    texts = [
        " ".join(f"{choose.random():.2f}±{choose.random():.1f} ({choose.randrange(99)}%) n={row}" for row in range(99)),
        " ".join("".join(choose.choices("ACGT", k=20)) for _ in range(99)),
        "设函数 f(x) 在点 x = 0 处可导, 且 f(0) = 0, 则 limx→0 H(X) − H(Y) ≥ I(X; Y) 成立。 " * 9,
        Path(textwrap.__file__).read_text("utf-8"),
    ]
    assert list(map(is_garbled, texts)) == [False] * 4


def test_files_that_need_ocr_are_rejects_and_do_not_fail_the_run(write, tmp_path):
    stamp = at(50, 20, "Downloaded from https://example.org on 3 May 2022", 7)
    nonsense = pdf(column(50, 700, textwrap.wrap(NONSENSE["symbols"], 60)))
    bad = {"a": pdf([IMAGE]), "b": pdf([IMAGE, stamp], [IMAGE, stamp]), "c": nonsense, "d": nonsense}
    for name, content in {**bad, "good": pdf(column(50, 700, textwrap.wrap(PROSE, 60)))}.items():
        write(f"papers/{name}.pdf", content)
    command = ["concepts", str(tmp_path / "papers"), "-o", str(tmp_path / "out")]
    assert main(command) == 0
    reasons = {row["id"]: row["reason"] for row in rows_of(tmp_path / "out", "rejects")}
    assert {name: reason[:9] for name, reason in reasons.items()} == dict.fromkeys(bad, "needs OCR")
    assert main([*command, "--overwrite", "--max-rejected", "0.5"]) != 0


def test_strict_still_fails_on_a_scan(read, write):
    with pytest.raises(InputError, match="needs OCR"):
        read(write("a.pdf", pdf([IMAGE])), settings=ReadSettings(strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_words_strewn_over_a_page_are_all_kept(seed):
    choose = random.Random(seed)
    lines = textwrap.wrap(PROSE, choose.choice([12, 30]))
    turns = ["1 0 0 1"] * 5 + ["0 1 -1 0", "-1 0 0 -1", "0.7 0.7 -0.7 0.7"]
    page = [
        at(
            choose.randrange(200, 400),
            choose.randrange(200, 600),
            line,
            choose.choice([6, 10]),
            "F",
            choose.choice(turns),
        )
        for line in lines
    ]
    assert sorted("".join(fields(pdf(page))["text"].split())) == sorted(PROSE.replace(" ", ""))


@needs_corpora
def test_the_garbled_files_of_real_proceedings_are_found_and_the_rest_have_titles(read):
    found = read(SHARED / "formats/proceedings/pdf")
    assert [row["reason"] for row in found.rejects] == ["needs OCR: a PDF whose text layer is garbled"] * 9
    assert all(row["title"] for row in found.records)


def test_lines_whose_sizes_waver_as_after_ocr_are_one_paragraph():
    lines = ["We set plates under twelve marshes in", "Essex and measured the mud there and in", "Kent every spring."]
    page = [at(50, 700 - 12 * row, line, 10 + row % 3 / 2) for row, line in enumerate(lines)]
    assert paragraphs(pdf(page)) == [" ".join(lines)]
