"""Fits the default sentence scorer, and measures it on what it was not fitted on.

    python benchmarks/fit_sentences.py DATA [--check] [--write]

DATA/sentences hold people's votes. DATA/pairs and DATA/summaries hold texts with their authors' summaries, and some of
DATA/keyphrases begin with a headline, which serves as one.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np
from sentence_corpora import Corpus, load

from keymatch.algorithms.arrays import offsets_of, ranges
from keymatch.algorithms.sentences.fitted import Model
from keymatch.algorithms.sentences.genre import KINDS

MODEL_FILE = Path(__file__).resolve().parents[1] / "algorithms/sentences/fitted.json"
# Ridge penalties on the weights that all kinds of text share, and on each kind's difference from them.
SHARED_PENALTY, OWN_PENALTY = 0.3, 0.05
# Without evidence, relevance follows length, which is the best of the simple measures on two corpora of three.
LENGTH = 0.2
# What a corpus with summaries counts for in the fit of relevance, beside one with votes.
SUMMARIES_SHARE = 0.08
UNITS, STEPS, RATE, DECAY, TRAIT_NOISE, TOP = 24, 2500, 0.01, 0.0007, 0.2, 0.08


def fit_relevance(corpora: list[Corpus]) -> np.ndarray:
    names = corpora[0].inputs.names
    squares, products = 0, 0
    for corpus in corpora:
        # Abstracts and the like say little about short texts that votes do not say better.
        if corpus.has_votes or corpus.sizes.mean() > 100:
            share = corpus.share * (1 if corpus.has_votes else SUMMARIES_SHARE)
            squares, products = squares + share * corpus.moments[0], products + share * corpus.moments[1]
    penalties = np.repeat([SHARED_PENALTY, *[OWN_PENALTY] * len(KINDS)], len(names))
    products[names.index("length")] += SHARED_PENALTY * LENGTH
    shared, *own = np.split(np.linalg.solve(squares + np.diag(penalties), products), len(KINDS) + 1)
    return shared + own


def fit_priority(corpora: list[Corpus]) -> tuple[np.ndarray, np.ndarray]:
    """Adam on the squared error within each document, plus a softmax loss that stresses its best sentences."""
    chance, names = np.random.default_rng(0), corpora[0].inputs.names
    is_trait = np.array([name.startswith(("text_", "first_")) for name in names])
    layers = [chance.normal(0, 0.1, shape).astype(np.float32) for shape in ((UNITS, len(names)), UNITS)]
    means, squares = [0 * layer for layer in layers], [0 * layer for layer in layers]
    for step in range(1, STEPS + 1):
        drawn = [draw(corpus, chance) for corpus in corpora]
        inputs, targets, sizes, shares = map(np.concatenate, zip(*drawn, strict=True))
        # Blurred traits keep the network from learning which corpus a text is from.
        inputs[:, is_trait] += np.repeat(chance.normal(0, TRAIT_NOISE, (len(sizes), is_trait.sum())), sizes, axis=0)
        units = inputs @ layers[0].T
        is_on = (units > 0) | (np.arange(UNITS) == 0)
        units *= is_on
        slopes = slopes_of(units @ layers[1], targets, sizes) * np.repeat(shares / shares.sum(), sizes)
        slopes = slopes.astype(np.float32)
        gradients = (np.outer(slopes, layers[1]) * is_on).T @ inputs, slopes @ units
        for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            gradient += DECAY * layer
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            rate = RATE * min(1, 2 - 2 * step / STEPS)
            layer -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return layers[0], layers[1][None]


def draw(corpus: Corpus, chance: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A few documents' inputs, gains, sizes and shares."""
    count = int(np.clip(300 / corpus.sizes.mean(), 2, 16))
    documents = chance.integers(len(corpus.sizes), size=count)
    rows = ranges(corpus.offsets[documents], corpus.sizes[documents])
    return corpus.rows[rows], corpus.gains[rows], corpus.sizes[documents], np.full(count, corpus.share / count)


def slopes_of(outputs: np.ndarray, targets: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    def total(values):
        return np.repeat(np.add.reduceat(values, offsets_of(sizes)[:-1]), sizes)

    errors, size = outputs - targets, np.repeat(sizes, sizes)
    found, wanted = np.exp(np.minimum(1.5 * outputs, 30)), np.exp(1.5 * targets)
    return 0.3 * (errors - total(errors) / size) / size + TOP * (found / total(found) - wanted / total(wanted))


def fit(corpora: list[Corpus]) -> Model:
    layers = fit_priority([corpus for corpus in corpora if not corpus.has_votes])
    return Model.of(Model(corpora[0].inputs.names, fit_relevance(corpora), *layers).stored())


def check(corpora: list[Corpus], whole: Model) -> None:
    print("Spearman's rho against votes, or the mean of ROUGE-1 and ROUGE-2 F for three sentences")
    for family in dict.fromkeys(corpus.family for corpus in corpora):
        stranger = fit([corpus for corpus in corpora if corpus.family != family])
        for corpus in (corpus for corpus in corpora if corpus.family == family):
            figures = corpus.baselines() | {"family left out": corpus.measure(stranger)}
            figures |= {"and no background": corpus.measure(stranger, alone=True), "shipped": corpus.measure(whole)}
            print(f"{corpus.name:16}", "  ".join(f"{name} {value:.3f}" for name, value in figures.items()), flush=True)


def write(model: Model) -> None:
    text = json.dumps(model.stored(), indent=1)
    MODEL_FILE.write_text(re.sub(r"\[[^\]]*\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--check", action="store_true", help="measure each family of corpora, left out of the fit")
    parser.add_argument("--write", action="store_true", help="replace the model in the source tree")
    arguments = parser.parse_args()
    loaded = load(arguments.data)
    fitted = fit(loaded)
    if arguments.write:
        write(fitted)
    if arguments.check:
        check(loaded, fitted)
