"""The parts of speech that all languages share."""

import enum
from collections.abc import Iterable, Mapping

import numpy as np

from keymatch.algorithms.arrays import Array


class Tag(enum.IntEnum):
    OTHER = 0
    NOUN = 1  # names too
    ADJECTIVE = 2  # also a participle that modifies a noun
    VERB = 3
    ADVERB = 4
    NUMERAL = 5
    DETERMINER = 6
    ADPOSITION = 7  # prepositions, and particles such as の and 的
    CONJUNCTION = 8
    PRONOUN = 9
    AUXILIARY = 10


# The classes of the word before, the word itself and the word after ("*" for any), and the tag that the word then gets.
Rule = tuple[str, str, str, Tag]


def context_table(usual: Mapping[str, Tag], rules: Iterable[Rule]) -> Array:
    """A word's tag, by the classes of the word before, itself and the word after. Later rules win."""
    numbers = {name: number for number, name in enumerate(usual)}
    table = np.empty((len(usual),) * 3, np.uint8)
    table[:] = np.array(list(usual.values()))[:, None]
    for before, own, after, tag in rules:
        names = [usual if place == "*" else place.split() for place in (before, own, after)]
        table[np.ix_(*([numbers[name] for name in place] for place in names))] = tag
    return table
