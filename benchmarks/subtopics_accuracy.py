"""Accuracy of `keymatch subtopics` on AMBIENT and ODP, and of its evaluator on the IMine runs.

Usage: python benchmarks/subtopics_accuracy.py DATA [--fit]

DATA holds subtopics/{ambient,odp-tr}-even.parquet and imine/*.parquet. --fit searches the grouping's parameters on each
half of the queries and on each corpus, and scores the choice on the rest.
"""

import argparse
import itertools
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from keymatch.algorithms.evaluation.subtopics import (
    Intents,
    adjusted_rand_index,
    agrees_with_parent,
    clustering_scores,
    imine_scores,
)
from keymatch.algorithms.subtopics.mining import Query, mine_subtopics
from keymatch.algorithms.subtopics.outline import find_outline
from keymatch.algorithms.subtopics.senses import Grouping
from keymatch.algorithms.text.tokens import tokenize
from keymatch.schemas.settings.subtopics import SubtopicSettings

LANGUAGES = {"ambient": "en", "odp-tr": "tr"}
GRID = {
    "sense_threshold": (0.005, 0.007, 0.009),
    "facet_threshold": (0.8, 1.0, 1.3),
    "smoothing": (0.2, 0.4),
    "diversity": (4.0, 7.0),
}
HALVES = {"first half": slice(0, None, 2), "second half": slice(1, None, 2)}


def grouped(path, *columns):
    groups = defaultdict(list)
    for row in pq.read_table(path).to_pylist():
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def score_topics(topics, language, preset=None, grouping=None):
    """Per query: Rand index, recall at 5, children with their parent's subtopic, and children with a label."""
    rows = [row for topic in topics for row in topic]
    ends = np.cumsum([len(topic) for topic in topics])
    queries = [
        Query(topic[0]["query_id"], topic[0]["query"], range(end - len(topic), end))
        for topic, end in zip(topics, ends, strict=True)
    ]
    tokens = tokenize(pa.array([row["text"] for row in rows]), [language] * len(rows))
    settings = SubtopicSettings(first_level=10, preset=preset)
    mined = mine_subtopics(queries, [row["id"] for row in rows], tokens, settings, grouping=grouping)
    subtopics, scores = mined["subtopics"].to_pylist(), []
    for query, topic in zip(queries, topics, strict=True):
        gold = {row["id"]: row["subtopic_ids"] for row in topic if row["subtopic_ids"]}
        own = [row for row in subtopics if row["query_id"] == query.id]
        parents = {row["subtopic_id"]: row["document_ids"] for row in own if row["level"] == 1}
        agree = [agrees_with_parent(r["document_ids"], parents[r["parent_id"]], gold) for r in own if r["parent_id"]]
        figures = clustering_scores(list(parents.values()), [row["id"] for row in topic], gold)
        scores.append([*figures.values(), agree.count(True), len(agree) - agree.count(None)])
    return np.array(scores)


def show(name, scores):
    rand, recall, agreeing, children = scores.mean(axis=0)
    print(f"{name:28} Rand {rand:.3f}  recall@5 {recall:.3f}  children with their parent {agreeing / children:.3f}")


def topics_in(path):
    by_query = grouped(path, "query_id")
    return [sorted(by_query[key], key=lambda row: row["rank"]) for key in sorted(by_query, key=lambda k: int(k[0]))]


def with_queries(name, topics):
    language = LANGUAGES[name]
    default = score_topics(topics, language)
    show(name, default)
    for half, own in HALVES.items():
        show(f"  {half}", default[own])
    show("  each query alone", np.concatenate([score_topics([topic], language) for topic in topics]))
    show("  kle", score_topics(topics, language, "kle"))


def outline(name, topics):
    """All results as one collection, whose true first level is the queries."""
    rows = [row for topic in topics for row in topic]
    tokens = tokenize(pa.array([row["text"] for row in rows]), [LANGUAGES[name]] * len(rows))
    places, _ = find_outline(tokens, len(topics), 10).place(tokens)
    first, second = np.where(places < 0, -1 - np.arange(len(rows)), places).tolist()
    labelled = [(row["subtopic_ids"][0], own) for row, own in zip(rows, second, strict=True) if row["subtopic_ids"]]
    print(f"  outline, first level       Rand {adjusted_rand_index([row['query_id'] for row in rows], first):.3f}")
    print(f"  outline, second level      Rand {adjusted_rand_index(*zip(*labelled, strict=True)):.3f}")


def fit(corpora):
    grid = [Grouping(**dict(zip(GRID, values, strict=True))) for values in itertools.product(*GRID.values())]
    scores = {
        name: np.array([score_topics(topics, LANGUAGES[name], grouping=grouping) for grouping in grid])
        for name, topics in corpora.items()
    }
    for name, own in scores.items():
        means = own[:, :, :2].mean(axis=1)
        print(f"{name}: Rand and recall range from", means.min(axis=0).round(3), "to", means.max(axis=0).round(3))
    for chosen_on, left_out in itertools.permutations(HALVES):
        best = sum(own[:, HALVES[chosen_on], :2].mean(axis=(1, 2)) for own in scores.values()).argmax()
        print(f"chosen on the {chosen_on}: {grid[best]}")
        for name, own in scores.items():
            show(f"  {name}, {left_out}", own[best, HALVES[left_out]])
    for chosen_on, left_out in itertools.permutations(scores):
        best = scores[chosen_on][:, :, :2].mean(axis=(1, 2)).argmax()
        print(f"chosen on {chosen_on}: {grid[best]}")
        show(f"  {left_out}", scores[left_out][best])


def imine(data):
    topics, intents, examples, judgments = (
        grouped(data / f"imine/{name}.parquet", "topic_id")
        for name in ("topics", "subtopics", "examples", "hierarchy_judgments")
    )
    runs = grouped(data / "imine/runs.parquet", "run", "topic_id")
    columns = {"hscore": "hscore", "fscore": "f_dsharp", "sscore": "s_dsharp", "h_measure": "hmeasure"}
    print("IMine: our mean, the official mean, and the mean absolute difference per topic")
    for (run,), officials in sorted(grouped(data / "imine/official_scores.parquet", "run").items()):
        if not run.startswith("KLE"):
            continue
        pairs = []
        for official in officials:
            topic = (official["topic_id"],)
            tree = defaultdict(list)
            for row in runs[run, *topic]:
                tree[row["first"]].append(row["second"])
            first, second = (
                Intents(
                    {r["subtopic_id"]: r["probability"] for r in intents[topic] if bool(r["parent_id"]) == (level > 1)},
                    {r["text"]: r["subtopic_id"] for r in examples[topic] if r["level"] == level},
                )
                for level in (1, 2)
            )
            correct = {(row["first"], row["second"]) for row in judgments[topic] if row["correct"]}
            ours = imine_scores(list(tree.items()), first, second, correct, topics[topic][0]["kind"] == "broad")
            pairs.append([(ours[name], official[column]) for name, column in columns.items()])
        means, gaps = np.mean(pairs, axis=0), np.abs(np.diff(pairs)).mean(axis=(0, 2))
        cells = zip(columns, means, gaps, strict=True)
        print(run, *(f"{name} {ours:.4f} {theirs:.4f} {gap:.4f} " for name, (ours, theirs), gap in cells))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    corpora = {name: topics_in(arguments.data / f"subtopics/{name}-even.parquet") for name in LANGUAGES}
    for name, topics in corpora.items():
        with_queries(name, topics)
        outline(name, topics)
    if arguments.fit:
        fit(corpora)
    imine(arguments.data)
