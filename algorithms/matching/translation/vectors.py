"""An encoder's vectors, each worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import KeyIndex, string_keys


class Encoder(Protocol):
    """A frozen dataclass that names a multilingual model."""

    def encode(self, texts: list[str]) -> Array:
        """A row for each text."""


@dataclass(frozen=True)
class Vectors:
    keys: Array  # of the texts
    values: Array  # row after row

    @classmethod
    def concatenate(cls, parts: Sequence["Vectors"]) -> "Vectors":
        return cls(np.concatenate([part.keys for part in parts]), np.concatenate([part.values for part in parts]))


class Embedder:
    """Asks the encoder only for texts that are not `known`, and keeps all that it has handed out."""

    def __init__(self, encoder: Encoder, *known: Vectors) -> None:
        self._encoder, self._index, self._used = encoder, KeyIndex(), [np.zeros(0, np.uint64)]
        self._rows: list[Array] = []
        for own in known:
            if len(own.keys):
                self._add(own.keys, own.values.reshape(len(own.keys), -1))

    def __call__(self, texts: pa.Array) -> Array:
        keys = string_keys(texts)
        if new := sorted(pc.unique(texts.filter(self._index.find(keys) < 0)).to_pylist()):
            self._add(string_keys(pa.array(new)), self._encoder.encode(new).astype(np.float16))
        self._used.append(keys)
        return self._rows_of(keys)

    def used(self) -> Vectors:
        keys = np.unique(np.concatenate(self._used))
        return Vectors(keys, self._rows_of(keys).ravel())

    def _add(self, keys: Array, rows: Array) -> None:
        self._rows = [np.concatenate([*self._rows, rows[self._index.add(keys)[1]]])]

    def _rows_of(self, keys: Array) -> Array:
        return self._rows[0][self._index.find(keys)] if len(keys) else np.zeros((0, 1), np.float16)
