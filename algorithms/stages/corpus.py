"""Texts as they have been read: the input of every job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Utf8, one_chunk
from keymatch.algorithms.stages.results import Bulk, Output, Staged
from keymatch.algorithms.text.boilerplate import BOILERPLATE, find_boilerplate
from keymatch.algorithms.text.languages import settle_languages
from keymatch.algorithms.text.repeats import repeated_passages, sample_passages
from keymatch.algorithms.text.segmenting import SEGMENTERS, mark_words
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.schemas.settings.reading import Collection
from keymatch.schemas.tables.corpus import REJECTS

READING = "Reading"


@dataclass(frozen=True)
class Batch(Staged):
    """Some MB of one side's texts. It may have no rows."""

    name: str
    side: str
    texts: Bulk[pa.Table]  # TEXTS
    catalog: Bulk[pa.Table]  # the same without the texts
    rejects: Bulk[pa.Table] | None
    rows: int
    size: int  # bytes of text
    checksums: Mapping[str, int] = field(default_factory=dict)  # of its "files", "texts" and "fields"
    marks: Bulk[pa.Array] | None = None  # from `mark_words`, which is too slow to repeat in each stage
    is_counted: bool = True  # false for texts that stored frequencies already count
    sample: Bulk[pa.Table] | None = None  # from `sample_of`

    @classmethod
    def of(cls, side: str, texts: pa.Table, rejects: pa.Table | None = None, **others: Any) -> "Batch":
        rejects = REJECTS.empty_table() if rejects is None else rejects
        others.setdefault("name", repr([side, *texts[:1].select(["source", "position", "id"]).to_pylist()]))
        return cls(
            side=side,
            texts=Bulk(texts),
            catalog=Bulk(texts.drop_columns("text")),
            rejects=Bulk(rejects) if len(rejects) else None,
            rows=len(texts),
            size=pc.sum(pc.binary_length(texts["text"]), min_count=0).as_py(),
            output=Output.of({"rejects": rejects}, {f"{side}_records": len(texts), f"{side}_rejects": len(rejects)}),
            **others,
        )


@dataclass(frozen=True)
class CorpusStatistics(Staged):
    languages: Sequence[str]  # from `corpus_languages`
    rows: Mapping[str, int]  # by side
    sizes: Mapping[str, int]
    repeated: tuple[int, ...] | None = field(default=None, kw_only=True)  # from `repeated_in`


@dataclass(frozen=True)
class SideTable(Staged):
    """A small input, such as the pinned pairs or a word list."""

    name: str
    location: str
    rows: Bulk[pa.Table]

    def words(self) -> list[str]:
        return self.rows.get()["word"].to_pylist()


def rejects_of(batches: Iterable[Batch]) -> pa.Table:
    return pa.concat_tables([REJECTS.empty_table(), *(batch.rejects.get() for batch in batches if batch.rejects)])


def marks_of(texts: pa.Table) -> Bulk[pa.Array] | None:
    languages = texts["language"].to_pylist()
    return None if SEGMENTERS.keys().isdisjoint(languages) else Bulk(mark_words(texts["text"], languages))


def sample_of(texts: pa.Table, collection: Collection) -> Bulk[pa.Table] | None:
    """None for a job that links records, to which boilerplate is evidence like any other text."""
    return Bulk(sample_passages(texts["text"])) if collection.needs_text else None


def repeated_in(batches: Iterable[Batch]) -> tuple[int, ...] | None:
    samples = [batch.sample for batch in batches if batch.sample]
    return repeated_passages(sample.get() for sample in samples) if samples else None


def settled_texts(batch: Batch, statistics: CorpusStatistics) -> pa.Table:
    """A batch's records, ready for `tokens_in`. A text too short to tell takes one of the corpus's languages."""
    texts = batch.texts.get()
    languages = settle_languages(texts, statistics.languages)
    marks = batch.marks.get() if batch.marks else pa.nulls(len(texts), pa.large_binary())
    is_unmarked = pc.is_in(languages, pa.array(SEGMENTERS.keys()))
    if batch.marks:
        is_unmarked = pc.and_(is_unmarked, one_chunk(texts["language"]).is_null())
    if is_unmarked.true_count:
        late = mark_words(texts["text"].filter(is_unmarked), languages.filter(is_unmarked).to_pylist())
        marks = pc.replace_with_mask(marks, is_unmarked, late)
    boilerplate = pa.nulls(len(texts), BOILERPLATE)
    if statistics.repeated is not None:
        utf8 = Utf8.of(texts["text"])
        boilerplate = find_boilerplate(utf8, languages.to_pylist(), statistics.repeated).column(utf8.offsets)
    texts = texts.set_column(texts.column_names.index("language"), "language", languages)
    return texts.append_column("marks", marks).append_column("boilerplate", boilerplate)


def tokens_in(texts: pa.Table) -> Tokens:
    boilerplate = None if texts["boilerplate"].null_count else texts["boilerplate"]
    return tokenize(texts["text"], texts["language"].to_pylist(), texts["marks"], boilerplate)
