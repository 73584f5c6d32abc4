"""Texts on which other tools are known to fail."""

import unicodedata

import numpy as np
import pyarrow as pa
import pytest

from keymatch.algorithms.text.languages import SUPPORTED, corpus_languages, settle_languages
from keymatch.algorithms.text.terms import count_terms, ngrams_of, stems_of
from support import tokens_of


def stems(text, language="en"):
    terms = stems_of(tokens_of(text, language=language))
    return terms.labels(np.arange(len(terms.keys))).to_pylist()


def phrases(text, language="en", max_words=4):
    tokens = tokens_of(text, language=language)
    found = ngrams_of(tokens, max_words)
    return tokens.written(found.first_tokens, found.first_tokens + found.lengths - 1).to_pylist()


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "IL-6 rises. IL-6 falls.", ["IL-6", "rises", "IL-6", "falls"]),
        ("en", "R&D budgets", ["R&D", "budgets"]),
        ("en", "C++, C# and O'Neill's 0.05", ["C++", "C#", "O'Neill's"]),
        ("en", "WHO is who", ["WHO"]),
        ("fr", "l’école, d'école, qu’école, lorsqu'école, jusqu’école", ["école"] * 5),
        ("it", "dell’acqua, un'isola, nell'aria", ["acqua", "isola", "aria"]),
        ("ca", "l’escola", ["escola"]),
        ("zh", "图书馆开放，图书馆关闭", ["图书馆", "开放", "图书馆", "关闭"]),
        ("hi", "हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("en", "", []),
        ("en", "the of", []),
        ("en", "Hello.", ["Hello"]),
    ],
)
def test_content_words(language, text, words):
    assert phrases(text, language, 1) == words


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "ﬁlter", "filter"),
        ("en", "ＤＮＡ", "dna"),
        ("en", "seg-\nmentation", "segmentation"),
        ("en", "seg- \r\n  mentation", "segmentation"),
        ("en", "seg\u00admentation", "segmentation"),
        ("en", "IL‑6", "IL-6"),
        ("en", "patient’s", "patients"),
        ("en", "Tides", "tide"),
        ("fr", unicodedata.normalize("NFD", "écoles élémentaires"), "école élémentaire"),
        ("fr", unicodedata.normalize("NFD", "à côté été marée"), "à côté été marée"),
        ("fr", "les cœurs", "coeur"),
        ("de", "die Häuser", "Haus"),
        ("de", "Straße", "STRASSE"),
        ("it", "le biblioteche", "biblioteca"),
        ("fi", "ja taloissa", "talo"),
        ("sv", "och bilarna", "bil"),
        ("es", "las bibliotecas", "biblioteca"),
        ("ru", "и книги", "книга"),
        ("tr", "İstanbul", "istanbul"),
        ("tr", "IŞIK", "ışık"),
        ("el", "ΚΟΣΜΟΣ", "κόσμος"),
    ],
)
def test_spellings_of_one_word_share_a_stem(language, one, other):
    assert stems(one, language) == stems(other, language) != []


@pytest.mark.parametrize("between", [". ", ", ", "; ", " (", " – ", "\n\n", "\r\n\r\n", "\f", " / ", "。", "\u2029"])
def test_phrases_stop_at_punctuation_and_paragraphs(between):
    assert phrases(f"spring{between}tides") == ["spring", "tides"]


@pytest.mark.parametrize("between", [" ", "\u00a0", "\n", "\r\n", "  \n "])
def test_phrases_run_across_spaces_and_wrapped_lines(between):
    assert f"spring{between}tides" in phrases(f"spring{between}tides")


def test_stop_words_stay_inside_phrases():
    assert phrases("bread that we bake") == ["bread", "bread that we bake", "bake"]


def test_a_repeated_word_is_one_entry():
    assert count_terms(stems_of(tokens_of("Tides and tides and tides"))).counts.tolist() == [3]


def test_offsets_slice_the_original():
    text = "İ ﬁ Straße 😀 e\u0301cole"
    tokens = tokens_of("é", text)
    starts, ends = (tokens.texts.characters_before(at[1:], np.ones(4, int)) for at in (tokens.starts, tokens.ends))
    assert [text[start:end] for start, end in zip(starts, ends, strict=True)] == ["İ", "ﬁ", "Straße", "e\u0301cole"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("spring tide " * 900_000, 1_800_000), ("a" * 10**6, 1), ("a-" + " " * 10**6, 1), ("\n" * 10**6, 0)],
    ids=["words", "one word", "spaces", "empty lines"],
)
def test_very_long_texts(text, words):
    assert len(tokens_of(text).words) == words


@pytest.mark.parametrize("language", sorted(SUPPORTED))
def test_every_language_has_a_front_end(language):
    assert len(stems("xylqz", language)) == 1


def test_a_text_too_short_to_tell_takes_the_corpus_language_whose_stop_words_it_has():
    languages = corpus_languages(["en"] * 900 + ["fr"] * 99 + ["pt", None])
    assert languages == ["en", "fr"]
    texts = ["Analyse de la parole et des gestes", "A la carte pricing for the web", "Mars", "Rien"]
    table = pa.table({"text": texts, "language": [None, None, None, "de"]})
    assert settle_languages(table, languages).to_pylist() == ["fr", "en", "en", "de"]
    assert settle_languages(table, ["en"]).to_pylist() == ["en", "en", "en", "de"]
