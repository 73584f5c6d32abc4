"""Fits the default sentence scorer, and measures it on what it was not fitted on. Needs scikit-learn.

    python benchmarks/fit_sentences.py DATA [--check] [--write]

DATA/sentences/*.parquet hold people's votes. DATA/pairs/*.parquet hold texts with abstracts; there a sentence's label
is its likeness to the abstract.
"""

import argparse
import warnings
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neural_network import MLPRegressor

from keymatch.algorithms.arrays import owners
from keymatch.algorithms.evaluation.sentences import agreement, mean_ranks
from keymatch.algorithms.sentences.features import features_of
from keymatch.algorithms.sentences.fitted import Network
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
ROWS_PER_VIEW = {"votes": 10_000, "abstracts": 4_000}
UNITS, PENALTY, EPOCHS, FOLDS = 16, 0.3, 12, 5


@dataclass
class Corpus:
    name: str
    kind: str
    offsets: np.ndarray
    labels: np.ndarray
    views: dict[str, dict[str, np.ndarray]]
    baselines: dict[str, np.ndarray]

    def rho(self, scores):
        return agreement(scores, self.labels, self.offsets)["spearman"]

    def targets(self):
        """Standard scores within each document. Likeness keeps its skew, which stresses the top of the ranking."""
        parts = np.split(self.labels, self.offsets[1:-1])
        parts = [mean_ranks(part) for part in parts] if self.kind == "votes" else parts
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
    return Corpus(name, kind, sentences.offsets, label(sentences), views, baselines)


def voted(path):
    table = pq.read_table(path).sort_by([("document_id", "ascending"), ("position", "ascending")])
    lines = table.group_by("document_id", use_threads=False).aggregate([("text", "list")]).sort_by("document_id")
    texts = ["\n".join(document) for document in lines["text_list"].to_pylist()]
    return build(path.stem, "votes", texts, table["lang"][0].as_py(), lambda _: table["votes"].to_numpy())


def abstracted(path):
    table = pq.read_table(path)
    rows = table.take(np.random.default_rng(0).permutation(len(table))[:PAIRS_PER_CORPUS]).to_pydict()
    language, words = rows["lang"][0], TfidfVectorizer().build_analyzer()

    def terms(text):
        stems = stem([word for word in words(text) if word not in stop_words(language)], language)
        return [*stems, *map(" ".join, pairwise(stems))]

    def likeness(sentences):
        vectors = TfidfVectorizer(analyzer=terms, binary=True, norm=None, use_idf=False).fit_transform(
            [*rows["abstract"], *sentences.texts.to_pylist()]
        )
        own = vectors[len(rows["abstract"]) :]
        shared = own.multiply(vectors[sentences.documents]).sum(axis=1).A1
        # The share of the sentence that the abstract has too, smoothed so that a heading does not win.
        return shared / (own.sum(axis=1).A1 + 20)

    return build(path.stem, "abstracts", rows["body"], language, likeness)


def fit(corpora, held_out_fold=None):
    """The weights, as the text that `Network.parse` reads."""
    random, inputs, targets = np.random.default_rng(0), [], []
    for corpus in corpora:
        rows = np.flatnonzero(owners(corpus.offsets) % FOLDS != held_out_fold)
        for features in corpus.views.values():
            sample = np.resize(random.permutation(rows), min(ROWS_PER_VIEW[corpus.kind], 3 * len(rows)))
            inputs.append(np.column_stack(list(features.values()))[sample])
            targets.append(corpus.targets()[sample].astype(np.float32))
    model = MLPRegressor(
        hidden_layer_sizes=[UNITS], alpha=PENALTY, batch_size=256, learning_rate_init=0.002, max_iter=EPOCHS
    ).set_params(random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(np.concatenate(inputs), np.concatenate(targets))
    table = dict(zip(features, model.coefs_[0], strict=True))
    table |= {"bias": model.intercepts_[0], "output": model.coefs_[1][:, 0]}
    return "\n".join(f"{name:22}" + "".join(f"{round(1000 * x):6}" for x in row) for name, row in table.items())


def check(corpora):
    folds = [Network.parse(fit(corpora, fold)) for fold in range(FOLDS)]
    for corpus in corpora:
        figures = {name: corpus.rho(scores) for name, scores in corpus.baselines.items()}
        stranger = Network.parse(fit([other for other in corpora if other is not corpus]))
        for view in ("corpus", "alone"):
            features = corpus.views[view]
            scores = np.choose(owners(corpus.offsets) % FOLDS, [network(features) for network in folds])
            figures[f"unseen documents ({view})"] = corpus.rho(scores)
            figures[f"unseen corpus ({view})"] = corpus.rho(stranger(features))
        print(f"{corpus.name:12}", "  ".join(f"{name} {rho:.3f}" for name, rho in figures.items()), flush=True)


def load(data):
    votes, pairs = (sorted((data / folder).glob("*.parquet")) for folder in ("sentences", "pairs"))
    return [*map(voted, votes), *map(abstracted, pairs)]


def write(corpora):
    about = "The default scorer's weights in thousandths, a column per hidden unit. From benchmarks/fit_sentences.py."
    WEIGHTS_FILE.write_text(f'"""{about}"""\n\nWEIGHTS = """\n{fit(corpora)}\n"""\n')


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
