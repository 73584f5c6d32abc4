"""What stages give each other: small dataclasses, whose large values stay behind in files."""

import functools
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import pyarrow as pa

Value = TypeVar("Value")


class Source(Protocol):
    def load(self) -> Any: ...


class Bulk(Generic[Value]):
    """A large value. Once a pipeline has stored it, only its `source` travels on.

    A message is one of many pieces that two stages exchange. A small one travels whole, which spares a file operation.
    """

    def __init__(self, value: Value | None, is_message: bool = False, source: Source | None = None) -> None:
        self._value, self.is_message, self.source, self._is_held = value, is_message, source, False

    def get(self) -> Value:
        value = self._value
        if value is None:
            assert self.source
            value = self.source.load()
            self._value = value if self._is_held else None
        return value

    def hold(self) -> None:
        """Keeps the value in memory once it is loaded, for the stages that a runner has fused."""
        self._is_held = True

    def release(self) -> None:
        self._value, self._is_held = None, False

    def __reduce__(self) -> tuple[Any, ...]:
        return Bulk, (None if self.source else self._value, self.is_message, self.source)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Bulk) and self.source is not None and self.source == other.source)

    def __hash__(self) -> int:
        return hash(self.source)


@dataclass(frozen=True)
class Output:
    """A stage's share of the job's result."""

    tables: Mapping[str, Bulk[pa.Table]] = field(default_factory=dict)  # parts of the output tables
    counts: Mapping[str, int] = field(default_factory=dict)  # added up in `run.json` and in Beam's counters
    facts: Mapping[str, Any] = field(default_factory=dict)  # for `run.json`
    times: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # of each stage that led here

    @classmethod
    def of(cls, tables: Mapping[str, pa.Table], counts: Mapping[str, int] | None = None, **facts: Any) -> "Output":
        return cls({name: Bulk(table) for name, table in tables.items()}, counts or {}, facts)


@dataclass(frozen=True)
class Staged:
    """The result of a stage, and the element of every PCollection."""

    output: Output = field(default_factory=Output, kw_only=True, compare=False, repr=False)


def of_kind(results: Iterable[Any], kind: type[Value]) -> list[Value]:
    return [result for result in results if isinstance(result, kind)]


def merge_times(results: Iterable[Staged]) -> dict[str, tuple[float, float]]:
    merged: dict[str, tuple[float, float]] = {}
    for result in results:
        for stage, (start, end) in result.output.times.items():
            first, last = merged.get(stage, (start, end))
            merged[stage] = min(first, start), max(last, end)
    return merged


class PerProcess(Generic[Value]):
    """Decorates a loader of something large, so that a worker's threads share its latest result, and no other."""

    _all: ClassVar[list["PerProcess[Any]"]] = []

    def __init__(self, load: Callable[..., Value]) -> None:
        functools.update_wrapper(self, load)
        self._load, self._lock = load, threading.Lock()
        self._latest: list[tuple[Any, Value]] = []
        self._all.append(self)

    def __call__(self, *arguments: Any) -> Value:
        with self._lock:
            if not self._latest or self._latest[0][0] != arguments:
                self._latest.clear()
                self._latest.append((arguments, self._load(*arguments)))
            return self._latest[0][1]

    @classmethod
    def release(cls) -> None:
        for loader in cls._all:
            with loader._lock:
                loader._latest.clear()
