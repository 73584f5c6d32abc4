"""A coarse part of speech for each token."""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.english import tags_in_context, word_classes
from keymatch.algorithms.text.lexicon import NUMBER, STOP
from keymatch.algorithms.text.segmenting import SEGMENTERS
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.tokens import Tokens

TAGGED = frozenset({"en", *SEGMENTERS})


def tag_tokens(tokens: Tokens) -> Array:
    """Each token's `Tag`, as bytes.

    In a language that is not `TAGGED`, stop words are OTHER, numbers NUMERAL, and all other words NOUN.
    """
    tokens, vocabulary = tokens.by_language(), tokens.vocabulary
    kinds = vocabulary.kinds
    plain = np.select([kinds == STOP, kinds == NUMBER], [Tag.OTHER, Tag.NUMERAL], Tag.NOUN).astype(np.uint8)
    tags = plain.take(tokens.words)
    if "en" in tokens.languages:
        classes = word_classes(tokens.written(vocabulary.first_tokens, vocabulary.first_tokens))
        is_english = np.array([language == "en" for language in tokens.languages])
        _tag_english(tokens.offsets, is_english, classes.take(tokens.words), tokens.breaks, tags_in_context(), tags)
    if tokens.segmenter_tags is not None:
        is_segmented = np.repeat([language in SEGMENTERS for language in tokens.languages], np.diff(tokens.offsets))
        np.copyto(tags, tokens.segmenter_tags, where=is_segmented & (tags != Tag.NUMERAL))
    return tags


@kernel
def _tag_english(offsets: Array, is_english: Array, classes: Array, breaks: Array, table: Array, tags: Array) -> None:
    for text in range(len(is_english)):
        last = offsets[text + 1] - 1
        for token in range(offsets[text], last + 1 if is_english[text] else 0):
            previous, following = unsigned(max(token - 1, 0)), unsigned(min(token + 1, last))
            before = classes[previous] * unsigned(not breaks[token])
            after = classes[following] * unsigned(token < last and not breaks[following])
            tags[token] = table[before, classes[token], after]
