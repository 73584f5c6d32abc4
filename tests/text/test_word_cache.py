"""The cache gives what its function would, and asks it about each word once."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.text.word_cache import WordCache, once_per_word


@pytest.mark.parametrize("capacity", [10, 10_000])
def test_threads_get_right_answers_while_it_grows_and_starts_anew(capacity):
    cache = WordCache(np.int64, capacity)

    def answers(seed):
        numbers = np.array(random.Random(seed).choices(range(2000), k=seed % 90), np.int64)
        values, strings = cache.look_up(
            string_keys(pa.array(map(str, numbers), pa.string())),
            lambda new: (numbers[new] ** 2, pa.array(map(hex, numbers[new]))),
        )
        return numbers, values, strings

    with ThreadPoolExecutor(4) as pool:
        for numbers, values, strings in list(pool.map(answers, range(300))):
            assert values.tolist() == [number**2 for number in numbers]
            assert strings(np.arange(len(numbers))).to_pylist() == [hex(number) for number in numbers]


def test_a_word_is_described_once_and_a_failure_leaves_no_trace():
    asked = []

    @once_per_word
    def lengths(words):
        asked.append(words.to_pylist())
        if "storm" in asked[-1]:
            raise KeyboardInterrupt
        return np.array([len(word) for word in asked[-1]])

    assert lengths(pa.array(["sea", "tide"])).tolist() == [3, 4]
    with pytest.raises(KeyboardInterrupt):
        lengths(pa.array(["harbour", "storm"]))
    assert lengths(pa.array(["harbour", "tide", "sea"])).tolist() == [7, 4, 3]
    assert lengths(pa.array(["sea"])).tolist() == [3]
    assert asked == [["sea", "tide"], ["harbour", "storm"], ["harbour"]]
