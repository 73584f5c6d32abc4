"""The one way in which work is done: a step stores its results, and is skipped if they are there already.

A result's name is a digest of all that it was computed from. So a retried bundle writes the same files, and a job
that is started again picks up what was finished.
"""

import dataclasses
import functools
import json
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, Generic, TypeVar

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems

from keymatch.storage import files
from keymatch.storage.staging import Result, Staged, Workspace, code_digest, digest, merge_times

# Each record carries `stage` and `event` ("started", "finished" or "resumed").
PROGRESS = logging.getLogger("keymatch.progress")

Loaded = TypeVar("Loaded")


class Step(beam.PTransform):
    """Any element → the Staged results of `work(element, **arguments)`, which returns a Result or yields several.

    Arguments may be side inputs. The `repr` of the element and of each argument must say all that the work depends
    on. `stage` is the name that progress and `run.json` show; several steps may share one.
    """

    def __init__(
        self, stage: str, work: Callable[..., Result | Iterable[Result]], workspace: Workspace, **arguments: Any
    ) -> None:
        super().__init__(work.__name__.strip("_").title().replace("_", ""))
        self._run = beam.FlatMap(_run, stage, work, workspace, **arguments).with_output_types(Staged)

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        return elements | "Run" >> self._run


def _run(
    element: Any, stage: str, work: Callable[..., Any], workspace: Workspace, **arguments: Any
) -> Iterator[Staged]:
    started = time.time()
    element, arguments = _in_order(element), {name: _in_order(value) for name, value in arguments.items()}
    name = digest(code_digest(), work.__module__, work.__name__, element, sorted(arguments.items()))
    receipt = FileSystems.join(workspace.scratch, f"{name}.json")
    if FileSystems.exists(receipt):
        results = [Staged(workspace, **fields) for fields in json.loads(files.read_bytes(receipt))]
        _report(stage, "resumed")
    else:
        _report(stage, "started")
        computed = work(element, **arguments)
        results = [
            Staged.store(workspace, digest(name, number), result)
            for number, result in enumerate([computed] if isinstance(computed, Result) else computed)
        ]
        kept = [{key: getattr(result, key) for key in ("name", "outputs", "facts", "counts")} for result in results]
        with workspace.create(receipt) as file:
            file.write(json.dumps(kept).encode())
        _report(stage, "finished")
    earlier = [source.times for source in _staged_in([element, *arguments.values()])]
    times = merge_times([*earlier, {stage: (started, time.time())}])
    for result in results:
        for counter, count in result.counts.items():
            beam.metrics.Metrics.counter("keymatch", counter).inc(count)
        yield dataclasses.replace(result, times=times)


def _report(stage: str, event: str) -> None:
    PROGRESS.debug("%s: %s", stage, event, extra={"stage": stage, "event": event})


def _in_order(value: Any) -> Any:
    """Runners gather elements in any order."""
    return sorted(value, key=repr) if isinstance(value, list) else value


def _staged_in(value: Any) -> Iterator[Staged]:
    if isinstance(value, Staged):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _staged_in(item)


class PerProcess(Generic[Loaded]):
    """Decorates a loader of a large side input, so that a worker's threads share its latest result."""

    _all: ClassVar[list["PerProcess[Any]"]] = []

    def __init__(self, load: Callable[..., Loaded]) -> None:
        functools.update_wrapper(self, load)
        self._load, self._lock = load, threading.Lock()
        self._latest: dict[str, Loaded] = {}
        self._all.append(self)

    def __call__(self, *arguments: Any) -> Loaded:
        key = repr(arguments)
        with self._lock:
            if key not in self._latest:
                self._latest.clear()
                self._latest[key] = self._load(*arguments)
            return self._latest[key]

    @classmethod
    def release(cls) -> None:
        """Frees the memory once a job is done."""
        for loader in cls._all:
            with loader._lock:
                loader._latest.clear()
