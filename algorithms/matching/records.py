"""One side's items as a search needs them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.content_tokens import ContentTokens


@dataclass(frozen=True)
class Records:
    tokens: ContentTokens
    fields: pa.Table | None = None  # where the run compares them
    written: pa.Array | None = None  # each text's content words, where the run crosses languages

    def take(self, rows: Array) -> "Records":
        fields, written = (None if own is None else own.take(rows) for own in (self.fields, self.written))
        return Records(self.tokens.take(rows), fields, written)

    @classmethod
    def concatenate(cls, parts: Sequence["Records"]) -> "Records":
        fields = [part.fields for part in parts if part.fields is not None]
        written = [part.written for part in parts if part.written is not None]
        return cls(
            ContentTokens.concatenate([part.tokens for part in parts]),
            pa.concat_tables(fields).combine_chunks() if fields else None,
            pa.concat_arrays(written) if written else None,
        )
