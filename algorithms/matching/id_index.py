"""Numbers one side's items, and finds those that cannot be told apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.hashing import KeyIndex, joined_keys, string_keys
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.fields.table import fingerprints_of
from keymatch.algorithms.matching.identifiers import find_ids
from keymatch.algorithms.matching.sketches import SKETCH, sketch_texts
from keymatch.algorithms.matching.traits import Trait, traits_of

SIDES = "document", "abstract"
# A text with so few content words, which so many records have, is a placeholder in any language.
_FEW_WORDS, _MANY_COPIES = 3, 4


def members_of(records: pa.Table, content: ContentTokens, languages: Sequence[str], lacks_text: Array) -> pa.Table:
    """What `IdIndex.of` needs to know of a batch."""
    words = np.diff(content.offsets).astype(np.int32)
    fingerprints, sketches = sketch_texts(content.offsets, content.words, content.stem_keys)
    columns = {"id": records["id"], "fingerprint": fingerprints, "group": _group_keys(records["group"])}
    columns |= {"fields": fingerprints_of(records), "words": words, "traits": traits_of(records, words, lacks_text)}
    columns["language"] = pa.array(languages, pa.string())
    buffers = [None, pa.py_buffer(sketches.view(np.uint8))]
    return pa.table(columns | {"sketch": pa.Array.from_buffers(pa.binary(SKETCH.itemsize), len(words), buffers)})


def _group_keys(groups: pa.Array | pa.ChunkedArray) -> Array:
    """Even numbers, equal for groups that differ only in letter case and outer spaces; 0 for no group."""
    names = pc.utf8_lower(pc.utf8_trim_whitespace(one_chunk(groups).fill_null("")))
    return np.where(np.asarray(pc.equal(names, "")), np.uint64(0), string_keys(names) - np.uint64(1))


@dataclass(frozen=True)
class IdIndex:
    """An item's number is its place among the sorted ids."""

    table: pa.Table

    @classmethod
    def of(cls, members: pa.Table, set_apart: pa.Array, preferred: pa.Array) -> tuple["IdIndex", Array]:
        """From `members_of` all batches; also each number's row. Ids `set_apart` are no copies.

        Of exact copies, a `preferred` one stands for all, or else the first.
        """
        order = pc.sort_indices(members["id"]).to_numpy().astype(np.int64)
        members = members.take(order).combine_chunks()
        ids = one_chunk(members["id"])
        texts = (members["fingerprint"].to_numpy() + members["group"].to_numpy()) | np.uint64(1)
        apart = find_ids(set_apart, ids)
        texts[apart[apart >= 0]] = string_keys(ids.take(apart[apart >= 0]))
        kinds, originals = KeyIndex(len(texts)).add(texts)
        is_stock = (members["words"].to_numpy() <= _FEW_WORDS) & (np.bincount(kinds)[kinds] >= _MANY_COPIES)
        if (fields := members["fields"].to_numpy()).any():
            texts = np.where(fields, joined_keys(texts, fields), texts)
            kinds, originals = KeyIndex(len(texts)).add(texts)
        chosen = np.flatnonzero(pc.is_in(ids, preferred))[::-1]
        originals[kinds[chosen]] = chosen
        traits = members["traits"].to_numpy() | is_stock * np.uint8(Trait.PLACEHOLDER)
        columns = {name: members[name] for name in members.column_names}
        columns |= {"fingerprint": texts, "traits": traits, "original": originals[kinds].astype(np.int32)}
        return cls(pa.table(columns)), order

    def __len__(self) -> int:
        return len(self.table)

    @property
    def ids(self) -> pa.Array:
        return one_chunk(self.table["id"])

    @property
    def originals(self) -> Array:
        """The one that stands for all items with the same text, fields and group. It alone is searched."""
        return self.table["original"].to_numpy()

    @property
    def groups(self) -> Array:
        return self.table["group"].to_numpy()

    @property
    def words(self) -> Array:
        return self.table["words"].to_numpy()

    @property
    def sketches(self) -> Array:
        column = one_chunk(self.table["sketch"])
        return np.frombuffer(column.buffers()[1] or b"", SKETCH, len(column))

    def has(self, trait: Trait) -> Array:
        return self.table["traits"].to_numpy() & np.uint8(trait) > 0

    @property
    def is_searched(self) -> Array:
        has_evidence = ~self.has(Trait.PLACEHOLDER) | (self.table["fields"].to_numpy() > 0)
        return (self.originals == np.arange(len(self))) & has_evidence


IdIndexes = tuple[IdIndex, IdIndex]


def searched_texts(id_indexes: IdIndexes) -> int:
    return sum(int(id_index.is_searched.sum()) for id_index in id_indexes)


def have_words(id_indexes: IdIndexes) -> tuple[Array, Array]:
    """Marks the items whose words are evidence. A document's title alone is better compared with other titles."""
    documents, abstracts = id_indexes
    is_spared = documents.has(Trait.ONLY_TITLE) & abstracts.has(Trait.TITLED).all()
    return ~documents.has(Trait.PLACEHOLDER) & ~is_spared, ~abstracts.has(Trait.PLACEHOLDER)


def language_numbers(id_indexes: IdIndexes) -> tuple[Array, Array]:
    """For each item; they sort as the languages' codes do."""
    columns = [id_index.table["language"] for id_index in id_indexes]
    codes = pa.array(sorted({code for column in columns for code in pc.unique(column).to_pylist()}), pa.string())
    documents, abstracts = (pc.index_in(column, codes).to_numpy().astype(np.int64) for column in columns)
    return documents, abstracts
