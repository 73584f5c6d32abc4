import json
import random
import re

import numpy as np
import pyarrow as pa
import pytest

from keymatch.algorithms.concepts.candidates import find_candidates
from keymatch.algorithms.concepts.extraction import extract_concepts, shortlist_candidates
from keymatch.algorithms.concepts.lists import WordLists, find_entries
from keymatch.algorithms.concepts.weights import MODEL
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import stems_of
from keymatch.schemas.errors import InputError, UsageError
from keymatch.schemas.settings.concepts import ConceptSettings
from support import EXAMPLES, tokens_of

TEXTS = [json.loads(line)["text"] for line in (EXAMPLES / "concepts/documents.jsonl").read_text("utf-8").splitlines()]
TIDES = TEXTS[0]


def table_of(*texts, language="en", frequencies=None, lists=None, **settings):
    ids, tokens = pa.array(map(str, range(len(texts))), pa.string()), tokens_of(*texts, language=language)
    return extract_concepts(ids, tokens, ConceptSettings(**settings), frequencies, WordLists(**lists or {}))


def concepts(text, **options):
    return table_of(text, **options)["concept"].to_pylist()


def counts_of(text):
    tokens = tokens_of(text)
    _, found = shortlist_candidates(tokens, ConceptSettings())
    written = tokens.written(found.first_tokens, found.first_tokens + found.lengths - 1).to_pylist()
    return dict(zip(written, found.counts.tolist(), strict=True))


def test_one_text_with_no_corpus_gets_its_subject():
    assert {"Tidal stream turbines", "wake recovery", "acoustic Doppler current profiler"} < set(concepts(TIDES)[:7])


@pytest.mark.parametrize(
    ("language", "text", "best"),
    [
        ("en", "IL-6 rises. IL-6 falls.", "IL-6"),
        ("en", "R&D budgets", "R&D budgets"),
        ("fr", "l’école, d'école", "école"),
        ("fr", "La chaîne de montage est vieille. Il a vu la chaîne de montage.", "chaîne de montage"),
        ("de", "Die erneuerbaren Energien sind da. Wir sind für erneuerbare Energien.", "erneuerbare Energien"),
        ("zh", "图书馆开放，图书馆关闭", "图书馆"),
        ("zh", "机器学习是一种方法。我们喜欢机器学习。", "机器学习"),
        ("ja", "機械学習は便利です。機械学習を使います。", "機械学習"),
    ],
)
def test_best_concept(language, text, best):
    assert concepts(text, language=language)[0] == best


@pytest.mark.parametrize(
    "options", [{}, {"pattern": "<NOUN>"}, {"lists": {"white_list": ["tide"], "black_list": ["."]}}]
)
def test_texts_with_nothing_in_them(options):
    assert len(table_of("", "the of", "?", **options)) == len(table_of("", **options)) == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tides and tides and tides", ["Tides"]),
        ("bread that we bake", ["bread"]),
        ("The spring tide, the spring-tides and the springtide", ["spring-tides"]),
        ("Introduction\n\nBackground radiation (Fig. 2), in Results", ["Background radiation"]),
        ("the various tides", ["tides"]),
        ("Carl Linnaeus", ["Carl Linnaeus"]),
    ],
)
def test_no_repeats_and_no_invented_phrases(text, expected):
    assert concepts(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "Nous analysons évidemment la marée", ["marée"]),
        ("de", "Die Flut steigt", ["Flut"]),
        ("de", "die flut", ["flut"]),
    ],
)
def test_hints_stand_in_for_a_tagger(language, text, expected):
    assert concepts(text, language=language) == expected


def test_a_phrase_with_of_merges_with_its_compound():
    counts = counts_of("The separation of data helps, and so does data separation.")
    assert counts["data separation"] == 2
    assert "separation of data" not in counts


@pytest.mark.parametrize(
    ("expansion", "acronym"),
    [
        ("hidden Markov model", "HMM"),
        ("support vector machines", "SVMs"),
        ("quality of life", "QoL"),
        ("extravascular lung water", "EVLW"),
        ("low-density lipoprotein", "LDL"),
    ],
)
@pytest.mark.parametrize("definition", ["{} ({})", "{} ( {} )"])
def test_an_acronym_counts_for_its_expansion(expansion, acronym, definition):
    counts = counts_of(f"{acronym}: on the {definition.format(expansion, acronym)}. The {acronym} is here.")
    assert counts[expansion] == 4
    assert acronym not in counts


def test_an_acronym_is_folded_only_where_it_is_defined():
    assert "DNA" in counts_of("the blood samples (DNA)")
    rows = table_of("the hidden Markov model (HMM)", "the HMM").to_pylist()
    assert [row["concept"] for row in rows] == ["hidden Markov model", "HMM"]


