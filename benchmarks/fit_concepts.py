"""Fits the model of `keymatch concepts`, and prints F@15 on documents and corpora that a fit has not seen.

    python benchmarks/fit_concepts.py FOLDER [--write algorithms/concepts/weights.py]

FOLDER holds one Parquet file per corpus, with the columns id, text, lang, keyphrases (lists of variants) and stemmed.
"""

import argparse
import dataclasses
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.optimize import minimize
from scipy.special import expit

from keymatch.algorithms.arrays import Array, Utf8, owners
from keymatch.algorithms.concepts.extraction import shortlist_candidates
from keymatch.algorithms.concepts.features import features_of
from keymatch.algorithms.concepts.model import Model
from keymatch.algorithms.concepts.selection import select_phrases, spans_of
from keymatch.algorithms.concepts.shortlist import Shortlist
from keymatch.algorithms.evaluation.keyphrases import Gold, scores_at
from keymatch.algorithms.text.boilerplate import find_boilerplate
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import stems_of
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.schemas.settings.concepts import ConceptSettings

TOP, FOLDS = 15, 3
HIDDEN_UNITS, DECAY, ITERATIONS = 10, 0.002, 70
# The weights of the loss's two parts, and how sharply the second cuts at the top.
LIKELIHOOD, RECALL, SHARPNESS = 0.4, 3.0, 2.0
# Each corpus is also seen without its frequencies, and without its tagger, with these weights.
VIEWS = {"default": 1.0, "no corpus": 0.2, "no tagger": 0.1}
SAMPLED_NEGATIVES = 8000


@dataclasses.dataclass(frozen=True)
class View:
    corpus: str
    name: str
    tokens: Tokens
    shortlist: Shortlist
    features: dict[str, Array]
    phrases: list[str]
    golds: list[Gold]
    is_right: Array

    def rankings(self, model: Model) -> list[list[str]]:
        offsets, chosen, _ = select_phrases(self.tokens, self.shortlist, model.score(self.features), TOP)
        return [[self.phrases[phrase] for phrase in chosen[start:end]] for start, end in pairwise(offsets)]

    def f15(self, rankings: list[list[str]]) -> float:
        return 100 * scores_at(TOP, rankings, self.golds)["f1"]


def without_language(tokens: Tokens) -> Tokens:
    codes = pa.array(["unknown"] * len(tokens.vocabulary.kinds)).dictionary_encode()
    vocabulary = dataclasses.replace(tokens.vocabulary, languages=codes)
    return dataclasses.replace(tokens, languages=["unknown"] * len(tokens), vocabulary=vocabulary, parts=None)


def views_of(path: Path) -> Iterator[View]:
    table = pq.read_table(path)
    golds = [Gold(row["keyphrases"], row["lang"], row["stemmed"]) for row in table.to_pylist()]
    languages, texts = table["lang"].to_pylist(), Utf8.of(table["text"])
    tagged = tokenize(table["text"], languages, boilerplate=find_boilerplate(texts, languages).column(texts.offsets))
    frequencies = Frequencies.of(stems_of(tagged))
    for tokens, backgrounds in (
        (tagged, {"default": frequencies, "no corpus": None}),
        (without_language(tagged), {"no tagger": frequencies}),
    ):
        text, shortlist = shortlist_candidates(tokens, ConceptSettings())
        phrases = tokens.texts.slices(*spans_of(tokens, shortlist.first_tokens, shortlist.lengths)).to_pylist()
        spans = zip(golds, pairwise(shortlist.offsets), strict=True)
        is_right = np.array(
            [number >= 0 for gold, (start, end) in spans for number in gold.numbers_of(phrases[start:end])]
        )
        for name, background in backgrounds.items():
            features = features_of(text, shortlist, background)
            yield View(path.stem, name, tokens, shortlist, features, phrases, golds, is_right)


def samples_of(views: list[View], is_used: Callable[[Array], Array]) -> Iterator[tuple[Array, ...]]:
    """Features, the weight as a right answer, how many candidates a row stands for, and its document.

    A frequent phrase is a closer rival, and so is sampled more often.
    """
    first_document = 0
    for view in views:
        documents, weight = owners(view.shortlist.offsets), VIEWS[view.name]
        rivalry = np.minimum(view.shortlist.counts, 20) ** 0.8
        rates = np.where(view.is_right, weight**0.5, rivalry * SAMPLED_NEGATIVES * weight / rivalry.sum()).clip(max=1)
        rows = is_used(documents) & (np.random.default_rng(0).random(len(documents)) < rates)
        features = np.stack([values[rows] for values in view.features.values()], 1, dtype=np.float32)
        is_right = view.is_right[rows]
        yield features, is_right * weight / is_right.sum(), 1 / rates[rows], documents[rows] + first_document
        first_document += len(view.golds)


