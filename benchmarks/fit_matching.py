"""Fits the general model of `match`, and checks it by leaving one corpus out.

    python benchmarks/fit_matching.py FOLDER [--write]

FOLDER holds one Parquet file per corpus, with the columns `body`, `abstract` and `lang`. `--write` replaces
algorithms/matching/fitted.py with the model fitted on all of them.
"""

import argparse
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.optimize import minimize

from keymatch.algorithms.matching import calibration
from keymatch.algorithms.matching.beliefs import sigmoid
from keymatch.algorithms.matching.decisions import decide
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.one_batch import Candidates, Side
from keymatch.algorithms.matching.roster import Roster
from keymatch.algorithms.text.tokens import tokenize
from keymatch.schemas.settings.match import DEFAULT_KEY_CONCEPTS, LinkSettings

NO_PAIRS = np.zeros(0, np.int32), np.zeros(0, np.int32)
# All other features can only speak for a pair.
AGAINST, FREE = re.compile("near|missing"), {"abstract_rarity", "abstract_words", "document_mass", "small"}
MOST_PAIRS = 2400
# Name: share of the corpus or number of pairs; documents, then abstracts, that have no partner per pair; repeats.
SITUATIONS = {
    "no orphans": (1.0, 0, 0, 1),
    "a third orphans": (0.5, 0.5, 0.5, 3),
    "80% orphans": (1 / 9, 4, 4, 3),
    "one-sentence summaries": (0.3, 0.5, 0.5, 1),
    "40 pairs, 20 + 20 orphans": (40, 0.5, 0.5, 6),
    "5 pairs": (5, 0, 0, 12),
    "10 pairs, 1 + 1 orphans": (10, 0.1, 0.1, 20),
    "500 pairs, 10 + 10 orphans": (500, 0.02, 0.02, 3),
    "3 pairs, 3 + 3 orphans": (3, 1, 1, 12),
    "1 pair": (1, 0, 0, 12),
    "1 abstract, 500 documents": (1, 499, 0, 8),
    "1 document, 500 abstracts": (1, 0, 499, 8),
}


@dataclass
class Trial:
    corpus: str
    situation: str
    edges: Edges
    shape: tuple[int, int]
    pairs: int  # The first documents belong to the first abstracts.

    @property
    def graph(self):
        return Graph(self.edges.documents, self.edges.abstracts, self.shape)

    @property
    def is_right(self):
        return (self.edges.documents == self.edges.abstracts) & (self.edges.documents < self.pairs)


def candidate_edges(bodies, summaries, language):
    """Items are numbered by their places."""

    def side(texts):
        ids = [f"{place:08}" for place in range(len(texts))]
        records = pa.table({"id": ids, "group": pa.nulls(len(ids), pa.string())})
        return Side(records, tokenize(pa.array(texts), [language] * len(texts)))

    return Candidates(side(bodies), side(summaries), DEFAULT_KEY_CONCEPTS, {}).edges(complete=False)[0]


