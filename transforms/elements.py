"""A user's own PCollections → a Corpus."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
import pyarrow as pa

from keymatch.algorithms.stages.corpus import READING, Batch
from keymatch.formats.batches import batches_of
from keymatch.formats.columns import Wanted, choose_all, wanted_in
from keymatch.formats.in_memory import as_records, cells_of, with_index_as_json
from keymatch.formats.records import (
    BATCH_BYTES,
    UnreadableError,
    check_language,
)
from keymatch.schemas.errors import InputError, UsageError
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.options import settings_of
from keymatch.schemas.settings.reading import Collection, ReadSettings, read_together
from keymatch.storage.workspace import Workspace
from keymatch.transforms.corpus import corpus_of
from keymatch.transforms.steps import Step


class ToCorpus(beam.PTransform):
    """A bounded PCollection of documents, or {"documents": ..., "abstracts": ...} → a Corpus.

    An element is a dict, a `beam.Row`, a named tuple or an Arrow table, with the columns that a file would have.
    `group_by` names the column within whose values `Match` and `Audit` pair, and `keep` those that they pass through.
    """

    def __init__(
        self,
        workspace: Workspace,
        settings: ReadSettings | None = None,
        group_by: str | None = None,
        keep: str | Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.workspace, self.settings, self.group_by = workspace, settings or ReadSettings(), group_by
        self.keep = settings_of(KeepSettings, {"keep": keep})
        check_language(self.settings.language)

    def expand(self, inputs: Any) -> Any:
        sides = inputs if isinstance(inputs, Mapping) else {"documents": inputs}
        if set(sides) - {"abstracts"} != {"documents"}:
            raise UsageError(f'ToCorpus takes "documents", and may take "abstracts"; it was given {", ".join(sides)}')
        collections = []
        for name, elements in sides.items():
            _check_is_whole(name, elements)
            location = "<documents>" if elements is sides["documents"] else f"<{name}>"
            kept = self.keep.columns_of(name[:-1])
            collection = Collection(name[:-1], location, self.group_by, ("query_id", "rank"), kept_columns=kept)
            collections.append(self.settings.applied_to(collection))
        collections = read_together(collections)
        batches = [
            elements | name.title() >> _ReadElements(collection, self.settings, self.workspace)
            for (name, elements), collection in zip(sides.items(), collections, strict=True)
        ]
        return corpus_of(batches | beam.Flatten(), collections, self.settings, self.workspace)


def _check_is_whole(name: str, elements: beam.PCollection) -> None:
    """Frequencies and the matching are those of a whole collection."""
    if not elements.is_bounded:
        raise UsageError(f"ToCorpus needs all {name} at once, and these are unbounded; for new arrivals, use ingest")
    windowing = elements.windowing
    if windowing.windowfn != beam.window.GlobalWindows() or windowing.triggerfn != beam.trigger.DefaultTrigger():
        raise UsageError(
            f"ToCorpus needs all {name} at once, and these are windowed or have a trigger; "
            "put beam.WindowInto(beam.window.GlobalWindows()) before it"
        )


class _ReadElements(beam.PTransform):
    def __init__(self, collection: Collection, settings: ReadSettings, workspace: Workspace) -> None:
        super().__init__()
        self.collection = collection
        self.read = Step(READING, _read_tables, workspace, collection, settings)

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        groups = elements | beam.BatchElements(BATCH_BYTES, BATCH_BYTES, element_size_fn=_size)
        # The job needs a batch even if there is no element.
        groups = (groups, elements.pipeline | beam.Create([[]])) | beam.Flatten()
        return groups | beam.Map(_as_tables, self.collection) | self.read


def _record(element: Any) -> Any:
    if isinstance(element, Mapping | pa.Table | pa.RecordBatch):
        return element
    if not hasattr(element, "_asdict"):
        raise InputError(f"ToCorpus takes dicts, rows, named tuples or Arrow tables, not {type(element).__name__}")
    return element._asdict()


def _size(element: Any) -> int:
    record = _record(element)
    return 1 + (sum(len(str(value)) for value in record.values()) if isinstance(record, Mapping) else record.nbytes)


def _as_tables(elements: list[Any], collection: Collection) -> tuple[pa.Table, ...]:
    wanted, tables = wanted_in(collection), list[pa.Table]()
    keys: Any
    for keys, run in itertools.groupby(map(_record, elements), lambda one: isinstance(one, Mapping) and tuple(one)):
        found = list(run)
        if keys is False:
            tables += map(pa.table, found)
        else:
            columns = {
                str(key): cells_of(with_index_as_json(str(key), [record[key] for record in found]))
                for key in keys or ()
            }
            tables.append(pa.table(columns or {"": pa.nulls(len(found))}))
    return tuple(as_records(table, *_places(table, wanted), collection.location, is_ordered=False) for table in tables)


def _places(table: pa.Table, wanted: Sequence[Wanted]) -> tuple[dict[str, int], str | None]:
    """Records that lack a column are rejects."""
    try:
        return choose_all(wanted, table.column_names), None
    except UnreadableError as error:
        return choose_all([dataclasses.replace(wanted[0], is_required=False)], table.column_names), str(error)


def _read_tables(tables: Sequence[pa.Table], collection: Collection, settings: ReadSettings) -> Iterator[Batch]:
    return batches_of(tables, collection, settings, BATCH_BYTES, marks=True)
