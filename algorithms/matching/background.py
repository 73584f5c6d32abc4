"""How common each term is in the two collections."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.text.frequencies import Frequencies


class StemStatistics(NamedTuple):
    documents: Array  # that have the stem
    log_frequencies: Array  # of the texts that have it. Both sides count, as either may be a single text.
    burstiness: Array  # log of its occurrences per document that has it: high for a word that texts are about


@dataclass(frozen=True)
class Background:
    documents: Frequencies  # of stems
    abstracts: Frequencies  # of runs; one that is absent occurs in one abstract at most
    texts: int  # distinct texts on both sides

    def of_stems(self, keys: Array) -> StemStatistics:
        documents, occurrences = self.documents.look_up(keys)
        # Smoothed, so that a rare word weighs the same whether or not the right document is there.
        in_abstracts = np.maximum(self.abstracts.document_frequencies(keys), 1)
        texts = documents + in_abstracts + np.float32(min(2, self.texts / 50))
        return StemStatistics(documents, np.log(texts), np.log((occurrences + 3) / (documents + 2)))
