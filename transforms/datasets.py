"""PCollections of stages' results, as the Dataset that `match`'s order of stages is written for."""

from collections.abc import Callable
from typing import Any

import apache_beam as beam

from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import AddPerKey, CombineStep, GroupStep, Select, Step


class OnBeam:
    """The union of `collections`. Each step flattens its own input, since Beam's local runner stalls on a chain of
    Flattens."""

    def __init__(self, workspace: Workspace, *collections: beam.PCollection) -> None:
        self.workspace, self.collections = workspace, collections

    def map(self, stage: str, work: Callable[..., Any], *arguments: Any, **named: Any) -> "OnBeam":
        return self._apply(Step(stage, work, self.workspace, *arguments, **named))

    def group(self, stage: str, work: Callable[..., Any], *arguments: Any, **named: Any) -> "OnBeam":
        return self._apply(GroupStep(stage, work, self.workspace, *arguments, **named))

    def combine_per_key(
        self, stage: str, add: Callable[..., Any], work: Callable[..., Any], *arguments: Any, **named: Any
    ) -> "OnBeam":
        return self._apply(AddPerKey(add, stage, work, self.workspace, *arguments, **named))

    def combine_globally(self, stage: str, work: Callable[..., Any], *arguments: Any, **named: Any) -> "OnBeam":
        return self._apply(CombineStep(stage, work, self.workspace, *arguments, **named))

    def filter(self, is_kept: Callable[[Any], bool]) -> "OnBeam":
        return self._apply(Select(is_kept))

    def union(self, *others: Any) -> "OnBeam":
        return OnBeam(self.workspace, *(one for dataset in (self, *others) for one in dataset.collections))

    def single(self) -> Any:
        return beam.pvalue.AsSingleton(*self.collections)

    def _apply(self, transform: beam.PTransform) -> "OnBeam":
        return OnBeam(self.workspace, self.collections | transform)


def collections_of(*datasets: Any) -> list[beam.PCollection]:
    return [one for dataset in datasets for one in dataset.collections]
