"""The edges of the whole store: `match`'s searches, kept to what is new, and joined with the cached edges."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.ingestion.edges import Queries, Renumbering, merge_edges, strengths_to_beat
from keymatch.algorithms.ingestion.records import is_in
from keymatch.algorithms.matching.background import AbstractTerms
from keymatch.algorithms.matching.candidates import FIRST_SEARCH, AbstractIndex, candidate_lists
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.graph import best_edges, pairs_of
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.matching.key_concepts import KeyConcepts
from keymatch.algorithms.matching.scope import Scope
from keymatch.schemas.settings.match import LinkSettings
from keymatch.schemas.tables.ingest import LINKS
from keymatch.storage.cache import Cache
from keymatch.storage.staging import Result, Staged, read_all
from keymatch.transforms.matching.combine import WIDER_STAGE, FindLeftovers, load_edges
from keymatch.transforms.matching.roster import load_rosters, numbers_in
from keymatch.transforms.matching.search import SearchCandidates, SearchInputs, load_index
from keymatch.transforms.packing import pack, unpack
from keymatch.transforms.spreading import Spread
from keymatch.transforms.steps import PerProcess, Step

_STAGE = "Scoring candidate pairs"
# With more fresh items than this on a side, their partners are all over the other.
_MOST_SCOUTED = 100_000
_BATCHES_PER_SCOUT = 16
_SURE = 0.99
_NONE = np.zeros(0, np.int64)


class UpdateEdges(beam.PTransform):
    """The plan → for `ChooseMatching`, one result per search with all its edges, old and new.

    An item is fresh if it has no cached edges to rely on. Scouts look the key-concepts up without scoring anything,
    to find the few old items that a fresh one concerns; only those are searched.
    """

    def __init__(self, inputs: SearchInputs, cache: Cache, links: LinkSettings) -> None:
        super().__init__()
        self.inputs, self.cache, self.links = inputs, cache, links

    def expand(self, plan: beam.PCollection) -> beam.PCollection:
        inputs, workspace = self.inputs, self.inputs.workspace
        roster = beam.pvalue.AsSingleton(inputs.roster)
        searched = dataclasses.replace(inputs, abstracts=inputs.abstracts | beam.Filter(_has_terms))
        fresh = plan | Step(_STAGE, _find_fresh, workspace, roster=roster, cache=self.cache)
        known = {"fresh": beam.pvalue.AsSingleton(fresh), "roster": roster}

        batches = beam.pvalue.AsList(inputs.concepts), beam.pvalue.AsList(inputs.abstracts)
        tasks = fresh | Spread(_plan_scouts, *batches, roster)
        sightings = beam.pvalue.AsList(tasks | Step(_STAGE, _scout, workspace, **known))
        scope = fresh | Step(_STAGE, _first_scope, workspace, sightings=sightings, roster=roster)
        found = beam.pvalue.AsList(scope | SearchCandidates(_STAGE, searched, FIRST_SEARCH))
        merge = functools.partial(Step, work=_merge, workspace=workspace, cache=self.cache)
        edges = fresh | "First" >> merge(_STAGE, found=found, search="first")

        for name in ("Wider", "Last") if self.links.complete else ("Wider",):
            leftovers = edges | f"{name}Leftovers" >> FindLeftovers(
                inputs.roster, workspace, self.links, last=name == "Last"
            )
            scope = leftovers | f"{name}Scope" >> Step(
                WIDER_STAGE,
                _wider_scope,
                workspace,
                cache=self.cache,
                many_abstracts=self.links.many_abstracts,
                **known,
            )
            found = beam.pvalue.AsList(scope | f"{name}Search" >> SearchCandidates(WIDER_STAGE, searched))
            merged = fresh | name >> merge(WIDER_STAGE, found=found, search=name.lower())
            edges = merged | f"With{name}" >> beam.FlatMap(_after, beam.pvalue.AsList(edges))
        return edges


def _after(merged: Staged, earlier: list[Staged]) -> list[Staged]:
    """In place of Flatten: Beam's local runner stalls on a chain of them that also feeds side inputs."""
    return [*earlier, merged]


