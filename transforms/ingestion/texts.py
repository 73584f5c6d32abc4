"""Brings the stored texts up to date: which segments stay as they are, and which batches are put together anew.

A segment that loses a record is written again without it, so a deleted text is really gone.
"""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk
from keymatch.algorithms.ingestion.records import files_read, files_worth_keeping, is_in, record_digests, revise
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.formats.deliveries import Delivery
from keymatch.formats.records import BATCH_BYTES
from keymatch.formats.sources import even_bounds
from keymatch.schemas.tables.corpus import REJECTS, TEXTS
from keymatch.schemas.tables.ingest import CATALOG, FILES
from keymatch.storage.cache import Cache
from keymatch.storage.staging import Result, Staged, Workspace, digest, read_all
from keymatch.storage.store import Store
from keymatch.transforms.corpus import Corpus, language_facts
from keymatch.transforms.spreading import Spread
from keymatch.transforms.steps import Step

_STAGE = "Comparing with the store"
_SMALL_BYTES, _MOST_SMALL_SEGMENTS = BATCH_BYTES // 4, 8
_ARRIVALS = pa.schema([*CATALOG, *(TEXTS.field(name) for name in ("source", "position"))])


class Task(NamedTuple):
    """One batch to put together."""

    side: str
    segment: str | None  # None for the empty batch of a side without records
    is_new_file: bool
    is_counted: bool  # whether the frequencies have yet to take it in


class ReviseTexts(beam.PTransform):
    """Batches that have been read → a Corpus of the batches to work on, whose census is the run's plan.

    The plan has the tables "catalog" and "files" of the next generation, and "entered", the records that are new or
    changed. Its fact "is_full" says that nothing cached is used; the table "kept" names the segments whose cache is.
    """

    def __init__(
        self, cache: Cache, deliveries: Mapping[str, Delivery], rebuild_after: float, workspace: Workspace
    ) -> None:
        super().__init__()
        self.cache, self.deliveries, self.rebuild_after, self.workspace = cache, deliveries, rebuild_after, workspace

    def expand(self, corpus: Any) -> Any:
        corpus, workspace = Corpus(*corpus), self.workspace
        listed = beam.pvalue.AsList(corpus.batches | Step(_STAGE, _list_records, workspace))
        settings = {"cache": self.cache, "deliveries": self.deliveries, "rebuild_after": self.rebuild_after}
        plan = corpus.census | Step(_STAGE, _plan, workspace, listed=listed, **settings)
        assemble = Step(_STAGE, _assemble, workspace, plan=beam.pvalue.AsSingleton(plan), store=self.cache.store)
        return Corpus(plan | Spread(_task_numbers) | assemble, plan)


def _list_records(batch: Staged) -> Result:
    texts, side = batch.read("texts"), batch.facts["side"]
    columns = [pa.repeat(side, len(texts)), texts["id"], record_digests(texts), pc.binary_length(texts["text"])]
    columns += [pa.repeat(batch.name, len(texts)), np.arange(len(texts)), texts["source"], texts["position"]]
    return Result(tables={"records": pa.table(columns, schema=_ARRIVALS)})


def _of_side(table: pa.Table, side: str) -> pa.Table:
    return table.filter(pc.equal(table["side"], side))


class _Side:
    """What a delivery does to one side of the store."""

    def __init__(self, side: str, delivery: Delivery, stored: pa.Table, known: pa.Table, arrivals: pa.Table) -> None:
        stored, known, arrivals = (_of_side(table, side) for table in (stored, known, arrivals))
        read = pa.Table.from_pylist(
            [dict(zip(FILES.names, (side, *state), strict=False)) for state in delivery.to_read],
            FILES.remove(len(FILES) - 1),
        ).sort_by([("modified", "ascending"), ("source", "ascending")])
        ages = pc.index_in(arrivals["source"], one_chunk(read["source"])).to_numpy()
        arrivals = arrivals.take(np.lexsort([arrivals["position"].to_numpy(), ages]))
        deleted = pa.array(delivery.deleted, pa.string())
        revision = revise(stored, arrivals, known, deleted)

        self.name, self.staying, self.leaving = side, stored.filter(revision.stays), stored.filter(~revision.stays)
        self.entering = arrivals.filter(revision.enters).select(CATALOG.names)
        self.files = pa.concat_tables(
            [known.filter(~is_in(known["source"], read["source"])), files_read(read, arrivals)]
        )
        if delivery.present is not None:
            digests = pa.concat_tables([self.staying, self.entering])["digest"]
            self.files = files_worth_keeping(self.files, pa.array(delivery.present, pa.string()), digests)

        outdated = arrivals.filter(revision.is_outdated).select(["source", "position", "side", "id"]).to_pylist()
        unknown = deleted.filter(~is_in(deleted, stored["id"]) & ~is_in(deleted, arrivals["id"])).to_pylist()
        self.rejects = [row | {"reason": "a newer file has another text for this id"} for row in outdated] + [
            {"source": "--delete", "reason": "the store has no such id", "side": side, "id": name} for name in unknown
        ]
        replaced = int(is_in(self.leaving["id"], self.entering["id"]).sum())
        self.counts = {
            f"{side}_files_read": len(read),
            f"{side}s_added": len(self.entering) - replaced,
            f"{side}s_replaced": replaced,
            f"{side}s_deleted": len(self.leaving) - replaced,
        }
        self.changed = len(self.entering) + len(self.leaving) - replaced

    def segments(self) -> tuple[dict[str, pa.Table], pa.Table]:
        """The records of each segment that stays as it is, and those of the others."""
        sizes = self.staying.group_by("segment", use_threads=False).aggregate([("bytes", "sum")])
        small = sizes["segment"].filter(pc.less(sizes["bytes_sum"], _SMALL_BYTES))
        moves = is_in(self.staying["segment"], self.leaving["segment"])
        if len(small) > _MOST_SMALL_SEGMENTS:
            moves = moves | is_in(self.staying["segment"], small)
        return _by_segment(self.staying.filter(~moves)), self.staying.filter(moves)


