import math
import random
from collections import Counter

import pyarrow as pa
import pytest

from keymatch.algorithms.sentences.summaries import summarize
from keymatch.algorithms.sentences.terms import TermDefinition
from keymatch.algorithms.text.frequencies import Frequencies, count_frequencies
from keymatch.schemas.settings.summarize import POSTER_SCORERS, SCORERS, TERM_KINDS, ScoreSettings, SummarySettings
from support import tokens_of

EGYPT = """Ägypten
Ägypten liegt am Nil und grenzt im Osten an das Rote Meer.
Fast alle Bauern in Ägypten leben am Nil und bestellen dort schmale Felder.
Ohne den Nil wäre Ägypten eine Wüste aus Sand und Stein."""


def run(texts, background=None, language="en", **settings):
    scoring = ScoreSettings(sentence_per_line=True, **settings)
    if background:
        background = Frequencies.of(TermDefinition(scoring.terms, True)(tokens_of(*background, language=language)))
    ids = pa.array(map(str, range(len(texts))))
    return summarize(ids, tokens_of(*texts, language=language), scoring, SummarySettings(), background)


def scores(*arguments, **settings):
    return run(*arguments, **settings)["sentences"]["score"].to_pylist()


@pytest.mark.parametrize("scorer", ["av_all", "av_selected"])
def test_smoothing_demotes_a_one_word_sentence(scorer):
    plain, smooth = (
        run([EGYPT], language="de", terms="wf", scorer=name)["sentences"]["rank"][0].as_py()
        for name in (scorer, f"{scorer}_smooth")
    )
    assert (plain, smooth) == (1, 4)


@pytest.mark.parametrize("terms", [kind for kind in TERM_KINDS if kind != "stems"])
@pytest.mark.parametrize("relative", ["Ägyptens", "altägyptische"])
def test_ngrams_relate_forms_that_word_forms_keep_apart(terms, relative):
    tables = run([f"Ägypten\n{relative}"], language="de", terms=terms)
    shared = [row["term"] for row in tables["terms"].to_pylist() if row["occurrences"] == 2]
    stranger = "x" + "bcdfhjklmnopq"[: len(relative) - 1]
    with_relative, with_stranger = (
        scores([f"Ägypten\n{word}"], language="de", terms=terms, scorer="similarity")[0]
        for word in (relative, stranger)
    )
    if terms == "wf":
        assert shared == [] and with_relative == with_stranger
    else:
        assert "ägypt"[: int(terms[0])] in shared and with_relative > with_stranger


def test_unknown_terms_lower_av_all_but_not_av_selected():
    background = ["schwarze Erde", *["gelber Sand"] * 20]
    texts = ["schwarze Erde\nAigyptos Quemnt Kemet schwarze Erde"]
    known, mixed = scores(texts, background, "de", scorer="av_all")
    assert mixed < known / 2
    known, mixed = scores(texts, background, "de", scorer="av_selected")
    assert mixed == known > 0


def test_unknown_terms_can_count_as_rare():
    for weighing, best in (("common", "sand"), ("rare", "kemet")):
        terms = run(["Kemet Kemet sand"], ["sand", *["earth"] * 9], unknown_terms=weighing)["terms"]
        assert terms["term"][0].as_py() == best


def terms_of(line, kind):
    """Each term with the number of its word. The words of these tests are their own stems."""
    words = line.strip("*").split()
    kept = [(place, word) for place, word in enumerate(words) if word != "the"]
    if kind in ("wf", "stems"):
        return kept

    def grams(text):
        return [text[start : start + int(kind[0])] for start in range(max(1, len(text) - int(kind[0]) + 1))]

    if kind.endswith("tok"):
        return [(place, gram) for place, word in kept for gram in grams(f"_{word}_")]
    joined = f"_{'_'.join(words)}_"
    return [(joined[: start + 1].count("_") - 1, gram) for start, gram in enumerate(grams(joined))] if words else []


