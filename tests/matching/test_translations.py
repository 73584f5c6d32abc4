"""Documents and abstracts in different languages, without an encoder and with a made-up one."""

import zlib
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import random_array

import keymatch
from foreign import collection, translated
from keymatch.algorithms.matching.translation.likeness import measure_likeness
from keymatch.algorithms.matching.translation.spellings import TERMS, spelling_terms
from keymatch.cli import main
from support import rows_of, write_jsonl

DOCUMENTS, ABSTRACTS, FOREIGN = collection()


def pairs_in(matches):
    return {(row["document_id"], row["abstract_id"]) for row in matches.to_pylist()}


def errors(matches, names):
    return len({(one, other.removeprefix("t")) for one, other in pairs_in(matches)} ^ {(name, name) for name in names})


def names_of(rows):
    return [row["id"] for row in rows]


@pytest.mark.parametrize(
    ("word", "cognate"),
    [("physique", "Physik"), ("синтаксис", "syntax"), ("électrolyse", "elettrolisi"), ("φωτογραφία", "photograph")],
)
def test_cognates_share_letter_grams_across_spellings_and_scripts(word, cognate):
    terms = spelling_terms(pa.array([word, cognate, "window"]))
    shared = (terms @ terms.T).toarray()
    assert shared[0, 1] >= 2 and shared[0, 2] == 0


def test_likeness_is_the_dot_product_and_the_share_that_is_found():
    sides = [random_array((6, 40), density=0.4, format="csr", rng=seed) for seed in range(2)]
    documents, abstracts = (own.toarray() for own in sides)
    for own in sides:
        own.resize((6, TERMS))
    likeness = measure_likeness(sides[:1], sides[1:], np.divmod(np.arange(36), 6))
    assert likeness["letters"] == pytest.approx((documents @ abstracts.T).ravel(), rel=0.002, abs=0.002)
    assert likeness["letters_found"] == pytest.approx(((documents > 0) @ abstracts.T**2).ravel(), rel=0.002, abs=0.002)


def test_translated_abstracts_are_linked_and_orphans_say_why_they_are_not():
    matches = keymatch.match(DOCUMENTS[:70], FOREIGN[20:])
    is_right = np.array([f"t{row['document_id']}" == row["abstract_id"] for row in matches.to_pylist()])
    # Orphans have siblings, and so a few links are wrong; but none of those is likely.
    assert is_right.sum() >= 48 and (~is_right).sum() <= 5 and is_right[matches["confidence"].to_numpy() > 0.9].all()
    reasons = set(keymatch.tables_of(matches)["unmatched"]["reason"].to_pylist())
    assert reasons - {"lost_to_rival"} == {"other_language"}
    for row in matches.to_pylist():
        ours, theirs = row["shared_concepts"][0].split(" = ")
        assert (
            ours in DOCUMENTS[int(row["document_id"])]["text"]
            and theirs in FOREIGN[int(row["abstract_id"][1:])]["text"]
        )


def test_unrelated_halves_get_next_to_no_links():
    assert len(keymatch.match(DOCUMENTS[:45], FOREIGN[45:])) <= 1


def test_a_mixed_collection_does_as_well_as_its_parts():
    parts = (DOCUMENTS[:35], ABSTRACTS[5:40]), (DOCUMENTS[40:80], FOREIGN[50:])
    names = names_of(DOCUMENTS[5:35]), names_of(DOCUMENTS[50:80])
    alone = sum(errors(keymatch.match(*part), own) for part, own in zip(parts, names, strict=True))
    assert errors(keymatch.match(*map(list.__add__, *parts)), names[0] + names[1]) <= alone + 1


def test_abstracts_of_one_work_in_two_languages_are_versions():
    rows = keymatch.match(DOCUMENTS, ABSTRACTS + FOREIGN[:60]).to_pylist()
    assert [row["abstract_id"] for row in rows] == [row["document_id"] for row in rows] == names_of(DOCUMENTS)
    assert all(row["other_abstract_ids"] in ([], [f"t{row['document_id']}"]) for row in rows)
    assert sum(len(row["other_abstract_ids"]) for row in rows) >= 55


