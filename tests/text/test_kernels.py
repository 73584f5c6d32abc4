"""Each kernel against a plain-Python oracle, on seeded random input."""

import random
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
import Stemmer

from keymatch.algorithms.arrays import offsets_of
from keymatch.algorithms.hashing import KeyIndex, string_keys
from keymatch.algorithms.text.frequencies import Frequencies, add_frequencies, count_frequencies, cut_off, spectrum_of
from keymatch.algorithms.text.terms import count_terms, ngrams_of, phrase_keys, stems_of
from keymatch.algorithms.top_k import top_per_row
from support import tokens_of

seeds = pytest.mark.parametrize("seed", range(20))

LETTER = "[a-zA-Z0-9éÉ\u0301ж𝒜]"
LOWER = "[a-zé\u0301ж]"
ELIDED_WORD = rf"""{LETTER} (?: {LETTER}
    | (?<=[0-9]) [.,] (?=[0-9])
    | & (?=[A-ZÉ𝒜])
    | [+\#] (?!{LETTER})
    | (?<![0-9]) - (?={LETTER}) | - (?![0-9]) (?={LETTER})
    | - [ ]* \n [ ]* (?={LOWER}) | (?<![0-9]) - [ ]* \n [ ]* (?=[0-9])
    CLITIC )*"""
WORDS = {
    "fr": re.compile(ELIDED_WORD.replace("CLITIC", ""), re.VERBOSE),
    "en": re.compile(
        ELIDED_WORD.replace("CLITIC", rf"| (?<=O) ['’] (?=[A-ZÉ𝒜]) | ['’] (?={LETTER}{{1,2}} (?!{LETTER}))"), re.VERBOSE
    ),
}


def joins_a_phrase(gap, following):
    return gap in ("'", "’") or re.fullmatch(" *", gap) or (re.fullmatch(" *\n *", gap) and re.match(LOWER, following))


@seeds
@pytest.mark.parametrize("language", WORDS)
def test_words_offsets_and_breaks(seed, language):
    rng = random.Random(seed)
    alphabet = "aabbOZ1199éÉ\u0301ж𝒜      \n--.,&+#'’(—"
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(60))) for _ in range(40)]
    tokens = tokens_of(*texts, language=language)
    for row, text in enumerate(texts):
        own = np.arange(tokens.offsets[row], tokens.offsets[row + 1])
        starts, ends = (
            tokens.texts.characters_before(at[own], np.full(len(own), row)) for at in (tokens.starts, tokens.ends)
        )
        expected = list(WORDS[language].finditer(text))
        assert list(zip(starts, ends, strict=True)) == [word.span() for word in expected], repr(text)
        assert tokens.written(own, own).to_pylist() == [word[0] for word in expected]
        breaks = [not joins_a_phrase(text[one.end() : two.start()], two[0]) for one, two in pairwise(expected)]
        assert tokens.breaks[own].tolist() == [True, *breaks][: len(own)], repr(text)


STOP = ["the", "of", "The"]
NUMBERS = ["7", "0.5"]
CONTENT = ["tide", "Tides", "moon", "rising", "rises", "electroencephalographically", "electroencephalogram"]


def random_corpus(seed):
    """Each text as lists of clauses, and their tokens."""
    rng = random.Random(seed)
    texts = [
        [rng.choices(STOP + NUMBERS + CONTENT, k=rng.randrange(1, 9)) for _ in range(rng.randrange(6))]
        for _ in range(12)
    ]
    return texts, tokens_of(*(", ".join(map(" ".join, clauses)) for clauses in texts))


def stemmed(words):
    return " ".join(Stemmer.Stemmer("english").stemWords([word.lower() for word in words]))


def plain_ngrams(clauses, max_words, barred=()):
    runs = (
        clause[first:end]
        for clause in clauses
        for first in range(len(clause))
        for end in range(first + 1, min(first + max_words, len(clause)) + 1)
    )
    return [stemmed(run) for run in runs if run[0] in CONTENT and run[-1] in CONTENT and set(barred).isdisjoint(run)]


def by_text(values, offsets):
    return [values[start:end] for start, end in pairwise(offsets)]


def labels_of(terms):
    labels = terms.labels(np.arange(len(terms.keys)))
    assert phrase_keys(labels).tolist() == terms.keys.tolist()
    assert len(set(terms.keys.tolist())) == len(labels.unique())
    return by_text(labels.to_pylist(), terms.offsets)