def by_the_formulas(text, corpus, kind, scorer, top):
    lines = [terms_of(line, kind) for line in text.split("\n")]
    held = [{term for line in other.split("\n") for _, term in terms_of(line, kind)} for other in corpus]
    counts = Counter(term for line in lines for _, term in line)
    df = {term: sum(term in terms for terms in held) for term in counts}
    idf = {term: math.log((len(corpus) + 1) / (df[term] or len(corpus))) for term in counts}
    weight = {term: counts[term] * idf[term] for term in counts}
    if "selected" in scorer or "luhn" in scorer:
        chosen = sorted(filter(df.get, counts), key=lambda term: -round(weight[term], 9))[:top]
        lines = [[(place, term) for place, term in line if term in chosen] for line in lines]
    for line in lines:
        if not line:
            yield 0
        elif scorer == "similarity":
            vector = {term: n * idf[term] for term, n in Counter(term for _, term in line).items()}
            product = sum(vector[term] * weight[term] for term in vector)
            yield product / math.hypot(*vector.values()) / math.hypot(*weight.values())
        elif "luhn" in scorer:
            clusters = [[line[0]]]
            for place, term in line[1:]:
                if place - clusters[-1][-1][0] - 1 > 4:
                    clusters.append([])
                clusters[-1].append((place, term))
            yield max(
                (len(dict(cluster)) if scorer == "luhn_orig" else sum(weight[term] for _, term in cluster)) ** 2
                / (cluster[-1][0] - cluster[0][0] + 1)
                for cluster in clusters
            )
        else:
            smoothing = sum(map(len, lines)) / len(lines) if "smooth" in scorer else 0
            yield sum(weight[term] for _, term in line) / (len(line) + smoothing)


def random_texts(seed, count):
    chance = random.Random(seed)
    words = ["the"] * 9 + ["".join(chance.choices("bkñж", k=chance.randint(1, 7))) for _ in range(40)]
    return [
        "\n".join(" ".join(chance.choices(words, k=chance.randrange(25))) or "***" for _ in range(chance.randint(1, 6)))
        for _ in range(count)
    ]


@pytest.mark.parametrize("scorer", POSTER_SCORERS)
@pytest.mark.parametrize("terms", TERM_KINDS)
def test_scores_follow_the_formulas(terms, scorer):
    texts = random_texts(3, 9)
    expected = [score for text in texts for score in by_the_formulas(text, texts[:2], terms, scorer, 5)]
    assert scores(texts, texts[:2], terms=terms, scorer=scorer, selected_terms=5) == pytest.approx(expected, rel=1e-5)


def test_location_prefers_the_beginning():
    assert scores(["a\nb\nc\nd"], scorer="location") == [1, 0.75, 0.5, 0.25]


@pytest.mark.parametrize("scorer", SCORERS)
def test_a_score_does_not_depend_on_the_rest_of_the_batch(scorer):
    texts = [*random_texts(4, 12), "", "the of", EGYPT]
    alone = pa.concat_tables(run([text], texts, scorer=scorer)["sentences"] for text in texts)
    assert run(texts, texts, scorer=scorer)["sentences"].drop("document_id") == alone.drop("document_id")
    assert all(0 <= score < math.inf for score in alone["score"].to_pylist())


def test_a_top_term_is_the_commonest_word_of_its_stem():
    texts = ["City cities usage Cities cities re\u00adport COVID-19", "city city cities"]
    rows = run(texts)["terms"].to_pylist()
    assert {(row["document_id"], row["stem"]): row["term"] for row in rows} == {
        ("0", "citi"): "cities",
        ("0", "usag"): "usage",
        ("0", "report"): "report",
        ("0", "covid19"): "covid-19",
        ("1", "citi"): "city",
    }


@pytest.mark.parametrize("terms", TERM_KINDS)
def test_stored_terms_give_their_keys_back(terms):
    kind = TermDefinition(terms)
    counts = count_frequencies(kind(tokens_of(EGYPT, "Ein ﬁ_x", "", language="de")))
    assert kind.keys_of(counts["term"]).tolist() == counts["key"].to_pylist()


@pytest.mark.parametrize("terms", TERM_KINDS)
@pytest.mark.parametrize("text", ["", " \n", "...", "the of", "Hello."])
def test_tiny_documents(terms, text):
    for scorer in SCORERS:
        assert run([text], terms=terms, scorer=scorer)["summaries"]["summary"].to_pylist() == [text.strip()]
