"""A small feed-forward network whose inputs are bound by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from keymatch.algorithms.arrays import Array


@dataclass(frozen=True)
class Network:
    names: tuple[str, ...]
    # Inputs are held to the range that the fit saw, and scaled to [-1, 1], so that no input is extrapolated.
    lows: Array
    highs: Array
    layers: list[tuple[Array, Array]]  # weights and biases

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Network":
        """From what `stored` gave."""
        lows, highs, *weights = np.array([*stored["inputs"].values()], np.float32).T
        later = [np.array(matrix, np.float32) for matrix in stored["later_weights"]]
        biases = [np.array(row, np.float32) for row in stored["biases"]]
        return cls(tuple(stored["inputs"]), lows, highs, [*zip([np.array(weights).T, *later], biases, strict=True)])

    def stored(self) -> dict[str, Any]:
        """Each input's name maps to its lowest and highest value, and then its weights."""
        rows = np.column_stack([self.lows, self.highs, self.layers[0][0]])
        return {
            "inputs": dict(zip(self.names, rows.tolist(), strict=True)),
            "later_weights": [weights.tolist() for weights, _ in self.layers[1:]],
            "biases": [biases.tolist() for _, biases in self.layers],
        }

    def inputs(self, columns: Mapping[str, Array]) -> Array:
        if differing := set(columns) ^ set(self.names):
            raise ValueError(f"the model and its inputs differ in {sorted(differing)}; fit it again")
        lows, highs = self.lows[:, None], self.highs[:, None]
        inputs = np.stack([columns[name] for name in self.names], dtype=np.float32)
        np.clip(inputs, lows, highs, out=inputs)
        inputs -= (lows + highs) / 2
        inputs *= 2 / (highs - lows)
        return inputs.T

    def activations(self, inputs: Array) -> list[Array]:
        """The inputs, each hidden layer, and the output."""
        values = [inputs]
        for number, (weights, biases) in enumerate(self.layers, 1):
            sums = values[-1] @ weights
            sums += biases
            values.append(sums if number == len(self.layers) else np.maximum(sums, 0, out=sums))
        return values

    def __call__(self, columns: Mapping[str, Array]) -> Array:
        return self.activations(self.inputs(columns))[-1][:, 0]
