"""Each document's most relevant terms, in words that a reader knows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, owners, ranks_within
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.sentences.relevance import Relevance, SentenceTerms
from keymatch.algorithms.text.scanning import HYPHENS
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.top_k import top_per_row
from keymatch.schemas.tables.summarize import TERMS

# A word's division at the end of a line, and soft hyphens. Joiners stay, because Persian spelling needs them.
_LAYOUT = rf"[{HYPHENS}]?\s+|[\x{{ad}}\x02]"


def term_table(ids: pa.Array, tokens: Tokens, relevance: Relevance, limit: int, are_stems: bool) -> pa.Table:
    counted, bags = relevance.counted, relevance.counted.bags
    best, offsets = top_per_row(relevance.weights, bags.offsets, limit)
    labels = counted.terms.labels(bags.firsts[best])
    columns = [
        ids.take(owners(offsets)),
        ranks_within(offsets) + 1,
        _commonest_words(tokens, counted, best) if are_stems else labels,
        relevance.weights[best].astype(np.float32),
        bags.counts[best],
        relevance.in_documents[best].astype(np.int64),
        labels,
    ]
    return pa.table(columns, schema=TERMS)


def _commonest_words(tokens: Tokens, stems: SentenceTerms, entries: Array) -> pa.Array:
    """How its document most often writes each entry. Of equally common words, the first wins."""
    terms, best = stems.terms, np.zeros((len(stems.bags.keys), 2), np.int32)
    counts = np.zeros(len(tokens.vocabulary.kinds), np.int32)
    _find_commonest(terms.offsets, terms.first_tokens, tokens.words, stems.bags.entry_of, counts, best)
    written = tokens.written(best[entries, 1], best[entries, 1])
    return pc.utf8_lower(pc.replace_substring_regex(written, _LAYOUT, ""))


@kernel
def _find_commonest(offsets: Array, places: Array, words: Array, entry_of: Array, counts: Array, best: Array) -> None:
    """Fills `best` with each entry's highest count of one word, and a token of that word."""
    for document in range(len(offsets) - 1):
        start, end = unsigned(offsets[document]), unsigned(offsets[document + 1])
        for term in range(start, end):
            counts[unsigned(words[unsigned(places[term])])] += 1
        for term in range(start, end):
            word, entry = unsigned(words[unsigned(places[term])]), unsigned(entry_of[term])
            if counts[word] > best[entry, 0]:
                best[entry, 0], best[entry, 1] = counts[word], places[term]
            counts[word] = 0
