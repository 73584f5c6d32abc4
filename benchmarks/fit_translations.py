"""Fits the networks that judge pairs across languages, and checks them by leaving each family of corpora out.

    python benchmarks/fit_translations.py FOLDER --model NAME --vectors FILE [OPTIONS]

FOLDER is as in matching_trials.py, and has the subfolder `translations`, whose files also have `abstract_language`.
Real translations are few, so other corpora take part with their abstracts in a made-up language. Some of the trials use
the encoder NAME, whose vectors FILE keeps. The OPTIONS are those of fit_matching.py.
"""

import functools
import pickle
import re
import string
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from fit_matching import Examples, fit_and_report, judged_edges, load_trials, parser_for
from matching_trials import Trial, halves, random_claims, random_groups, random_share, reworded, search, sentences

from keymatch.algorithms.matching.translation.odds import ACROSS_LANGUAGES, by_languages
from keymatch.algorithms.text.languages import stop_words
from keymatch.pipelines.matching import Method
from keymatch.schemas.settings.match import LinkSettings
from keymatch.storage.models import SentenceEncoder

FAMILIES = {
    "TALN": ["translations/taln-fr-en"],
    "machine learning": ["translations/xscitldr-en-de", "translations/xscitldr-en-ja"],
    "Wikipedia": ["pairs/dewiki-lead"],
    "trials": ["pairs/pmc-trials"],
    "ACL": ["pairs/scisummnet", "summaries/acl-titles"],
    "news": ["summaries/orangesum-fr"],
    "eLife": ["summaries/elife-digest"],
}
# Typical number of pairs, and trials of about that size per corpus.
SIZES = {2: 24, 6: 16, 16: 10, 50: 8, 150: 7, 500: 5}
MADE_UP = "sw"  # a language without a stemmer
HIDDEN, MEMBERS = (24, 12), 4


@dataclass(frozen=True)
class KeptEncoder:
    name: str
    path: Path

    @functools.cached_property
    def known(self):
        return pickle.loads(self.path.read_bytes()) if self.path.exists() else {}

    def encode(self, texts):
        if new := [text for text in texts if text not in self.known]:
            self.known.update(zip(new, SentenceEncoder(self.name).encode(new).astype(np.float16), strict=True))
        return np.array([self.known[text] for text in texts])

    def keep(self):
        known = replace(self).known | self.known
        (draft := self.path.with_suffix(f".{len(known)}")).write_bytes(pickle.dumps(known))
        draft.replace(self.path)


def made_up(texts, language, random):
    """As in a related language, long words are the likeliest to survive, with another ending.

    A translator also rewords, and may write just one sentence.
    """
    vowels, consonants = "aeiou", "".join(sorted(set(string.ascii_lowercase) - set("aeiou")))
    shuffled = "".join([*random.permutation([*vowels]), *random.permutation([*consonants])])
    cipher, kept, stops = (
        str.maketrans(vowels + consonants, shuffled),
        np.exp(random.uniform(-2.6, -0.1)),
        stop_words(language),
    )

    @functools.cache
    def translated(word):
        if word.lower() in stops:
            return ""
        if word.isupper() and random.random() < 2 * kept:
            return word
        if random.random() < kept * min(len(word) / 8, 1.3):
            return word if len(word) < 6 or random.random() < 0.3 else word[:-2] + "as"
        return word.lower().translate(cipher)

    if random.random() < 0.5:
        texts = [str(random.choice(sentences(text))) for text in texts]
    texts = reworded(texts, random.uniform(0, 0.6), random)
    return [re.sub(r"[^\W\d]+", lambda word: translated(word[0]), text) for text in texts]


def trial_of(name, family, rows, sides, method, random=None):
    """With `random`, now and then in groups, with claims, or with the abstract printed in the document."""
    bodies, abstracts = (
        [rows[row][name] for row in own] for name, own in zip(("body", "abstract"), sides, strict=True)
    )
    if "abstract_language" not in rows[0] and random.random() < 0.6:
        bodies = [text[: random.integers(800, 3000)] for text in bodies]
    language, foreign = rows[0]["lang"], rows[0].get("abstract_language")
    groups, claims, luck = (None, None), None, random.random() if random else 1
    if not foreign:
        every = np.union1d(*sides)
        texts = dict(zip(every, made_up([rows[row]["abstract"] for row in every], language, random), strict=True))
        abstracts = [texts[row] for row in sides[1]]
        printed = random.random() * (random.random() < 0.15)
        bodies = [
            f"{texts[row]}\n\n" * (random.random() < printed) + body for row, body in zip(sides[0], bodies, strict=True)
        ]
    if luck < 0.1:
        groups = random_groups([None], *sides, random)
    elif luck < 0.25:
        claims = random_claims(*sides, random)
    languages = [language] * len(bodies), [foreign or MADE_UP] * len(abstracts)
    found = search(bodies, abstracts, languages, None, groups, claims, method)
    return Trial(name, family, not foreign, *found, LinkSettings(), *sides)


def trials_of(path, family, encoder):
    """Those to fit on; and those to check with, by the name of their situation."""
    random, fitting, checking = np.random.default_rng(zlib.crc32(path.stem.encode())), [], []
    rows = [row for row in pq.read_table(path).to_pylist() if row["body"] and row["abstract"]]
    is_real = "abstract_language" in rows[0]
    methods = {"no model": Method} | (
        {"model": type("WithEncoder", (Method,), {"encoder": encoder})} if is_real else {}
    )
    for label, method in methods.items():
        for size, repeats in SIZES.items():
            for _ in range(repeats * (2 if is_real else 1)):
                own = random.permutation(len(rows))[: 1 + int(size * random.uniform(0.6, 1.6))]
                sides = [*halves(own, random_share(random))]
                if random.random() < 0.2:
                    side = random.integers(2)
                    sides[side] = random.permutation(sides[side])[
                        : 1 + int(len(sides[side]) * np.exp(-random.uniform(0, 4)))
                    ]
                fitting.append(trial_of(path.stem, family, rows, sides, method, random))
        situations = [("a third orphans", len(rows), 1 / 3), ("disjoint halves", len(rows), 1), ("no orphans", 400, 0)]
        situations += [("100, a third orphans", 100, 1 / 3)] * 3 + [("5 pairs", 5, 0), ("2 + 2 orphans", 4, 1)] * 8
        for name, size, orphans in situations * is_real:
            sides = halves(random.permutation(len(rows))[:size], orphans)
            checking.append((f"{label}, {name}", trial_of(path.stem, family, rows, sides, method)))
    encoder.keep()
    return fitting, checking


def edges_of(trial):
    contest, judged, labels, shares = judged_edges(trial)
    likeness, nobody = contest.likeness[contest.judged()[0]], np.zeros(len(labels), np.bool_)
    for edges, _, own in by_languages(judged, likeness, contest.languages, nobody):
        return own, labels[edges], shares[edges]
    return judged, labels[:0], shares[:0]


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument("--vectors", required=True, type=Path, metavar="FILE")
    arguments = parser.parse_args()
    encoder = KeptEncoder(arguments.model, arguments.vectors)
    corpora = [
        (arguments.folder / f"{name}.parquet", family, encoder) for family, names in FAMILIES.items() for name in names
    ]
    fitting, checking = load_trials(trials_of, corpora, arguments.cache)
    fit_and_report(Examples(fitting, ACROSS_LANGUAGES, edges_of, HIDDEN, MEMBERS), checking, arguments)
