"""The corpora of fit_sentences.py: each sentence's inputs and labels, and the measures of a model."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.stats import rankdata

from keymatch.algorithms.arrays import offsets_of
from keymatch.algorithms.evaluation.sentences import agreement
from keymatch.algorithms.sentences.fitted import Inputs
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.selection import select
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.sentences.summaries import weigh_terms
from keymatch.algorithms.text.languages import stem
from keymatch.algorithms.text.tokens import tokenize
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings

# Each corpus's family (those that share texts), its share of the fit, and the most documents that are read of it.
CORPORA = {
    "sentences/pcc-de": ("commentaries", 1, None),
    "sentences/hiersum-en": ("web", 1, None),
    "sentences/clscisumm-en": ("acl", 0.5, None),
    "pairs/scisummnet": ("acl", 1, 400),
    "summaries/acl-titles": ("acl", 0.3, 600),
    "pairs/taln-fr": ("taln", 1, 400),
    "pairs/pmc-trials": ("trials", 1.3, 500),
    "pairs/elife": ("elife", 1, 300),
    "summaries/elife-digest": ("elife", 0.5, 300),
    "pairs/dewiki-lead": ("wikipedia", 0.7, 400),
    "summaries/klexikon-simple": ("wikipedia", 0.7, 400),
    "summaries/scitldr-author": ("tldr", 0.7, 800),
    "summaries/orangesum-fr": ("news-orange", 1.5, 1500),
    "keyphrases/kpcrowd": ("news-en", 0.5, None),
    "keyphrases/wikinews-fr": ("news-wiki", 0.4, None),
    "keyphrases/ng-ru": ("news-ru", 0.4, None),
}
# Every tenth text is seen with no background but itself, as in a run on one file.
ALONE = 10
# A headline would reward the shortest sentences, so it counts as a summary of this many words.
SHORTEST_SUMMARY = 30
SENTENCES, DRAWS = 3, 6


def analyse(texts, language, per_line):
    tokens = tokenize(pa.array(texts), [language] * len(texts))
    sentences = split_sentences(tokens, per_line)
    return Form(tokens, sentences), weigh_terms(tokens, sentences, ScoreSettings())


def without_background(relevance):
    bags = relevance.counted.bags
    relevance.corpus_size, relevance.in_corpus = 1, bags.counts.astype(np.float32)
    relevance.in_documents = np.ones_like(relevance.in_corpus)
    return relevance


class Overlaps:
    """How often each sentence of one text has each word and each pair of words of its summary."""

    def __init__(self, sentences, summary, language):
        wanted, *own = (stem(re.findall(r"\w+", text.lower()), language) for text in (summary, *sentences))
        grams = Counter([*wanted, *pairwise(wanted)])
        numbers, other = {gram: number for number, gram in enumerate(grams)}, len(grams)
        found = ([numbers.get(gram, other) for gram in (*words, *pairwise(words))] for words in own)
        self.counts = np.array(
            [np.bincount(np.array(row, int), minlength=other + 1)[:other] for row in found], np.int16
        )
        self.limits, self.wanted = np.array(list(grams.values()), np.int16), len(wanted)
        self.words = np.array(list(map(len, own)))

    def shared(self, counts):
        return np.minimum(counts, self.limits).sum(axis=-1)

    def rouge(self, chosen):
        """The mean of ROUGE-1 and ROUGE-2 F in per cent, but for the pairs that span two sentences."""
        return 100 * self.shared(self.counts[chosen].sum(axis=0)) / (self.words[chosen].sum() + self.wanted)

    def gains(self, odds, chance):
        """What each sentence adds to the ROUGE of two others, less the cost of its words. They are drawn by `odds`."""
        gains = np.zeros(len(odds))
        for _ in range(DRAWS if len(odds) > SENTENCES else 0):
            drawn = np.argsort(-odds - chance.gumbel(size=len(odds)))[:SENTENCES]
            others = np.tile(drawn[:2], (len(odds), 1))
            others[drawn[:2], [0, 1]] = drawn[2]
            before = self.counts[others[:, 0]] + self.counts[others[:, 1]]
            words = self.words[drawn].sum() + max(self.wanted, SHORTEST_SUMMARY)
            cost = self.shared(self.counts[drawn].sum(axis=0)) / words
            gains += self.shared(before + self.counts) - self.shared(before) - cost * self.words
        return gains


class Corpus:
    def __init__(self, path, texts, language, votes=None, summaries=None):
        self.name, self.has_votes, self.votes = path.split("/")[1], votes is not None, votes
        self.family, self.share, _ = CORPORA[path]
        self.form, relevance = analyse(texts, language, self.has_votes)
        self.sentences, self.stems = self.form.sentences, relevance.counted
        self.offsets, self.sizes = self.sentences.offsets, np.diff(self.sentences.offsets)
        self.inputs, self.alone = Inputs.of(self.form, relevance), Inputs.of(self.form, without_background(relevance))
        self.rows = np.where(self.sentences.documents % ALONE, self.inputs.values, self.alone.values).T.copy()
        if self.has_votes:
            self.labels = self.standard(map(rankdata, self.split(votes)))
        else:
            pairs = zip(self.split(np.array(self.sentences.texts.to_pylist(), object)), summaries, strict=True)
            self.overlaps = [Overlaps(*pair, language) for pair in pairs]
            # The share of the sentence that the summary has too, smoothed so that a heading does not win.
            self.labels = self.standard(text.shared(text.counts) / (text.words + 40) for text in self.overlaps)

    def split(self, values):
        return np.split(values, self.offsets[1:-1])

    @staticmethod
    def standard(parts):
        return np.concatenate([(part - part.mean()) / (part.std() + 1e-9) for part in parts]).astype(np.float32)

    @cached_property
    def moments(self):
        """The sums of a least-squares fit within documents: for all kinds of text together, and then for each."""
        rows = np.hstack([self.rows, *(self.rows * kind[:, None] for kind in self.inputs.genre.kinds)])
        rows -= np.repeat(
            np.add.reduceat(rows, self.offsets[:-1]) / self.sizes[:, None].astype(np.float32), self.sizes, 0
        )
        weighted = rows.T / (self.sentences.document_sizes * len(self.sizes)).astype(np.float32)
        return (weighted @ rows).astype(np.float64), (weighted @ self.labels).astype(np.float64)

    @cached_property
    def gains(self):
        """The other sentences of a summary are those that a linear fit to this corpus alone finds likely."""
        size, (squares, products) = self.rows.shape[1], self.moments
        likely = self.rows @ np.linalg.solve(squares[:size, :size] + 0.03 * np.eye(size), products[:size])
        odds, chance = self.split(3 * likely - 5 * ~self.form.is_prose), np.random.default_rng(0)
        return self.standard(text.gains(own, chance) for text, own in zip(self.overlaps, odds, strict=True))

    def measure(self, model, alone=False):
        scores, priorities = model(self.alone if alone else self.inputs)
        if self.has_votes:
            return self.rho(scores)
        return self.rouge(select(priorities, self.form, self.stems, SummarySettings(sentences=SENTENCES)))

    def baselines(self):
        sentences = self.sentences
        if self.has_votes:
            return {"lead": self.rho(-sentences.positions), "length": self.rho(sentences.ends - sentences.starts)}
        is_long = sentences.words > 5
        before = offsets_of(is_long)
        return {"lead": self.rouge(is_long & (before[:-1] - before[self.offsets[sentences.documents]] < SENTENCES))}

    def rho(self, scores):
        return agreement(scores, self.votes, self.offsets)["spearman"]

    def rouge(self, chosen):
        return np.mean([text.rouge(own) for text, own in zip(self.overlaps, self.split(chosen), strict=True)])


def read(data: Path, path: str) -> Corpus:
    table = pq.read_table(data / f"{path}.parquet")
    language = table["lang"][0].as_py()
    if "votes" in table.column_names:
        table = table.sort_by([("document_id", "ascending"), ("position", "ascending")])
        lines = table.group_by("document_id", use_threads=False).aggregate([("text", "list")]).sort_by("document_id")
        return Corpus(path, list(map("\n".join, lines["text_list"].to_pylist())), language, table["votes"].to_numpy())
    rows = table.take(np.random.default_rng(0).permutation(len(table))[: CORPORA[path][2]]).to_pydict()
    if "abstract" in rows:
        return Corpus(path, rows["body"], language, summaries=rows["abstract"])
    parts = (text.partition("\n") for text in rows["text"])
    headlines, texts = zip(*((head, body) for head, _, body in parts if len(head) < 200 < len(body)), strict=True)
    return Corpus(path, texts, language, summaries=headlines)


def load(data: Path) -> list[Corpus]:
    return [read(data, path) for path in CORPORA]
