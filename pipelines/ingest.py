"""`ingest`: new files → the store's texts → `match`'s stages on what has changed → a commit."""

import contextlib
import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import apache_beam as beam
import pyarrow.compute as pc
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import TestOptions

from keymatch.algorithms.ingestion.sides import Delivery
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.formats.deliveries import find_delivery, ids_to_delete
from keymatch.formats.finding import find_files
from keymatch.pipelines.match import BEST_PACKING, side_tables
from keymatch.pipelines.matching import Method, choose_matching, find_edges
from keymatch.pipelines.runners import pipeline_options
from keymatch.pipelines.running import Job, run_job
from keymatch.schemas.errors import BusyError, DamageError, InputError, OutputError, StoreError, UsageError
from keymatch.schemas.settings.ingest import NOT_KEPT, IngestSettings
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import LinkSettings, SearchSettings
from keymatch.schemas.settings.options import flag, settings_of
from keymatch.schemas.settings.reading import Collection, ReadSettings, read_together
from keymatch.schemas.settings.running import Run
from keymatch.schemas.tables.ingest import CATALOG
from keymatch.schemas.tables.match import DECIDED
from keymatch.storage import durable, files
from keymatch.storage.cache import Cache, tag_of
from keymatch.storage.publishing import read_manifest
from keymatch.storage.store import Store
from keymatch.storage.workspace import Workspace
from keymatch.transforms.corpus import ReadBatches
from keymatch.transforms.datasets import OnBeam, collections_of
from keymatch.transforms.ingestion.commit import Commit, MarkReported
from keymatch.transforms.ingestion.planning import PlanGeneration, Request
from keymatch.transforms.ingestion.texts import LoadTexts

TABLES = ("matches", "changes", "unmatched", "edges", "decisions", "rejects")
_GROUPS = IngestSettings, ReadSettings, SearchSettings, LinkSettings, KeepSettings
_FIELDS = {field.name: field for group in _GROUPS for field in dataclasses.fields(group)}
_LOCATIONS = "documents", "abstracts", *DECIDED


def job(store: Store, deliveries: Mapping[str, Delivery], settings: Mapping[str, Any]) -> Job:
    own, reading = settings_of(IngestSettings, settings), settings_of(ReadSettings, settings)
    search, links = settings_of(SearchSettings, settings), settings_of(LinkSettings, settings)
    keep = settings_of(KeepSettings, settings)
    cache = Cache(store, tag_of(search.key_concepts, search.model, links.complete, links.many_abstracts, keep.keep))
    request = Request(store, deliveries, reading, own.rebuild_after, cache.obstacle())
    kept = json.loads(json.dumps({name: value for name, value in settings.items() if name not in NOT_KEPT}))
    method = Method(
        search, _with_stored_decisions(links, store), abstract_bytes=_abstract_bytes(store, deliveries["abstract"])
    )

    def build(pipeline: beam.Pipeline, workspace: Workspace) -> list[beam.PCollection]:
        collections = [delivery.collection for delivery in deliveries.values() if delivery.collection]
        plan = pipeline | ReadBatches(collections, reading, workspace, marks=False) | PlanGeneration(request, workspace)
        batches, earlier = (OnBeam(workspace, one) for one in plan | LoadTexts(cache, keep, workspace))
        tables = side_tables(pipeline, method, workspace)
        edges = find_edges(batches, beam.pvalue.AsSingleton(plan), tables, method, earlier)
        results = [plan, *collections_of(edges.index, choose_matching(edges, method))]
        commit = Commit(collections_of(edges.documents, edges.abstracts), cache, kept, own.max_removed, workspace)
        return [*results, tuple(results) | commit]

    inputs = {"store": store.location} | {name: settings[name] for name in _LOCATIONS[:2] if name in settings}
    return Job("ingest", inputs, [own, reading, search, links, keep], TABLES, build, MarkReported(store.location))


def ingest(location: str, given: Mapping[str, Any], run: Run) -> dict[str, Any]:
    """Returns the content of `run.json`. `given` holds settings by name; the store's own stand in for the others."""
    options = pipeline_options(run.beam_arguments)
    if not location or not run.output or "" in (given.get(name) for name in _LOCATIONS):
        raise UsageError("the name of the store, the output or an input is empty")
    location, output = files.absolute(location), files.absolute(run.output)
    if FileSystems.get_scheme(location) not in durable.SCHEMES:
        raise UsageError(f"a store needs a folder on a disk, on s3:// or on gs://, not {location}")
    if files.join(output, "").startswith(files.join(location, "")):
        raise UsageError("the output needs a folder outside the store")
    given = {name: files.absolute(value) if name in _LOCATIONS else value for name, value in given.items()}
    for group in _GROUPS:
        settings_of(group, given)
    if options.view_as(TestOptions).dry_run:
        return run_job(job(Store(location), dict.fromkeys(SIDES, Delivery()), given), run)

    FileSystems.set_options(options)
    with _locked(location):
        store = Store.open(location)
        settings = _with_stored(given, store)
        run = dataclasses.replace(run, overwrite=run.overwrite or _is_result_of(location, output))
        with contextlib.suppress(DamageError):  # The damaged file is gone now, so the next try is a full pass.
            return _attempt(store, settings, output, run)
        return _attempt(Store.open(location), settings, output, run)


