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