def _has_terms(abstracts: Staged) -> bool:
    return abstracts.facts["terms"] > 0


def _scope_of(result: Staged) -> Scope:
    return unpack(Scope, result.read("scope"))


def _find_fresh(plan: Staged, roster: Staged, cache: Cache) -> Result:
    now = _scope_of(roster)
    if plan.facts["is_full"]:
        return Result(tables={"scope": pack(now)}, facts={"is_full": True, "scouts": []})
    before, entered = cache.load("roster"), plan.read("entered")
    id_indexes, numbers = load_rosters(roster)[0], []
    for side, own in zip(SIDES, id_indexes, strict=True):
        ids = before.read(f"{side}_ids")["id"]
        is_same = ~is_in(ids, entered["id"].filter(pc.equal(entered["side"], side)))
        found = own.numbers_of(ids)
        holds = is_same & getattr(_scope_of(before), side) & np.append(getattr(now, side), False)[found]
        numbers.append(np.where(holds, found, -1).astype(np.int32))
    edges = unpack(Edges, cache.load("edges/first").read("edges"))
    renumbering = Renumbering(*numbers).without_affected_documents(edges, now.required)
    flags = now.document.copy(), now.abstract.copy()
    for is_fresh, kept in zip(flags, (renumbering.documents, renumbering.abstracts), strict=True):
        is_fresh[kept[kept >= 0]] = False
    floors = strengths_to_beat(edges, renumbering, len(id_indexes[0]), FIRST_SEARCH.candidates)
    counts = [int(is_fresh.sum()) for is_fresh in flags]
    scouts = [side for side, count in zip(SIDES, counts, strict=True) if count]
    return Result(
        tables={
            "scope": pack(Scope(*flags, now.required)),
            "renumbering": pack(renumbering),
            "floors": pa.table({"floor": floors}),
        },
        facts={"is_full": False, "scouts": scouts if max(counts) <= _MOST_SCOUTED else None},
    )


def _plan_scouts(fresh: Staged, concepts: list[Staged], abstracts: list[Staged], roster: Staged) -> Iterator[Any]:
    """The side whose fresh items are looked for, their batches, and some batches of the other side."""
    for side in fresh.facts["scouts"] or ():
        own, others = (sorted(one, key=repr) for one in (concepts, abstracts)[:: 1 if side == "document" else -1])
        flags = getattr(_scope_of(fresh), side)
        own = [batch for batch in own if flags[numbers_in(roster, side, batch)].any()]
        size = _BATCHES_PER_SCOUT if side == "abstract" else _BATCHES_PER_SCOUT // 4
        for start in range(0, len(others), size):
            yield side, own, others[start : start + size]


def _groups_of(concepts: Staged) -> Array:
    return dataclasses.replace(concepts, name=concepts.facts["stream"]).read("members")["group"].to_numpy()


@PerProcess
def _load_queries(batches: list[Staged], fresh: Staged, roster: Staged) -> tuple[Queries, Array]:
    flags, parts = _scope_of(fresh).document, []
    for batch in batches:
        numbers = numbers_in(roster, "document", batch)
        rows = np.flatnonzero(flags[numbers])
        parts.append(
            (*unpack(KeyConcepts, batch.read("concepts")).queries(rows), _groups_of(batch)[rows], numbers[rows])
        )
    *arrays, numbers = map(np.concatenate, zip(*parts, strict=True))
    return Queries(*arrays), numbers


