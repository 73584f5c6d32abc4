"""The ways in which a stage runs on Beam. It stores its results, and is skipped if they are there already.

So a retried bundle writes the same files, and a job that is started again picks up what was finished.
"""

import dataclasses
import logging
import time
import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.transforms import window

from keymatch.algorithms.stages.datasets import results_in
from keymatch.algorithms.stages.results import Staged, merge_times
from keymatch.storage.encoding import bulks_in, digest
from keymatch.storage.staging import code_digest, store_results, stored_results
from keymatch.storage.workspace import Workspace

PROGRESS = logging.getLogger("keymatch.progress")
_ROWS_BEFORE_ADDING = 2_000_000
_KEEPING_TIMES = beam.Windowing(window.GlobalWindows(), timestamp_combiner=window.TimestampCombiner.OUTPUT_AT_EARLIEST)


def report_progress(stage: str, event: str, **details: Any) -> None:
    """A stage is "planned"; its input is "split" into `pieces`; a task is "started", "finished" or "resumed"."""
    PROGRESS.debug("%s: %s", stage, event, extra={"stage": stage, "event": event, **details})


class Step(beam.PTransform):
    """Any element → the results of `work(element, *arguments)`. Arguments may be side inputs.

    `stage` is the name that progress and `run.json` show; several steps may share one. Several PCollections may
    come in as one.
    """

    def __init__(self, stage: str, work: Callable[..., Any], workspace: Workspace, *arguments: Any) -> None:
        super().__init__(f"{stage}: {_label(work)}")
        self.task, self.arguments, self.kind = _Task(stage, work, workspace), arguments, _kind_of_results(work)
        report_progress(stage, "planned")

    def expand(self, elements: Any) -> beam.PCollection:
        return _flattened(elements) | "Run" >> beam.FlatMap(_run, self.task, *self.arguments).with_output_types(
            self.kind
        )


class GroupStep(Step):
    """Results that have a `key` → the results of `work(those with one key, *arguments)`."""

    def expand(self, elements: Any) -> beam.PCollection:
        groups = _flattened(elements) | beam.Map(_by_key).with_output_types(tuple[str, Staged]) | beam.GroupByKey()
        return groups | "Run" >> beam.FlatMap(_run_group, self.task, *self.arguments).with_output_types(self.kind)


class CombineStep(Step):
    """At least one result → the one of `work(all of them, *arguments)`, which are no side inputs.

    The combine gathers references to files, as one element could not hold their content.
    """

    def expand(self, elements: Any) -> beam.PCollection:
        combine = beam.CombineGlobally(Gather(_run_once, self.task, *self.arguments)).without_defaults()
        return _flattened(elements) | "Combine" >> combine.with_output_types(self.kind)


class AddPerKey(Step):
    """Any element → for each `key` among the blocks that `work(element, *arguments)` yields, what `add` makes of them.

    The blocks travel in the shuffle, and are not stored.
    """

    def __init__(self, add: Callable[[list[Any]], Any], *step: Any) -> None:
        super().__init__(*step)
        self.add = add

    def expand(self, elements: Any) -> beam.PCollection:
        blocks = beam.FlatMap(_blocks, self.task, *self.arguments).with_output_types(tuple[str, self.kind])  # type: ignore[name-defined]
        return _flattened(elements) | "Blocks" >> blocks | "Add" >> beam.CombinePerKey(_Add(self.add)) | beam.Values()


class Select(beam.PTransform):
    """Results → those of the kind that a type guard accepts."""

    def __init__(self, is_kept: Callable[[Any], bool]) -> None:
        super().__init__(_label(is_kept))
        self.is_kept = is_kept

    def expand(self, elements: Any) -> beam.PCollection:
        return _flattened(elements) | beam.Filter(self.is_kept).with_output_types(_kind_of_results(self.is_kept))


class Gather(beam.CombineFn):
    """Gives `finish(all elements, *arguments)`."""

    def __init__(self, finish: Callable[..., Any], *arguments: Any) -> None:
        self._finish, self._arguments = finish, arguments

    def create_accumulator(self) -> list[Any]:
        return []

    def add_input(self, accumulator: list[Any], element: Any) -> list[Any]:
        accumulator.append(element)
        return accumulator

    def merge_accumulators(self, accumulators: Iterable[list[Any]]) -> list[Any]:
        return [element for accumulator in accumulators for element in accumulator]

    def extract_output(self, accumulator: list[Any]) -> Any:
        return self._finish(accumulator, *self._arguments)


