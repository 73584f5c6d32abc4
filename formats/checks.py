"""Refuses a collection that is empty, has too many rejects, or repeats an id."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, rejects_of, repeated_in
from keymatch.algorithms.stages.details import check_kept, details_of
from keymatch.algorithms.stages.results import Output
from keymatch.algorithms.text.languages import corpus_languages
from keymatch.formats.fingerprints import total
from keymatch.formats.records import repeated_ids
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.tables.corpus import NEEDS_OCR, NO_TEXT, ONLY_TITLE

_BY_PLACE = [("source", "ascending"), ("position", "ascending")]


def check_corpus(
    batches: Sequence[Batch], collections: Sequence[Collection], settings: ReadSettings
) -> CorpusStatistics:
    codes = list[str | None]()
    rows, sizes, fingerprints, details = {}, {}, {}, {}
    for collection in collections:
        side = collection.side
        own = [batch for batch in batches if batch.side == side]
        catalog = pa.concat_tables(batch.catalog.get() for batch in own)
        check_rejects(collection, rejects_of(own), len(catalog), settings)
        _check_ids(collection, catalog)
        codes += catalog["language"].to_pylist()
        rows[side], sizes[side] = len(catalog), sum(batch.size for batch in own)
        fingerprints[side] = {kind: total(batch.checksums[kind] for batch in own) for kind in own[0].checksums}
        details[side] = details_of([catalog])
    check_kept(details)
    languages = corpus_languages(codes)
    facts = {"language": languages[0], "languages": languages, "fingerprints": fingerprints}
    return CorpusStatistics(languages, rows, sizes, repeated=repeated_in(batches), output=Output(facts=facts))


def check_strictly(rejects: pa.Table, settings: ReadSettings) -> None:
    if settings.strict and len(rejects):
        (first,) = rejects[:1].to_pylist()
        raise InputError(f"{_place(first)}: {first['reason']} (--strict)")


def check_rejects(collection: Collection, rejects: pa.Table, used: int, settings: ReadSettings) -> None:
    if used and settings.max_rejected is None:  # Catalogues list many works without an abstract, which is no fault.
        excused = pc.equal(rejects["reason"], ONLY_TITLE)
        excused = pc.or_(excused, pc.starts_with(rejects["reason"], NEEDS_OCR))  # Nor are an archive's scans.
        rejects, used = rejects.filter(pc.invert(excused)), used + len(rejects.filter(excused))
    side, rejected = collection.side, len(rejects)
    is_empty = not used and not collection.may_be_empty
    if is_empty and not rejected:
        raise InputError(f"no {side}s: {collection.location} has no records")
    if is_empty or rejected > settings.tolerated_rejects(used + rejected):
        rejects = rejects.sort_by(_BY_PLACE)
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
            f"{_place(first)}: {first['reason']}"
            + ("" if is_empty else "; pass --max-rejected 1 to go on without them")
        )


def _check_ids(collection: Collection, catalog: pa.Table) -> None:
    if len(repeats := repeated_ids(catalog, collection)):
        (repeat,) = repeats.sort_by([(name, "ascending") for name in repeats.column_names])[:1].to_pylist()
        same = catalog.filter(pc.equal(catalog["id"], repeat["id"])).sort_by(_BY_PLACE).to_pylist()
        places = [_place(row) for row in same if repeat.items() <= row.items()]
        others = f" ({len(repeats):,} ids repeat)" if len(repeats) > 1 else ""
        raise InputError(
            f"the {collection.side} id {repeat['id']!r} occurs more than once: at {places[0]} and {places[1]}{others}"
        )


def _place(record: dict[str, Any]) -> str:
    if record["source"].startswith("<") and record["position"]:  # in memory
        return "{source}:{position}".format(**record)
    from keymatch.formats.parts import place  # It loads Beam, which a small call does without.

    return place(record["source"], record["position"])
