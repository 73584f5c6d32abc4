"""Cuts texts into sentences: first into blocks by their layout, then each block by its punctuation."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, owners, ranks_within
from keymatch.algorithms.sentences.boundaries import segment
from keymatch.algorithms.text.tokens import Tokens

FULL_STOPS = ".!?…。！？．।॥؟۔։።"
CLOSERS = "\"'”“’‘»«)]」』）"

_LINE = re.compile(r"\S[^\n]*\s*|\s+")
_LIST_ITEM = re.compile(r"\s*([-–—*•·▪◦#|>]+|\(?\w[.)]|\d+(\.\d+)*[.)])\s")
_WRAPPED_LINE_LENGTHS = range(30, 200)


@dataclass(frozen=True)
class Sentences:
    """Text `t` owns the sentences `offsets[t]:offsets[t + 1]`; the other arrays have one value per sentence."""

    offsets: Array
    starts: Array  # byte positions in the tokens' texts
    ends: Array
    texts: pa.StringArray
    token_offsets: Array

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def documents(self) -> Array:
        return owners(self.offsets)

    @cached_property
    def positions(self) -> Array:
        return ranks_within(self.offsets)

    @cached_property
    def document_sizes(self) -> Array:
        return np.diff(self.offsets)[self.documents]

    @cached_property
    def words(self) -> Array:
        return np.diff(self.token_offsets)

    def document_sum(self, values: Array) -> Array:
        """For each sentence, the sum of `values` over its document."""
        return np.bincount(self.documents, values)[self.documents]

    def document_mean(self, values: Array) -> Array:
        return self.document_sum(values) / self.document_sizes


def split_sentences(tokens: Tokens, per_line: bool = False) -> Sentences:
    """Every character but white space belongs to one sentence. Boilerplate is cut off, as sentences without words."""
    data, bounds = tokens.texts.data.data, tokens.texts.offsets.tolist()
    cuts = np.zeros(0, np.int64)
    if tokens.boilerplate and not per_line:
        cuts = np.union1d(tokens.boilerplate.starts, tokens.boilerplate.ends)
    cut_offsets = np.searchsorted(cuts, bounds).tolist()
    pieces: list[str] = []
    counts = np.zeros(len(tokens), np.int64)
    for row, language in enumerate(tokens.languages):
        before, own = len(pieces), cuts[cut_offsets[row] : cut_offsets[row + 1]].tolist()
        parts = [
            _LINE.findall(str(data[start:end], "utf-8"))
            for start, end in pairwise([bounds[row], *own, bounds[row + 1]])
        ]
        if per_line:
            pieces += parts[0]
        else:
            shortest_wrapped = _shortest_wrapped([line for lines in parts for line in lines])
            for lines in parts:
                for block in _blocks(lines, shortest_wrapped):
                    pieces += segment(block, language)
        counts[row] = len(pieces) - before
    return _locate(tokens, pa.array(pieces, pa.large_string()), offsets_of(counts))


def _open_lines(lines: list[str]) -> dict[int, str]:
    """The lines that another follows with no blank line between."""
    return {row: line.strip() for row, line in enumerate(lines[:-1]) if line.count("\n") == 1}


def _shortest_wrapped(lines: list[str]) -> float:
    cut_off = sorted(len(line) for line in _open_lines(lines).values() if _is_cut_off(line))
    is_wrapped = sum(cut_off) > 0.3 * sum(map(len, lines))
    return 0.75 * cut_off[len(cut_off) // 2] if is_wrapped else math.inf


def _blocks(lines: list[str], shortest_wrapped: float) -> list[str]:
    """Joins wrapped lines. Any other line break ends a sentence, as after a heading or an item of a list."""
    continuing = {
        row + 1
        for row, line in _open_lines(lines).items()
        if (lines[row + 1][0].islower() or line.endswith(",") or len(line) >= shortest_wrapped)
        and not _LIST_ITEM.match(lines[row + 1])
    }
    if not continuing:
        return lines
    starts = [row for row in range(len(lines) + 1) if row not in continuing]
    return ["".join(lines[start:end]) for start, end in pairwise(starts)]


def _is_cut_off(line: str) -> bool:
    return len(line) in _WRAPPED_LINE_LENGTHS and line[-1] not in FULL_STOPS + CLOSERS


def _locate(tokens: Tokens, pieces: pa.Array, offsets: Array) -> Sentences:
    """From pieces whose lengths add up to the texts, to sentences without white space around them."""
    bounds = offsets_of(np.asarray(pc.binary_length(pieces)))
    rest = pc.utf8_ltrim_whitespace(tokens.texts.slices(bounds[:-1], bounds[1:]))
    starts = bounds[1:] - np.asarray(pc.binary_length(rest))
    ends = starts + np.asarray(pc.binary_length(pc.utf8_rtrim_whitespace(rest)))
    kept = ends > starts
    starts, ends = starts[kept], ends[kept]
    token_offsets = np.append(np.searchsorted(tokens.starts, starts.astype(tokens.starts.dtype)), len(tokens.starts))
    return Sentences(offsets_of(kept)[offsets], starts, ends, tokens.texts.slices(starts, ends), token_offsets)