def trials_of(path):
    rows = pq.read_table(path, columns=["body", "abstract", "lang"]).to_pylist()
    random = np.random.default_rng(0)

    def trial(situation, pairs, lone_documents, lone_abstracts):
        chosen = [rows[row] for row in random.permutation(len(rows))]
        bodies = [row["body"] for row in chosen[: pairs + lone_documents]]
        summaries = [row["abstract"] for row in chosen[:pairs] + chosen[len(chosen) - lone_abstracts :]]
        if situation == "one-sentence summaries":
            summaries = [max(re.split(r"(?<=\.)\s", text)[:3], key=len) for text in summaries]
        edges = candidate_edges(bodies, summaries, rows[0]["lang"])
        return Trial(path.stem, situation, edges, (len(bodies), len(summaries)), pairs)

    size = min(len(rows), MOST_PAIRS)
    for situation, (pairs, lone_documents, lone_abstracts, repeats) in SITUATIONS.items():
        pairs = int(pairs * size) if isinstance(pairs, float) else pairs
        for _ in range(repeats):
            yield trial(situation, pairs, int(pairs * lone_documents), int(pairs * lone_abstracts))
    yield trial("no pairs, two halves", 0, size // 2, size // 2)
    for documents, abstracts, repeats in ((5, 5, 6), (1, 1, 12), (500, 1, 8), (1, 500, 8)):
        for _ in range(repeats):
            yield trial(f"no pairs, {documents} × {abstracts}", 0, documents, abstracts)


def fit(trials):
    """Logistic regression on all edges. A large trial counts by the root of its size, so that small ones have a say."""
    columns = [
        dict(calibration.edge_features(one.graph, one.edges.evidence, one.shape, one.is_right)) for one in trials
    ]
    features = np.concatenate([np.column_stack([*named.values()]) for named in columns])
    lengths = [len(trial.graph) for trial in trials]
    is_fair = np.concatenate([trial.edges.evidence["found_late"] == 0 for trial in trials])
    offsets = np.repeat([calibration.base_rate(trial.pairs, trial.shape) for trial in trials], lengths)
    counts = is_fair * np.repeat([(30 / (30 + min(trial.shape))) ** 0.5 for trial in trials], lengths)
    is_right = np.concatenate([trial.is_right for trial in trials])
    means, scales = features.mean(axis=0), features.std(axis=0)
    design = np.column_stack([(features - means) / scales, np.ones(len(features))])
    precision = np.append(np.ones(len(means)), 0.01)

    def loss(weights):
        log_odds = design @ weights + offsets
        value = counts @ (np.logaddexp(0, log_odds) - is_right * log_odds) + precision @ weights**2 / 2
        return value, design.T @ (counts * (sigmoid(log_odds) - is_right)) + precision * weights

    # Left free, features that go together get large weights of opposite signs, which fail on other corpora.
    bounds = [(None, None) if name in FREE else (None, 0) if AGAINST.search(name) else (0, None) for name in columns[0]]
    weights = minimize(loss, np.zeros(len(precision)), jac=True, bounds=[*bounds, (None, None)]).x
    return list(columns[0]), calibration.Model(means, scales, weights[:-1], weights[-1])


def judge(trial, model):
    """Pairs, wrong links, missed links, links of confidence 0.99 or more, and the wrong among those."""
    rosters = tuple(Roster(pa.nulls(size), np.arange(size), np.zeros(size, bool)) for size in trial.shape)
    decisions = decide(trial.edges, rosters, NO_PAIRS, NO_PAIRS, LinkSettings(), False, model)
    is_right, is_sure = trial.is_right[decisions.links], decisions.confidences[decisions.links] >= 0.99
    return trial.pairs, sum(~is_right), trial.pairs - sum(is_right), sum(is_sure), sum(is_sure & ~is_right)


def report(trials):
    corpora = sorted({trial.corpus for trial in trials})
    totals = defaultdict(lambda: np.zeros((len(corpora), 5), int))
    for number, corpus in enumerate(corpora):
        model = fit([trial for trial in trials if trial.corpus != corpus])[1]
        for trial in trials:
            if trial.corpus == corpus:
                totals[trial.situation][number] += judge(trial, model)
    print(f"| wrong + missed | pairs | {' | '.join(corpora)} | all | wrong at 0.99 |")
    for situation, rows in totals.items():
        pairs, wrong, missed, sure, sure_wrong = rows.sum(axis=0)
        cells = " | ".join(f"{row[1]} + {row[2]}" for row in rows)
        print(f"| {situation} | {pairs} | {cells} | {wrong} + {missed} | {sure_wrong} of {sure} |")


def write(names, model):
    rows = zip(names, model.means, model.scales, model.weights, strict=True)
    lines = [
        '"""The general model of `calibration`. Written by benchmarks/fit_matching.py."""\n',
        f"INTERCEPT = {model.intercept:.4f}",
        "# mean, scale, weight",
        "FEATURES = {",
        *(f'    "{name}": ({mean:.4f}, {scale:.4f}, {weight:.4f}),' for name, mean, scale, weight in rows),
        "}\n",
    ]
    (Path(__file__).parents[1] / "algorithms/matching/fitted.py").write_text("\n".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    all_trials = [trial for path in sorted(arguments.folder.glob("*.parquet")) for trial in trials_of(path)]
    report(all_trials)
    if arguments.write:
        write(*fit(all_trials))
