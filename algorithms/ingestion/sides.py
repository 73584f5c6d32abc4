"""What a delivery does to one side of the store."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk
from keymatch.algorithms.ingestion.history import find_news, history_of, holds_any, with_moves
from keymatch.algorithms.ingestion.records import is_in, repeats_in, revise
from keymatch.algorithms.ingestion.upgrade import Upgrade
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection
from keymatch.schemas.tables.corpus import NO_TEXT, REJECTS
from keymatch.schemas.tables.ingest import CATALOG, FILES

REPEATED = "its id occurs more than once in this file"
_MOST_SMALL_SEGMENTS = 8


@dataclass(frozen=True)
class Delivery:
    """For one side."""

    collection: Collection | None = None  # of the files to read, if there are any
    to_read: tuple[tuple[str, int, float, str], ...] = ()  # source, size, modified and reading, as in FILES
    unchanged: tuple[str, ...] = ()  # those among them that are only tried again
    present: tuple[str, ...] | None = None  # None if the side's location was not given
    deleted: tuple[str, ...] = ()
    is_mirrored: bool = False


class Side:
    """The tables hold this side's rows: `stored` of the CATALOG, `known` FILES, the `standing` rejects of those
    files, and the `arrivals` and `rejects` that have been read now."""

    def __init__(
        self,
        side: str,
        delivery: Delivery,
        stored: pa.Table,
        known: pa.Table,
        standing: pa.Table,
        arrivals: pa.Table,
        rejects: pa.Table,
    ) -> None:
        states = [dict(zip(FILES.names, (side, *state), strict=False)) for state in delivery.to_read]
        read = pa.Table.from_pylist(states, pa.schema([*FILES][:-2]))
        read = read.sort_by([("modified", "ascending"), ("source", "ascending")])
        ages = pc.index_in(arrivals["source"], one_chunk(read["source"])).to_numpy()
        arrivals = arrivals.take(np.lexsort([arrivals["position"].to_numpy(), ages]))
        is_repeat = repeats_in(arrivals)
        self.repeats, arrivals = _as_rejects(arrivals.filter(is_repeat), REPEATED), arrivals.filter(~is_repeat)

        present = known["source"] if delivery.present is None else pa.array(delivery.present, pa.string())
        is_standing = is_in(standing["source"], present) & ~is_in(standing["source"], read["source"])
        self.standing = pa.concat_tables([standing.filter(is_standing), rejects, self.repeats])
        faults = self.standing.filter(pc.not_equal(self.standing["reason"], NO_TEXT))

        read = history_of(read, arrivals)
        upgrade = Upgrade.of(stored, known, arrivals)
        stored, known = upgrade.stored, with_moves(upgrade.known, read, present)
        is_news = find_news(arrivals, known, read, stored["digest"]) & ~upgrade.was_held
        files = _updated(known, read, faults)
        is_gone = np.zeros(len(stored), np.bool_)
        if delivery.is_mirrored:
            held = pc.list_flatten(files["digests"].filter(is_in(files["source"], present)))
            if len(stored) and not len(held):
                raise InputError(f"--sync found no {side}s, and will not empty the store; --delete removes records")
            is_gone = ~is_in(stored["digest"], held) & ~is_in(stored["id"], faults["id"])
        deleted = pa.array(delivery.deleted, pa.string())
        revision = revise(stored, arrivals, is_news, deleted, is_gone)

        # A record of format 1 is written again with its fields, and has not changed for that.
        is_renewed = revision.stays & (upgrade.successors >= 0)
        stays, enters = revision.stays & ~is_renewed, revision.enters.copy()
        enters[upgrade.successors[is_renewed]] = True

        self.name, self.staying, self.leaving = side, stored.filter(stays), stored.filter(~stays)
        self.entering = arrivals.filter(enters).select(CATALOG.names)
        digests = pa.concat_tables([self.staying, self.entering])["digest"]
        self.files = files.filter(is_in(files["source"], present) | holds_any(files, digests)).sort_by("source")

        unknown = deleted.filter(~is_in(deleted, stored["id"]) & ~is_in(deleted, arrivals["id"])).to_pylist()
        unused = [
            {"source": "--delete", "reason": "the store has no such id", "side": side, "id": one} for one in unknown
        ]
        outdated = _as_rejects(arrivals.filter(revision.is_outdated), "a newer file has another text for this id")
        self.rejects = pa.concat_tables([self.standing, outdated, pa.Table.from_pylist(unused, REJECTS)])
        replaced = int(is_in(self.leaving["id"], self.entering["id"]).sum())
        self.counts = {
            f"{side}_files_read": len(read),
            f"{side}_records": len(arrivals),
            f"{side}_rejects": len(self.standing),
            f"{side}s_added": len(self.entering) - replaced,
            f"{side}s_replaced": replaced - int(is_renewed.sum()),
            f"{side}s_deleted": len(self.leaving) - replaced,
        }
        self.changed = len(self.entering) + len(self.leaving) - replaced

    def segments(self, small_bytes: int) -> tuple[dict[str, pa.Table], pa.Table]:
        """The records of each segment that stays as it is, and those of the others.

        A segment that loses a record is written again without it, so a deleted text is really gone.
        """
        sizes = ((name, pc.sum(records["bytes"]).as_py()) for name, records in by_segment(self.staying))
        small = pa.array([name for name, size in sizes if size < small_bytes], pa.string())
        moves = is_in(self.staying["segment"], self.leaving["segment"])
        if len(small) > _MOST_SMALL_SEGMENTS:
            moves |= is_in(self.staying["segment"], small)
        return dict(by_segment(self.staying.filter(~moves))), self.staying.filter(moves)


def by_segment(records: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """The records of one segment are adjacent."""
    runs = pc.run_end_encode(one_chunk(records["segment"]))
    bounds = itertools.pairwise([0, *runs.run_ends.to_pylist()])
    return zip(runs.values.to_pylist(), (records[start:stop] for start, stop in bounds), strict=True)


def _updated(known: pa.Table, read: pa.Table, faults: pa.Table) -> pa.Table:
    """A file that has yielded nothing but faults is remembered with what it held before."""
    has_failed = is_in(read["source"], faults["source"]) & is_in(read["source"], known["source"])
    has_failed &= pc.list_value_length(read["digests"]).to_numpy() == 0
    failed = read.filter(has_failed)
    before = known.take(pc.index_in(failed["source"], one_chunk(known["source"])))
    failed = pa.table([*failed.columns[:-2], *before.columns[-2:]], schema=FILES)
    return pa.concat_tables([known.filter(~is_in(known["source"], read["source"])), read.filter(~has_failed), failed])


def _as_rejects(arrivals: pa.Table, reason: str) -> pa.Table:
    return arrivals.append_column("reason", pa.repeat(reason, len(arrivals))).select(REJECTS.names).cast(REJECTS)
