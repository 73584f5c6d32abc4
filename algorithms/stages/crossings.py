"""Plans the search across languages: which items it covers, and a bridge for each pair of their languages."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, lists_in, one_chunk, ranges
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.graph import pairs_of
from keymatch.algorithms.matching.id_index import IdIndex, have_words
from keymatch.algorithms.matching.scope import Scope, adrift
from keymatch.algorithms.matching.translation.bridges import Bridge, Embed
from keymatch.algorithms.matching.translation.vocabulary import Vocabulary
from keymatch.algorithms.stages.batches import DocumentBatch, TokenizedBatch, written_words
from keymatch.algorithms.stages.corpus_index import CorpusIndex
from keymatch.algorithms.threads import in_threads

_MOST_BRIDGES = 64
_SAMPLE = 20_000  # texts of one side and language, whose words are counted
_KEY_WORDS = 100  # of a document
# A document that has found its abstract may have a translated one too. For a few strays, that is not searched.
_FEW_DOCUMENTS, _FOREIGN_SHARE = 2000, 0.01


@dataclass(frozen=True)
class Crossing:
    bridges: Sequence[Bridge]
    scope: Scope
    languages: tuple[pa.Array, pa.Array]  # of each side's items

    def speak(self, side: int, numbers: Array, language: str) -> Array:
        """Marks those of a side's items that are in its scope and in that language."""
        return self.scope.sides[side][numbers] & np.asarray(pc.equal(self.languages[side].take(numbers), language))


def plan_crossing(
    index: CorpusIndex, documents: Sequence[DocumentBatch], edges: Edges, left: Scope, embed: Embed | None
) -> Crossing | None:
    """Among the items that the first search's `edges` have `left`. None if they are all in one language."""
    id_indexes = index.id_indexes.get()
    languages = one_chunk(id_indexes[0].table["language"]), one_chunk(id_indexes[1].table["language"])
    worded = id_indexes[0].is_searched & have_words(id_indexes)[0]
    members = [_by_language(languages[0], worded), _by_language(languages[1], left.abstract)]
    for language, items in members[0].items():
        foreign = sum(len(own) for other, own in members[1].items() if other != language)
        if len(items) > _FEW_DOCUMENTS and 0 < foreign < _FOREIGN_SHARE * len(items):
            members[0][language] = items[left.document[items] & adrift(edges, left)[items]]
    sizes = Counter(
        {
            pair: min(len(members[0][pair[0]]), len(members[1][pair[1]]))
            for pair in itertools.product(*members)
            if pair[0] != pair[1]
        }
    )
    pairs = sorted(pair for pair, _ in (+sizes).most_common(_MOST_BRIDGES))
    if not pairs:
        return None

    flags, vocabularies = [], []
    for side, batches in enumerate((documents, index.abstracts.get())):
        members[side] = {pair[side]: members[side][pair[side]] for pair in pairs}
        flags.append(np.zeros(len(id_indexes[side]), np.bool_))
        flags[side][np.concatenate([*members[side].values()])] = True
        vocabularies.append(_vocabularies(index, id_indexes[side], batches, members[side], embed is not None))
    bridges = [
        Bridge.of(
            (one, other),
            (vocabularies[0][one], vocabularies[1][other]),
            (len(members[0][one]), len(members[1][other])),
            embed,
        )
        for one, other in pairs
    ]
    required = index.constraints.get().required(id_indexes)
    ends = pairs_of(required)
    differ = np.asarray(pc.not_equal(languages[0].take(ends[0]), languages[1].take(ends[1])))
    return Crossing(
        bridges, Scope(flags[0], flags[1], required[flags[0][ends[0]] & flags[1][ends[1]] & differ]), languages
    )


def _by_language(languages: pa.Array, is_wanted: Array) -> dict[str, Array]:
    items = np.flatnonzero(is_wanted)
    own = languages.take(items).dictionary_encode()
    codes = own.indices.to_numpy()
    return dict(sorted((name, items[codes == code]) for code, name in enumerate(own.dictionary.to_pylist())))


def _vocabularies(
    index: CorpusIndex, id_index: IdIndex, batches: Sequence[TokenizedBatch], members: dict[str, Array], words: bool
) -> dict[str, Vocabulary]:
    samples, fingerprints = np.full(len(id_index), -1), id_index.table["fingerprint"].to_numpy()
    for number, items in enumerate(members.values()):
        samples[items[np.argsort(fingerprints[items], kind="stable")[:_SAMPLE]]] = number
    by_batch, parts = index.numbering.get().by_batch, defaultdict(list)
    for own in in_threads(lambda batch: _count(batch, samples[by_batch[batch.key]], words), batches):
        for number, vocabulary in own.items():
            parts[number].append(vocabulary)
    return {language: Vocabulary.sum(parts[number]) for number, language in enumerate(members)}


def _count(batch: TokenizedBatch, samples: Array, words: bool) -> dict[int, Vocabulary]:
    """For each language's number among the batch's `samples`."""
    vocabularies, tokens = {}, functools.cache(batch.tokens.get)
    for number in np.unique(samples[samples >= 0]).tolist():
        rows = np.flatnonzero(samples == number)
        own, keys, written = tokens().take(rows), np.zeros(0, np.uint64), pa.array([], pa.string())
        if words and isinstance(batch, DocumentBatch):
            concepts = batch.concepts.get()
            is_word = np.flatnonzero(concepts.sizes == 1)
            offsets = np.searchsorted(is_word, concepts.offsets)
            best = is_word[ranges(offsets[rows], np.minimum(np.diff(offsets)[rows], _KEY_WORDS))]
            keys, written = concepts.keys[best], batch.written_concepts.get().take(best)
        elif words:
            keys, written = own.stem_keys[own.words], lists_in(written_words(batch, tokens()).take(rows))[1]
        vocabularies[number] = Vocabulary.of(own, keys, written)
    return vocabularies
