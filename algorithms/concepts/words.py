"""A batch's vocabulary, with what concepts need to know about each word."""

import functools

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts.traits import DESCRIPTION, LONGEST, Trait, describe_words
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.european import are_lemmas
from keymatch.algorithms.text.grammars import GRAMMARS
from keymatch.algorithms.text.tagging import parts_to_tag
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.text.word_cache import WordCache

_DESCRIPTIONS = WordCache(DESCRIPTION)
_DECLINING = {code for code, grammar in GRAMMARS.items() if grammar.family != "Romance"}
_SOUGHT = Trait.ACRONYM | Trait.AL | Trait.ARTICLE | Trait.FURNITURE | Trait.WE


class Words:
    """Each array has a value for each word of the vocabulary."""

    def __init__(self, tokens: Tokens) -> None:
        vocabulary = tokens.vocabulary
        self.tokens, self.written = tokens, tokens.written(vocabulary.first_tokens, vocabulary.first_tokens)
        codes: pa.Array = vocabulary.languages.dictionary
        self._codes, self._code_of = codes.to_pylist(), vocabulary.languages.indices.to_numpy()
        self.languages = frozenset(self._codes)
        keys = string_keys(self.written) + (string_keys(codes) << np.uint64(1)).take(self._code_of)
        described, _ = _DESCRIPTIONS.look_up(keys, self._describe)
        self._traits, self.sizes = described["traits"].copy(), described["size"].astype(np.uint8)

    def _describe(self, new: Array) -> tuple[Array, None]:
        described, stem_keys = np.empty(len(new), DESCRIPTION), self.tokens.vocabulary.stem_keys
        for number in np.unique(self._code_of[new]):
            is_own = self._code_of[new] == number
            own = new[is_own]
            described[is_own] = describe_words(self.written.take(own), stem_keys[own], self._codes[number])
        return described, None

    def have(self, traits: Trait, words: Array | None = None) -> Array:
        """Whether each word, or each of those given, has any of the traits."""
        return (self._traits if words is None else self._traits.take(words)) & np.uint32(traits) > 0

    def have_at(self, traits: Trait, tokens: Array) -> Array:
        return self.have(traits, self.tokens.words.take(tokens))

    def tokens_with(self, trait: Trait) -> Array:
        """The tokens whose word has this one of the `_SOUGHT` traits."""
        return self._marked[self.have_at(trait, self._marked)]

    @functools.cached_property
    def _marked(self) -> Array:
        found = np.empty(len(self.tokens.words) + 1, np.int32)
        return found[: _find(self.tokens.words, self.have(_SOUGHT), found)].astype(np.int64)

    def awkwardness(self) -> Array:
        """Of a phrase's variants, one is shown that is not shouted, is a noun, and has at most a short case ending."""
        costs = self.have(Trait.DERIVED).astype(np.uint8)
        for code in _DECLINING.intersection(parts_to_tag(self.tokens)[1]):
            own = np.flatnonzero(self.in_language(code))
            costs[own] = ~are_lemmas(self.written.take(own), code) * self.sizes[own]
        return np.where(self.have(Trait.UPPER_CASE), np.uint8(LONGEST + 1), costs)

    def in_language(self, *codes: str) -> Array:
        is_chosen = np.array([code in codes for code in self._codes], np.bool_)
        return np.full(len(self._code_of), is_chosen[0]) if len(is_chosen) == 1 else is_chosen.take(self._code_of)


@kernel
def _find(words: Array, is_sought: Array, found: Array) -> int:
    size = unsigned(0)
    for token in range(unsigned(len(words))):
        found[size] = token
        size += unsigned(is_sought[unsigned(words[token])])
    return size