class _Add(Gather):
    """Adds blocks up once they have doubled, so that each row is handled a few times at most."""

    def add_input(self, accumulator: list[Any], element: Any) -> list[Any]:
        accumulator.append(element)
        is_due = sum(map(len, accumulator[1:])) > max(len(accumulator[0]), _ROWS_BEFORE_ADDING)
        return self.compact(accumulator) if is_due else accumulator

    def compact(self, accumulator: list[Any]) -> list[Any]:
        return [self.extract_output(accumulator)] if len(accumulator) > 1 else accumulator

    def extract_output(self, accumulator: list[Any]) -> Any:
        return _with_times(self._finish(accumulator), merge_times(accumulator))


def _flattened(elements: Any) -> beam.PCollection:
    if not isinstance(elements, beam.PCollection):
        elements = elements[0] if len(elements) == 1 else elements | beam.Flatten()
    # By default a group's result has the time of its window's end. Prism takes a side input for complete once its
    # producer has reached the time of the main input, and so would run a step with an empty one.
    return elements | beam.WindowInto(_KEEPING_TIMES) if elements.windowing.is_default() else elements


@dataclasses.dataclass(frozen=True)
class _Task:
    stage: str
    work: Callable[..., Any]
    workspace: Workspace

    def report(self, event: str, element: Any = None, results: Sequence[Staged] = ()) -> None:
        report_progress(self.stage, event, work=self.work, element=element, results=results)

    def times(self, started: float, inputs: Iterable[Any]) -> dict[str, tuple[float, float]]:
        results = [one for value in inputs for one in (value if isinstance(value, list) else [value])]
        own = _with_times(Staged(), {self.stage: (started, time.time())})
        return merge_times([own, *(result for result in results if isinstance(result, Staged))])


def _run(element: Any, task: _Task, *arguments: Any) -> Iterator[Staged]:
    started = time.time()
    # Runners gather elements in any order.
    inputs = [sorted(value, key=digest) if isinstance(value, list) else value for value in (element, *arguments)]
    name = digest(code_digest(), task.work.__module__, task.work.__name__, inputs)
    held = [] if isinstance(element, list) else list(bulks_in(element))
    for bulk in held:
        bulk.hold()
    if (results := stored_results(task.workspace, name)) is not None:
        task.report("resumed", element, results)
    else:
        task.report("started")
        results = store_results(task.workspace, name, results_in(task.work(*inputs)))
        task.report("finished", element, results)
    times = task.times(started, inputs)
    for result in results:
        for counter, count in result.output.counts.items():
            beam.metrics.Metrics.counter("keymatch", counter).inc(count)
        yield _with_times(result, times)
    for bulk in (*held, *bulks_in(results)):
        bulk.release()


def _run_group(group: tuple[str, Iterable[Staged]], task: _Task, *arguments: Any) -> Iterator[Staged]:
    return _run(list(group[1]), task, *arguments)


def _run_once(elements: list[Staged], task: _Task, *arguments: Any) -> Staged:
    (result,) = _run(elements, task, *arguments)
    return result


def _blocks(element: Any, task: _Task, *arguments: Any) -> Iterator[tuple[str, Staged]]:
    started = time.time()
    task.report("started")
    blocks = list(task.work(element, *arguments))
    task.report("finished", element)
    times = task.times(started, [element, *arguments])
    return ((block.key, _with_times(block, times)) for block in blocks)


def _by_key(result: Any) -> tuple[str, Staged]:
    return result.key, result


def _with_times(result: Staged, times: dict[str, tuple[float, float]]) -> Any:
    return dataclasses.replace(result, output=dataclasses.replace(result.output, times=times))


def _label(work: Callable[..., Any]) -> str:
    return work.__name__.title().replace("_", "")


def _kind_of_results(work: Callable[..., Any]) -> Any:
    returned = typing.get_type_hints(work).get("return", Staged)
    return typing.get_args(returned)[0] if typing.get_origin(returned) in (Iterator, typing.TypeGuard) else returned
