"""The default scorer. It rates each sentence twice, because the best summary is not the most relevant sentences.

People find long sentences relevant, wherever they stand. A summary needs those that say most in the fewest words and
add to each other, which in news, answers and messages are mostly the first.
"""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.sentences.features import features_of
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.genre import Genre, traits_of
from keymatch.algorithms.sentences.relevance import Relevance

# These weights are set, not fitted, for what the corpora cannot show.
_START_OF_NEWS = 0.6  # no news has votes
_START = 1.2  # none is a message, and news lacks the first paragraph, which serves as its summary
_FIRST = 0.8  # so do encyclopedias
_RELEVANCE = 0.3  # only the texts with votes have the clutter of web pages
_LEANING = 0.7  # ROUGE cannot see that a pronoun has lost its noun
_BLOCK = 256


class Ratings(NamedTuple):
    scores: Array  # relevance
    priorities: Array  # the order in which a summary takes sentences


class Inputs(NamedTuple):
    names: list[str]
    values: Array  # names × sentences
    genre: Genre

    @classmethod
    def of(cls, form: Form, relevance: Relevance) -> "Inputs":
        features = features_of(form, relevance)
        traits = traits_of(form, features)
        rows = features | traits | {"constant": np.ones(len(form.sentences))}
        return cls(list(rows), np.stack(list(rows.values()), dtype=np.float32), Genre.of(form, traits))


@dataclass(frozen=True)
class Model:
    """Relevance is a weighted sum for each kind of text. Priority is a network with one hidden layer."""

    names: list[str]
    relevance: Array  # kinds of text × names
    first_layer: Array  # units × names; the first unit is linear
    second_layer: Array  # 1 × units

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Model":
        """From what `stored` gave."""
        relevance, first = (np.array([*stored[part].values()], np.float32).T.copy() for part in ("relevance", "first"))
        return cls(list(stored["relevance"]), relevance, first, np.array([stored["second"]], np.float32))

    def stored(self) -> dict[str, Any]:
        def rounded(weights: Array) -> Any:
            return (weights.astype(np.float64).round(3) + 0).tolist()

        return {
            "relevance": dict(zip(self.names, rounded(self.relevance.T), strict=True)),
            "first": dict(zip(self.names, rounded(self.first_layer.T), strict=True)),
            "second": rounded(self.second_layer[0]),
        }

    def __call__(self, inputs: Inputs) -> Ratings:
        """Both ratings lie between 0 and 1."""
        if inputs.names != self.names:
            raise ValueError("the sentence model was fitted on other features; fit it again")
        genre, features = inputs.genre, dict(zip(inputs.names, inputs.values, strict=True))
        start = features["early"] * (features["questions"] == 0)
        relevance = sum(_product(self.relevance, inputs.values) * genre.kinds) + _START_OF_NEWS * genre.news * start
        units = _product(self.first_layer, inputs.values)
        np.maximum(units[1:], 0, out=units[1:])
        lead = genre.leads * start
        # A first sentence that names the topic defines it, however long the text.
        defines = np.clip(features["dominance"], 0, 1) * (1 - features["text_sections"])
        first = features["first"] * start * np.maximum(defines, genre.leads)
        # In the lead, the sentence that one leans on is likely to be taken too.
        dangles = features["leans_back"] * (1 - lead)
        priority = _product(self.second_layer, units)[0] + _START * lead + _FIRST * first
        priority += (1 - genre.news) * (_RELEVANCE * relevance - _LEANING * dangles)
        return Ratings(1 / (1 + np.exp(-relevance)), 1 / (1 + np.exp(-priority)))


@functools.cache
def shipped_model() -> Model:
    """Written by benchmarks/fit_sentences.py."""
    return Model.of(json.loads(files(__package__).joinpath("fitted.json").read_bytes()))


def _product(weights: Array, values: Array) -> Array:
    """Unlike a BLAS product, this rounds a sentence's sums alike in every batch."""
    sums = np.zeros((len(weights), values.shape[1]), np.float32)
    _add_products(weights, values, sums)
    return sums


@kernel
def _add_products(weights: Array, values: Array, sums: Array) -> None:
    for start in range(0, values.shape[1], _BLOCK):
        for unit in range(len(weights)):
            block = sums[unit, start : start + _BLOCK]
            for feature in range(len(values)):
                weight, row = weights[unit, feature], values[feature, start : start + _BLOCK]
                for place in range(len(block)):
                    block[place] += weight * row[place]