def _attempt(store: Store, settings: Mapping[str, Any], output: str, run: Run) -> dict[str, Any]:
    try:
        return run_job(job(store, _deliveries(store, settings), settings), run)
    except Exception as error:
        # Files vanish under a run that has been overtaken, so it can fail in any way.
        if store.latest_generation() != store.generation and not _has_committed(store, output):
            raise store.overtaken() from error
        raise


def _with_stored_decisions(links: LinkSettings, store: Store) -> LinkSettings:
    """The store's copy stands in for a table of pairs that has gone since it was read."""
    manifest, copies = store.manifest(), dict[str, Any]()
    for name in manifest["tables"].keys() & DECIDED:
        if getattr(links, name) == manifest["settings"][name] and not find_files(getattr(links, name)):
            copies[name] = store.path(manifest["tables"][name])
    return dataclasses.replace(links, **copies)


def _abstract_bytes(store: Store, delivery: Delivery) -> int:
    stored = store.table("catalog", CATALOG).filter(pc.field("side") == "abstract")["bytes"]
    return int(stored.to_numpy().sum()) + BEST_PACKING * sum(size for _, size, _, _ in delivery.to_read)


def _with_stored(given: Mapping[str, Any], store: Store) -> dict[str, Any]:
    manifest = store.manifest()
    forgotten = {name.lstrip("-").replace("-", "_") for name in given.get("forget", ())}
    for name in sorted(forgotten - (_FIELDS.keys() - NOT_KEPT)):
        raise UsageError(f"--forget: a store keeps no setting {flag(name)}")
    for name in sorted(manifest["settings"].keys() - _FIELDS.keys()):
        raise StoreError(
            f"the store {store.location} has the setting {flag(name)} of a newer keymatch; upgrade keymatch"
        )
    settings = {name: value for name, value in manifest["settings"].items() if name not in forgotten} | dict(given)
    if manifest["segments"] and settings.get("group_by") != (column := manifest["settings"].get("group_by")):
        made = f"with --group-by {column}" if column else "without --group-by"
        raise UsageError(f"the store {store.location} was made {made}, which cannot change; start another store")
    return settings


def _deliveries(store: Store, settings: Mapping[str, Any]) -> dict[str, Delivery]:
    deleted, deliveries = ids_to_delete(settings.get("delete", ())), {}
    keep, group = settings_of(KeepSettings, settings), settings.get("group_by")
    collections = [
        Collection(side, settings.get(f"{side}s", ""), group, kept_columns=keep.columns_of(side)) for side in SIDES
    ]
    for collection in read_together(collections):
        side, delivery = collection.side, Delivery()
        if collection.location:
            delivery = find_delivery(
                store, collection, settings_of(ReadSettings, settings), settings.get("sync", False)
            )
        deliveries[side] = dataclasses.replace(delivery, deleted=deleted[side])
    if not store.generation and all(delivery.present is None for delivery in deliveries.values()):
        raise InputError(f"there is no store at {store.location}; pass --documents or --abstracts to start one")
    return deliveries


def _locked(location: str) -> contextlib.ExitStack:
    """Where there are locks, the second of two runs stops at once, and not only at its commit."""
    stack = contextlib.ExitStack()
    try:
        stack.enter_context(files.exclusive(location))
    except OutputError as error:
        if isinstance(error.__context__, BlockingIOError):
            raise BusyError(f"another run is at work on the store {location}; run this one again later") from None
        raise StoreError(str(error)) from None
    return stack


def _is_result_of(location: str, output: str) -> bool:
    with contextlib.suppress(InputError):
        return read_manifest(output)["inputs"].get("store") == location
    return False


def _has_committed(store: Store, output: str) -> bool:
    """Whether the next generation comes from the run that holds or has published the output."""
    run_id = Workspace.of(output).owner()
    with contextlib.suppress(InputError):
        run_id = run_id or read_manifest(output)["run_id"]
    return store.successor(run_id) is not None
