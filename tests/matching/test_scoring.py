"""The kernels that find and score edges, against plain Python."""

import math
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
import Stemmer
from synthetic import make_pairs

from keymatch.algorithms.arrays import offsets_of
from keymatch.algorithms.matching.background import Background
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.index import InvertedIndex, postings_of
from keymatch.algorithms.matching.key_concepts import KeyConcepts, best_terms
from keymatch.algorithms.matching.overlap import measure_overlap
from keymatch.algorithms.matching.weighing import weigh_evidence
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import phrase_keys
from support import tokens_of

DOCUMENTS, ABSTRACTS = ([row["text"] for row in side] for side in make_pairs(6, document_words=150))
ALL_PAIRS = tuple(np.indices((6, 6), np.int32).reshape(2, -1))


def runs_of(text):
    """Stems and pairs of stems, in text order."""
    runs = []
    for clause in re.split("[.,]", text):
        stems = Stemmer.Stemmer("english").stemWords([word for word in clause.split() if word != "of"])
        runs += [
            " ".join(stems[start:end])
            for start in range(len(stems))
            for end in (start + 1, start + 2)
            if end <= len(stems)
        ]
    return runs


def keys_of(labels):
    return phrase_keys(pa.array(labels, pa.string())).tolist()


def prepare(documents, abstracts):
    content, abstract_content = (ContentTokens.of(tokens_of(*texts))[0] for texts in (documents, abstracts))
    in_documents = Frequencies(content.stem_frequencies(False), len(documents), len(content.words))
    keys, counts = np.unique(abstract_content.bags.keys, return_counts=True)
    in_abstracts = Frequencies(pa.table({"key": keys, "documents": counts.astype(np.int32)}), len(abstracts), 0)
    return (
        content,
        content.bags,
        Background(in_documents, in_abstracts, len(documents) + len(abstracts)),
        abstract_content,
    )


def evidence_of(documents, abstracts):
    """For all pairs, document by document."""
    content, _, background, abstract_content = prepare(documents, abstracts)
    pairs = tuple(np.indices((len(documents), len(abstracts)), np.int32).reshape(2, -1))
    return weigh_evidence(content, abstract_content, background, pairs)


def own(rows, row, name):
    return getattr(rows, name)[rows.offsets[row] : rows.offsets[row + 1]].tolist()


def test_bags_count_stems_and_pairs_that_cross_no_punctuation():
    bags = prepare(DOCUMENTS, ABSTRACTS)[1]
    for row, text in enumerate(DOCUMENTS):
        runs, weights = runs_of(text), Counter()
        places = np.cumsum([" " not in run for run in runs]) - 1
        for place, run in zip(places / (places[-1] + 1), runs, strict=True):
            weights[run] += 1 + 3 * math.exp(-10 * place) + math.exp(-10 * (1 - place))
        assert own(bags, row, "keys") == keys_of(list(weights))
        assert own(bags, row, "counts") == list(Counter(runs).values())
        assert own(bags, row, "weights") == pytest.approx(list(weights.values()), rel=0.06)


def test_evidence_follows_its_formulas():
    bags = prepare(DOCUMENTS, ABSTRACTS)[1]
    in_documents, in_abstracts = (
        Counter(run for text in side for run in set(runs_of(text))) for side in (DOCUMENTS, ABSTRACTS)
    )

    def frequency(stem):
        return in_documents[stem] + max(in_abstracts[stem], 1) + 12 / 50

    for found, document, abstract in zip(evidence_of(DOCUMENTS, ABSTRACTS), *ALL_PAIRS, strict=True):
        weights = dict(zip(dict.fromkeys(runs_of(DOCUMENTS[document])), own(bags, document, "weights"), strict=True))
        words = [run for run in runs_of(DOCUMENTS[document]) if " " not in run]
        mass, typical = sum(weights[stem] for stem in set(words)), np.mean(np.log([*map(frequency, words)]))
        runs = runs_of(ABSTRACTS[abstract])
        stems, pairs = [run for run in runs if " " not in run], [run for run in runs if " " in run]
        rates = {stem: frequency(stem) / math.exp(typical + 7.2) for stem in stems}
        for pair in pairs:
            seen = max(in_abstracts[pair] - 2, 0.5) / (math.exp(typical + 3.3) * 1.6 * len(stems))
            rates[pair] = 3 * math.prod(rates[stem] for stem in pair.split()) + seen
        for name, kind in (("word_likelihood", stems), ("pair_likelihood", pairs)):
            expected = sum(math.log(1 + weights.get(run, 0) / mass / rates[run]) for run in kind) / len(stems)
            assert found[name] == pytest.approx(expected, rel=1e-4)
        assert found["stems_found"] == pytest.approx(len(set(stems) & weights.keys()) / len(set(stems)))
        assert found["pairs_found"] == pytest.approx(sum(pair in weights for pair in pairs) / len(pairs))

        plain = {stem: typical + 3.3 - math.log(frequency(stem)) for stem in {*stems, *words}}
        idf = {stem: max(value, 0.6 + 0.4 * value, 0.1) for stem, value in plain.items()}
        vectors = np.array([[weights.get(stem, 0) * idf[stem], stems.count(stem) * idf[stem]] for stem in idf]).T
        assert found["cosine"] == pytest.approx(
            vectors[0] @ vectors[1] / np.linalg.norm(vectors, axis=1).prod(), rel=1e-4
        )
        windows = (
            sum(idf[stem] for stem in set(words[start : start + 16]) & set(stems)) for start in range(len(words))
        )
        assert found["window_found"] == pytest.approx(max(windows) / sum(idf[stem] for stem in set(stems)), rel=1e-4)
        repeated = sum(idf[stem] for stem in set(stems) if words.count(stem) > stems.count(stem))
        assert found["repeats_found"] == pytest.approx(repeated / sum(idf[stem] for stem in set(stems)), rel=1e-4)


