"""Scores candidates from their features: a weighted sum, corrected by one small hidden layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel

_BLOCK = 256


@dataclass(frozen=True)
class Model:
    """`benchmarks/fit_concepts.py` fits one."""

    # The range of each feature in the training data; a value beyond it counts as its end.
    ranges: Mapping[str, Sequence[float]]
    # Each feature's weight in the sum, then in each hidden unit.
    weights: Mapping[str, Sequence[float]]
    biases: Sequence[float]
    outputs: Sequence[float]

    def score(self, features: Mapping[str, Array]) -> Array:
        """Log odds, up to a constant for each text."""
        columns = np.empty((len(self.weights), len(next(iter(features.values())))), np.float32)
        for column, name in zip(columns, self.weights, strict=True):
            column[:] = features[name]
            column.clip(*self.ranges[name], out=column)
        weights, biases, outputs = (
            np.array(values, np.float32) for values in ([*self.weights.values()], [0, *self.biases], [0, *self.outputs])
        )
        scores = np.zeros(columns.shape[1], np.float32)
        _score(columns, weights, biases, outputs, np.empty(_BLOCK, np.float32), scores)
        return scores


@kernel
def _score(columns: Array, weights: Array, biases: Array, outputs: Array, sums: Array, scores: Array) -> None:
    """Unlike a matrix product, this rounds a row alike wherever it stands in the batch."""
    for start in range(0, len(scores), _BLOCK):
        block = scores[start : start + _BLOCK]
        for unit in range(len(biases)):
            sums.fill(biases[unit])
            for feature in range(len(columns)):
                values, weight = columns[feature][start : start + _BLOCK], weights[feature, unit]
                for row in range(len(block)):
                    sums[row] += weight * values[row]
            for row in range(len(block)):
                block[row] += outputs[unit] * sums[row] / (np.float32(1) + abs(sums[row])) if unit else sums[row]
