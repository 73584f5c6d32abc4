"""The words that one side uses in one language."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.text.frequencies import add_frequencies

_MOST_KEY_WORDS, _LONGEST_WORD = 30_000, 40
_FEWEST_KEY_WORDS = 12_000  # that are kept although only one text has them


@dataclass(frozen=True)
class Vocabulary:
    texts: int
    stems: pa.Table  # `key`, `term` and `documents`
    words: pa.Table  # each `word` as it is written for a stem's `key`, and how often, as `documents`

    @classmethod
    def of(cls, tokens: ContentTokens, keys: Array, words: pa.Array) -> "Vocabulary":
        """`words` are the occurrences of its key words, and `keys` those of their stems."""
        stems = tokens.stem_frequencies(labels=True).drop_columns("occurrences")
        written = pa.table({"key": keys, "word": words.cast(pa.string()), "documents": np.ones(len(keys), np.int64)})
        return cls(len(tokens), stems, _added(written))

    @classmethod
    def sum(cls, parts: Sequence["Vocabulary"]) -> "Vocabulary":
        stems, words = add_frequencies([part.stems for part in parts]), pa.concat_tables(part.words for part in parts)
        return cls(sum(part.texts for part in parts), stems, _added(words))

    def key_words(self) -> tuple[Array, pa.Array]:
        """The keys of the stems that are worth embedding, and the commonest spelling of each."""
        is_word = pc.match_substring_regex(self.words["word"], r"\pL")
        words = self.words.filter(pc.and_(is_word, pc.less(pc.utf8_length(self.words["word"]), _LONGEST_WORD)))
        words = words.sort_by([("key", "ascending"), ("documents", "descending"), ("word", "ascending")])
        keys, firsts = np.unique(words["key"].to_numpy(), return_index=True)
        counts = np.add.reduceat(words["documents"].to_numpy(), firsts) if len(firsts) else firsts
        most = np.clip((counts > 1).sum(), _FEWEST_KEY_WORDS, _MOST_KEY_WORDS)
        kept = np.sort(np.argsort(-counts, kind="stable")[:most])
        return keys[kept], one_chunk(words["word"].take(firsts[kept]))


def _added(words: pa.Table) -> pa.Table:
    if not len(words):  # Grouping would load Arrow's query engine.
        return words
    totals = words.group_by(["key", "word"], use_threads=False).aggregate([("documents", "sum")])
    return totals.select(["key", "word", "documents_sum"]).rename_columns(words.column_names)
