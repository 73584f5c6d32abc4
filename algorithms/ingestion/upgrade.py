"""A digest of format 1 leaves a record's fields out. It gives way to a full one when the record is read again."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.ingestion.records import is_in, with_source
from keymatch.schemas.tables.ingest import CATALOG, FILES


class Upgrade(NamedTuple):
    stored: pa.Table  # of the CATALOG
    known: pa.Table  # of FILES
    successors: Array  # per stored record, the arrival whose digest it has taken, or -1
    was_held: Array  # per arrival, whether its file had that text under a digest of format 1

    @classmethod
    def of(cls, stored: pa.Table, known: pa.Table, arrivals: pa.Table) -> "Upgrade":
        """For one side. `arrivals` come oldest first."""
        before = with_source(known["source"], known["digests"])
        was_held = is_in(with_source(arrivals["source"], arrivals["text_digest"]), before)
        digests, successors = _upgraded(one_chunk(stored["digest"]), arrivals)
        lists = one_chunk(known["digests"])
        held = pa.ListArray.from_arrays(lists.offsets, _upgraded(lists.values, arrivals)[0])
        return cls(
            stored.set_column(CATALOG.get_field_index("digest"), CATALOG.field("digest"), digests),
            known.set_column(FILES.get_field_index("digests"), FILES.field("digests"), held),
            successors,
            was_held,
        )


def _upgraded(digests: pa.Array, arrivals: pa.Table) -> tuple[pa.Array, Array]:
    """Each takes that of the latest arrival with its text; also that arrival's place, or -1."""
    places = pc.subtract(len(arrivals) - 1, pc.index_in(digests, one_chunk(arrivals["text_digest"])[::-1]))
    return pc.coalesce(one_chunk(arrivals["digest"]).take(places), digests), np.asarray(places.fill_null(-1))
