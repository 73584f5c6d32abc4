"""Finds the sentences of a text that are in another language than the text, by their stop words."""

import functools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.hashing import KeyIndex, span_keys, string_keys
from keymatch.algorithms.kernels import kernel, signed, trailing_zeros, unsigned
from keymatch.algorithms.text.languages import stop_words

# A tie goes to the earlier.
SECOND_LANGUAGES = tuple("en fr de es pt it nl ru pl tr sv da no fi cs ro hu ca id uk el hr ar fa".split())  # noqa: SIM905
_OWN = 1 << len(SECOND_LANGUAGES)
# A first look adds these weights up over a text's first and last words, and so passes over most texts.
_HEAD_WORDS, _TAIL_WORDS = 1000, 400
_FOREIGN_WEIGHT, _OWN_WEIGHT, _OTHER_WEIGHT = 5, -6, -1
_SUSPICIOUS, _SUSPICIOUS_IF_SHORT = 21, 13
# A sentence gains one for each stop word of the second language alone, and loses this much for any word.
_PER_WORD, _LEAST_GAIN, _FEWEST_DISTINCT = 0.1, 3.0, 4
_WHOLE_TEXT = 0.9  # Then it is the text's language that is wrong, and that may be the user's wish.


@functools.cache
def _stop_word_table(language: str) -> tuple[KeyIndex, Array, Array]:
    """Stop words by their keys in a text of this language; for each, a bit per list that has it, and its weight."""
    lists = [stop_words(code) for code in (*SECOND_LANGUAGES, language)]
    listed = pa.array([word for own in lists for word in own], pa.string())
    words = Utf8.of(listed)
    keys, index = np.empty(len(words.offsets) - 1, np.uint64), KeyIndex(len(words.offsets))
    seed = string_keys(pa.array([language]))
    span_keys(words.data, words.offsets[:-1], words.offsets[1:], np.array([0, len(keys)]), seed, keys)
    bits = np.repeat(1 << np.arange(len(lists)), list(map(len, lists)))
    # Formulas are full of single letters, and tables of contents of Roman numerals.
    bits[np.asarray(pc.match_substring_regex(listed, "^([a-z]|[ivx]+)$")) & (bits != _OWN)] = 0
    bits = np.append(np.bincount(index.add(keys)[0], bits), 0).astype(np.int32)  # The last is for all other words.
    others = bits & (_OWN - 1)
    is_shared = others & (others - 1) > 0  # The text's own language may be one of them.
    choices = [(bits >= _OWN) & ~is_shared, (bits > 0) & (bits < _OWN)]
    return index, bits, np.select(choices, [_OWN_WEIGHT, _FOREIGN_WEIGHT], _OTHER_WEIGHT).astype(np.int8)


def foreign_runs(
    data: Array, tokens: tuple[Array, ...], word_keys: Array, word_languages: pa.DictionaryArray
) -> tuple[Array, Array, Sequence[str]]:
    """Each run's first token, its end and its language. `tokens` are offsets, starts, ends, breaks and words."""
    listed, weights = np.zeros(len(word_keys), np.int32), np.full(len(word_keys), _OTHER_WEIGHT, np.int8)
    codes = word_languages.dictionary.to_pylist()
    for number, language in enumerate(codes):
        own = np.flatnonzero(word_languages.indices.to_numpy() == number) if len(codes) > 1 else slice(None)
        index, *columns = _stop_word_table(language)
        entries = index.find(word_keys[own])
        listed[own], weights[own] = (column.take(entries) for column in columns)
    runs = np.empty((len(tokens[1]) // _FEWEST_DISTINCT + 1, 3), np.int64)
    scratch = np.empty((2, len(SECOND_LANGUAGES)), np.int64), np.full(len(word_keys), -1, np.int32)
    runs = runs[: _find_runs(data, tokens, weights, listed, scratch, runs)]
    return runs[:, 0], runs[:, 1], [SECOND_LANGUAGES[number] for number in runs[:, 2]]


@kernel
def _find_runs(
    data: Array, tokens: tuple[Array, ...], weights: Array, listed: Array, scratch: tuple[Array, Array], runs: Array
) -> int:
    offsets, words, count = tokens[0], tokens[4], 0
    for text in range(len(offsets) - 1):
        first, stop = offsets[text], offsets[text + 1]
        head = min(first + _HEAD_WORDS, stop)
        tail = max(head, stop - _TAIL_WORDS)
        suspicion = max(_suspicion(words[first:head], weights), _suspicion(words[tail:stop], weights))
        if suspicion < (_SUSPICIOUS_IF_SHORT if stop - first < _TAIL_WORDS else _SUSPICIOUS):
            continue
        language = _likeliest(data, tokens, first, stop, listed, scratch[0])
        start, end, sentence, total, best = first, first, first, 0.0, 0.0
        while sentence < stop:
            after = _sentence_end(data, tokens, sentence, stop)
            for token in range(sentence, after):
                bits = listed[words[token]]
                total += (bits >> language & 1) - (bits >= _OWN) - _PER_WORD
            if total > best:
                best, end = total, after
            if total <= 0 or total < best - _LEAST_GAIN or after == stop:
                is_part = best >= _LEAST_GAIN and end - start < _WHOLE_TEXT * (stop - first)
                if is_part and _distinct(words, start, end, listed, language, scratch[1]) >= _FEWEST_DISTINCT:
                    runs[count, 0], runs[count, 1], runs[count, 2] = start, end, language
                    count += 1
                start, total, best = after, 0.0, 0.0
            sentence = after
    return count


@kernel
def _suspicion(words: Array, weights: Array) -> int:
    score, highest = 0, 0
    for word in words:
        score = max(score + weights[unsigned(word)], 0)
        highest = max(highest, score)
    return highest


@kernel
def _sentence_end(data: Array, tokens: tuple[Array, ...], first: int, stop: int) -> int:
    _, starts, ends, breaks, _ = tokens
    for token in range(first + 1, stop):
        for position in range(ends[token - 1], starts[token] if breaks[token] else 0):
            byte = data[position]
            if byte == ord(".") or byte == ord("\n") or byte == ord("?") or byte == ord("/") or byte == 0xE3:  # 。
                return token
    return stop


@kernel
def _likeliest(data: Array, tokens: tuple[Array, ...], first: int, stop: int, listed: Array, votes: Array) -> int:
    """The language with the most stop words in sentences where it has more than the text's own."""
    words = tokens[4]
    votes[:] = 0
    while first < stop:
        after, own = _sentence_end(data, tokens, first, stop), 0
        for token in range(first, after):
            bits = signed(listed[words[token]])
            own, bits = own + (bits >= _OWN), bits & (_OWN - 1)
            while bits:
                votes[1, trailing_zeros(bits)] += 1
                bits &= bits - 1
        for language in range(votes.shape[1]):
            votes[0, language] += max(votes[1, language] - own - 1, 0)
            votes[1, language] = 0
        first = after
    best = 0
    for language in range(votes.shape[1]):
        best = language if votes[0, language] > votes[0, best] else best
    return best


@kernel
def _distinct(words: Array, start: int, end: int, listed: Array, language: int, seen: Array) -> int:
    count = 0
    for token in range(start, end):
        word = words[token]
        count += listed[word] & (_OWN | 1 << language) == 1 << language and seen[word] != start
        seen[word] = start
    return count
