"""Threads for work that releases the GIL."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Beam's workers may each call `in_threads`, and more threads than this would only queue for the GIL.
_MOST_THREADS = 8
_SHORTEST_ARRAYS = 20_000  # that are worth a thread


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[Item], Outcome], items: Sequence[Item], size: float = math.inf) -> list[Outcome]:
    """`size` is the length of the work's arrays. No thread outlives the call, so the process can still be forked."""
    if len(items) < 2 or size < _SHORTEST_ARRAYS:
        return list(map(work, items))
    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as threads:
        return list(threads.map(work, items))


class lazy(Generic[Outcome]):
    """As `functools.cached_property`, which in Python 3.11 lets only one thread at a time compute any instance's."""

    def __init__(self, compute: Callable[[Any], Outcome]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type) -> Outcome:
        vars(instance)[self._compute.__name__] = value = self._compute(instance)
        return value
