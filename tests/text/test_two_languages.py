import sys

import pyarrow as pa
import pytest

import keymatch
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.text.languages import detect_languages, stop_words
from keymatch.algorithms.text.lexicon import STOP
from keymatch.algorithms.text.terms import stems_of
from keymatch.schemas.errors import InputError
from support import ROOT, case_texts, tokens_of

ENGLISH = "The old bridges of the city were built from oak, and most of them have rotted at the foot of their piers."
OTHERS = {
    "de": "Die alten Brücken der Stadt wurden aus Eiche gebaut, und die meisten von ihnen sind am Fuß verfault.",
    "es": "Los puentes viejos de la ciudad se hicieron con roble, y casi todos ellos se han podrido por sus pilares.",
    "ru": "Старые мосты в городе были построены из дуба, и почти все они уже сгнили у самых опор.",
}
KOREAN = case_texts("text/cases/korean-particles/documents.csv")["ko"]
THAI = (ROOT / "tests/text/cases/korean-particles/thai.txt").read_text(encoding="utf-8")


def concepts_of(text, **options):
    return keymatch.concepts([text], top=30, **options)["concept"].to_pylist()


def stems(text, language):
    return stems_of(tokens_of(text, language=language)).keys.tolist()


@pytest.mark.parametrize("language", [None, "en", "fr"])
def test_no_concept_of_a_bilingual_abstract_has_a_stop_word_at_its_edge(language):
    texts = case_texts("text/cases/bilingual-abstract/abstracts.csv")
    concepts = keymatch.concepts({name: texts[name] for name in ("bells", "peat")}, top=40, language=language)
    edges = {concept.lower().split()[end] for concept in concepts["concept"].to_pylist() for end in (0, -1)}
    assert not edges & (stop_words("fr") | stop_words("en"))
    assert {"cloches", "clappers"} <= edges


@pytest.mark.parametrize("code", OTHERS)
def test_each_part_is_read_as_it_would_be_alone(code):
    expected = stems(OTHERS[code], code) + stems(ENGLISH, "en")
    assert stems(f"{OTHERS[code]} {ENGLISH}", "en") == stems(f"{OTHERS[code]}\n{ENGLISH}", code) == expected


def test_a_foreign_name_or_a_language_given_for_the_whole_text_changes_nothing():
    assert tokens_of(f"{ENGLISH} We thank Maria de la Cruz et al. and Hans von der Au.").parts is None
    assert tokens_of(OTHERS["de"], language="en").parts is None


def test_a_word_list_holds_in_both_parts():
    text = f"{OTHERS['de']} {ENGLISH}"
    assert "bridges" in str(concepts_of(text, language="de"))
    assert "bridges" not in str(concepts_of(text, language="de", black_list=["bridge"]))


def test_korean_concepts_are_nouns():
    pytest.importorskip("mecab_ko")
    assert {"갯벌", "탄소 저장량", "퇴적물", "염생식물"} <= set(found := concepts_of(KOREAN))
    assert not [concept for concept in found if concept.endswith(("다", "은", "를", "의", "에서"))]
    assert stems("도서관에서는 책들을", "ko") == stems("도서관이 책", "ko") == stems("도서관 책", "ko")
    assert "다. " in keymatch.summarize([KOREAN], sentences=3)["summary"][0].as_py()


def test_thai_concepts_are_words_and_its_sentences_end_at_spaces():
    pytest.importorskip("pythainlp")
    assert {"ป่าชายเลน", "ชายฝั่ง"} <= set(found := concepts_of(THAI))
    assert max(map(len, found)) < 20
    assert split_sentences(tokens_of(THAI, language="th")).texts.to_pylist() == THAI.split()
    tokens = tokens_of("นักเรียนอ่านหนังสือในห้องสมุด", language="th")
    assert tokens.texts.slices(tokens.starts, tokens.ends).to_pylist()[-2:] == ["ใน", "ห้องสมุด"]
    assert tokens.vocabulary.kinds[tokens.words[-2]] == STOP


@pytest.mark.parametrize(("language", "module"), [("ko", "mecab_ko"), ("th", "pythainlp")])
def test_segmenters_keep_their_place_in_any_text(language, module):
    pytest.importorskip(module)
    odd = " \t😀 IL-6  3,5\0\u3000x\r\n\n"
    text = {"ko": "갯벌", "th": "ชายฝั่ง"}[language]
    tokens = tokens_of(*[f"{odd}{text}{odd}{text} " * count for count in (1, 0, 90)], language=language)
    assert tokens.texts.slices(tokens.starts, tokens.ends).to_pylist() == ["IL-6", "3,5", "x", text] * 182


@pytest.mark.parametrize(("text", "module", "extra"), [(KOREAN, "mecab_ko", "ko"), (THAI, "pythainlp", "th")])
def test_without_the_library_the_error_names_the_extra(text, module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"keymatch\[{extra}\]"):
        concepts_of(text)


def test_a_clause_is_no_concept_beside_english():
    assert detect_languages(pa.array([f"{ENGLISH * 4}\n{KOREAN}", f"{THAI}\n{ENGLISH * 4}"])) == ["ko", "th"]
    for other in (KOREAN, THAI):
        assert all(map(str.isascii, concepts_of(f"{ENGLISH}\n{other}", language="en")))
