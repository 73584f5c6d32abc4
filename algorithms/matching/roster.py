"""Numbers one side's items, and finds those that cannot be told apart."""

import functools
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.hashing import KeyIndex, string_keys
from keymatch.algorithms.matching.stream import Stream

SIDES = "document", "abstract"


def members_of(records: pa.Table, stream: Stream) -> pa.Table:
    """What `Roster.of` needs to know of a batch."""
    columns = [records["id"], stream.fingerprints, _group_keys(records["group"]), np.diff(stream.offsets)]
    return pa.table(columns, ["id", "fingerprint", "group", "words"])


def _group_keys(groups: pa.Array | pa.ChunkedArray) -> Array:
    """Even numbers, equal for groups that differ only in letter case and outer spaces; 0 for no group."""
    names = pc.utf8_lower(pc.utf8_trim_whitespace(one_chunk(groups).fill_null("")))
    return np.where(np.asarray(pc.equal(names, "")), np.uint64(0), string_keys(names) - np.uint64(1))


@dataclass(frozen=True)
class Roster:
    """An item's number is its place among the sorted ids."""

    ids: pa.Array
    # The first item with the same text in the same group. It alone is searched, and stands for all its copies.
    originals: Array
    is_empty: Array  # has no content word

    @classmethod
    def of(cls, members: pa.Table, set_apart: pa.Array) -> tuple["Roster", Array]:
        """From `members_of` all batches, with each row's number. Ids `set_apart` are no copies."""
        order = pc.sort_indices(members["id"]).to_numpy().astype(np.int64)
        members = members.take(order)
        ids = one_chunk(members["id"])
        texts = (members["fingerprint"].to_numpy() + members["group"].to_numpy()) | np.uint64(1)
        is_apart = np.asarray(pc.is_in(ids, set_apart))
        texts[is_apart] = string_keys(ids.filter(is_apart))
        kinds, firsts = KeyIndex(len(texts)).add(texts)
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order))
        return cls(ids, firsts[kinds].astype(np.int32), members["words"].to_numpy() == 0), numbers

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def is_searched(self) -> Array:
        return (self.originals == np.arange(len(self))) & ~self.is_empty

    @functools.cached_property
    def copies(self) -> Array:
        """How many items have each item's text, itself included."""
        return np.bincount(self.originals, minlength=len(self))[self.originals]

    def numbers_of(self, ids: pa.Array | pa.ChunkedArray) -> Array:
        """-1 for an id that is not on this side."""
        return one_chunk(pc.index_in(ids, self.ids)).fill_null(-1).to_numpy()


Rosters = tuple[Roster, Roster]


def searched_texts(rosters: Rosters) -> int:
    return sum(int(roster.is_searched.sum()) for roster in rosters)
