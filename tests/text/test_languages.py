"""Detecting a language, and naming one."""

import random
import subprocess
import sys
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from keymatch.algorithms.text.langid import model
from keymatch.algorithms.text.languages import corpus_languages, detect_languages, language_code, settle_languages
from support import SHARED, needs_corpora

TEXTS = {
    "en": "The tide rises twice a day, and the harbour closes when it falls again.",
    "fr": "La marée monte deux fois par jour, et le port ferme quand elle descend.",
    "de": "Die Flut kommt zweimal am Tag, und der Hafen schließt bei Ebbe.",
    "it": "La marea sale due volte al giorno, e il porto chiude quando scende di nuovo.",
    "nl": "Het wordt twee keer per dag vloed, en de haven gaat dicht bij laag water.",
    "ru": "Прилив бывает дважды в день, и гавань закрывается, когда вода уходит.",
    "he": "הגאות עולה פעמיים ביום, והנמל נסגר כאשר המים יורדים.",
    "yi": "דער ים איז גרויס און די שיפן זענען קליין.",
    "ja": "潮は一日に二回満ちて、引くと港が閉まります。",
    "zh": "图书馆开放，图书馆关闭",
}


def detected(*texts):
    return detect_languages(pa.array(texts, pa.string()))


@pytest.mark.parametrize(
    "change",
    [str, str.upper, str.title, lambda text: unicodedata.normalize("NFD", text), lambda text: f"{text}\0\n" * 300],
    ids=["as written", "capitals", "title case", "decomposed", "long"],
)
def test_languages_are_detected(change):
    assert detected(*map(change, TEXTS.values())) == list(TEXTS)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Le port",
        " " * 500,
        "12 34 " * 100,
        "Endocytosis in Caenorhabditis elegans",
        "".join(f"{TEXTS[code]} " * 20 for code in ("fr", "de", "it")),
        "Mae'r llanw'n codi ddwywaith y dydd, ac mae'r harbwr yn cau pan fydd yn gostwng eto.",
    ],
    ids=["empty", "short", "blank", "numbers", "species", "mixed", "not supported"],
)
def test_no_language_is_guessed(text):
    assert detected(text) == [None]


def test_a_passage_in_another_language_is_outvoted():
    french = f"{TEXTS['fr']} " * 30
    assert detected(french + f"{TEXTS['en']} " * 10 + french) == ["fr"]


def test_a_text_gets_the_same_language_in_any_batch():
    rng = random.Random(0)
    texts = [" ".join(rng.choices(list(TEXTS.values()), k=rng.randrange(5)))[: rng.randrange(400)] for _ in range(200)]
    alone = [code for text in texts for code in detected(text)]
    assert detect_languages(pa.chunked_array([texts] * 30)[7:]) == (alone * 30)[7:]
    assert detected() == []


def test_the_kernel_scores_as_the_library_does():
    library, texts = LanguageIdentifier.from_model_file(MODEL_FILE), [*TEXTS.values(), TEXTS["fr"] * 9]
    for text, scores in zip(texts, model().log_likelihoods(pa.array(texts)), strict=True):
        expected = dict(library.rank(text))
        for code in ("en", "fr", "de", "ja", "zh", "zu"):
            prior = library.nb_pc[library.nb_classes.index(code)]
            assert scores[model().codes.index(code)] + prior == pytest.approx(expected[code], rel=1e-4)


def test_plain_english_does_not_load_the_model():
    program = f"""
import pyarrow
from keymatch.algorithms.text import detection
detection.model = None
print(detection.detect(pyarrow.array([{TEXTS["en"] * 9!r}, "Mars"])))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['en', None]\n"


@needs_corpora
@pytest.mark.parametrize(
    ("corpus", "column", "language"),
    [
        ("pairs/taln-fr", "body", "fr"),
        ("pairs/elife", "title", "en"),
        ("summaries/orangesum-fr", "title", "fr"),
        ("sentences/pcc-de", "text", "de"),
        ("keyphrases/ng-ru", "text", "ru"),
        ("text/zh", "text", "zh"),
    ],
)
def test_a_real_corpus_gets_its_language(corpus, column, language):
    texts = pq.read_table(SHARED / f"{corpus}.parquet", columns=[column])[column]
    codes = detect_languages(texts)
    settled = settle_languages(pa.table({"text": texts, "language": codes}), corpus_languages(codes))
    assert codes.count(language) > 0.9 * len(codes)
    assert np.mean(np.array(settled) == language) > 0.999


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", ["eng", "ENG", " en_US ", "eng-GB", "English"]),
        ("fr", ["FR", "fr-CA", "fre", "fra", "French"]),
        ("de", ["ger", "deu", "german"]),
        ("nl", ["dut", "nld", "Dutch"]),
        ("el", ["gre", "ell", "Greek"]),
        ("zh", ["zh_TW", "zh-Hant", "chi", "zho", "cmn", "Chinese"]),
        ("no", ["nb", "nn", "nor", "nob", "nno", "Norwegian", "Norwegian Bokmål"]),
        ("he", ["iw", "heb", "Hebrew"]),
        ("tl", ["tgl", "fil", "Tagalog"]),
        ("bn", ["ben", "Bengali", "Bangla"]),
        (None, ["", "xx", "und", "mul", "zxx", "cym", "Welsh", "Klingon"]),
    ],
)
def test_codes_and_names(code, names):
    assert {name: language_code(name) for name in names} == dict.fromkeys(names, code)
