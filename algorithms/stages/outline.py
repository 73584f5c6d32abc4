"""A corpus → a sample → its outline → every document's place in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess, Staged, of_kind
from keymatch.algorithms.subtopics.hits import best_hits
from keymatch.algorithms.subtopics.outline import Outline, find_outline
from keymatch.algorithms.text.languages import settle_languages
from keymatch.algorithms.text.segmenting import SEGMENTED
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.schemas.settings.subtopics import OUTLINE_ID, SubtopicSettings
from keymatch.schemas.tables.subtopics import QUERY_SUMMARIES, RESULTS, SUBTOPICS

SAMPLE = 5000
# A subtopic's row lists this many documents at most, so that it stays small. "results" has them all.
LISTED = 100_000
# Of a text, in characters. A language without spaces says as much in a third.
_OPENING = 5000
_load = PerProcess(Bulk.get)


@dataclass(frozen=True)
class Lots(Staged):
    """The lowest hashes of the distinct texts. They choose a sample that no order, sharding or id can change."""

    keys: Bulk[Array]


@dataclass(frozen=True)
class Sample(Staged):
    texts: Bulk[pa.Table]


@dataclass(frozen=True)
class Outlined(Staged):
    outline: Bulk[Outline]


@dataclass(frozen=True)
class Placed(Staged):
    """Its output has a batch's part of "results"."""

    rows: int
    sizes: Sequence[int]  # of each topic
    members: Bulk[pa.Table]


def draw_lots(batch: Batch) -> Lots:
    return Lots(Bulk(np.unique(string_keys(batch.texts.get()["text"]))[:SAMPLE]))


def lowest_lots(parts: Sequence[Lots]) -> Lots:
    keys = np.zeros(0, np.uint64)
    for part in parts:
        keys = np.union1d(keys, part.keys.get())[:SAMPLE]
    return Lots(Bulk(keys))


def take_sample(batch: Batch, lots: Lots, statistics: CorpusStatistics) -> Sample:
    texts = batch.texts.get()
    keys = string_keys(texts["text"])
    is_drawn = np.isin(keys, lots.keys.get())
    return Sample(Bulk(_distinct(_openings(texts.filter(is_drawn), statistics).append_column("key", [keys[is_drawn]]))))


def outline_sample(parts: Sequence[Sample], settings: SubtopicSettings) -> Outlined:
    sample = parts[0].texts.get()
    for part in parts[1:]:
        sample = pa.concat_tables([sample, part.texts.get()])
        sample = _distinct(sample) if len(sample) > 2 * SAMPLE else sample
    return Outlined(Bulk(find_outline(_tokens(_distinct(sample)), settings.parents(True), settings.second_level)))


def place_documents(batch: Batch, outlined: Outlined, statistics: CorpusStatistics) -> Placed:
    texts, outline = batch.texts.get(), _load(outlined.outline)
    topics, cosines = outline.place(_tokens(_openings(texts, statistics)))
    names, ids = pa.array([*_subtopic_ids(outline), None], pa.string()), one_chunk(texts["id"])
    parents, children = (names.take(level % len(names)) for level in topics)
    results = pa.table([pa.repeat(OUTLINE_ID, len(ids)), ids, pa.nulls(len(ids)), parents, children], RESULTS.names)
    members = pa.table({"query": topics.ravel(), "score": cosines.ravel(), "id": pa.chunked_array([ids, ids])})
    return Placed(
        len(texts),
        np.bincount(topics[topics >= 0], minlength=len(outline.labels)).tolist(),
        Bulk(members.filter(topics.ravel() >= 0)),
        output=Output.of({"results": results.cast(RESULTS)}),
    )


def list_outline(results: Sequence[Placed | Outlined]) -> Staged:
    """Gives the tables "subtopics" and "queries". A subtopic's most typical documents come first."""
    (outlined,), parts = of_kind(results, Outlined), of_kind(results, Placed)
    outline = outlined.outline.get()
    sizes, ids = np.array([part.sizes for part in parts], np.int64).sum(axis=0), _subtopic_ids(outline)
    listed = best_hits((part.members.get() for part in parts), LISTED)["id"]
    columns = {
        "query_id": [OUTLINE_ID] * len(ids),
        "subtopic_id": ids,
        "parent_id": [None if parent < 0 else ids[parent] for parent in outline.parents],
        "level": [1 + (parent >= 0) for parent in outline.parents],
        "rank": [int(id_.rpartition(".")[2]) for id_ in ids],
        "label": list(outline.labels),
        "score": list(outline.shares),
        "document_ids": pa.ListArray.from_arrays(np.append(0, sizes.clip(max=LISTED).cumsum()), one_chunk(listed)),
        "size": sizes,
    }
    total = sum(part.rows for part in parts)
    unplaced = total - int(sizes[np.array(outline.parents) < 0].sum())
    summary = pa.table([[OUTLINE_ID], ["All documents"], [total], [unplaced]], schema=QUERY_SUMMARIES)
    counts = {"queries": 1, "queries_without_documents": 0, "unused_resource_rows": 0}
    return Staged(output=Output.of({"subtopics": pa.table(columns).cast(SUBTOPICS), "queries": summary}, counts))


def _subtopic_ids(outline: Outline) -> list[str]:
    ids: list[str] = []
    ranks = Counter[int]()
    for parent in outline.parents:
        ranks[parent] += 1
        ids.append(str(ranks[parent]) if parent < 0 else f"{ids[parent]}.{ranks[parent]}")
    return ids


def _openings(texts: pa.Table, statistics: CorpusStatistics) -> pa.Table:
    languages = settle_languages(texts, statistics.languages)
    long, short = (pc.utf8_slice_codeunits(texts["text"], 0, size) for size in (_OPENING, _OPENING // 3))
    return pa.table(
        {"text": pc.if_else(pc.is_in(languages, pa.array(list(SEGMENTED))), short, long), "language": languages}
    )


def _distinct(sample: pa.Table) -> pa.Table:
    ordered = sample.sort_by([("key", "ascending"), ("language", "ascending")])
    return ordered.take(np.unique(ordered["key"].to_numpy(), return_index=True)[1])


def _tokens(openings: pa.Table) -> Tokens:
    return tokenize(openings["text"], openings["language"].to_pylist())
