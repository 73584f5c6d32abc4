"""Fits the two networks of `match`, and checks them by leaving each family of corpora out.

    python benchmarks/fit_matching.py FOLDER [--write] [--left-out MODELS] [--cache FILE]

FOLDER is described in matching_trials.py. `--write` replaces algorithms/matching/fitted.json with the model fitted on
all families. `--left-out` writes a model per family, fitted without it, into the folder MODELS, and prints how they do.
`--cache` keeps the trials for the next run; they are out of date once the search or the evidence changes.
"""

import argparse
import itertools
import json
import multiprocessing
import pickle
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from matching_trials import FAMILIES, trials_of
from scipy.linalg import block_diag

from keymatch.algorithms.arrays import offsets_of, ranges
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.calibration import Model, first_opinions
from keymatch.algorithms.matching.contenders import Contenders, JudgedEdges
from keymatch.algorithms.matching.contest import Contest
from keymatch.algorithms.matching.context import context_of
from keymatch.algorithms.matching.decisions import decide, judge
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.network import Network
from keymatch.algorithms.matching.shares import Shares
from keymatch.algorithms.matching.word_measures import BY_WORDS
from keymatch.algorithms.threads import cores

MATCHING = Path(__file__).parents[1] / "algorithms/matching"
HIDDEN, EDGES_PER_STEP, LEARNING_RATE = (48, 24), 6000, 0.008
FIRST, SECOND = {"epochs": 32, "decay": 0.05}, {"epochs": 20, "decay": 0.12}
DERIVED_WEIGHT, DISJOINT_WEIGHT, SEED = 0.4, 3, 0


