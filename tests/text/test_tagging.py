import sys

import numpy as np
import pyarrow as pa
import pytest

from keymatch.algorithms.text.tagging import tag_tokens
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.terms import stems_of
from keymatch.algorithms.text.tokens import tokenize
from keymatch.schemas.errors import InputError
from support import tokens_of


def tagged(tokens):
    every = np.arange(len(tokens.words))
    words = tokens.written(every, every).to_pylist()
    return " ".join(f"{word}/{Tag(tag).name[:3]}" for word, tag in zip(words, tag_tokens(tokens), strict=True))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "We report the use of IL-6.", "We/PRO report/VER the/DET use/NOU of/ADP IL-6/NOU"),
        ("en", "Machine learning is quickly growing", "Machine/NOU learning/NOU is/AUX quickly/ADV growing/VER"),
        ("en", "a distributed system failed", "a/DET distributed/ADJ system/NOU failed/VER"),
        ("en", "40 zorbical blorks", "40/NUM zorbical/ADJ blorks/NOU"),
        ("ja", "図書館で新しい本を読む。", "図書館/NOU で/ADP 新しい/ADJ 本/NOU を/ADP 読む/VER"),
        ("ja", "IL-6とR&Dの研究者", "IL-6/NOU と/ADP R&D/NOU の/ADP 研究者/NOU"),
        ("zh", "图书馆开放，图书馆关闭", "图书馆/NOU 开放/VER 图书馆/NOU 关闭/VER"),
        ("zh", "R&D的新研究 3.5", "R&D/NOU 的/ADP 新/ADJ 研究/NOU 3.5/NUM"),
        ("fr", "Les 3 marées montent", "Les/DET 3/NUM marées/NOU montent/VER"),
    ],
)
def test_words_and_their_tags(language, text, expected):
    assert tagged(tokens_of(text, language=language)) == expected


def test_a_text_is_treated_alike_in_any_batch():
    texts = {"zh": "图书馆开放，再见", "en": "The tides rise", "fr": "", "ja": "本を読む㍿ ﾃﾞｰﾀ", "de": "Die Flut"}
    together = tokenize(pa.array(texts.values()), list(texts))
    alone = [tokens_of(text, language=language) for language, text in texts.items()]
    assert tagged(together).split() == " ".join(map(tagged, alone)).split()
    assert np.diff(together.offsets).tolist() == [len(tokens.words) for tokens in alone]
    assert together.breaks.tolist() == [flag for tokens in alone for flag in tokens.breaks]


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_empty_texts_have_no_tags(language):
    assert tagged(tokens_of("", "。", language=language)) == ""


def test_japanese_spellings_share_a_stem():
    terms = stems_of(tokens_of("コンピュータとコンピューターです", language="ja"))
    assert len(terms.keys) == 2
    assert terms.keys[0] == terms.keys[1]


def test_a_run_longer_than_the_segmenter_takes_is_cut_whole():
    tokens = tokens_of("本を読む" * 6000, language="ja")
    assert len(tokens.words) == 18000
    assert (tokens.starts[1:] == tokens.ends[:-1]).all()


def test_a_missing_segmenter_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    with pytest.raises(InputError, match=r"keymatch\[zh\]"):
        tokens_of("图书馆", language="zh")


def test_japanese_words_are_the_segmenters_own_in_any_piece_of_a_long_text():
    from sudachipy import Dictionary

    sentences = ["本を読む。", "川の水が海へ流れる。", "昨日は雨だったが、今日は晴れた。", "𠮷野の山に登る。"]
    chosen = np.random.default_rng(0).choice(sentences, 6000).tolist()
    segmenter = Dictionary(dict="small").tokenizer()
    parts = {one: [part.surface() for part in segmenter.tokenize(one) if part.surface().isalpha()] for one in sentences}
    tokens = tokens_of("".join(chosen[:5000]), "".join(chosen[5000:]), language="ja")
    every = np.arange(len(tokens.words))
    assert tokens.written(every, every).to_pylist() == [word for one in chosen for word in parts[one]]


@pytest.mark.parametrize("language", ["ja", "zh"])
@pytest.mark.parametrize("seed", range(3))
def test_cutting_loses_no_letter_of_any_text(language, seed):
    random = np.random.default_rng(seed)
    alphabet = [*"図書館新的お読むデータＡa1㍿ｶﾞ()（）。 \n\r\0-ー😀\ufdfa\u3099\ufe0f\u200b"]
    texts = ["".join(random.choice(alphabet, size).tolist()) for size in (0, 1, 2, 40, 400, 4000)] + [
        "本" + "\ufdfa" * 3000
    ]
    cut, whole = tokens_of(*texts, language=language), tokens_of(*texts, language="en")
    letters = ["".join(one.written(*[np.arange(len(one.words))] * 2).to_pylist()) for one in (cut, whole)]
    assert letters[0] == letters[1]
    assert (cut.ends > cut.starts).all()
    assert cut.starts[cut.breaks].tolist() == whole.starts[whole.breaks].tolist()