def test_a_document_that_prints_its_abstract_in_the_other_language_is_found_by_it():
    abstracts = [row | {"id": f"t{row['id']}", "text": translated(row["text"], 0), "lang": "sw"} for row in ABSTRACTS]
    documents = [
        row | {"text": f"{own['text']}\n\n{row['text']}"} for row, own in zip(DOCUMENTS[:10], abstracts, strict=False)
    ]
    assert errors(keymatch.match(documents + DOCUMENTS[10:], abstracts), names_of(documents)) <= 1


def test_an_audit_judges_claims_across_languages():
    links = [{"document_id": name, "abstract_id": f"t{name}"} for name in names_of(DOCUMENTS)]
    links[0]["abstract_id"], links[1]["abstract_id"] = links[1]["abstract_id"], links[0]["abstract_id"]
    verdicts = keymatch.audit(DOCUMENTS, FOREIGN, links=links)["verdict"].to_pylist()
    assert verdicts[:2] == ["wrong"] * 2 and verdicts.count("confirmed") >= 85


def test_the_command_gives_the_same_from_a_partitioned_index_and_names_the_option(tmp_path, capsys):
    sides = DOCUMENTS[:70], ABSTRACTS[10:20] + FOREIGN[20:]
    files = [write_jsonl(tmp_path / f"{at}.jsonl", rows[::-1]) for at, rows in enumerate(sides)]
    assert main(["match", *files, "-o", str(tmp_path / "out"), "--index-megabytes", "0.3"]) == 0
    columns = ["document_id", "abstract_id", "confidence", "shared_concepts"]
    found = pa.Table.from_pylist(rows_of(tmp_path / "out", "matches")).select(columns)
    assert found.to_pylist() == keymatch.match(*sides).select(columns).to_pylist()
    assert "--model" in capsys.readouterr().out


@dataclass(frozen=True)
class Oracle:
    """Gives a word and its translation like vectors, and a passage the sum of its words'."""

    name: str
    asked: ClassVar[list] = []

    def encode(self, texts):
        self.asked.extend(texts)
        seeds = ([zlib.crc32(translated(word, 0).encode()) for word in text.split()] for text in texts)
        return np.array([sum(np.random.default_rng(seed).normal(size=64) for seed in own) for own in seeds])


@pytest.fixture
def oracle(monkeypatch):
    monkeypatch.setattr("keymatch.storage.models.SentenceEncoder.__post_init__", lambda self: None)
    monkeypatch.setattr("keymatch.storage.models.SentenceEncoder.encode", lambda self, texts: Oracle("").encode(texts))
    Oracle.asked.clear()
    return Oracle.asked


UNRELATED = [row | {"id": f"t{row['id']}", "text": translated(row["text"], 0), "lang": "sw"} for row in ABSTRACTS]


def test_an_encoder_links_languages_that_share_no_spelling_and_embeds_each_word_once(oracle):
    assert len(keymatch.match(DOCUMENTS[:70], UNRELATED[20:])) <= 2
    matches = keymatch.match(DOCUMENTS[:70], UNRELATED[20:], model="oracle")
    assert errors(matches, names_of(DOCUMENTS[20:70])) <= 5 and len(oracle) == len(set(oracle))
    ours, theirs = matches["shared_concepts"][0][0].as_py().split(" = ")
    assert translated(ours, 0) == theirs
    assert "other_language" not in keymatch.tables_of(matches)["unmatched"]["reason"].to_pylist()


def test_one_language_never_needs_the_encoder(oracle):
    assert errors(keymatch.match(DOCUMENTS, ABSTRACTS, model="oracle"), names_of(DOCUMENTS)) == 0 and not oracle


def test_a_store_keeps_the_vectors_and_links_late_translations(oracle, tmp_path):
    store, out = tmp_path / "store", tmp_path / "out"
    keymatch.ingest(store, documents=DOCUMENTS, abstracts=UNRELATED[:84], model="oracle", output=out)
    first = set(oracle)
    oracle.clear()
    keymatch.ingest(store, abstracts=UNRELATED[84:], output=out)
    added = {(row["document_id"], row["abstract_id"]) for row in rows_of(out, "changes") if row["change"] == "added"}
    assert len(added & {(name, f"t{name}") for name in names_of(DOCUMENTS[84:])}) >= 5
    assert first and first.isdisjoint(oracle)
