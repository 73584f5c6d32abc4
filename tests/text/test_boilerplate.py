import random
import re

import pyarrow as pa
import pytest

import keymatch
from keymatch.algorithms.arrays import Utf8
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.text.boilerplate import find_boilerplate
from keymatch.algorithms.text.repeats import repeated_passages, sample_passages
from keymatch.algorithms.text.tokens import tokenize
from support import case_texts

BODY = "Tidal marshes store carbon in deep mud. We cored nine marshes and dated the layers. Old marshes held the most."
COVERED = case_texts("matching/cases/cover-page-as-abstract/documents.csv")
ABSTRACTS = case_texts("matching/cases/cover-page-as-abstract/abstracts.csv")
FRONT_MATTER = """Journal of Coastal Mud, Vol. 12, pp. 3-19
Carbon Stores in Tidal Marshes
Ilvane Quorrel1, Tamsk van Obrecht2
1 Department of Geography, University of Northmere, Northmere NM4 2QT
2 Harbour Survey Office
quorrel@northmere.example
"""


def tokens_without_boilerplate(*texts):
    array, languages = pa.array(texts), ["en"] * len(texts)
    utf8, repeated = Utf8.of(array), repeated_passages([sample_passages(array)])
    return tokenize(array, languages, boilerplate=find_boilerplate(utf8, languages, repeated).column(utf8.offsets))


def kept(*texts):
    """Each text's sentences that have words."""
    sentences = split_sentences(tokens_without_boilerplate(*texts))
    rows = list(zip(sentences.documents, sentences.texts.to_pylist(), sentences.words, strict=True))
    return [" ".join(text for owner, text, words in rows if owner == row and words) for row in range(len(texts))]


def all_output(texts):
    concepts = keymatch.concepts(texts, top=40).to_pylist()
    assert all(texts[row["document_id"]][row["start"] : row["end"]] == row["concept"] for row in concepts)
    summaries = keymatch.summarize(texts, sentences=20)["summary"].to_pylist()
    assert all(summaries)
    return "\n".join([*(row["concept"] for row in concepts), *summaries])


def test_no_publisher_or_licence_is_a_concept_or_in_a_summary():
    output = all_output(case_texts("text/cases/copyright-lines/abstracts.csv"))
    assert not re.search("©|Harrow|rights|Author|Norden|KGaA|Bremen|Copyright|Licensee|Switzerland|Commons", output)
    assert "Road verges could feed wild bees" in output


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY} © 2023 The Authors. Mud Letters published by Fenwick & Sons Ltd on behalf of the Marsh Society.",
        f"{BODY} Copyright 2023 Quorrel et al.",
        f"{BODY}© 2020 Éditions du Marais. Tous droits réservés.",
        f"{BODY} Crown Copyright © 2011. Published by Fenwick B.V. All rights reserved.",
        f"{BODY} (PsycInfo Database Record (c) 2024 APA, all rights reserved).",
        f"{BODY} (ABSTRACT TRUNCATED AT 250 WORDS)",
        f"{BODY}\n\nThis work is licensed under CC BY 4.0. Reuse is permitted if the authors are cited.",
        f"© 2018 Fenwick Ltd {BODY}",
        f"© 2018 Fenwick B.V. {BODY}",
        f"Copyright: © 2024 Quorrel et al. {BODY}",
        f"Abstract: {BODY}",
        f"ABSTRACT {BODY}",
        "BACKGROUND AND AIMS: " + BODY.replace("We", "Materials and methods: We").replace("Old", "RESULTS: Old"),
        "Contexte : " + BODY.replace("Old", "Résultats : Old"),
        f"Downloaded from Openshelf on 3 May 2021.\nUsers may print one copy for personal use.\n\n{BODY}",
        f"{BODY}\n\n1 School of Earth Science, University of Northmere, Northmere, UK",
    ],
)
def test_notices_and_labels_are_left_out(text):
    assert kept(text) == [BODY]


@pytest.mark.parametrize(
    "text",
    [
        "Copyright law protects authors. Licensing is costly. We release our data under a Creative Commons licence.",
        "Abstract Meaning Representation is a graph. Background radiation is low. One result: it works.",
        "We compared (a) 1990, (b) 2000 and (c) 2010. Data were kept in Marshbase© at the University of Northmere.",
        "SPECTRE: A study of marshes. Its score P@10 is high.",
        "© 2020 Fenwick Ltd. All rights reserved.",  # There is nothing else.
    ],
)
def test_prose_on_the_same_subjects_stays(text):
    assert kept(text) == [text]


