"""The default scorer: one hidden layer over `features_of`, fitted by benchmarks/fit_sentences.py."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.sentences.weights import WEIGHTS

_BLOCK = 256


@dataclass(frozen=True)
class Network:
    # One weight per hidden unit for each feature, for "bias" and for "output".
    weights: dict[str, Array]

    @classmethod
    def parse(cls, table: str) -> "Network":
        """From rows of a name and its weights, in thousandths."""
        rows = map(str.split, table.strip().splitlines())
        return cls({name: np.array(numbers, np.float32) / 1000 for name, *numbers in rows})

    def __call__(self, features: dict[str, Array]) -> Array:
        inputs = np.array(list(features.values()), np.float32)
        weights = np.array([self.weights[name] for name in features])
        scores = np.zeros(inputs.shape[1], np.float32)
        _forward(inputs, weights, self.weights["bias"], self.weights["output"], np.empty(_BLOCK, np.float32), scores)
        return 1 / (1 + np.exp(-scores.astype(np.float64)))


@kernel
def _forward(inputs: Array, weights: Array, bias: Array, output: Array, hidden: Array, scores: Array) -> None:
    """Unlike a BLAS product, this rounds a sentence's score alike in every batch."""
    for start in range(0, len(scores), _BLOCK):
        size = min(_BLOCK, len(scores) - start)
        for unit in range(len(bias)):
            hidden.fill(bias[unit])
            for feature in range(len(inputs)):
                values, weight = inputs[feature, start : start + size], weights[feature, unit]
                for row in range(size):
                    hidden[row] += weight * values[row]
            for row in range(size):
                scores[start + row] += output[unit] * max(hidden[row], 0)


DEFAULT_NETWORK = Network.parse(WEIGHTS)
