import math
import random

import pytest

from keymatch.algorithms.subtopics.ranking import combine, hierarchy, rank_subtopics
from keymatch.algorithms.subtopics.results import Subtopic


def candidates(**documents):
    return [Subtopic(label, frozenset([key]), frozenset(own)) for key, (label, own) in enumerate(documents.items())]


def test_a_small_distinct_subtopic_comes_before_a_larger_repeat():
    pool = candidates(cars=range(8), dealers=range(4), prices=range(4, 7), cats=range(8, 11))
    assert [(one.label, [child.label for child in one.children]) for one in hierarchy(pool)] == [
        ("cars", ["dealers", "prices"]),
        ("cats", []),
    ]
    assert [one.label for one in rank_subtopics(pool)] == ["cars", "dealers", "cats", "prices"]


@pytest.mark.parametrize("seed", range(20))
def test_primaries_are_those_of_a_plain_greedy_search(seed):
    generator = random.Random(seed)
    pool = candidates(
        **{f"s{number:02}": generator.sample(range(90), generator.randint(1, 30)) for number in range(25)}
    )
    pool.sort(key=lambda one: (-len(one.documents), one.label))

    def gain(one):
        shares = [len(one.documents & other.documents) / len(one.documents) for other in pool]
        return len(one.documents - covered) * round(1 - sum(p * math.log(p) for p in shares if p), 9)

    covered, expected = set(), set()
    while gain(best := max(pool, key=gain)):
        covered |= best.documents
        expected.add(best.label)
    shuffled = generator.sample(pool, len(pool))
    assert {one.label for one in hierarchy(shuffled)} == expected
    assert sorted(rank_subtopics(shuffled)) == sorted(pool)


def test_an_offered_subtopic_rises_and_lends_its_wording():
    first, second, third = candidates(a=[0], b=[1], c=[2])
    combined = combine([first, second, third], [third._replace(label="C", score=0.5)])
    assert [(one.label, one.score) for one in combined] == [("a", 1), ("C", 1 / 3 + 0.5), ("b", 0.5)]
