import numpy as np
import pytest

from keymatch.algorithms.subtopics.phrases import Phrases
from keymatch.algorithms.subtopics.results import Results, wordings
from keymatch.algorithms.subtopics.roles import capitals_of, roles_of
from keymatch.algorithms.text.tagging import tag_tokens
from support import tokens_of


def labels_in(query, *texts, language="en"):
    tokens, (wording,) = tokens_of(*texts, language=language), wordings([query], tokens_of(query, language=language))
    tags, everything = tag_tokens(tokens), np.ones(len(texts), np.bool_)
    results = Results(wording, language, tokens, tags, np.arange(len(texts)))
    phrases = Phrases(results, roles_of(tokens, tags), capitals_of(tokens), np.ones(len(tags), np.bool_))
    return {phrases.label(phrase, everything) for phrase in range(len(phrases.forms)) if not phrases.echoes(phrase)}


@pytest.mark.parametrize(
    ("language", "query", "text", "labels"),
    [
        ("en", "cancer", "It is head and neck cancer.", {"head and neck cancer"}),
        ("en", "insulin", "They had type 2 diabetes.", {"type 2 diabetes"}),
        ("en", "type 2 diabetes", "It was severe type 2 diabetes.", {"severe type 2 diabetes"}),
        ("en", "infants", "They had vitamin D.", {"vitamin D"}),
        ("en", "depression", "It is the Beck Depression Inventory.", {"Beck Depression Inventory"}),
        ("en", "children", "Forty-one children were there.", set()),
        ("en", "breast cancer", "For breast cancer, 20 grams or 75 mg/m2.", set()),
        ("en", "parsing", "It is a parser.", set()),
        ("en", "care", "It is the physician's.", set()),
        ("en", "jaguar", "Jaguar Cars\nDealer Directory", {"Jaguar Cars", "Dealer Directory"}),
        ("fr", "climat", "Nous avons examiné le réchauffement climatique.", {"réchauffement climatique"}),
        ("fr", "élection", "Avec Marine Le Pen.", {"Marine Le Pen"}),
        ("tr", "sigorta", "Sigorta acentesi olarak çalışıyor.", {"Sigorta acentesi"}),
        ("ja", "旅館", "1990年に温泉旅館ができた。", {"温泉旅館"}),
    ],
)
def test_a_label_is_a_whole_noun_phrase_as_written(language, query, text, labels):
    assert labels_in(query, text, text, language=language) == labels


def test_one_of_many_documents_can_only_name_a_kind_of_the_query():
    texts = ["The sandhill crane.", "The crane operator.", "A steel cable.", *["A crane."] * 20]
    assert labels_in("crane", *texts) == {"sandhill crane"}
