"""Fits the default sentence scorer, and measures it on what it was not fitted on. Needs scikit-learn.

    python benchmarks/fit_sentences.py DATA [--check] [--write]

DATA/sentences/*.parquet hold people's votes. DATA/pairs/*.parquet hold texts with abstracts; there a sentence's label
is its likeness to the abstract.
"""

import argparse
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.stats import rankdata
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge

from keymatch.algorithms.arrays import owners
from keymatch.algorithms.evaluation.sentences import agreement
from keymatch.algorithms.sentences.features import features_of
from keymatch.algorithms.sentences.fitted import combine, text_kinds
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.scorers import FORMULAS
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.sentences.summaries import weigh_terms
from keymatch.algorithms.text.languages import stem, stop_words
from keymatch.algorithms.text.tokens import tokenize
from keymatch.schemas.settings.summarize import ScoreSettings

WEIGHTS_FILE = Path(__file__).resolve().parents[1] / "algorithms/sentences/weights.py"
PAIRS_PER_CORPUS = 150
# Each text is seen with its whole corpus as the background, with a few others, and alone.
BACKGROUNDS = {"corpus": 10**9, "few": 8, "alone": 1}
PENALTY, FOLDS = 200, 5
# No corpus with votes holds news reports, which put the main point first. This much is added for their sake.
LEAD = 0.1


@dataclass
class Corpus:
    name: str
    kind: str
    offsets: np.ndarray
    labels: np.ndarray
    views: dict[str, dict[str, np.ndarray]]
    baselines: dict[str, np.ndarray]
    kinds: np.ndarray

    def rho(self, scores):
        return agreement(scores, self.labels, self.offsets)["spearman"]

    @cached_property
    def targets(self):
        """Standard scores within each document. Likeness keeps its skew, which stresses the top of the ranking."""
        parts = np.split(self.labels, self.offsets[1:-1])
        parts = [rankdata(part) for part in parts] if self.kind == "votes" else parts
        return np.concatenate([(part - part.mean()) / (part.std() + 1e-9) for part in parts])


def analyse(texts, language, per_line):
    tokens = tokenize(pa.array(texts), [language] * len(texts))
    sentences = split_sentences(tokens, per_line)
    return Form(tokens, sentences), weigh_terms(tokens, sentences, ScoreSettings())


def build(name, kind, texts, language, label):
    form, relevance = analyse(texts, language, kind == "votes")
    sentences, views = form.sentences, {}
    for view, size in BACKGROUNDS.items():
        groups = [texts[start : start + size] for start in range(0, len(texts), size)]
        parts = [features_of(*analyse(group, language, kind == "votes")) for group in groups]
        views[view] = {key: np.concatenate([part[key] for part in parts]).astype(np.float32) for key in parts[0]}
    baselines = {key: FORMULAS[key](relevance, ScoreSettings()) for key in ("location", "similarity")}
    baselines["length"] = sentences.ends - sentences.starts
    return Corpus(name, kind, sentences.offsets, label(sentences), views, baselines, text_kinds(form))


def voted(path):
    table = pq.read_table(path).sort_by([("document_id", "ascending"), ("position", "ascending")])
    lines = table.group_by("document_id", use_threads=False).aggregate([("text", "list")]).sort_by("document_id")
    texts = ["\n".join(document) for document in lines["text_list"].to_pylist()]
    return build(path.stem, "votes", texts, table["lang"][0].as_py(), lambda _: table["votes"].to_numpy())


def abstracted(path):
    table = pq.read_table(path)
    rows = table.take(np.random.default_rng(0).permutation(len(table))[:PAIRS_PER_CORPUS]).to_pydict()
    language, words = rows["lang"][0], CountVectorizer().build_analyzer()

    def terms(text):
        stems = stem([word for word in words(text) if word not in stop_words(language)], language)
        return [*stems, *map(" ".join, pairwise(stems))]

    def likeness(sentences):
        vectors = CountVectorizer(analyzer=terms, binary=True).fit_transform(
            [*rows["abstract"], *sentences.texts.to_pylist()]
        )
        own = vectors[len(rows["abstract"]) :]
        shared = own.multiply(vectors[sentences.documents]).sum(axis=1).A1
        # The share of the sentence that the abstract has too, smoothed so that a heading does not win.
        return shared / (own.sum(axis=1).A1 + 20)

    return build(path.stem, "abstracts", rows["body"], language, likeness)


def regress(corpora, kind, held_out_fold, expand):
    inputs, targets, shares = [], [], []
    for corpus in (corpus for corpus in corpora if corpus.kind == kind):
        rows = owners(corpus.offsets) % FOLDS != held_out_fold
        for features in corpus.views.values():
            inputs.append(expand(np.column_stack(list(features.values())), corpus)[rows].astype(np.float32))
            targets.append(corpus.targets[rows].astype(np.float32))
            shares.append(np.full(rows.sum(), 1 / len(corpus.views), np.float32))
    return Ridge(PENALTY).fit(*map(np.concatenate, (inputs, targets, shares))).coef_


def fit(corpora, held_out_fold=None):
    """Short and long texts share one set of weights, and each has a penalised difference from it."""

    def by_length(inputs, corpus):
        short = (corpus.kinds[0] / corpus.kinds[:2].sum(axis=0))[:, None]
        return np.hstack([inputs, inputs * short, inputs * (1 - short)])

    shared, short, long = np.split(regress(corpora, "votes", held_out_fold, by_length), 3)
    paper = regress(corpora, "abstracts", held_out_fold, lambda inputs, _: inputs)
    weights = dict(
        zip(corpora[0].views["corpus"], np.column_stack([shared + short, shared + long, paper]), strict=True)
    )
    weights["near_start"] += [LEAD, LEAD, 0]
    return {name: tuple(round(float(weight), 3) for weight in row) for name, row in weights.items()}


def check(corpora):
    folds = [fit(corpora, fold) for fold in range(FOLDS)]
    for corpus in corpora:
        figures = {name: corpus.rho(scores) for name, scores in corpus.baselines.items()}
        stranger = fit([other for other in corpora if other is not corpus])
        for view in ("corpus", "alone"):
            features = corpus.views[view]
            scores = np.choose(owners(corpus.offsets) % FOLDS, [combine(features, corpus.kinds, w) for w in folds])
            figures[f"unseen documents ({view})"] = corpus.rho(scores)
            figures[f"unseen corpus ({view})"] = corpus.rho(combine(features, corpus.kinds, stranger))
        print(f"{corpus.name:12}", "  ".join(f"{name} {rho:.3f}" for name, rho in figures.items()), flush=True)


def load(data):
    votes, pairs = (sorted((data / folder).glob("*.parquet")) for folder in ("sentences", "pairs"))
    return [*map(voted, votes), *map(abstracted, pairs)]


def write(corpora):
    about = "Each feature's weight in a short text, a long one and a paper. Written by benchmarks/fit_sentences.py."
    rows = "".join(f'    "{name}": {row},\n' for name, row in fit(corpora).items())
    WEIGHTS_FILE.write_text(f'"""{about}"""\n\nWEIGHTS = {{\n{rows}}}\n')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--check", action="store_true", help="print Spearman's rho on held-out texts")
    parser.add_argument("--write", action="store_true", help="replace the weights in the source tree")
    arguments = parser.parse_args()
    loaded = load(arguments.data)
    if arguments.check:
        check(loaded)
    if arguments.write:
        write(loaded)