@seeds
def test_stems(seed):
    texts, tokens = random_corpus(seed)
    expected = [[stemmed([word]) for clause in text for word in clause if word not in STOP] for text in texts]
    assert labels_of(stems_of(tokens)) == expected


@seeds
def test_ngrams(seed):
    texts, tokens = random_corpus(seed)
    max_words, barred = 1 + seed % 4, ["moon", "of"][: seed % 3]
    firsts = tokens.vocabulary.first_tokens
    is_barred = np.array([word in barred for word in tokens.written(firsts, firsts).to_pylist()])
    assert labels_of(ngrams_of(tokens, max_words, is_barred)) == [plain_ngrams(t, max_words, barred) for t in texts]


@seeds
def test_bags(seed):
    texts, tokens = random_corpus(seed)
    terms = ngrams_of(tokens, 3)
    bags = count_terms(terms)
    entries = list(zip(terms.labels(bags.firsts).to_pylist(), bags.counts.tolist(), strict=True))
    assert by_text(entries, bags.offsets) == [list(Counter(plain_ngrams(text, 3)).items()) for text in texts]
    assert bags.keys[bags.entry_of].tolist() == terms.keys.tolist()
    assert bags.firsts.tolist() == np.unique(bags.entry_of, return_index=True)[1].tolist()


@seeds
def test_frequencies_add_up_over_batches(seed):
    batches = [random_corpus(seed), random_corpus(seed + 100)]
    found = [plain_ngrams(text, 2) for texts, _ in batches for text in texts]
    expected = {
        term: (sum(term in text for text in found), count)
        for term, count in Counter(term for text in found for term in text).items()
    }
    total = add_frequencies([count_frequencies(ngrams_of(tokens, 2)) for _, tokens in batches])
    assert {row["term"]: (row["documents"], row["occurrences"]) for row in total.to_pylist()} == expected
    looked_up = Frequencies(total, 24, 0).look_up(phrase_keys(pa.array([*expected, "sun"])))
    assert list(zip(*looked_up, strict=True)) == [*expected.values(), (0, 0)]


@seeds
def test_the_cap_on_terms_ignores_sharding(seed):
    rng = np.random.default_rng(seed)
    documents, limit = rng.integers(1, 9, 60), rng.integers(70)
    spectra = [spectrum_of(pa.table({"documents": part})) for part in np.array_split(documents, 1 + seed % 5)]
    assert cut_off(pa.concat_tables(spectra), limit) == min(n for n in range(9) if (documents > n).sum() <= limit)


@seeds
def test_top_per_row(seed):
    rng = np.random.default_rng(seed)
    offsets, limit = offsets_of(rng.integers(0, 30, 20)), [0, 1, 2, 7, 50][seed % 5]
    scores = rng.integers(-3, 8, offsets[-1]) / 4
    chosen, chosen_offsets = top_per_row(scores, offsets, limit)
    expected = [
        sorted((place for place in range(start, end) if scores[place] > 0), key=lambda place: -scores[place])[:limit]
        for start, end in pairwise(offsets)
    ]
    assert by_text(chosen.tolist(), chosen_offsets) == expected


@seeds
def test_key_index_numbers_keys_as_a_dictionary_does(seed):
    rng = np.random.default_rng(seed)
    # Small keys all start at one slot, and so collide.
    pool = rng.integers(1, 2**64 if seed % 2 else 1000, 600, np.uint64)
    index, expected = KeyIndex(), {}
    for size in (0, 5, 400, 300):
        keys, new = rng.choice(pool, size), []
        for position, key in enumerate(keys.tolist()):
            if key not in expected:
                expected[key] = len(expected)
                new.append(position)
        numbers, firsts = index.add(keys)
        assert (numbers.tolist(), firsts.tolist()) == ([expected[key] for key in keys.tolist()], new)
        assert index.find(pool).tolist() == [expected.get(key, -1) for key in pool.tolist()]


def test_every_byte_of_a_string_counts_in_its_key():
    strings = sorted(
        {"a" * before + middle + "a" * after for before in range(20) for after in range(20) for middle in "ab\0"}
    )
    keys = string_keys(pa.array(strings))
    assert len(set(keys.tolist())) == len(strings)
    assert string_keys(pa.array(strings[::-1])[3:]).tolist() == keys[::-1][3:].tolist()
