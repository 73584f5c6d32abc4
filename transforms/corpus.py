"""Collections → staged batches of texts, and a census of them."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.text.languages import corpus_languages, settle_languages
from keymatch.algorithms.text.segmenting import SEGMENTED, mark_words
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.formats.batches import read_batches
from keymatch.formats.fingerprints import total
from keymatch.formats.parts import place
from keymatch.formats.records import check_language, repeated_ids
from keymatch.formats.sources import Split, plan_splits
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.tables.corpus import NO_TEXT, REJECTS
from keymatch.storage import files
from keymatch.storage.staging import Result, Staged, Workspace, read_all
from keymatch.transforms.spreading import Only, Spread
from keymatch.transforms.steps import Step

_STAGE = "Reading"
_BY_PLACE = [("source", "ascending"), ("position", "ascending")]


class Corpus(NamedTuple):
    # Each has the tables "texts" and "catalog" (without the text), the output "rejects", and the facts "side",
    # "rows" and "bytes". A batch may have no rows.
    batches: beam.PCollection
    # One element, with the facts "language" (the commonest) and "languages", and "rows" and "bytes" by side.
    census: beam.PCollection

    def side(self, side: str, label: str = "") -> beam.PCollection:
        return self.batches | f"{label}Only{side.title()}" >> beam.Filter(_is_on_side, side)


def _is_on_side(batch: Staged, side: str) -> bool:
    return batch.facts["side"] == side and batch.facts["rows"] > 0


class ReadCorpus(beam.PTransform):
    """The pipeline's root → a Corpus."""

    def __init__(self, collections: Sequence[Collection], settings: ReadSettings, workspace: Workspace) -> None:
        super().__init__()
        check_language(settings.language)
        abstracts = {files.absolute(one.location) for one in collections if one.side == "abstract"}
        self.collections = []
        for collection in map(settings.applied_to, collections):
            location = files.absolute(collection.location)
            is_shared = collection.side == "document" and location in abstracts
            self.collections.append(dataclasses.replace(collection, location=location, holds_abstracts=is_shared))
        self.settings, self.workspace = settings, workspace

    def expand(self, root: beam.pvalue.PBegin) -> Any:  # Beam warns about the annotation Corpus.
        batches = (
            root
            | Only(tuple(self.collections))
            | Spread(_plan_all)
            | Step(_STAGE, read_batches, self.workspace, settings=self.settings)
        )
        return corpus_of(batches, self.collections, self.settings, self.workspace)


def corpus_of(
    batches: beam.PCollection, collections: Sequence[Collection], settings: ReadSettings, workspace: Workspace
) -> Corpus:
    """Adds the census, which refuses repeated ids and too many rejects."""
    take_census = Step(_STAGE, _take_census, workspace, batches=beam.pvalue.AsList(batches), settings=settings)
    return Corpus(batches, batches.pipeline | "Sides" >> Only(tuple(collections)) | take_census)


def _plan_all(collections: tuple[Collection, ...]) -> Iterator[Split]:
    for collection in collections:
        yield from plan_splits(collection)


def load_batch(batch: Staged, census: Staged) -> tuple[pa.Table, Tokens]:
    """A batch's records and their tokens."""
    texts = load_texts(batch, census)
    return texts, tokens_in(texts)


def load_texts(batch: Staged, census: Staged) -> pa.Table:
    """A batch's records, ready for `tokens_in`. A text too short to tell takes one of the corpus's languages."""
    texts = batch.read("texts")
    languages = settle_languages(texts, census.facts["languages"])
    texts = texts.set_column(texts.column_names.index("language"), "language", languages)
    if SEGMENTED.keys().isdisjoint(languages.unique().to_pylist()):
        return texts.append_column("marks", pa.nulls(len(texts), pa.large_binary()))
    # Whichever stage comes first segments the texts for all.
    name = f"marks-{'-'.join(census.facts['languages'])}"
    marks = batch.read_or_add(name, lambda: pa.table({"marks": mark_words(texts["text"], languages.to_pylist())}))
    return texts.append_column("marks", marks["marks"])


def tokens_in(texts: pa.Table) -> Tokens:
    return tokenize(texts["text"], texts["language"].to_pylist(), texts["marks"])


def _take_census(collections: tuple[Collection, ...], batches: list[Staged], settings: ReadSettings) -> Result:
    languages = list[str | None]()
    rows, sizes, fingerprints = {}, {}, {}
    for collection in collections:
        side = collection.side
        own = [batch for batch in batches if batch.facts["side"] == side]
        catalog = read_all(own, "catalog")
        _check_rejects(collection, own, len(catalog), settings)
        _check_ids(collection, catalog)
        languages += catalog["language"].to_pylist()
        rows[side], sizes[side] = len(catalog), sum(batch.facts["bytes"] for batch in own)
        fingerprints[side] = {
            kind: total(batch.facts["fingerprint"][kind] for batch in own) for kind in ("files", "texts")
        }
    spoken = language_facts(languages)
    return Result(facts={**spoken, "rows": rows, "bytes": sizes, "run": {**spoken, "fingerprints": fingerprints}})


def language_facts(codes: Iterable[str | None]) -> dict[str, Any]:
    languages = corpus_languages(codes)
    return {"language": languages[0], "languages": languages}


def read_rejects(batches: list[Staged]) -> pa.Table:
    parts = (batch.read_output("rejects") for batch in batches if batch.outputs["rejects"])
    return pa.concat_tables([REJECTS.empty_table(), *parts])


def _check_rejects(collection: Collection, batches: list[Staged], used: int, settings: ReadSettings) -> None:
    side, rejected = collection.side, sum(batch.outputs["rejects"] for batch in batches)
    is_empty = not used and not collection.may_be_empty
    if is_empty and not rejected:
        raise InputError(f"no {side}s: {collection.location} has no records")
    if is_empty or rejected > settings.tolerated_rejects(used + rejected):
        rejects = read_rejects(batches).sort_by(_BY_PLACE)
        faults = len(rejects.filter(pc.not_equal(rejects["reason"], NO_TEXT)))
        if (
            used
            and collection.may_lack_texts
            and settings.max_rejected is None
            and faults <= settings.tolerated_rejects(used + rejected)
        ):
            return
        # What follows a colon differs from record to record.
        kinds = [reason.partition(":")[0] for reason in rejects["reason"].to_pylist()]
        kind, count = Counter(kinds).most_common(1)[0]
        (first,) = rejects.slice(kinds.index(kind), 1).to_pylist()
        raise InputError(
            f"{rejected:,} of {used + rejected:,} {side} records were rejected, {count:,} of them like "
            f"{place(first['source'], first['position'])}: {first['reason']}"
            + ("" if is_empty else "; pass --max-rejected 1 to go on without them")
        )


def _check_ids(collection: Collection, catalog: pa.Table) -> None:
    if len(repeats := repeated_ids(catalog, collection)):
        (repeat,) = repeats.sort_by([(name, "ascending") for name in repeats.column_names])[:1].to_pylist()
        same = catalog.filter(pc.equal(catalog["id"], repeat["id"])).sort_by(_BY_PLACE).to_pylist()
        places = [place(row["source"], row["position"]) for row in same if repeat.items() <= row.items()]
        others = f" ({len(repeats):,} ids repeat)" if len(repeats) > 1 else ""
        raise InputError(
            f"the {collection.side} id {repeat['id']!r} occurs more than once: at {places[0]} and {places[1]}{others}"
        )
