"""What is known about each token before phrases are looked for."""

from dataclasses import dataclass

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts.acronyms import Acronyms, find_acronyms
from keymatch.algorithms.concepts.junctions import settle_junctions
from keymatch.algorithms.concepts.roles import NONE, roles_of
from keymatch.algorithms.concepts.usage import Usage, usage_of
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.text.tagging import tag_tokens
from keymatch.algorithms.text.tokens import Tokens


@dataclass(frozen=True)
class Analysis:
    words: Words
    usage: Usage
    acronyms: Acronyms
    tags: Array
    roles: Array
    breaks: Array  # the tokens' own, and other places that no phrase runs into


def analyse_tokens(tokens: Tokens, stopped: Array) -> Analysis:
    """The tokens `stopped` are part of no phrase."""
    words, tags = Words(tokens), tag_tokens(tokens)
    usage, acronyms, roles = usage_of(words), find_acronyms(words), roles_of(words, tags)
    roles[stopped] = NONE
    breaks = tokens.breaks.copy()
    breaks[stopped] = True
    settle_junctions(words, usage, acronyms.inside_expansions(), roles, breaks)
    return Analysis(words, usage, acronyms, tags, roles, breaks)
