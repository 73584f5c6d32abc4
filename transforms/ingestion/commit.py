"""Writes the store's next generation, and works out the changes that have not been reported yet.

Nothing that writes to the store is a Step: a receipt must not vouch for files outside the workspace.
"""

import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
import pyarrow as pa

from keymatch.algorithms.ingestion.records import changes_between
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.schemas.tables.corpus import REJECTS
from keymatch.schemas.tables.ingest import CATALOG, FILES, LINKS
from keymatch.storage.cache import Cache, Entry
from keymatch.storage.publishing import check_owner
from keymatch.storage.staging import VERSION, Result, Staged
from keymatch.storage.store import Store
from keymatch.transforms.matching.search import SearchInputs
from keymatch.transforms.matching.statistics import batch_of
from keymatch.transforms.steps import Step

_STAGE = "Committing"
# What later runs need of each kind of result.
_OF_WORDS = {"document": ("members", "stream"), "abstract": ("members",)}
_CACHED_TABLES = {
    "document": ("concepts", "written"),
    "abstract": ("terms", "groups"),
    "frequencies": ("counts", "spectrum"),
    "edges": ("edges", "shared"),
    "roster": ("document_ids", "abstract_ids", "scope"),
}


class Commit(beam.PTransform):
    """The matching → one result with the output "changes", once the store is at its new state.

    `worked` holds the batches that this run has worked on; `read` those that it has read; `whole` the frequencies and
    the edges.
    """

    def __init__(
        self,
        cache: Cache,
        settings: dict[str, Any],
        worked: SearchInputs,
        output: str,
        *,
        plan: beam.PCollection,
        read: beam.PCollection,
        whole: beam.PCollection,
    ) -> None:
        super().__init__()
        self.cache, self.settings, self.worked, self.output = cache, settings, worked, output
        self.plan, self.read, self.whole = plan, read, whole

    def expand(self, matching: beam.PCollection) -> beam.PCollection:
        worked, cache, workspace = self.worked, self.cache, self.worked.workspace
        plan, read = beam.pvalue.AsSingleton(self.plan), beam.pvalue.AsList(self.read)
        words = [
            beam.pvalue.AsDict(batches | side.title() >> beam.Map(_by_batch))
            for side, batches in zip(SIDES, worked.statistics[:2], strict=True)
        ]
        saved = (worked.concepts, worked.abstracts) | beam.Flatten() | beam.FlatMap(_save_batch, *words, cache)
        compare = Step(_STAGE, _compare, workspace, plan=plan, read=read, store=cache.store, settings=self.settings)
        sides = beam.pvalue.AsList(saved), beam.pvalue.AsList(self.whole), beam.pvalue.AsSingleton(worked.roster), plan
        return matching | compare | beam.Map(_commit, *sides, cache, self.settings, self.output)


def _by_batch(result: Staged) -> tuple[str, Staged]:
    return result.facts["batch"], result


def _save_batch(
    last: Staged, documents: dict[str, Staged], abstracts: dict[str, Staged], cache: Cache
) -> Iterator[tuple[str, Entry]]:
    words = documents.get(last.facts["batch"]) or abstracts[last.facts["batch"]]
    side, segment = words.facts["side"], words.facts["segment"]
    if words.facts["is_new_file"]:
        cache.store.write(segment, batch_of(words).read("texts"))
    if segment:
        tables = dict.fromkeys(_OF_WORDS[side], words) | dict.fromkeys(_CACHED_TABLES[side], last)
        yield segment, cache.save(tables, {**last.facts, "side": side})


def _compare(matching: Staged, plan: Staged, read: list[Staged], store: Store, settings: dict[str, Any]) -> Result:
    links, stored = matching.read_output("matches").select(LINKS.names).cast(LINKS), store.table("links", LINKS)
    # A run that died after its commit has left its changes and its rejects to this one.
    reported = stored if store.is_reported else store.table("reported_links", LINKS)
    unreported = REJECTS.empty_table() if store.is_reported else store.table("rejects", REJECTS)
    changes = changes_between(reported, links)
    rejects = [unreported, *(batch.read_output("rejects") for batch in (*read, plan) if batch.outputs["rejects"])]
    is_new = (
        plan.facts["is_full"]
        or any(plan.counts.values())
        or settings != store.manifest()["settings"]
        or not plan.read("catalog").equals(store.table("catalog", CATALOG))
        or not plan.read("files").equals(store.table("files", FILES))
        or not links.select([0, 1]).equals(stored.select([0, 1]))
    )
    counts = Counter(changes["change"].to_pylist())
    return Result(
        tables={"links": links, "reported_links": reported, "rejects": pa.concat_tables(rejects)},
        outputs={"changes": changes, "rejects": unreported},
        facts={"run": {"generation": store.generation + is_new, "committed": is_new}},
        counts={f"links_{change}": counts[change] for change in ("added", "removed")},
    )


def _commit(
    changes: Staged,
    saved: list[tuple[str, Entry]],
    whole: list[Staged],
    roster: Staged,
    plan: Staged,
    cache: Cache,
    settings: dict[str, Any],
    output: str,
) -> Staged:
    """Can be cut short at any point and run again."""
    store, workspace = cache.store, changes.workspace
    if not changes.facts["run"]["committed"]:
        store.check_is_latest()
    elif following := store.successor(workspace.run_id):
        store = following
    else:
        store.check_is_latest()
        entries = _entries(dict(saved), whole, roster, plan, cache)
        sources = {"catalog": plan, "files": plan, "links": changes, "reported_links": changes, "rejects": changes}
        prefix = f"tables/{store.new_name(changes.name)}"
        manifest = {
            "version": VERSION,
            "run_id": workspace.run_id,
            "committed": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "settings": settings,
            "segments": {name: entry["facts"]["side"] for name, entry in entries.items() if name.startswith("texts/")},
            "tables": {name: store.write(f"{prefix}.{name}.parquet", one.read(name)) for name, one in sources.items()},
            "cache": {
                "tag": cache.tag,
                "basis": plan.facts["basis"],
                "entries": entries,
                "files": [name for entry in entries.values() for name in entry["files"]],
            },
        }
        check_owner(output, workspace)
        store = store.commit(manifest)
    store.collect_garbage()
    return changes


def _entries(
    saved: Mapping[str, Entry], whole: list[Staged], roster: Staged, plan: Staged, cache: Cache
) -> dict[str, Entry]:
    before = {} if plan.facts["is_full"] else cache.contents()["entries"]
    entries = {segment: before[segment] for segment in plan.read("kept")["segment"].to_pylist()} | dict(saved)
    entries["roster"] = cache.save(dict.fromkeys(_CACHED_TABLES["roster"], roster), {})
    for result in whole:
        name = result.facts["entry"]
        entries[name] = cache.save(dict.fromkeys(_CACHED_TABLES[name.split("/")[0]], result), result.facts)
    return dict(sorted(entries.items()))


class MarkReported(beam.PTransform):
    """The text of `run.json` → nothing. The next run's changes start from here."""

    def __init__(self, location: str) -> None:
        super().__init__()
        self.location = location

    def expand(self, published: beam.PCollection) -> beam.PCollection:
        return published | beam.Map(_mark_reported, self.location)


def _mark_reported(text: str, location: str) -> None:
    Store(location, json.loads(text)["generation"]).mark_reported()
