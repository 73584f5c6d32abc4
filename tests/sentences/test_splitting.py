import random
import textwrap

import pytest

from keymatch.algorithms.sentences.splitting import split_sentences
from support import tokens_of


def split(text, language="en", per_line=False):
    return split_sentences(tokens_of(text, language=language), per_line).texts.to_pylist()


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["»Es sind ca. 40 Tiere.«", "Sie ging."]),
        ("de", ["Das sagt z. B. Dr. Meier am 3. Mai.", "Er irrt."]),
        ("en", ["Li et al. (2003) found ca. 40 cases of E. coli, e.g. in Fig. 2.", 'He said "Stop. Now."', "We did."]),
        ("fr", ["M. Dupont a vu MM. Roux et Blanc.", "Il dit « Non. »", "Puis il part."]),
        (
            "en",
            ["It follows rain.12,14–16", "We took (a) Nets and (b) Jars.", "(Both broke.)", "See version 2.1 Beta."],
        ),
        ("fr", ["Il en prend.", "Il manque de vitamine A\xa0."]),
        ("en", ["2.1. Results of the first trial"]),
    ],
)
def test_abbreviations_and_quotations_do_not_end_a_sentence(language, expected):
    assert split(" ".join(expected), language) == expected


@pytest.mark.parametrize(
    ("language", "segmenter", "expected"),
    [
        ("ja", "sudachipy", ["「こんにちは。」と言った。", "2007年に帰った。"]),
        ("zh", "rjieba", ["图书馆开放。", "2007年图书馆关闭！"]),
    ],
)
def test_ideographic_full_stops(language, segmenter, expected):
    pytest.importorskip(segmenter)
    assert split("".join(expected), language) == expected


def test_headings_and_list_items_stand_alone():
    lines = ["Methods", "We took two things:", "- a net", "- a jar", "Results", "Both broke."]
    assert split("\n".join(lines)) == split("\r\n\r\n".join(lines)) == lines


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [45, 60, 79])
def test_wrapped_lines_are_joined(width, newline):
    sentences = [f"The Royal Harbour Board of North Shields met Captain Jones on day {day} of May." for day in range(9)]
    text = newline.join(["Minutes", *textwrap.wrap(" ".join(sentences), width)])
    assert [" ".join(sentence.split()) for sentence in split(text)] == ["Minutes", *sentences]


def test_a_sentence_per_line_skips_only_blank_lines():
    assert split("One. Two.\r\n\n  \n***\n and three ", per_line=True) == ["One. Two.", "***", "and three"]


@pytest.mark.parametrize("per_line", [False, True])
def test_sentences_hold_all_of_the_text_and_its_words(per_line):
    chance = random.Random(1)
    parts = [
        "a",
        "Bb",
        "Ü",
        "1",
        ". ",
        "z. B.",
        "\n",
        "\r\n",
        "\n\n",
        "- ",
        "word.1 A",
        "x" * 400,
        " " * 3000,
        *' .\t"«»()。!?,\xa0\u2028\x0c\x00\x1c\x85\ufeff😀',
    ]
    texts = ["".join(chance.choices(parts, k=chance.randrange(40))) for _ in range(600)]
    tokens = tokens_of(*texts)
    sentences = split_sentences(tokens, per_line)
    found = sentences.texts.to_pylist()
    for row, text in enumerate(texts):
        own = found[sentences.offsets[row] : sentences.offsets[row + 1]]
        assert "".join("".join(own).split()) == "".join(text.split())
        assert all(sentence == sentence.strip() != "" for sentence in own)
    assert sentences.token_offsets[sentences.offsets].tolist() == tokens.offsets.tolist()


@pytest.mark.parametrize("stray", ["Steps: 1) Wash it and 2) Dry it.", "It is (mostly dry.", 'He said "go.', "• Go."])
def test_a_stray_mark_does_not_swallow_a_long_line(stray):
    sentences = [f"The tide rose on day {day} of the year." for day in range(400)]
    expected = [stray, *sentences[:50], 'A "late" mark) came.', stray, *sentences[50:]]
    assert split(" ".join(expected)) == expected


def test_text_without_punctuation_is_cut_between_words():
    pieces = split("spring tide " * 2000)
    assert " ".join(pieces) == ("spring tide " * 2000).strip()
    assert 4000 < max(map(len, pieces)) <= 5000


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Li et al. [3] showed it.", "So do refs. 3 and 4, Ref. [5] and Eqs. (3).", "Ask Li et al.", "We did."]),
        ("en", ["See Li, Phys. Rev. Lett. 12, 345 (2003) for it.", "It is so. (Li et al. 2003)", "It was 7% vs. 4%."]),
        ("fr", ["Roux et coll. (2003) le disent.", "Voir op. cit. p. 3."]),
        ("es", ["Según Li et al. (2003) llueve.", "Bien."]),
        ("ru", ["Иванов и др. (2003) правы.", "Идёт дождь."]),
    ],
)
def test_citations_do_not_end_a_sentence(language, expected):
    assert split(" ".join(expected), language) == expected