def test_a_number_that_the_document_lacks_counts_against_it():
    same, other = evidence_of(["We saw 312 nests."], ["We saw 312 nests.", "We saw 95 nests."])
    assert same["numbers_missing"] == 0 < other["numbers_missing"]


@pytest.mark.parametrize(
    ("written", "alike", "unlike"),
    [
        ("Tierkadaver", "Kadaver", "Kalender"),
        ("kirjastoissamme", "kirjastoon", "kuningas"),
        ("Évariste", "Evariste", "Edouard"),
        ("библиотеками", "библиотеку", "больница"),
        ("12345678", "", "12345679"),
    ],
)
def test_a_word_that_is_spelt_alike_counts(written, alike, unlike):
    found = evidence_of([f"{written} lorem ipsum"], [alike or "x", unlike])
    assert found["stems_found"].tolist() == [0, 0]
    assert (found["letters_found"][0] > 0.25) == bool(alike)
    assert found["letters_found"][1] == 0


def test_evidence_ignores_records_that_share_no_word():
    others = [[row["text"].replace("k", "x") for row in side] for side in make_pairs(200, 1, document_words=60)]
    # Enough texts that the smoothing of frequencies has reached its limit.
    alone = evidence_of([*DOCUMENTS, *others[0][:50]], [*ABSTRACTS, *others[1][:50]]).reshape(56, 56)
    among = evidence_of([*DOCUMENTS, *others[0]], [*ABSTRACTS, *others[1]]).reshape(206, 206)
    assert np.array_equal(alone[:6, :6], among[:6, :6])


def test_precision_and_recall_are_the_papers():
    content, _, background, abstracts = prepare(DOCUMENTS, ABSTRACTS)
    widths = ContentTokens.of(tokens_of(*DOCUMENTS))[1].widths
    offsets, firsts, lasts, scores = best_terms(content, widths, background.documents, 25)
    concepts = KeyConcepts.at(content, offsets, firsts, lasts - firsts + 1, scores)
    overlap = measure_overlap(concepts, abstracts.bags, ALL_PAIRS)
    for pair, (document, abstract) in enumerate(zip(*ALL_PAIRS, strict=True)):
        label_of = dict(zip(keys_of(runs_of(DOCUMENTS[document])), runs_of(DOCUMENTS[document]), strict=True))
        chosen, runs = [label_of[key] for key in own(concepts, document, "keys")], runs_of(ABSTRACTS[abstract])
        words = [run for run in runs if " " not in run]
        precision = sum(concept in runs for concept in chosen) / 25
        recall = sum(word in " ".join(chosen).split() for word in words) / len(words)
        assert (overlap.precision[pair], overlap.recall[pair]) == pytest.approx((precision, recall))
        assert all(label_of[concepts.keys[shown]] in runs for shown in overlap.shared[pair] if shown >= 0)
    assert overlap.precision.max() > 0.3


def test_search_equals_a_matrix_product():
    random = np.random.default_rng(0)
    keys = np.array(keys_of(list(map(str, range(40)))), np.uint64)
    queries, texts = (random.integers(1, 4, (rows, 40)) * (random.random((rows, 40)) < 0.1) for rows in (30, 50))

    def sparse(matrix):
        return offsets_of((matrix > 0).sum(axis=1)), keys[np.nonzero(matrix)[1]], matrix[matrix > 0]

    postings, groups = (
        postings_of(np.arange(50), *sparse(texts)),
        [random.integers(0, 3, size, np.uint64) for size in (30, 50)],
    )
    index = InvertedIndex(np.array_split(random.permutation(postings), 3))
    expected = [
        (query, text, scores[text])
        for query, scores in enumerate(queries @ texts.T)
        for is_own in (True, False)
        for text in [
            one for one in np.argsort(-scores, kind="stable") if (groups[1][one] == groups[0][query]) == is_own
        ][:3]
        if scores[text]
    ]
    assert list(zip(*index.search(*sparse(queries), 3, groups), strict=True)) == expected
    assert sorted(index.postings_for(keys[:7]).tolist()) == sorted(
        postings[np.isin(postings["key"], keys[:7])].tolist()
    )


def test_taking_and_joining_texts_equals_tokenizing_those():
    def spelt(content):
        stems = content.stems.take(content.words).to_pylist()
        return content.offsets.tolist(), stems, content.stem_keys[content.words].tolist(), content.joined.tolist()

    parts = [ContentTokens.of(tokens_of(*texts))[0] for texts in (DOCUMENTS, ABSTRACTS)]
    joined = ContentTokens.concatenate([parts[0].take(np.array([4, 1])), parts[1]]).take(np.array([0, 1, 7]))
    assert spelt(joined) == spelt(ContentTokens.of(tokens_of(DOCUMENTS[4], DOCUMENTS[1], ABSTRACTS[5]))[0])


def test_stem_frequencies_equal_plain_counts():
    tokens = tokens_of(*DOCUMENTS, "", DOCUMENTS[0].upper())
    stems = [[run for run in runs_of(text) if " " not in run] for text in [*DOCUMENTS, DOCUMENTS[0]]]
    table = ContentTokens.of(tokens)[0].stem_frequencies(labels=True).to_pylist()
    assert {row["term"]: row["documents"] for row in table} == Counter(stem for text in stems for stem in set(text))
    assert {row["term"]: row["occurrences"] for row in table} == Counter(stem for text in stems for stem in text)