class Examples:
    """All trials as one graph; calibration never looks from one connected part into another."""

    def __init__(self, trials, measures, edges_of, hidden=HIDDEN, members=1):
        """`edges_of` gives a trial's judged edges, which of them are right, and their `true_shares`."""
        judged, self.hidden, self.members = [(trial, *edges_of(trial)) for trial in trials], hidden, members
        trials, parts, labels, shares = zip(*(one for one in judged if len(one[2])), strict=True)
        lengths = [len(part.graph) for part in parts]
        starts = [offsets_of(np.array([part.graph.shape[side] for part in parts])) for side in range(2)]
        ends = (
            np.concatenate([part.graph.sides()[side][0] for part in parts]) + np.repeat(starts[side][:-1], lengths)
            for side in range(2)
        )
        graph = Graph(*(items.astype(np.int32) for items in ends), (starts[0][-1], starts[1][-1]))
        self.contenders = contenders = Contenders(
            JudgedEdges(graph, *map(np.concatenate, zip(*(part[1:] for part in parts), strict=True))),
            measures,
        )
        trial_of = np.repeat(np.arange(len(trials)), lengths)
        self.trial_of, self.decoy_trial_of = trial_of[contenders.edges], trial_of[contenders.decoys]
        self.offsets = np.searchsorted(self.trial_of, np.arange(len(trials) + 1))
        # Where two right edges shut each other out, as unrecognised versions do, they share the label.
        is_right = np.concatenate(labels)[contenders.edges]
        self.labels = is_right / np.max(
            [np.bincount(items, is_right)[items].clip(1) for items, _ in contenders.graph.sides()], axis=0
        )
        self.families = np.array([(trial.family, trial.other_family or trial.family) for trial in trials])
        self.has_claims = np.array([len(trial.constraints.claimed) > 0 for trial in trials])
        shares = np.concatenate(shares)[contenders.edges]
        self.true_prior = np.minimum(Shares(*shares.T).prior(contenders.takes_many), 7)
        weights = np.array([weight_of(trial) for trial in trials])[self.trial_of]
        self.weights = weights / weights.mean()
        self.first_inputs = contenders.features()(slice(None))

    def fit(self, left_out=None):
        trials, random = np.flatnonzero((self.families != left_out).all(axis=1)), np.random.default_rng(SEED)
        first = self.ensemble(
            self.first_inputs,
            self.contenders.known_odds + self.true_prior,
            trials[~self.has_claims[trials]],
            random,
            **FIRST,
        )
        # On a new kind of text the first network is off by some amount. The second must learn to see that.
        scales, shifts = np.exp(random.normal(0, 0.1, len(self.families))), random.normal(0, 1, len(self.families))
        judged = first_opinions(self.contenders, first)
        for columns, own in zip(judged, (self.trial_of, self.decoy_trial_of), strict=True):
            columns["odds"] = (columns["odds"] * scales[own] + shifts[own]).astype(np.float32)
        columns, odds, prior = context_of(self.contenders, *judged)
        return Model(first, self.ensemble(columns, odds + prior, trials, random, **SECOND))

    def ensemble(self, *arguments, **options):
        """Several networks side by side, as one that gives their mean. Few examples leave each to chance."""
        networks = [self.train(*arguments, **options) for _ in range(self.members)]
        first, *middle, last = (
            tuple(zip(*own, strict=True)) for own in zip(*(one.layers for one in networks), strict=True)
        )
        layers = [
            (np.hstack(first[0]), np.hstack(first[1])),
            *((block_diag(*weights), np.hstack(biases)) for weights, biases in middle),
            (np.vstack(last[0]) / self.members, np.mean(last[1], axis=0)),
        ]
        return Network(networks[0].names, networks[0].lows, networks[0].highs, layers)

    def train(self, columns, offsets, trials, random, epochs, decay):
        """Maximises the likelihood of the true matchings, by AdamW. An edge's slope is its chance less its label."""
        used = ranges(self.offsets[trials], np.diff(self.offsets)[trials])[::7]
        lows, highs = np.array(
            [np.quantile(column[used].astype(float), [0.0005, 0.9995]) for column in columns.values()]
        ).T
        highs += highs == lows
        sizes = len(columns), *self.hidden, 1
        layers = [
            (random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32))
            for inputs, outputs in itertools.pairwise(sizes)
        ]
        network = Network(tuple(columns), np.float32(lows), np.float32(highs), layers)
        sample = network.inputs({name: column[used] for name, column in columns.items()})
        means, scales = sample.mean(axis=0), sample.std(axis=0)
        layers[0][0][scales == 0], scales[scales == 0] = 0, 1  # An input that never varies gets no say.
        trials, batches = random.permutation(trials), []
        steps = np.cumsum(np.diff(self.offsets)[trials]) // EDGES_PER_STEP
        for own in np.split(trials, np.flatnonzero(np.diff(steps)) + 1):
            edges = ranges(self.offsets[own], np.diff(self.offsets)[own])
            ends = [
                np.unique(items[edges], return_inverse=True)[1].astype(np.int32)
                for items, _ in self.contenders.graph.sides()
            ]
            inputs = (network.inputs({name: column[edges] for name, column in columns.items()}) - means) / scales
            batches.append((inputs, Graph(*ends, (ends[0].max() + 1, ends[1].max() + 1)), edges))
        values = [array for layer in layers for array in layer]
        momenta, squares = ([np.zeros_like(array) for array in values] for _ in range(2))
        order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
        for step, batch in enumerate(order, 1):
            inputs, graph, edges = batches[batch]
            activations, slopes = network.activations(inputs), []
            chances = propagate_beliefs(graph, activations[-1][:, 0] + offsets[edges], rounds=4)
            error = np.float32((chances - self.labels[edges]) * self.weights[edges] / EDGES_PER_STEP)[:, None]
            for (weights, _), below in zip(layers[::-1], activations[-2::-1], strict=True):
                slopes[:0] = below.T @ error, error.sum(axis=0)
                error = (error @ weights.T) * (below > 0) if below is not inputs else None
            rate = LEARNING_RATE * min(step / 50, 1) * (1.01 - step / len(order))
            for array, slope, momentum, square in zip(values, slopes, momenta, squares, strict=True):
                momentum += 0.1 * (slope - momentum)
                square += 0.01 * (slope**2 - square)
                array -= rate * (
                    momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + decay * (array.ndim - 1) * array
                )
        layers[0] = layers[0][0] / scales[:, None], layers[0][1] - (means / scales) @ layers[0][0]
        return network


def judged_edges(trial):
    """The contest, the edges that calibration sees, which of them are right, and their `true_shares`."""
    contest = Contest.of(trial.edges, trial.id_indexes, trial.constraints, trial.links)
    places, judged = contest.judged()
    is_right = trial.documents[trial.edges.documents] == trial.abstracts[trial.edges.abstracts]
    labels = np.bincount(contest.find((trial.edges.documents, trial.edges.abstracts)), is_right)[places] > 0
    return contest, judged, labels, true_shares(trial, judged.graph)


def true_shares(trial, graph):
    """For each edge, the share of each side that has a partner, in the corpus of the edge's abstract."""
    rows = [
        own[id_index.is_searched]
        for own, id_index in zip((trial.documents, trial.abstracts), trial.id_indexes, strict=True)
    ]
    parts = [[own[(own >= trial.first_other) == is_other] for own in rows] for is_other in (False, True)]
    shares = [
        [(np.isin(part[side], part[1 - side]).sum() + 0.5) / (len(part[side]) + 1) for side in range(2)]
        for part in parts
    ]
    return np.array(shares)[(trial.abstracts[graph.abstracts] >= trial.first_other).astype(int)]


