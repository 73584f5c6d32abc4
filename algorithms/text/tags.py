"""The parts of speech that all languages share."""

import enum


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
