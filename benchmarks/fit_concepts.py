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

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.concepts.extraction import choose_concepts, shortlist_candidates
from keymatch.algorithms.concepts.features import Shortlist
from keymatch.algorithms.concepts.model import Model
from keymatch.algorithms.evaluation.keyphrases import Gold, scores_at
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import stems_of
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.schemas.settings.concepts import ConceptSettings

HIDDEN_UNITS, DECAY, ITERATIONS, FOLDS = 8, 0.006, 80, 5
# Each corpus is also seen without its frequencies, and English also without its tagger, with these weights.
VIEWS = {"default": 1.0, "no corpus": 0.4, "no tagger": 0.6}
SAMPLED_NEGATIVES = 20_000


@dataclasses.dataclass(frozen=True)
class View:
    corpus: str
    name: str
    tokens: Tokens
    shortlist: Shortlist
    golds: list[Gold]
    is_right: Array

    def rankings(self, model: Model) -> list[list[str]]:
        ids = pa.array(np.arange(len(self.golds)).astype(str))
        table = choose_concepts(ids, self.tokens, self.shortlist, model.score(self.shortlist.features), 15)
        rankings: list[list[str]] = [[] for _ in self.golds]
        for row in table.to_pylist():
            rankings[int(row["document_id"])].append(row["concept"])
        return rankings

    def f15(self, rankings: list[list[str]]) -> str:
        return f"{100 * scores_at(15, rankings, self.golds)['f1']:.1f}"


def views_of(path: Path) -> Iterator[View]:
    table = pq.read_table(path)
    golds = [Gold(row["keyphrases"], row["lang"], row["stemmed"]) for row in table.to_pylist()]
    tokens = tokenize(table["text"], table["lang"].to_pylist())
    frequencies = Frequencies.of(stems_of(tokens))
    inputs = {"default": (tokens, frequencies), "no corpus": (tokens, None)}
    if "en" in tokens.languages:
        inputs["no tagger"] = dataclasses.replace(tokens, languages=["untagged"] * len(tokens)), frequencies
    for name, (seen, background) in inputs.items():
        shortlist = shortlist_candidates(seen, ConceptSettings(), background)
        phrases = tokens.written(shortlist.first_tokens, shortlist.first_tokens + shortlist.lengths - 1).to_pylist()
        spans = zip(golds, pairwise(shortlist.offsets), strict=True)
        numbers = [number for gold, (start, end) in spans for number in gold.numbers_of(phrases[start:end])]
        yield View(path.stem, name, tokens, shortlist, golds, np.array(numbers) >= 0)


def samples_of(views: list[View], is_used: Callable[[Array], Array]) -> Iterator[tuple[Array, ...]]:
    """Features, the weight as a right answer, how many candidates a row stands for, and its document."""
    random = np.random.default_rng(0)
    for number, view in enumerate(views):
        documents, weight = owners(view.shortlist.offsets), VIEWS[view.name]
        rate = min(1, SAMPLED_NEGATIVES * weight / len(documents))
        rows = is_used(documents) & (view.is_right | (random.random(len(documents)) < rate))
        features = np.stack([values[rows] for values in view.shortlist.features.values()], 1, dtype=np.float32)
        is_right = view.is_right[rows]
        yield (
            features,
            is_right * weight / is_right.sum(),
            np.where(is_right, 1, 1 / rate),
            documents[rows] * len(views) + number,
        )


def fit(views: list[View], is_used: Callable[[Array], Array] = lambda documents: documents >= 0) -> Model:
    """Maximizes the likelihood of the right answers under a softmax over each document's candidates."""
    raw, targets, multiples, documents = map(np.concatenate, zip(*samples_of(views, is_used), strict=True))
    mean, scale = raw.mean(0), raw.std(0) + 1e-3
    features, targets = (raw - mean) / scale, targets / targets.sum()
    totals = np.bincount(documents, targets)

    def unpack(values: Array) -> tuple[Array, Array, Array]:
        biases, outputs, weights = np.split(values.astype(np.float32), [HIDDEN_UNITS, 2 * HIDDEN_UNITS])
        return biases, outputs, weights.reshape(-1, 1 + HIDDEN_UNITS)

    def loss(values: Array) -> tuple[float, Array]:
        biases, outputs, weights = unpack(values)
        sums = features @ weights
        inputs = sums[:, 1:] + biases
        damping = 1 / (1 + np.abs(inputs))
        scores = sums[:, 0] + (inputs * damping) @ outputs
        odds = multiples * np.exp(scores)
        all_odds = np.bincount(documents, odds) + 1e-300
        errors = (odds * (totals / all_odds)[documents] - targets).astype(np.float32)
        hidden_errors = errors[:, None] * outputs * damping**2
        by_weight = features.T @ np.column_stack([errors, hidden_errors])
        gradient = np.concatenate([hidden_errors.sum(0), errors @ (inputs * damping), by_weight.ravel()])
        decayed = values * (np.arange(len(values)) >= HIDDEN_UNITS)
        return totals @ np.log(all_odds) - targets @ scores + DECAY * decayed @ decayed, gradient + 2 * DECAY * decayed

    start = np.random.default_rng(0).normal(0, 0.1, 2 * HIDDEN_UNITS + len(mean) * (1 + HIDDEN_UNITS))
    biases, outputs, weights = unpack(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x
    )
    weights = weights / scale[:, None]
    names = list(views[0].shortlist.features)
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
    print("corpus", "view", "fitted on all", "unseen documents", "unseen corpus", sep="\t")
    for view in views:
        folds = [view.rankings(fold_model) for fold_model in by_fold]
        held_out = [folds[document % FOLDS][document] for document in range(len(view.golds))]
        rankings = view.rankings(model), held_out, view.rankings(without[view.corpus])
        print(view.corpus, view.name, *map(view.f15, rankings), sep="\t")


if __name__ == "__main__":
    main()
