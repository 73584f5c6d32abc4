"""Lighter forms of Beam's Create and Reshuffle, whose many inner steps would be most of a small job's time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam


class Only(beam.PTransform):
    """The pipeline's root → one element."""

    def __init__(self, element: Any) -> None:
        super().__init__()
        self.element = element

    def expand(self, root: beam.pvalue.PBegin) -> beam.PCollection:
        return root | beam.Impulse() | beam.Map(_instead, self.element)


class Spread(beam.PTransform):
    """Any element → the tasks that `plan(element, *arguments)` yields, dealt out among the workers."""

    def __init__(self, plan: Callable[..., Iterable[Any]], *arguments: Any) -> None:
        super().__init__(plan.__name__.strip("_").title().replace("_", ""))
        self._plan = beam.FlatMap(_numbered, plan, *arguments)

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        return elements | "Plan" >> self._plan | beam.GroupByKey() | beam.FlatMap(_tasks)


def _instead(impulse: bytes, element: Any) -> Any:
    return element


def _numbered(element: Any, plan: Callable[..., Iterable[Any]], *arguments: Any) -> Iterator[tuple[int, Any]]:
    yield from enumerate(plan(element, *arguments))


def _tasks(numbered: tuple[int, Iterable[Any]]) -> Iterable[Any]:
    return numbered[1]
