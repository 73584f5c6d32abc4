"""Collections → batches of texts, and their statistics."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam

from keymatch.algorithms.stages.corpus import READING, Batch
from keymatch.formats.batches import read_batches
from keymatch.formats.checks import check_corpus
from keymatch.formats.records import check_language
from keymatch.formats.sources import Split, plan_splits
from keymatch.schemas.settings.reading import Collection, ReadSettings, read_together
from keymatch.storage import files
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import CombineStep, Step, report_progress


class Corpus(NamedTuple):
    batches: beam.PCollection  # of Batch
    statistics: beam.PCollection  # one CorpusStatistics

    def side(self, side: str, label: str = "") -> beam.PCollection:
        return self.batches | f"{label}Only{side.title()}" >> beam.Filter(_is_on_side, side)


def _is_on_side(batch: Batch, side: str) -> bool:
    return batch.side == side and batch.rows > 0


class ReadBatches(beam.PTransform):
    """The pipeline's root → Batch. With `marks`, texts are segmented once for all later stages."""

    def __init__(
        self, collections: Sequence[Collection], settings: ReadSettings, workspace: Workspace, marks: bool = True
    ) -> None:
        super().__init__()
        check_language(settings.language)
        self.collections = [settings.applied_to(_located(one)) for one in collections]
        self.settings, self.workspace, self.marks = settings, workspace, marks

    def expand(self, root: beam.pvalue.PBegin) -> Any:
        splits = root | beam.Create([self.collections]) | beam.FlatMap(_plan_all) | beam.Reshuffle()
        return splits | Step(READING, read_batches, self.workspace, self.settings, self.marks)


class ReadCorpus(ReadBatches):
    """The pipeline's root → a Corpus."""

    def __init__(
        self, collections: Sequence[Collection], settings: ReadSettings, workspace: Workspace, marks: bool = True
    ) -> None:
        super().__init__(read_together(list(map(_located, collections))), settings, workspace, marks)

    def expand(self, root: beam.pvalue.PBegin) -> Any:  # Beam warns about the annotation Corpus.
        return corpus_of(super().expand(root), self.collections, self.settings, self.workspace)


def corpus_of(
    batches: beam.PCollection, collections: Sequence[Collection], settings: ReadSettings, workspace: Workspace
) -> Corpus:
    return Corpus(batches, batches | CombineStep(READING, check_corpus, workspace, tuple(collections), settings))


def _located(collection: Collection) -> Collection:
    return dataclasses.replace(collection, location=files.absolute(collection.location))


def _plan_all(collections: Sequence[Collection]) -> Iterator[Split]:
    splits = [split for collection in collections for split in plan_splits(collection)]
    report_progress(READING, "split", pieces=len(splits))
    yield from splits
