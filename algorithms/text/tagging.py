"""A coarse part of speech for each token."""

import functools

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text import english, european
from keymatch.algorithms.text.grammars import GRAMMARS
from keymatch.algorithms.text.lexicon import NUMBER, STOP
from keymatch.algorithms.text.segmenting import SEGMENTERS
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.tokens import Tokens

TAGGED = frozenset({"en", *GRAMMARS, *SEGMENTERS})


def tag_tokens(tokens: Tokens) -> Array:
    """Each token's `Tag`, as bytes.

    In a language that is not `TAGGED`, stop words are OTHER, numbers NUMERAL, and all other words NOUN.
    """
    tokens, vocabulary = tokens.by_language(), tokens.vocabulary
    kinds = vocabulary.kinds
    plain = np.select([kinds == STOP, kinds == NUMBER], [Tag.OTHER, Tag.NUMERAL], Tag.NOUN).astype(np.uint8)
    is_plain = not set(tokens.languages) <= {"en", *GRAMMARS}
    tags = plain.take(tokens.words) if is_plain else np.empty(len(tokens.words), np.uint8)
    for number, language in enumerate(vocabulary.languages.dictionary.to_pylist()):
        own = np.flatnonzero(vocabulary.languages.indices.to_numpy() == number)
        if language == "en" and len(own):
            classify, table = english.word_classes, english.tags_in_context()
        elif language in GRAMMARS and len(own):
            classify = functools.partial(european.word_classes, language=language)
            table = european.tags_in_context(language)
        else:
            continue
        classes, firsts = np.zeros(len(kinds), np.uint8), vocabulary.first_tokens[own]
        classes[own] = classify(tokens.written(firsts, firsts))
        is_chosen = np.array([code == language for code in tokens.languages])
        _tag_in_context(tokens.offsets, is_chosen, tokens.words, classes, tokens.breaks, table, tags)
    if tokens.segmenter_tags is not None:
        is_segmented = np.repeat([language in SEGMENTERS for language in tokens.languages], np.diff(tokens.offsets))
        np.copyto(tags, tokens.segmenter_tags, where=is_segmented & (tags != Tag.NUMERAL))
    return tags


@kernel
def _tag_in_context(
    offsets: Array, is_chosen: Array, words: Array, classes: Array, breaks: Array, table: Array, tags: Array
) -> None:
    """Class 0 stands for punctuation."""
    for text in range(len(is_chosen)):
        if not is_chosen[text] or offsets[text] == offsets[text + 1]:
            continue
        last, before = unsigned(offsets[text + 1] - 1), unsigned(0)
        own = unsigned(classes[words[offsets[text]]])
        for token in range(unsigned(offsets[text]), last):
            following = token + unsigned(1)
            after, goes_on = unsigned(classes[unsigned(words[following])]), unsigned(not breaks[following])
            tags[token] = table[before, own, after * goes_on]
            before, own = own * goes_on, after
        tags[last] = table[before, own, 0]
