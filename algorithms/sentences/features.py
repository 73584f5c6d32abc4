"""What the default scorer knows about a sentence. No feature names a topic, and each is roughly of unit size."""

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.sentences.cues import CUES
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.relevance import Relevance, share
from keymatch.algorithms.sentences.splitting import Sentences

_OPENING_SENTENCES, _LONGEST_HEADING = 2, 12


def features_of(form: Form, relevance: Relevance) -> dict[str, Array]:
    sentences = form.sentences
    features = _place(form) | _looks(form) | _content(relevance)
    for name in ("length", "centrality", "finished"):
        features[f"previous_{name}"], features[f"next_{name}"] = _neighbours(features[name], sentences)
    return features


def _place(form: Form) -> dict[str, Array]:
    sentences = form.sentences
    position, size = sentences.positions, sentences.document_sizes
    # A text starts after its title, byline and date.
    prose_before = offsets_of(form.is_prose)
    from_start = prose_before[:-1] - prose_before[sentences.offsets[sentences.documents]]
    numbers = np.arange(len(sentences))
    headings = (position == 0) | ((sentences.words <= _LONGEST_HEADING) & ~form.is_finished)
    bounds, section = np.append(numbers[headings], len(sentences)), np.cumsum(headings) - 1
    return {
        "position": 2 * (position + 0.5) / size - 1,
        "near_start": 2 * form.is_prose / (1 + from_start),
        "first": form.is_prose & (from_start == 0),
        "early": form.is_prose * np.exp(-from_start / 8),
        "after_heading": 2 / (1 + np.maximum(numbers - bounds[section], 1)),
        "before_heading": 3 / (2 + bounds[section + 1] - numbers),
        "near_end": 2 / (size - position),
    }


def _looks(form: Form) -> dict[str, Array]:
    sentences, counts = form.sentences, form.counts
    words, size = sentences.words + 1, sentences.ends - sentences.starts
    return {
        "words": np.log(np.minimum(words, 120) / 20),
        "length": _standard(np.log(size + 20), sentences),
        "word_length": _standard(np.minimum(size / words, 12), sentences),
        **{name: _standard(counts[name] / words, sentences) for name in ("stop_words", "capitals")},
        **{name: np.minimum(5 * counts[name] / words, 3) for name in ("numbers", "letters", "commas", "symbols")},
        **{name: np.minimum(counts[name], 3) / 2 for name in ("colons", "brackets", "quotes", "questions", *CUES)},
        **{f"opens_with_{name}": form.opens_with[name] for name in ("backward", "contrast", "stop_words")},
        **{f"authors_{name}": counts["authors"] * counts[name] > 0 for name in ("work", "finding")},
        "opens_in_lower_case": form.opens_in_lower_case,
        "leans_back": form.leans_back,
        "finished": form.is_finished,
        "prose": form.is_prose,
        **{f"in_{name}": marks for name, marks in form.in_section.items() if name != "back"},
    }


def _content(relevance: Relevance) -> dict[str, Array]:
    counted = relevance.counted
    sentences, bags = counted.sentences, counted.bags
    holds = counted.with_values(np.ones(counted.counts.nnz, np.float32))
    corpus_size, in_documents = relevance.corpus_size, np.maximum(relevance.in_documents, 1)
    # Here an unknown term is a rare one, and the scale is the same for a corpus of any size.
    idf = np.log((corpus_size + 1) / in_documents) / np.float32(np.log(corpus_size + 1))
    # A term that other documents repeat when they use it at all is one that documents are about.
    elsewhere = np.maximum(relevance.in_corpus - bags.counts, 0)
    topicality = np.log((np.maximum(elsewhere, in_documents - 1) + 1) / in_documents)

    place = sentences.positions / sentences.document_sizes
    parts = [np.ones(len(sentences)), sentences.positions < _OPENING_SENTENCES, place < 0.15, place >= 0.85]
    spread, opening, start, end = (holds.T @ np.column_stack(parts).astype(np.float32)).T
    repeats = np.log(spread)
    of_entry = {
        "terms": np.ones_like(idf),
        "centrality": repeats * idf,
        "repetition": repeats,
        "dominance": (spread - 1) * idf,
        "idf": idf,
        "topicality": topicality,
        "shared_topic": topicality * repeats,
        "singletons": spread == 1,
        "like_opening": (opening > 0) * (spread > 1) * idf,
        "like_start": np.log1p(start) * (spread > 1) * idf,
        "like_end": np.log1p(end) * (spread > 1) * idf,
    }
    sums = dict(zip(of_entry, (holds @ np.array(list(of_entry.values()), np.float32).T).T, strict=True))
    terms = sums.pop("terms")
    # Entries are numbered in order of first occurrence, so those that a sentence introduces are a range.
    introduced_by = np.repeat(np.arange(len(sentences)), np.diff(np.searchsorted(bags.firsts, counted.offsets)))
    sums["introduces"] = np.bincount(introduced_by, of_entry["centrality"], len(sentences))
    novelty = share(np.bincount(introduced_by, minlength=len(sentences)), terms)
    typical = sentences.document_mean(terms)
    means = ("idf", "topicality", "singletons", "repetition")
    return {
        "terms": _standard(np.sqrt(terms), sentences),
        "novelty": 2 * novelty - 1,
        "nothing_new": novelty == 0,
        **{
            name: _standard(share(total, terms + typical / 8 if name in means else np.sqrt(terms + typical)), sentences)
            for name, total in sums.items()
        },
    }


def _standard(values: Array, sentences: Sentences) -> Array:
    """Standard deviations from the document's mean."""
    scores = np.zeros(len(values), np.float32)
    _standardize(np.asarray(values, np.float64), sentences.offsets, scores)
    return scores


@kernel
def _standardize(values: Array, offsets: Array, scores: Array) -> None:
    for document in range(len(offsets) - 1):
        own, found = values[offsets[document] : offsets[document + 1]], scores[offsets[document] :]
        mean, squares = own.sum() / len(own), 0.0
        for value in own:
            squares += (value - mean) ** 2
        # Rounding errors among equal values must not pass for differences.
        spread = np.sqrt(squares / len(own)) + 1e-3 * abs(mean)
        for place in range(len(own) if spread > 0 else 0):
            found[place] = min(max((own[place] - mean) / spread, -4), 4)


def _neighbours(values: Array, sentences: Sentences) -> tuple[Array, Array]:
    is_first = sentences.positions == 0
    return np.roll(values, 1) * ~is_first, np.roll(values * ~is_first, -1)