def _by_segment(records: pa.Table) -> dict[str, pa.Table]:
    """The records of one segment are adjacent."""
    runs = pc.run_end_encode(one_chunk(records["segment"]))
    bounds = itertools.pairwise([0, *runs.run_ends.to_pylist()])
    return {name: records[start:stop] for name, (start, stop) in zip(runs.values.to_pylist(), bounds, strict=True)}


def _in_batches(records: pa.Table) -> Iterator[pa.Table]:
    records = records.sort_by([("segment", "ascending"), ("row", "ascending")])
    for start, stop in itertools.pairwise(even_bounds(records["bytes"].to_numpy(), BATCH_BYTES)):
        if start < stop:
            yield records[start:stop]


def _plan(
    census: Staged, listed: list[Staged], cache: Cache, deliveries: Mapping[str, Delivery], rebuild_after: float
) -> Result:
    store = cache.store
    arrivals = read_all(listed, "records") if listed else _ARRIVALS.empty_table()
    stored, known = store.table("catalog", CATALOG), store.table("files", FILES)
    sides = [_Side(side, deliveries[side], stored, known, arrivals) for side in SIDES]

    reason = cache.obstacle()
    if not reason:
        basis = cache.contents()["basis"]
        basis["changed"] = {side.name: basis["changed"][side.name] + side.changed for side in sides}
        if not rebuild_after or any(basis["changed"][side] > rebuild_after * basis["rows"][side] for side in SIDES):
            reason = "much has changed since the last one" if rebuild_after else "--rebuild-after is 0"

    tasks: list[tuple[Task, pa.Table]] = []
    catalog, kept = [CATALOG.empty_table()], list[str]()
    for side in sides:
        untouched, moving = side.segments()
        catalog += untouched.values()
        if reason:
            tasks += [(Task(side.name, name, False, True), records) for name, records in untouched.items()]
        else:
            kept += untouched
        for records, is_counted in ((moving, bool(reason)), (side.entering, True)):
            for batch in _in_batches(records):
                name = (
                    f"texts/{store.new_name(digest(side.name, batch['digest'].to_numpy().tobytes(), census))}.parquet"
                )
                tasks.append((Task(side.name, name, True, is_counted), batch))
                places = [pa.repeat(name, len(batch)), np.arange(len(batch))]
                catalog.append(pa.table([*batch.columns[:-2], *places], schema=CATALOG))
        if not len(side.staying) + len(side.entering):
            tasks.append((Task(side.name, None, False, True), CATALOG.empty_table()))

    if reason:
        rows = {side.name: len(side.staying) + len(side.entering) for side in sides}
        codes = (_gather(records, ["language"], census, store)["language"].to_pylist() for _, records in tasks)
        basis = {
            **language_facts(itertools.chain.from_iterable(codes)),
            "rows": rows,
            "changed": dict.fromkeys(SIDES, 0),
        }
    rejects = pa.Table.from_pylist([row for side in sides for row in side.rejects], REJECTS)
    run = {
        "language": basis["language"],
        "languages": basis["languages"],
        "pass": "full" if reason else "incremental",
        "full_pass_because": reason,
    }
    return Result(
        tables={
            "catalog": pa.concat_tables(catalog),
            "files": pa.concat_tables(side.files for side in sides),
            "entered": pa.concat_tables(side.entering.select(["side", "id"]) for side in sides),
            "wanted": [records.select(["segment", "row"]) for _, records in tasks] or [pa.table({"row": [0]})],
            "tasks": pa.Table.from_pylist([task._asdict() for task, _ in tasks]),
            "kept": pa.table({"segment": pa.array(kept, pa.string())}),
        },
        outputs={"rejects": rejects},
        facts={**basis, "basis": basis, "is_full": bool(reason), "tasks": len(tasks), "run": run},
        counts={name: count for side in sides for name, count in side.counts.items()},
    )


def _read(origin: str, columns: list[str], beside: Staged, store: Store) -> pa.Table:
    """From a stored segment, or from a batch that has just been read."""
    if origin.startswith("texts/"):
        return store.read(origin, columns)
    return dataclasses.replace(beside, name=origin).read("texts").select(columns)


def _gather(records: pa.Table, columns: list[str], beside: Staged, store: Store) -> pa.Table:
    parts = [TEXTS.empty_table().select(columns)]
    for origin, wanted in _by_segment(records).items():
        table = _read(origin, columns, beside, store).cast(parts[0].schema)
        parts.append(table if len(wanted) == len(table) else table.take(wanted["row"]))
    return pa.concat_tables(parts)


def _task_numbers(plan: Staged) -> list[int]:
    return list(range(plan.facts["tasks"]))


def _assemble(number: int, plan: Staged, store: Store) -> Result:
    (task,) = plan.read("tasks")[number : number + 1].to_pylist()
    texts = _gather(plan.read("wanted", number), TEXTS.names, plan, store)
    return Result(tables={"texts": texts}, facts={**task, "rows": len(texts)})