def fit(views: list[View], is_used: Callable[[Array], Array] = lambda documents: documents >= 0) -> Model:
    """Maximizes the right answers' likelihood under a softmax over each document's candidates, and a smooth form of
    their recall among its best. Each corpus counts alike."""
    raw, targets, multiples, documents = map(np.concatenate, zip(*samples_of(views, is_used), strict=True))
    mean, scale = raw.mean(0), raw.std(0) + 1e-3
    standard, targets = (raw - mean) / scale, targets / targets.sum()
    # Many features are nearly alike, and the optimizer needs far fewer steps once they are told apart.
    variances, directions = np.linalg.eigh(standard.T @ standard / len(standard))
    rotation = directions / np.sqrt(variances + 1)
    features, documents = standard @ rotation, np.unique(documents, return_inverse=True)[1]
    totals, room = np.bincount(documents, targets), np.minimum(TOP, 0.8 * np.bincount(documents, multiples))
    cuts = np.full(len(room), -4.0)

    def unpack(values: Array) -> tuple[Array, Array, Array]:
        biases, outputs, weights = np.split(values.astype(np.float32), [HIDDEN_UNITS, 2 * HIDDEN_UNITS])
        return biases, outputs, weights.reshape(-1, 1 + HIDDEN_UNITS)

    def chances_of_top(log_shares: Array) -> Array:
        """Newton's method moves each document's cut until its chances add up to its room."""
        for _ in range(30):
            chances = expit(SHARPNESS * (log_shares - cuts[documents]))
            slopes = np.bincount(documents, multiples * chances * (1 - chances)) * SHARPNESS + 1e-9
            steps = ((np.bincount(documents, multiples * chances) - room) / slopes).clip(-1, 1)
            cuts[:] += steps
            if np.abs(steps).mean() < 1e-3:
                break
        return expit(SHARPNESS * (log_shares - cuts[documents]))

    def loss(values: Array) -> tuple[float, Array]:
        biases, outputs, weights = unpack(values)
        sums = features @ weights
        inputs = sums[:, 1:] + biases
        damping = 1 / (1 + np.abs(inputs))
        scores = (sums[:, 0] + (inputs * damping) @ outputs).astype(float)
        log_shares = scores - np.log(np.bincount(documents, multiples * np.exp(scores)))[documents]
        chances = chances_of_top(log_shares)
        slopes = SHARPNESS * chances * (1 - chances)
        at_cut = np.bincount(documents, targets * slopes) / (np.bincount(documents, multiples * slopes) + 1e-20)
        errors = LIKELIHOOD * (multiples * np.exp(log_shares) * totals[documents] - targets)
        errors = (errors - RECALL * slopes * (targets - multiples * at_cut[documents])).astype(np.float32)
        hidden_errors = errors[:, None] * outputs * damping**2
        by_weight = features.T @ np.column_stack([errors, hidden_errors])
        gradient = np.concatenate([hidden_errors.sum(0), errors @ (inputs * damping), by_weight.ravel()])
        decayed = np.concatenate([0 * biases, outputs, (rotation.T @ rotation @ weights).ravel()])
        gain = LIKELIHOOD * targets @ log_shares + RECALL * targets @ chances
        return DECAY * decayed @ values - gain, gradient.astype(float) + 2 * DECAY * decayed

    start = np.random.default_rng(0).normal(0, 0.05, 2 * HIDDEN_UNITS + len(mean) * (1 + HIDDEN_UNITS))
    biases, outputs, weights = unpack(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x
    )
    weights = rotation @ weights / scale[:, None]
    names = list(views[0].features)
    return Model(
        dict(zip(names, rounded(np.column_stack([raw.min(0), raw.max(0)])), strict=True)),
        dict(zip(names, rounded(weights), strict=True)),
        rounded(biases - mean @ weights[:, 1:]),
        rounded(outputs),
    )


def rounded(values: Array) -> list:
    return values.astype(float).round(3).tolist()


def source_of(model: Model) -> str:
    lines = [
        '"""Written by benchmarks/fit_concepts.py."""',
        "",
        f"from {Model.__module__} import Model",
        "",
        "# ruff: noqa: E501",
        "# fmt: off",
        "MODEL = Model(",
    ]
    for name in ("ranges", "weights"):
        rows = (f'        "{feature}": {values},' for feature, values in getattr(model, name).items())
        lines += [f"    {name}={{", *rows, "    },"]
    return "\n".join([*lines, f"    biases={model.biases},", f"    outputs={model.outputs},", ")", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", type=Path, help="file for the model fitted on all corpora")
    arguments = parser.parse_args()
    views = [view for path in sorted(arguments.folder.glob("*.parquet")) for view in views_of(path)]
    model = fit(views)
    if arguments.write:
        arguments.write.write_text(source_of(model))
    by_fold = [fit(views, lambda documents, fold=fold: documents % FOLDS != fold) for fold in range(FOLDS)]
    without = {name: fit([view for view in views if view.corpus != name]) for name in {view.corpus for view in views}}
    print("corpus", "view", "unseen corpus", "unseen documents", "fitted on all", sep="\t")
    for view in views:
        folds = [view.rankings(fold_model) for fold_model in by_fold]
        held_out = [folds[document % FOLDS][document] for document in range(len(view.golds))]
        rankings = view.rankings(without[view.corpus]), held_out, view.rankings(model)
        print(view.corpus, view.name, *(f"{view.f15(ranking):.1f}" for ranking in rankings), sep="\t")


if __name__ == "__main__":
    main()
