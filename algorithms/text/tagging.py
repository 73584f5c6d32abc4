"""A coarse part of speech for each token."""

import numpy as np
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text import english, european
from keymatch.algorithms.text.grammars import GRAMMARS
from keymatch.algorithms.text.lexicon import NUMBER, STOP
from keymatch.algorithms.text.segmenting import SEGMENTERS
from keymatch.algorithms.text.tags import Tag
from keymatch.algorithms.text.tokens import Tokens

TAGGED = frozenset({"en", *GRAMMARS, *SEGMENTERS})
_PASSAGE = 0.1  # of its text


def tag_tokens(tokens: Tokens) -> Array:
    """Each token's `Tag`, as bytes.

    In a language that is not `TAGGED`, stop words are OTHER, numbers NUMERAL, and all other words NOUN.
    """
    offsets, languages = parts_to_tag(tokens)
    vocabulary, kinds = tokens.vocabulary, tokens.vocabulary.kinds
    tags = np.full(len(tokens.words), Tag.OTHER, np.uint8)
    if not set(languages) <= {None, "en", *GRAMMARS}:
        plain = np.select([kinds == STOP, kinds == NUMBER], [Tag.OTHER, Tag.NUMERAL], Tag.NOUN).astype(np.uint8)
        is_tagged = np.repeat([language is not None for language in languages], np.diff(offsets))
        np.copyto(tags, plain.take(tokens.words), where=is_tagged)
    for language in {"en", *GRAMMARS}.intersection(languages):
        is_own = np.asarray(pc.equal(vocabulary.languages.dictionary, language))
        own = np.flatnonzero(is_own.take(vocabulary.languages.indices.to_numpy()))
        classes, firsts = np.zeros(len(kinds), np.uint8), vocabulary.first_tokens[own]
        if language == "en":
            classes[own], table = english.word_classes(tokens.written(firsts, firsts)), english.tags_in_context()
        else:
            classes[own] = european.word_classes(tokens.written(firsts, firsts), language)
            table = european.tags_in_context(language)
        is_chosen = np.array([code == language for code in languages])
        _tag_in_context(offsets, is_chosen, tokens.words, classes, tokens.breaks, table, tags)
    if tokens.segmenter_tags is not None:
        is_segmented = np.repeat([language in SEGMENTERS for language in languages], np.diff(offsets))
        np.copyto(tags, tokens.segmenter_tags, where=is_segmented & (tags != Tag.NUMERAL))
    return tags


def parts_to_tag(tokens: Tokens) -> tuple[Array, list[str | None]]:
    """The offsets and languages of runs of tokens. A short passage in another language, such as a cited title, has
    None: its words are OTHER, and no dictionary is loaded for them."""
    if tokens.parts is None:
        return tokens.offsets, list(tokens.languages)
    offsets, languages = tokens.parts
    rows = np.searchsorted(tokens.offsets, offsets[:-1], "right") - 1
    is_long = np.diff(offsets) >= _PASSAGE * np.diff(tokens.offsets)[rows]
    parts = zip(languages, rows, is_long, strict=True)
    return offsets, [code if long or code == tokens.languages[row] else None for code, row, long in parts]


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
