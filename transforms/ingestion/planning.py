"""Compares a delivery with the store, and plans the next generation's segments of texts."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.ingestion.records import TEXT_COLUMNS, digests_of, is_in, record_digests
from keymatch.algorithms.ingestion.sides import Delivery, Side, by_segment
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, rejects_of
from keymatch.algorithms.stages.results import Bulk, Output, Staged, of_kind
from keymatch.algorithms.text.languages import corpus_languages
from keymatch.formats.checks import check_rejects, check_strictly
from keymatch.formats.records import BATCH_BYTES, record_sizes
from keymatch.formats.sources import batch_bytes_for, even_bounds
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.tables.corpus import REJECTS, TEXTS
from keymatch.schemas.tables.ingest import ARRIVALS, CATALOG
from keymatch.storage.encoding import digest
from keymatch.storage.store import Store
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import CombineStep, Step

STAGE = "Comparing with the store"


@dataclass(frozen=True)
class Request(Staged):
    store: Store
    deliveries: Mapping[str, Delivery]
    reading: ReadSettings
    rebuild_after: float
    obstacle: str | None  # why the cache cannot be used


@dataclass(frozen=True)
class Segment(Staged):
    """A batch to put together."""

    name: str  # of its file, unless it has no records
    side: str
    records: pa.Table  # their `segment` and `row`: in the store, or in one of the `batches` that were read
    batches: Mapping[str, Bulk[pa.Table]]
    is_counted: bool

    def gather(self, store: Store, columns: Sequence[str]) -> pa.Table:
        """An older segment may lack a field or a kept column."""
        schema = pa.schema(TEXTS.field(name) if name in TEXTS.names else (name, pa.string()) for name in columns)
        parts = [schema.empty_table()]
        for origin, wanted in by_segment(self.records):
            table = self.batches[origin].get() if origin in self.batches else store.read(origin, [*columns])
            found = [table[name] if name in table.column_names else pa.nulls(len(table)) for name in columns]
            table = pa.table(found, columns).cast(schema)
            parts.append(table if len(wanted) == len(table) else table.take(wanted["row"]))
        return pa.concat_tables(parts)


@dataclass(frozen=True)
class Plan(CorpusStatistics):
    """The statistics are those of the last full pass."""

    is_full: bool  # nothing cached is used
    changed: Mapping[str, int]  # records of each side, since the last full pass
    segments: Bulk[list[Segment]]
    kept: Bulk[list[str]]  # the segments whose cache is used
    tables: Bulk[dict[str, pa.Table]]  # of the next generation: "catalog", "files" and "standing_rejects"
    touched: Bulk[pa.Table]  # `side` and `id` of the records that leave
    rejects: Bulk[pa.Table]


@dataclass(frozen=True)
class _Arrivals(Staged):
    batch: Batch
    records: Bulk[pa.Table]


class PlanGeneration(beam.PTransform):
    """The batches that have been read → the Plan."""

    def __init__(self, request: Request, workspace: Workspace) -> None:
        super().__init__()
        self.request, self.workspace = request, workspace

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        arrivals, request = batches | Step(STAGE, _list_records, self.workspace), beam.Create([self.request])
        return (arrivals, batches.pipeline | "Request" >> request) | CombineStep(STAGE, _plan, self.workspace)


def _list_records(batch: Batch) -> _Arrivals:
    texts = batch.texts.get()
    columns = [pa.repeat(batch.side, len(texts)), texts["id"], record_digests(texts), record_sizes(texts)]
    columns += [pa.repeat(batch.name, len(texts)), np.arange(len(texts)), texts["source"], texts["position"]]
    columns += [digests_of([texts["id"]]), digests_of(texts.select(TEXT_COLUMNS).columns)]
    return _Arrivals(batch, Bulk(pa.table(columns, schema=ARRIVALS)))


def _plan(results: Sequence[Request | _Arrivals]) -> Plan:
    (request,), arrivals = of_kind(results, Request), of_kind(results, _Arrivals)
    store, sides = request.store, _compare(request, arrivals)
    reason, basis = request.obstacle, dict[str, Any]()
    if not reason:
        basis = store.manifest()["cache"]["basis"]
        basis["changed"] = {side.name: basis["changed"][side.name] + side.changed for side in sides}
        if not request.rebuild_after:
            reason = "--rebuild-after is 0"
        elif any(basis["changed"][side] > request.rebuild_after * basis["rows"][side] for side in SIDES):
            reason = "much has changed since the last one"
    batches = {one.batch.name: one.batch.texts for one in arrivals}
    segments, kept, catalog = _segments(sides, batches, store, is_full=bool(reason))
    if reason:
        codes = (code for one in segments for code in _languages_of(one, arrivals, store))
        rows = {side.name: len(side.staying) + len(side.entering) for side in sides}
        basis = {"languages": corpus_languages(codes), "rows": rows, "changed": dict.fromkeys(SIDES, 0)}
    facts = {
        "language": basis["languages"][0],
        "languages": basis["languages"],
        "pass": "full" if reason else "incremental",
        "full_pass_because": reason,
        **{name: fact for one in arrivals for name, fact in one.batch.output.facts.items()},
    }
    files, standing, leaving, rejects = (
        pa.concat_tables(getattr(side, name) for side in sides) for name in ("files", "standing", "leaving", "rejects")
    )
    return Plan(
        **basis,
        sizes={},
        is_full=bool(reason),
        segments=Bulk(segments),
        kept=Bulk(kept),
        tables=Bulk({"catalog": catalog, "files": files, "standing_rejects": _in_order(standing)}),
        touched=Bulk(leaving.select(["side", "id"])),
        rejects=Bulk(rejects),
        output=Output(counts={name: count for side in sides for name, count in side.counts.items()}, facts=facts),
    )


def _compare(request: Request, arrivals: Sequence[_Arrivals]) -> list[Side]:
    store, sides = request.store, []
    records = pa.concat_tables([ARRIVALS.empty_table(), *(one.records.get() for one in arrivals)])
    rejected = rejects_of(one.batch for one in arrivals)
    stored = store.table("catalog", CATALOG), store.files(), store.table("standing_rejects", REJECTS)
    for side in SIDES:
        delivery = request.deliveries[side]
        own = [table.filter(pc.equal(table["side"], side)) for table in (*stored, records, rejected)]
        if delivery.collection:
            # A file that an earlier run has put up with must not stop this one.
            unchanged = pa.array(delivery.unchanged, pa.string())
            used, rejects = (table.filter(~is_in(table["source"], unchanged)) for table in own[3:])
            check_rejects(delivery.collection, rejects, len(used), request.reading)
        sides.append(Side(side, delivery, *own))
        check_strictly(sides[-1].repeats, request.reading)
    return sides


def _segments(
    sides: Sequence[Side], batches: Mapping[str, Bulk[pa.Table]], store: Store, is_full: bool
) -> tuple[list[Segment], list[str], pa.Table]:
    """Those to work on, the names of the others, and the catalog of all."""
    segments, kept, catalog = list[Segment](), list[str](), [CATALOG.empty_table()]

    def add(name: str, side: str, records: pa.Table, is_counted: bool) -> None:
        origins = {origin: batches[origin] for origin, _ in by_segment(records) if origin in batches}
        segments.append(Segment(name, side, records.select(["segment", "row"]), origins, is_counted))

    for side in sides:
        untouched, moving = side.segments(BATCH_BYTES // 4)
        catalog += untouched.values()
        for name, records in untouched.items():
            if is_full:
                add(name, side.name, records, True)
            else:
                kept.append(name)
        for records, is_counted in ((moving, is_full), (side.entering, True)):
            for batch in _in_batches(records):
                name = f"texts/{store.new_name(digest(side.name, batch['digest'].to_numpy(), _places(batch)))}.parquet"
                add(name, side.name, batch, is_counted)
                places = [pa.repeat(name, len(batch)), np.arange(len(batch))]
                catalog.append(pa.table([*batch.columns[:-2], *places], schema=CATALOG))
        if not len(side.staying) + len(side.entering):
            add(f"no {side.name}s", side.name, CATALOG.empty_table(), True)
    return segments, kept, pa.concat_tables(catalog)


def _places(records: pa.Table) -> list[str]:
    return [origin for origin, _ in by_segment(records)]


def _languages_of(segment: Segment, arrivals: Sequence[_Arrivals], store: Store) -> list[str | None]:
    """Reads no text."""
    catalogs = {one.batch.name: one.batch.catalog for one in arrivals if one.batch.name in segment.batches}
    return dataclasses.replace(segment, batches=catalogs).gather(store, ["language"])["language"].to_pylist()


def _in_batches(records: pa.Table) -> Iterator[pa.Table]:
    records = records.sort_by([("segment", "ascending"), ("row", "ascending")])
    sizes = records["bytes"].to_numpy()
    for start, stop in itertools.pairwise(even_bounds(sizes, batch_bytes_for(sizes))):
        if start < stop:
            yield records[start:stop]


def _in_order(rejects: pa.Table) -> pa.Table:
    return rejects.sort_by([(name, "ascending") for name in rejects.column_names])