def test_front_matter_goes_and_the_title_stays():
    body = f"{BODY} Such carbon stores grow with each tidal cycle."
    assert kept(FRONT_MATTER + body) == [f"Carbon Stores in Tidal Marshes {body}"]
    assert kept(f"Marsh carbon\n\nBy Ilvane Quorrel\n\n{BODY}") == [f"Marsh carbon {BODY}"]
    assert kept(f"Marsh Carbon\nA Field Study\n{BODY}") == [f"Marsh Carbon A Field Study {BODY}"]


def test_an_address_has_no_words():
    tokens = tokens_without_boilerplate("See https://mud.example/cores or www.mud.example, or ask ann@mud.example now.")
    words = tokens.texts.slices(tokens.starts, tokens.ends).to_pylist()
    assert (words, tokens.breaks.tolist()) == (["See", "or", "or", "ask", "now"], [True, True, True, False, True])


@pytest.mark.parametrize("texts", [COVERED, {"bells": COVERED["bells"]}], ids=["repeated", "alone"])
def test_a_cover_sheet_is_left_out(texts):
    assert not re.search("Openshelf|archive|Deposits|Readers|private study", all_output(texts))


def test_what_a_collection_repeats_is_left_out_in_any_language():
    own = [text for name, text in ABSTRACTS.items() if name != "bells"]
    stamp = "Tämä tietue on haettu Järvelän kirjaston kokoelmasta {}. "
    stamped = [stamp.format(2000 + row) + text for row, text in enumerate(own)]
    assert kept(*stamped[:3], *own[3:]) == own
    assert kept(*stamped[:2], *own[2:]) == [*stamped[:2], *own[2:]]
    labelled = ["Tausta: " + text.replace(". ", ". Tulokset: ", 1) for text in own]
    assert kept(*labelled) == own


def test_copies_and_versions_are_no_boilerplate():
    versions = [f"{BODY} {end}" for end in ("It rained.", "It froze.", "It thawed.")]
    assert kept(*versions, BODY, BODY, BODY) == [*versions, BODY, BODY, BODY]


def test_repeats_do_not_depend_on_order_or_batches():
    chance = random.Random(3)
    lines = ["".join(chance.choices("abcdefgh", k=24)).title() + ". " for _ in range(60)]
    texts = ["".join(chance.choices(lines, range(60), k=3)) for _ in range(1500)]
    whole = repeated_passages([sample_passages(pa.array(texts))])
    chance.shuffle(texts)
    assert repeated_passages(sample_passages(pa.array(texts[at : at + 650])) for at in (0, 650, 1300)) == whole
    assert 20 < len(whole) < 60


def test_any_text_gives_the_same_words_alone_as_in_a_batch_and_keeps_its_characters():
    chance = random.Random(5)
    parts = [*FRONT_MATTER.splitlines(True), BODY, "© 2020 Fenwick Ltd", "Methods: ", "é" * 5000, *" .:\n\r)。©@A图"]
    texts = ["".join(chance.choices(parts, k=chance.randrange(14))) for _ in range(150)]
    array, languages = pa.array(texts), ["en"] * len(texts)
    utf8 = Utf8.of(array)
    column = find_boilerplate(utf8, languages).column(utf8.offsets)
    sentences = split_sentences(tokenize(array, languages, boilerplate=column))
    assert "".join("".join(sentences.texts.to_pylist()).split()) == "".join("".join(texts).split())
    for row in range(0, len(texts), 3):
        alone = Utf8.of(array[row : row + 1])
        assert find_boilerplate(alone, ["en"]).column(alone.offsets)[0] == column[row]


def test_match_weighs_front_matter_but_does_not_show_it():
    documents = {name: text.rpartition("study.\n\n")[2] for name, text in COVERED.items()}
    documents["marsh"] = FRONT_MATTER + BODY.replace("deep mud", "deep\nmud") + " The deep\nmud is old."
    matches = keymatch.match(documents, ABSTRACTS | {"marsh": "Quorrel and van Obrecht cored deep mud in Northmere."})
    (link,) = (row for row in matches.to_pylist() if row["document_id"] == "marsh")
    assert link["abstract_id"] == "marsh"
    assert "deep mud" in link["shared_concepts"]
    rows = [row for row in keymatch.tables_of(matches)["concepts"].to_pylist() if row["document_id"] == "marsh"]
    assert not re.search("(?i)Quorrel|Obrecht|Northmere|Journal|Harbour", str([link["shared_concepts"], rows]))
    assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
    # The journal's name has this word too.
    assert {row["concept"]: row["start"] for row in rows}["mud"] == documents["marsh"].index("mud")