def weight_of(trial):
    """A large trial counts for less per edge, so that small ones have a say."""
    size, is_disjoint = (
        min(len(trial.documents), len(trial.abstracts)),
        not np.isin(trial.documents, trial.abstracts).any(),
    )
    return (
        (30 + size) ** -0.3
        * (DERIVED_WEIGHT if trial.is_derived else 1)
        * (DISJOINT_WEIGHT if is_disjoint and size > 50 else 1)
    )


def figures_of(trial, models):
    contest = Contest.of(trial.edges, trial.id_indexes, trial.constraints, trial.links)
    decisions = decide(contest, judge(contest, False, models=models), contest.evidence["word_likelihood"], trial.links)
    links, confidences = trial.edges.take(contest.sources[decisions.links]), decisions.confidences[decisions.links]
    is_wrong, pairs = (
        trial.documents[links.documents] != trial.abstracts[links.abstracts],
        np.isin(trial.abstracts, trial.documents).sum(),
    )
    figures = {
        "pairs": pairs,
        "abstracts": len(trial.abstracts),
        "wrong": is_wrong.sum(),
        "missed": pairs - (~is_wrong).sum(),
    }
    is_sure = confidences >= 0.99
    return figures | {
        "expected": (1 - confidences).sum(),
        "sure": is_sure.sum(),
        "sure_wrong": (is_sure & is_wrong).sum(),
    }


def report(checking, model_of, measures):
    totals = defaultdict(lambda: defaultdict(Counter))
    for situation, trial in checking:
        totals[situation][trial.task].update(figures_of(trial, {measures.file: model_of[trial.family]}))
    print("| | pairs | abstracts | wrong + missed | expected wrong | wrong at 0.99 | by corpus |")
    for situation, corpora in sorted(totals.items()):
        one = sum(corpora.values(), Counter())
        each = ", ".join(f"{name} {own['wrong']} + {own['missed']}" for name, own in corpora.items())
        cells = one["pairs"], one["abstracts"], f"{one['wrong']} + {one['missed']}", round(one["expected"])
        print(f"| {situation} | {' | '.join(map(str, cells))} | {one['sure_wrong']} of {one['sure']} | {each} |")


def write(model, path):
    """A line for each list of numbers."""
    text = json.dumps({name: network.stored() for name, network in model._asdict().items()}, indent=1)
    text = re.sub(r"-?\d+\.\d+(e-\d+)?", lambda number: f"{float(number[0]):.5g}", text)
    path.write_text(re.sub(r"\[[^][]*]", lambda row: re.sub(r"\s", "", row[0]), text) + "\n")


def load_trials(make_trials, corpora, cache):
    if cache and cache.exists():
        return pickle.loads(cache.read_bytes())
    with multiprocessing.Pool(cores()) as pool:
        parts = pool.starmap(make_trials, corpora, 1)
    trials = [[one for part in own for one in part] for own in zip(*parts, strict=True)]
    if cache:
        cache.write_bytes(pickle.dumps(trials))
    return trials


def parser_for(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--left-out", type=Path, metavar="MODELS")
    parser.add_argument("--cache", type=Path, metavar="FILE")
    return parser


def fit_without(family):
    return _examples.fit(family)


def fit_and_report(examples, checking, arguments):
    global _examples  # for the forked processes
    _examples, measures = examples, examples.contenders.measures
    checked = sorted({trial.family for _, trial in checking})
    families = [None] * arguments.write + checked * bool(arguments.left_out)
    with multiprocessing.get_context("fork").Pool(cores()) as pool:
        models = dict(zip(families, pool.map(fit_without, families, 1), strict=True))
    if arguments.write:
        write(models[None], MATCHING / measures.file)
        print("Fitted on all families")
        report(checking, dict.fromkeys(checked, models[None]), measures)
    if arguments.left_out:
        arguments.left_out.mkdir(parents=True, exist_ok=True)
        for family in checked:
            write(models[family], arguments.left_out / f"{family}.json")
        print("Each family left out of the fit")
        report(checking, models, measures)


if __name__ == "__main__":
    arguments = parser_for(__doc__).parse_args()
    corpora = [(arguments.folder / f"{name}.parquet", family) for family, names in FAMILIES.items() for name in names]
    fitting, checking = load_trials(trials_of, corpora, arguments.cache)
    examples = Examples(fitting, BY_WORDS, lambda trial: judged_edges(trial)[1:])
    del fitting
    fit_and_report(examples, checking, arguments)
