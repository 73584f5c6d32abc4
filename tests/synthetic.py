"""Seeded corpora of made-up words, in which abstract `a<n>` summarises document `d<n>`."""

import numpy as np

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aou"]


def make_pairs(count, seed=0, document_words=400, abstract_words=50):
    random = np.random.default_rng(seed)
    vocabulary = np.array(["".join(parts) + "k" for parts in random.choice(_SYLLABLES, (6000, 3))])
    common = 1 / np.arange(1, len(vocabulary) + 1)

    def text(topic, length):
        words = np.where(
            random.random(length) < 0.3,
            random.choice(topic, length),
            random.choice(vocabulary, length, p=common / common.sum()),
        )
        return " ".join(word + random.choice(["", " of", ",", "."], p=[0.7, 0.15, 0.1, 0.05]) for word in words)

    documents, abstracts = [], []
    for number in range(count):
        topic = random.choice(vocabulary[200:], 15)
        body = text(topic, document_words)
        start = int(random.integers(document_words // 2))
        quoted = " ".join(body.split()[start : start + abstract_words // 2])
        documents.append({"id": f"d{number:03}", "text": body})
        abstracts.append({"id": f"a{number:03}", "text": f"{quoted}. {text(topic, abstract_words // 2)}"})
    return documents, abstracts


def make_subject(count, seed=0, document_words=300, abstract_words=50, rewording=0.2, prefix=""):
    """Texts by id, as two dicts. Topics overlap, so that an orphan has near misses.

    An abstract repeats snatches of its document; `rewording` is the share of its words that come from elsewhere.
    """
    random = np.random.default_rng(seed)
    vocabulary = np.array([prefix + "".join(parts) + "k" for parts in random.choice(_SYLLABLES, (8000, 3))])
    common = np.cumsum(1 / np.arange(5, len(vocabulary) + 5))
    fields = random.choice(vocabulary[100:], (count // 10 + 1, 40))

    def words_on(topic, field, length):
        general = vocabulary[np.searchsorted(common, random.random(length) * common[-1])]
        own = topic[np.minimum(random.geometric(0.15, length), len(topic)) - 1]
        return np.choose(random.choice(3, length, p=[0.25, 0.2, 0.55]), [own, random.choice(field, length), general])

    def written(words):
        return " ".join(word + "." * (place % 10 == 9) for place, word in enumerate(words)) + "."

    documents, abstracts = {}, {}
    for number in range(count):
        field = fields[random.integers(len(fields))]
        topic = random.permutation([*random.choice(field, 8), *random.choice(vocabulary[100:], 12)])
        body = words_on(topic, field, document_words)
        starts = random.integers(document_words - 1, size=abstract_words // 2)
        snatches = body[(starts[:, None] + np.arange(2)).ravel()]
        summary = np.where(random.random(len(snatches)) < rewording, words_on(topic, field, len(snatches)), snatches)
        documents[f"{prefix}{number:04}"], abstracts[f"{prefix}{number:04}"] = written(body), written(summary)
    return documents, abstracts


def with_orphans(documents, abstracts, pairs, orphans):
    """That many pairs, and that many items on each side without a partner."""
    names = list(documents)
    lone_abstracts = names[pairs + orphans : pairs + 2 * orphans]
    return {name: documents[name] for name in names[: pairs + orphans]}, {
        name: abstracts[name] for name in names[:pairs] + lone_abstracts
    }


def edited(text, share, seed):
    """Another version: that share of the sentences is dropped, and a third as many words are changed."""
    random = np.random.default_rng(seed)
    words = ". ".join(sentence for sentence in text.split(". ") if random.random() >= share).split()
    return " ".join(word if random.random() >= share / 3 else random.choice(words) for word in words)
