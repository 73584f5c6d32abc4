"""Collections → staged batches of texts, and a census of them."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.text.languages import FALLBACK, detect_languages, language_code
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.schemas.errors import InputError, UsageError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.schemas.tables.corpus import REJECTS, TEXTS
from keymatch.transforms import files
from keymatch.transforms.reading.sources import BATCH_BYTES, Split, plan_splits, read_split
from keymatch.transforms.staging import Result, Staged, Workspace, read_all
from keymatch.transforms.steps import Step

_STAGE = "Reading"


class Corpus(NamedTuple):
    # Each has the table "texts", the output "rejects", and the facts "side", "rows" and "bytes".
    batches: beam.PCollection
    # One element, with the facts "language" (the commonest), and "rows" and "bytes" by side.
    census: beam.PCollection

    def side(self, side: str, label: str = "") -> beam.PCollection:
        return self.batches | f"{label}Only{side.title()}" >> beam.Filter(_is_on_side, side)


def _is_on_side(batch: Staged, side: str) -> bool:
    return batch.facts["side"] == side and batch.facts["rows"] > 0


class ReadCorpus(beam.PTransform):
    """The pipeline's root → a Corpus."""

    def __init__(self, collections: Sequence[Collection], settings: ReadSettings, workspace: Workspace) -> None:
        super().__init__()
        if settings.language and not language_code(settings.language):
            raise UsageError(f"--language {settings.language} is not a supported language")
        self.collections = [dataclasses.replace(one, location=files.absolute(one.location)) for one in collections]
        self.settings, self.workspace = settings, workspace

    def expand(self, root: beam.pvalue.PBegin) -> Any:  # Beam warns about the annotation Corpus.
        batches = (
            root
            | beam.Create(self.collections, reshuffle=False)
            | beam.FlatMap(plan_splits)
            | beam.Reshuffle()
            | Step(_STAGE, _read_batches, self.workspace, settings=self.settings)
        )
        sides = tuple((collection.side, collection.unique_within) for collection in self.collections)
        take_census = Step(_STAGE, _take_census, self.workspace, batches=beam.pvalue.AsList(batches))
        return Corpus(batches, root | "Sides" >> beam.Create([sides]) | take_census)


def load_batch(batch: Staged, census: Staged) -> tuple[pa.Table, Tokens]:
    """A batch's records and their tokens. A text too short to tell takes the corpus's language."""
    texts = batch.read("texts")
    return texts, tokenize(texts["text"], texts["language"].fill_null(census.facts["language"]).to_pylist())


def _read_batches(split: Split, settings: ReadSettings) -> Iterator[Result]:
    table, side = read_split(split), split.collection.side
    for name in filter(None, ("id", "text", split.collection.group_column)):
        if name not in table.column_names:
            raise InputError(f"{split.path} has no column {name!r}; it has {', '.join(table.column_names)}")
    rows = max(1, len(table) * BATCH_BYTES * 3 // 2 // max(table.nbytes, 1))
    for start in range(0, len(table), rows):
        part = table[start : start + rows]
        text = part["text"].cast(pa.string()).fill_null("")
        given = [settings.language] * len(part)
        if not settings.language and "lang" in part.column_names:
            given = part["lang"].to_pylist()
        languages = [language_code(name) if name else None for name in given]
        if None in languages:
            languages = [known or found for known, found in zip(languages, detect_languages(text), strict=True)]
        group = split.collection.group_column
        texts = pa.table(
            {
                "id": part["id"].cast(pa.string()),
                "text": text,
                "language": languages,
                "group": part[group].cast(pa.string()) if group else pa.nulls(len(part)),
                "source": pa.repeat(split.path, len(part)),
                "position": split.first_row + start + 1 + np.arange(len(part)),
            },
            TEXTS,
        )
        for name in split.collection.extra_columns:
            values = part[name] if name in part.column_names else pa.nulls(len(part))
            texts = texts.append_column(name, values.cast(pa.string()))
        yield Result(
            tables={"texts": texts, "catalog": texts.drop_columns("text")},
            outputs={"rejects": REJECTS.empty_table()},
            facts={"side": side, "rows": len(texts), "bytes": text.nbytes},
            counts={f"{side}_records": len(texts)},
        )


def _take_census(sides: tuple[tuple[str, str | None], ...], batches: list[Staged]) -> Result:
    languages = Counter[str]()
    rows, sizes = {}, {}
    for side, within in sides:
        own = [batch for batch in batches if _is_on_side(batch, side)]
        if not own:
            raise InputError(f"no {side}s: the input has no records")
        catalog = read_all(own, "catalog")
        key = ["id", within] if within else ["id"]
        repeats = catalog.group_by(key).aggregate([([], "count_all")]).filter(pc.field("count_all") > 1)
        if len(repeats):
            raise InputError(f"the {side} id {pc.min(repeats['id']).as_py()!r} occurs more than once")
        languages.update(catalog["language"].drop_null().to_pylist())
        rows[side], sizes[side] = len(catalog), sum(batch.facts["bytes"] for batch in own)
    language = min(languages, key=lambda code: (-languages[code], code), default=FALLBACK)
    return Result(facts={"language": language, "rows": rows, "bytes": sizes, "run": {"language": language}})