def test_rows_slice_the_text_and_are_ranked():
    texts = [f"İ ﬁ Straße 😀. {text}" for text in TEXTS]
    rows = table_of(*texts, top=8).to_pylist()
    assert [row["rank"] for row in rows] == [*range(1, 9)] * 3
    assert all(texts[int(row["document_id"])][row["start"] : row["end"]] == row["concept"] for row in rows)
    assert [row["score"] for row in rows[:8]] == sorted((row["score"] for row in rows[:8]), reverse=True)


def test_a_text_gets_the_same_rows_in_any_batch():
    frequencies = Frequencies.of(stems_of(tokens_of(*TEXTS)))
    alone = pa.concat_tables(table_of(text, frequencies=frequencies) for text in TEXTS * 5)
    assert table_of(*TEXTS * 5, frequencies=frequencies).drop_columns("document_id") == alone.drop_columns(
        "document_id"
    )


def test_words_that_the_whole_corpus_has_are_demoted():
    text = "The harbour dredging, and the estuary sediment."
    for common, rare in (("harbour dredging", "estuary sediment"), ("estuary sediment", "harbour dredging")):
        frequencies = Frequencies.of(stems_of(tokens_of(*[common] * 50)))
        assert concepts(text, frequencies=frequencies)[0] == rare


def test_length_limits():
    assert {len(phrase.split()) for phrase in concepts(TIDES, min_words=2, max_words=3, top=50)} == {2, 3}
    with pytest.raises(UsageError, match="--min-words 6"):
        ConceptSettings(min_words=6)


def test_stop_words_end_phrases():
    assert set(concepts("novel turbine design rules", lists={"stop_words": ["Designs", "novel"]})) == {
        "turbine",
        "rules",
    }


def test_no_concept_contains_a_black_listed_entry():
    found = concepts(TIDES, top=100, lists={"black_list": ["Turbine", "wake recovery"]})
    assert not re.search("turbine|wake recovery", "|".join(found).lower())
    assert "wake" in found


def test_white_listed_phrases_come_first_whatever_their_form():
    lists = {"white_list": ["within eight per cent", "St. Louis", "absent", "drag terms"], "black_list": ["drag"]}
    found = concepts(f"{TIDES * 9} St. Louis", lists=lists)
    assert set(found[:3]) == {"within eight per cent", "St. Louis", "drag term"}


def test_a_list_on_one_line_is_refused():
    with pytest.raises(InputError, match="one entry per line"):
        concepts(TIDES, lists={"stop_words": ["word, " * 40]})


def test_a_pattern_chooses_the_candidates():
    assert set(concepts("We measured tides. We built the dams.", pattern="<VERB><DETERMINER>?<NOUN>")) == {
        "measured tides",
        "built the dams",
    }


@pytest.mark.parametrize(
    ("pattern", "message"), [("<NN>+", "the tags are"), ("NOUN", "angle"), ("<NOUN>(", "no valid")]
)
def test_a_faulty_pattern_is_refused(pattern, message):
    with pytest.raises(UsageError, match=message):
        concepts(TIDES, pattern=pattern)


@pytest.mark.parametrize("seed", range(10))
def test_candidates_and_entries_equal_brute_force(seed):
    rng = random.Random(seed)
    texts = [rng.choices(["tide", "moon", "high", "of", "the"], k=rng.randrange(30)) for _ in range(6)]
    tokens, every = tokens_of(*map(" ".join, texts)), [word for text in texts for word in text]
    runs = [
        (start + first, text[first : first + size])
        for start, text in zip(tokens.offsets.tolist(), texts, strict=False)
        for first in range(len(text))
        for size in range(1, min(4, len(text) - first) + 1)
    ]
    roles = np.array([{"the": 0, "of": 1, "high": 2}.get(word, 3) for word in every], np.uint8)
    found = find_candidates(Words(tokens), roles, 4)
    expected = [(at, run) for at, run in runs if "the" not in run and run[0] != "of" and run[-1] in ("tide", "moon")]
    assert list(zip(found.first_tokens, found.lengths, strict=True)) == [(at, len(run)) for at, run in expected]
    compounds = [tuple(" ".join(" ".join(run).split("of")[::-1]).split()) for _, run in expected]
    assert len(set(zip(compounds, found.keys, strict=True))) == len(set(compounds)) == len(set(found.keys))

    entries = [" ".join(run) for _, run in rng.sample(runs, 5)]
    _, firsts, lengths = find_entries(tokens, entries)
    assert sorted(zip(firsts, lengths, strict=True)) == [(at, len(run)) for at, run in runs if " ".join(run) in entries]


def test_the_model_equals_its_formula():
    rng = np.random.default_rng(0)
    low, high = np.array(list(MODEL.ranges.values())).T
    values = rng.uniform(low - 1, high + 1, (700, len(low)))
    sums = values.clip(low, high) @ np.array(list(MODEL.weights.values()))
    hidden = sums[:, 1:] + MODEL.biases
    expected = sums[:, 0] + hidden / (1 + abs(hidden)) @ MODEL.outputs
    assert MODEL.score(dict(zip(MODEL.weights, values.T, strict=True))) == pytest.approx(expected, abs=1e-3)
