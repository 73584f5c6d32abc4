"""Concepts are terms as a reader would quote them."""

import pytest

import keymatch


def concepts(text, language="en"):
    return [concept.lower() for concept in keymatch.concepts([text], language=language, top=30)["concept"].to_pylist()]


@pytest.mark.parametrize(
    ("text", "term", "fragments"),
    [
        (
            "We treat advanced head and neck cancer. Head and neck cancer is rising, and head and neck cancer kills.",
            "head and neck cancer",
            {"neck cancer", "advanced head"},
        ),
        ("Adults with type 2 diabetes took part. Type 2 diabetes is common.", "type 2 diabetes", {"type", "diabetes"}),
        ("We fed C. elegans on yeast. The gut of C. elegans swelled.", "c. elegans", {"elegans"}),
        ("It was the physician's. The choice is the physician's.", "physician", {"physician's"}),
        ("We asked Asian women living in Leeds.", "asian women", {"asian women living"}),
        ("It has leading men Javier Bardem and Sean Penn.", "javier bardem", {"men javier bardem"}),
        ("The painful knee gave pain. The pain lasted, at 5 mg per kg of weight.", "pain", {"painful", "kg", "mg"}),
    ],
)
def test_a_term_stays_whole(text, term, fragments):
    found = concepts(text)
    assert term in found and fragments.isdisjoint(found)


def test_a_name_is_not_listed_again_in_ever_shorter_parts():
    found = concepts("We use the GNU General Public License. The GNU General Public License is free. " * 3)
    assert [concept for concept in found if concept.endswith("license")] == ["gnu general public license"]


@pytest.mark.parametrize(
    ("language", "text", "term", "verb"),
    [
        ("pl", "W artykule przedstawiono wyniki eksperymentów.", "wyniki eksperymentów", "przedstawiono"),
        ("fr", "Nous avons examiné les cloches de bronze.", "cloches de bronze", "examiné"),
        ("es", "Hemos medido la calidad del agua.", "calidad del agua", "medido"),
        ("ru", "В статье рассмотрены методы распознавания.", "методы распознавания", "рассмотрены"),
    ],
)
def test_no_clause_is_a_concept(language, text, term, verb):
    found = concepts(text, language)
    assert term in found and verb not in " ".join(found)
