"""How common each term is in the two collections, and abstracts described in that light."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of, ranges
from keymatch.algorithms.matching.stream import Stream, TermBags
from keymatch.algorithms.text.frequencies import Frequencies, no_labels

# A word's rate is taken from the texts that have it, as its count is swollen by the few that are about it.
_OCCURRENCES_PER_HOLDER = 2.7


@dataclass(frozen=True)
class Background:
    documents: Frequencies  # of stems
    abstracts: Frequencies  # of runs; one that is absent occurs in one abstract at most
    texts: int  # distinct texts on both sides

    @classmethod
    def of(cls, documents: Stream, abstracts: Stream, texts: int) -> "Background":
        """For collections that are one batch each."""
        counts = documents.stem_frequencies(no_labels), TermBags.of(abstracts).frequencies()
        in_documents, in_abstracts = (
            Frequencies(table, len(stream), int(table["occurrences"].to_numpy().sum()))
            for table, stream in zip(counts, (documents, abstracts), strict=True)
        )
        return cls(in_documents, in_abstracts, texts)

    @property
    def abstract_words(self) -> float:
        """About half of all runs are single words."""
        return max(self.abstracts.occurrences / 2, 1)

    def of_stems(self, keys: Array) -> tuple[Array, Array]:
        """Each stem's share of all words, and its IDF. Both sides count, as either may be a single text."""
        holders = self.documents.holders(keys) + np.maximum(self.abstracts.holders(keys), 1)
        # Smoothed, so that a rare word weighs the same whether or not the right document is there.
        holders += min(2, self.texts / 50)
        rates = holders * (_OCCURRENCES_PER_HOLDER / (self.documents.occurrences + self.abstract_words))
        return rates, np.log1p(self.texts / holders)

    def term_rates(self, first_rates: Array, last_rates: Array, sizes: Array, holders: Array | float) -> Array:
        """The rates of stems and pairs, from those of their first and last words, and the abstracts that have them.

        Counting every pair of every document would double the job's time, and tells no more.
        """
        in_abstracts = np.maximum(holders - 2, 0.5, dtype=np.float32) / (2 * self.abstract_words)
        return np.where(sizes == 1, first_rates, 3 * first_rates * last_rates + in_abstracts)


@dataclass(frozen=True)
class AbstractTerms:
    """Abstract `a` owns the distinct runs `offsets[a]:offsets[a + 1]`, in order of first occurrence."""

    offsets: Array
    keys: Array
    sizes: Array
    counts: Array
    rates: Array  # share of the corpus's words
    rarities: Array  # IDF of the first stem; negative for a number
    holders: Array  # abstracts that have it

    @classmethod
    def of(cls, stream: Stream, background: Background, longest: int) -> "AbstractTerms":
        bags = TermBags.of(stream, longest)
        word_rates, word_rarities = background.of_stems(stream.stem_keys)
        first, last = stream.words.take(bags.firsts), stream.words.take(bags.firsts + bags.sizes - 1)
        holders = np.maximum(background.abstracts.holders(bags.keys), 1)
        rates = background.term_rates(word_rates[first], word_rates[last], bags.sizes, holders)
        rarities = np.where(stream.is_number, -word_rarities, word_rarities)[first]
        counts = np.minimum(bags.counts, np.iinfo(np.uint16).max).astype(np.uint16)
        return cls(bags.offsets, bags.keys, bags.sizes, counts, rates, rarities, holders)

    def per_term(self) -> tuple[Array, ...]:
        return self.keys, self.sizes, self.counts, self.rates, self.rarities, self.holders

    def take(self, rows: Array) -> "AbstractTerms":
        if len(rows) == len(self.offsets) - 1:
            return self
        lengths = np.diff(self.offsets)[rows]
        kept = ranges(self.offsets[rows], lengths)
        return AbstractTerms(offsets_of(lengths), *(array[kept] for array in self.per_term()))

    @classmethod
    def concatenate(cls, parts: list["AbstractTerms"]) -> "AbstractTerms":
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        return cls(offsets, *map(np.concatenate, zip(*(part.per_term() for part in parts), strict=True)))
