import itertools
import math
import random
from collections import defaultdict
from statistics import fmean

import pyarrow.parquet as pq
import pytest

from keymatch.algorithms.evaluation.subtopics import (
    Intents,
    adjusted_rand_index,
    clustering_scores,
    hscore,
    imine_scores,
)
from support import SHARED, needs_corpora


def test_imine_scores_of_a_small_tree():
    first = Intents({"car": 0.6, "cat": 0.3, "os": 0.1}, {"cars": "car", "autos": "car", "cats": "cat"})
    second = Intents({"price": 0.5, "diet": 0.5}, {"prices": "price", "prey": "diet"})
    tree = [("cats", ["prey", "prices"]), ("cars", ["logos"])]
    scores = imine_scores(tree, first, second, {("cats", "prey")}, is_broad=False)
    d_ndcg = (0.3 + 0.6 / math.log2(3)) / (0.6 + 0.6 / math.log2(3) + 0.3 / 2)
    assert scores["fscore"] == pytest.approx((2 / 3 + d_ndcg) / 2)
    assert (scores["sscore"], scores["hscore"]) == (1, 0.25)
    assert scores["h_measure"] == pytest.approx(0.25 * (scores["fscore"] + 1) / 2)
    assert imine_scores(tree, first, second, {("cats", "prey")}, is_broad=True)["h_measure"] == 0.25


@pytest.mark.parametrize("seed", range(10))
def test_the_rand_index_agrees_with_counting_pairs(seed):
    generator = random.Random(seed)
    ones, others = (generator.choices("abcd", k=30) for _ in range(2))
    pairs = [(ones[i] == ones[j], others[i] == others[j]) for i, j in itertools.combinations(range(30), 2)]
    a, b, c, d = (pairs.count(kind) for kind in itertools.product([True, False], repeat=2))
    assert adjusted_rand_index(ones, others) == pytest.approx(
        2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d))
    )


def test_a_cluster_without_labels_wastes_its_place():
    gold = {"a": ["x"], "b": ["x"], "c": ["y"]}
    assert clustering_scores([["a", "b"], ["c"]], "abc", gold) == {"adjusted_rand_index": 1, "subtopic_recall_at_5": 1}
    assert clustering_scores([["a", "b"], *"defg", ["c"]], "abcdefg", gold)["subtopic_recall_at_5"] == 0.5


@needs_corpora
@pytest.mark.parametrize(
    ("run", "poster"), [("E-1A", 0.1185), ("E-2A", 0.1200), ("C-1A", 0.5306), ("C-2A", 0.5413), ("J-2A", 0.1867)]
)
def test_the_submitted_runs_get_the_posters_hscore(run, poster):
    trees, correct = defaultdict(lambda: defaultdict(list)), defaultdict(set)
    for row in pq.read_table(SHARED / "imine/runs.parquet", filters=[("run", "=", f"KLE-S-{run}")]).to_pylist():
        trees[row["topic_id"]][row["first"]].append(row["second"])
    for row in pq.read_table(SHARED / "imine/hierarchy_judgments.parquet", filters=[("correct", "=", 1)]).to_pylist():
        correct[row["topic_id"]].add((row["first"], row["second"]))
    assert round(fmean(hscore(list(tree.items()), correct[topic]) for topic, tree in trees.items()), 4) == poster
