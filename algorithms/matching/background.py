"""How common each term is in the two collections, and abstracts described in that light."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of, ranges
from keymatch.algorithms.matching.content_tokens import ContentTokens, TermBags
from keymatch.algorithms.text.frequencies import Frequencies, no_labels


class StemStatistics(NamedTuple):
    documents: Array  # that have the stem
    log_frequencies: Array  # of the texts that have it. Both sides count, as either may be a single text.
    burstiness: Array  # log of its occurrences per document that has it: high for a word that texts are about


@dataclass(frozen=True)
class Background:
    documents: Frequencies  # of stems
    abstracts: Frequencies  # of runs; one that is absent occurs in one abstract at most
    texts: int  # distinct texts on both sides

    @classmethod
    def of(cls, documents: ContentTokens, abstracts: ContentTokens, texts: int) -> "Background":
        """For collections that are one batch each."""
        counts = documents.stem_frequencies(no_labels), TermBags.of(abstracts).frequencies()
        in_documents, in_abstracts = (
            Frequencies(table, len(content), int(table["occurrences"].to_numpy().sum()))
            for table, content in zip(counts, (documents, abstracts), strict=True)
        )
        return cls(in_documents, in_abstracts, texts)

    def of_stems(self, keys: Array) -> StemStatistics:
        documents, occurrences = self.documents.look_up(keys)
        # Smoothed, so that a rare word weighs the same whether or not the right document is there.
        texts = (
            documents + np.maximum(self.abstracts.document_frequencies(keys), 1) + np.float32(min(2, self.texts / 50))
        )
        return StemStatistics(documents, np.log(texts), np.log((occurrences + 3) / (documents + 2)))


@dataclass(frozen=True)
class AbstractTerms:
    """Abstract `a` owns the distinct runs `offsets[a]:offsets[a + 1]`, in order of first occurrence."""

    offsets: Array
    keys: Array
    sizes: Array
    counts: Array
    in_abstracts: Array  # abstracts that have it
    log_frequencies: Array  # for a pair, the sum of its two stems'
    # Of its first stem:
    documents: Array
    burstiness: Array
    is_number: Array
    letters: Array

    @classmethod
    def of(cls, content: ContentTokens, background: Background, longest: int) -> "AbstractTerms":
        bags, stems = TermBags.of(content, longest), background.of_stems(content.stem_keys)
        first, last = content.words.take(bags.firsts), content.words.take(bags.firsts + bags.sizes - 1)
        counts = np.minimum(bags.counts, np.iinfo(np.uint16).max).astype(np.uint16)
        in_abstracts = np.maximum(background.abstracts.document_frequencies(bags.keys), 1)
        log_frequencies = stems.log_frequencies.take(first) + stems.log_frequencies.take(last) * (bags.sizes > 1)
        per_stem = stems.documents, stems.burstiness, content.is_number, content.letters
        of_first = (values.take(first) for values in per_stem)
        return cls(bags.offsets, bags.keys, bags.sizes, counts, in_abstracts, log_frequencies, *of_first)

    def per_term(self) -> tuple[Array, ...]:
        return tuple(getattr(self, field.name) for field in dataclasses.fields(self)[1:])

    def take(self, rows: Array) -> "AbstractTerms":
        if len(rows) == len(self.offsets) - 1:
            return self
        lengths = np.diff(self.offsets)[rows]
        kept = ranges(self.offsets[rows], lengths)
        return AbstractTerms(offsets_of(lengths), *(array.take(kept) for array in self.per_term()))

    @classmethod
    def concatenate(cls, parts: list["AbstractTerms"]) -> "AbstractTerms":
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        return cls(offsets, *map(np.concatenate, zip(*(part.per_term() for part in parts), strict=True)))