def _scout(task: tuple[str, list[Staged], list[Staged]], fresh: Staged, roster: Staged) -> Result:
    side, own, others = task
    sightings = []
    if side == "document":
        queries, documents = _load_queries(own, fresh, roster)
        is_searched = _scope_of(roster).abstract
        for batch in others:
            numbers = numbers_in(roster, "abstract", batch)
            rows = np.flatnonzero(is_searched[numbers])
            terms = queries.narrow(unpack(AbstractTerms, batch.read("terms")).take(rows))
            index = AbstractIndex(terms, numbers[rows], batch.read("groups")["group"].to_numpy()[rows], FIRST_SEARCH)
            askers, found, strengths = index.search(*queries.arguments)
            lists = candidate_lists(documents[askers], queries.arguments[-1][askers] != index.groups[found])
            sightings.append((lists, index.numbers[found], strengths))
    else:
        index, floors = load_index(own, fresh, roster, FIRST_SEARCH), fresh.read("floors")["floor"].to_numpy()
        for batch in others:
            concepts, numbers = unpack(KeyConcepts, batch.read("concepts")), numbers_in(roster, "document", batch)
            groups = _groups_of(batch)
            askers, found, strengths = index.search(concepts.offsets, concepts.keys, concepts.scores, groups)
            lists = candidate_lists(numbers[askers], groups[askers] != index.groups[found])
            good = strengths >= floors[lists]
            sightings.append((lists[good], index.numbers[found[good]], strengths[good]))
    columns = list(map(np.concatenate, zip(*sightings, strict=True)))
    return Result(tables={"sightings": pa.table(columns, ["list", "abstract", "strength"])})


def _first_scope(fresh: Staged, sightings: list[Staged], roster: Staged) -> Result:
    scope = _scope_of(roster if fresh.facts["scouts"] is None else fresh)
    documents, abstracts = scope.document.copy(), scope.abstract.copy()
    if sightings:
        table = read_all(sightings, "sightings").sort_by("abstract")
        lists, found = table["list"].to_numpy(), table["abstract"].to_numpy()
        best = best_edges(lists, 2 * len(documents), table["strength"].to_numpy(), FIRST_SEARCH.candidates)
        documents[lists[best[best >= 0]] // 2] = abstracts[found[best[best >= 0]]] = True
    required = pairs_of(scope.required)
    abstracts[required[1][documents[required[0]]]] = True
    return Result(tables={"scope": pack(Scope(documents, abstracts, scope.required))})


def _wider_scope(leftovers: Staged, fresh: Staged, roster: Staged, cache: Cache, many_abstracts: bool) -> Result:
    """Of the old leftovers, only those without a sure link, and only if a fresh one could be their partner."""
    left, is_fresh = _scope_of(leftovers), _scope_of(fresh)
    flags = [left.document, left.abstract]
    if not fresh.facts["is_full"]:
        links = cache.store.table("links", LINKS).filter(pc.field("confidence") >= _SURE)
        ends = [own.numbers_of(links[f"{side}_id"]) for side, own in zip(SIDES, load_rosters(roster)[0], strict=True)]
        new = is_fresh.document, is_fresh.abstract
        holds = ~np.append(new[0], True)[ends[0]] & ~np.append(new[1], True)[ends[1]]
        for side in range(2):
            is_open = np.full(len(new[side]), (getattr(left, SIDES[1 - side]) & new[1 - side]).any())
            is_open[ends[side][holds]] &= many_abstracts and SIDES[side] == "document"
            flags[side] = flags[side] & (new[side] | is_open)
    return Result(tables={"scope": pack(Scope(flags[0], flags[1], _NONE))}, facts=leftovers.facts)


def _merge(fresh: Staged, found: list[Staged], search: str, cache: Cache) -> Result:
    """Forbidden pairs stay in, since a later run may allow them."""
    edges, shared_concepts = load_edges(found)
    shared = shared_concepts(np.arange(len(edges.documents)))
    limit = max((part.facts["candidates"] for part in found), default=FIRST_SEARCH.candidates)
    if not fresh.facts["is_full"]:
        before = cache.load(f"edges/{search}")
        kept, places = unpack(Renumbering, fresh.read("renumbering")).apply(unpack(Edges, before.read("edges")))
        places = np.concatenate([np.arange(len(shared)), len(shared) + places])
        limit = max(limit, before.facts["candidates"])
        edges, best = merge_edges(edges, kept, limit)
        shared = pa.chunked_array([one_chunk(shared), one_chunk(before.read("shared")["concepts"])]).take(places[best])
    return Result(
        tables={"edges": pack(edges), "shared": pa.table({"concepts": shared})},
        facts={"candidates": limit, "entry": f"edges/{search}"},
    )
