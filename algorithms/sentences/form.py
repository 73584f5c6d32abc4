"""What a sentence looks like, whatever it is about: its kinds of words, its punctuation and its section."""

import functools
import re

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.sentences.courtesies import is_courtesy
from keymatch.algorithms.sentences.cues import CUES, SECTIONS, cue_marks
from keymatch.algorithms.sentences.openers import leans_back
from keymatch.algorithms.sentences.splitting import CLOSERS, FULL_STOPS, Sentences
from keymatch.algorithms.text.lexicon import NUMBER, STOP
from keymatch.algorithms.text.tokens import Tokens

_MARKS = {
    "commas": ",，、",
    "colons": ":;：；",
    "brackets": "([（",
    "quotes": '"“”„«»「',
    "questions": "?!？！",
    "symbols": "=|<>\\{}_^~*#@±\t",
}
# What may follow a full stop: closing marks, and citations such as [3] or a raised 12.
_FINISHED = rf"[{FULL_STOPS}][{re.escape(CLOSERS)}\pZ\pN\[,–*_-]*$"
_DECIMAL = r"\d\.\d+\)?$"
_LONGEST_HEADING, _LONGEST_SENTENCE = 6, 100
_CAPTION = (
    r"(?i)^(fig(ure|ura|\.)?|tab(le|leau|elle|la|\.)|abb(ildung|\.))\s*S?\d+\s*([:.–—|-]\s|(?-i:\p{Lu}))"
    r"|^\([a-h]\) (?-i:\p{Lu})"  # a figure's panel
)


class Form:
    """Each attribute has one value per sentence."""

    def __init__(self, tokens: Tokens, sentences: Sentences) -> None:
        self.sentences = sentences
        vocabulary = tokens.vocabulary
        written = tokens.written(vocabulary.first_tokens, vocabulary.first_tokens)
        # A capital marks a name or a title, except where every noun has one.
        is_german = np.asarray(pc.equal(vocabulary.languages, "de"))
        kinds = {
            "stop_words": vocabulary.kinds == STOP,
            "numbers": vocabulary.kinds == NUMBER,
            "capitals": np.asarray(pc.utf8_is_upper(pc.utf8_slice_codeunits(written, 0, 1))) & ~is_german,
            "letters": np.asarray(pc.match_substring_regex(written, r"^[A-Za-z\p{Greek}]$"))
            & (vocabulary.kinds != STOP),
        }
        names, of_word = [*kinds, *CUES], np.column_stack([*kinds.values(), cue_marks(vocabulary)])
        words = csr_array(
            (np.ones(len(tokens.words), np.float32), tokens.words, sentences.token_offsets.astype(np.int32)),
            shape=(len(sentences), len(of_word)),
        )
        marks = np.zeros((len(_MARKS) + 1, len(sentences)), np.float32)
        _count_marks(tokens.texts.data, sentences.starts, sentences.ends, _mark_table(), marks)
        self.counts = dict(zip([*names, *_MARKS], [*(words @ of_word).T.copy(), *marks[1:]], strict=True))

        first_words = np.zeros((len(sentences), len(names)), np.float32)
        has_words = sentences.words > 0
        first_words[has_words] = of_word[tokens.words[sentences.token_offsets[:-1][has_words]]]
        self.opens_with = dict(zip(names, first_words.T, strict=True))
        self.opens_in_lower_case = np.asarray(pc.match_substring_regex(sentences.texts, r"^\p{Ll}+[ ,]|^[,;:)\]]"))
        endings = pc.utf8_slice_codeunits(sentences.texts, -20)
        self.is_finished = np.asarray(pc.match_substring_regex(endings, _FINISHED))
        self.is_finished = self.is_finished & ~np.asarray(pc.match_substring_regex(endings, _DECIMAL))
        self.leans_back = leans_back(sentences, tokens.languages, self.is_finished)
        self.in_section = self._sections()

    def _sections(self) -> dict[str, Array]:
        """A section lasts from its heading to the next heading that is known."""
        sentences = self.sentences
        short = np.flatnonzero((sentences.words <= _LONGEST_HEADING) & ~self.is_finished & ~self.opens_in_lower_case)
        headings, opened = sentences.texts.take(short), np.zeros(len(sentences), np.int64)
        for number, start in enumerate(SECTIONS.values(), 1):
            found = pc.match_substring_regex(headings, rf"^\PL*([IVX]+\.? )?({start})", ignore_case=True)
            opened[short[np.asarray(found)]] = number
        latest = np.maximum.accumulate(np.arange(len(sentences)) * ((opened > 0) | (sentences.positions == 0)))
        return {name: opened[latest] == number for number, name in enumerate(SECTIONS, 1)}

    @functools.cached_property
    def is_prose(self) -> Array:
        """False for headings, fragments, captions, rows of tables, formulas and a paper's back matter.

        A test that most of a document fails, as a transcript without full stops does, is not held against it.
        """
        sentences, counts = self.sentences, self.counts
        words, passed = sentences.words, np.ones(len(sentences), np.bool_)
        for test in (
            ~is_courtesy(sentences),
            self.is_finished,
            ~self.opens_in_lower_case,
            (words > 1) & (words <= _LONGEST_SENTENCE) & (words > counts["stop_words"]),
            counts["numbers"] + counts["letters"] + counts["symbols"] < 0.4 * words,
            (counts["stop_words"] >= 0.08 * words)
            | (words < 15)
            | (counts["numbers"] + counts["capitals"] < words / 4),
            ~np.asarray(pc.match_substring_regex(sentences.texts, _CAPTION)),
            ~self.in_section["back"],
        ):
            is_usual = sentences.document_sum(words * (passed & test)) > 0.4 * sentences.document_sum(words * passed)
            passed &= test | ~is_usual
        return passed


@functools.cache
def _mark_table() -> Array:
    """The kind of mark, from 1, that ends with each pair of bytes."""
    table = np.zeros((256, 256), np.uint8)
    for number, characters in enumerate(_MARKS.values(), 1):
        for *before, last in map(str.encode, characters):
            table[before[-1] if before else slice(None), last] = number
    return table.ravel()


@kernel
def _count_marks(data: Array, starts: Array, ends: Array, table: Array, counts: Array) -> None:
    for sentence in range(len(starts)):
        pair = unsigned(0)
        for position in range(unsigned(starts[sentence]), unsigned(ends[sentence])):
            pair = (pair << unsigned(8) | unsigned(data[position])) & unsigned(0xFFFF)
            if table[pair]:
                counts[table[pair], sentence] += 1
