"""Candidates by the user's own part-of-speech pattern, in the notation of NLTK's chunker."""

import functools
import re
from collections.abc import Callable

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts.candidates import find_candidates, keep_candidates
from keymatch.algorithms.concepts.roles import HEAD, LINK, NONE
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.text.lexicon import STOP
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.terms import Phrases
from keymatch.schemas.errors import UsageError


@functools.cache
def chunker(pattern: str) -> Callable[[tuple[int, ...]], bool]:
    """Tells whether a whole sequence of tags fits the pattern."""
    if unknown := set(re.findall(r"[^\W\d]+", pattern)) - Tag.__members__.keys():
        raise UsageError(f"--pattern has the tag {min(unknown)}; the tags are {', '.join(Tag.__members__)}")
    if "<" not in pattern:
        raise UsageError(f"--pattern takes tags in angle brackets, such as <ADJECTIVE>*<NOUN>+, not {pattern}")
    from nltk.chunk.regexp import ChunkRule, RegexpChunkParser  # Its import takes a second.

    try:
        parser = RegexpChunkParser([ChunkRule(f"^({pattern})$", "concept")])
    except (ValueError, re.error):
        raise UsageError(f"--pattern {pattern} is no valid tag pattern") from None

    @functools.cache
    def fits(tags: tuple[int, ...]) -> bool:
        return parser.parse([("", Tag(tag).name) for tag in tags]).height() > 2

    return fits


def find_by_pattern(words: Words, tags: Array, stopped: Array, pattern: str, max_words: int) -> Phrases:
    """The runs of tokens that fit, and have no stop word at either end."""
    tokens = words.tokens
    roles = np.where(tokens.vocabulary.kinds == STOP, LINK, HEAD).astype(np.uint8)[tokens.words]
    roles[stopped] = NONE
    runs = find_candidates(words, roles, max_words)
    # One byte per tag makes each sequence a number, so that the chunker meets distinct sequences only.
    sequences = np.zeros((len(runs.keys), 8), np.uint8)
    for step in range(max_words):
        sequences[:, step] = (tags.take(runs.first_tokens + step, mode="clip") + 1) * (step < runs.lengths)
    distinct, numbers = np.unique(sequences.view(np.uint64).ravel(), return_inverse=True)
    rows = distinct.view(np.uint8).reshape(-1, 8).tolist()
    fits = np.array([chunker(pattern)(tuple(tag - 1 for tag in row if tag)) for row in rows], np.bool_)
    return keep_candidates(tokens, runs, fits[numbers])
