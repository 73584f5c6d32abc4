"""Shows each stage of a local run as it goes, and on a terminal a bar with the time left."""

import contextlib
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

# About how long stages take beside each other, by the first word of their names. Any other counts as 1.
_WEIGHTS = {"Reading": 2, "Counting": 4, "Extracting": 4, "Scoring": 2, "Searching": 0.3, "Summarizing": 12}
_BAR = "{percentage:3.0f}% {bar} {elapsed}, about {remaining} left"
_SECONDS_BEFORE_BAR = 2


class ShareDone:
    """Of the whole run. Reading goes by its pieces, and each later stage by the batches of documents."""

    def __init__(self) -> None:
        self._shares: dict[str, float] = {}
        self._tasks = Counter[Any]()
        self._pieces = self._batches = 0

    def add(self, stage: str, event: str, details: dict[str, Any]) -> float:
        element, share = details.get("element"), self._shares.setdefault(stage, 0)
        self._pieces += details.get("pieces", 0)
        if event in ("finished", "resumed") and (hasattr(element, "collection") or _is_documents(element)):
            self._tasks[task := (stage, details["work"])] += 1
            if is_piece := not _is_documents(element):
                self._batches += sum(map(_is_documents, details["results"]))
            share = max(share, self._tasks[task] / max(self._pieces if is_piece else self._batches, 1))
        self._shares[stage] = min(share, 1)
        weights = {name: _WEIGHTS.get(name.split()[0], 1) for name in self._shares}
        return sum(weights[name] * own for name, own in self._shares.items()) / sum(weights.values())


def _is_documents(element: Any) -> bool:
    return getattr(element, "side", None) == "document"


class ProgressLines(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.perf_counter()
        self._seen: list[str] = []
        self._done = ShareDone()
        self._bar: Any = None
        self._has_compiled = False
        self.watching = contextlib.ExitStack()

    def emit(self, record: logging.LogRecord) -> None:
        stage, event = record.__dict__["stage"], record.__dict__["event"]
        share = self._done.add(stage, event, record.__dict__)
        if stage not in self._seen and event in ("started", "resumed"):
            self._start_watching()
            self._seen.append(stage)
            self._print(f"[{time.perf_counter() - self._started:6.1f} s] {stage}{' (resuming)' * (event == 'resumed')}")
        if self._bar is not None:
            self._bar.update(share - self._bar.n)

    def _print(self, line: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        print(line, file=sys.stderr, flush=True)

    def _start_watching(self) -> None:
        """At the first stage, when numba is loaded anyway: usage errors do not wait for it."""
        if not self._seen:
            self.watching.enter_context(_on_compiling(self._announce_compiling))
            if sys.stderr.isatty():
                from tqdm import tqdm

                bar = tqdm(total=1, bar_format=_BAR, delay=_SECONDS_BEFORE_BAR, leave=False, smoothing=0, miniters=0)
                self._bar = self.watching.enter_context(bar)

    def _announce_compiling(self) -> None:
        self.acquire()
        try:
            if not self._has_compiled:
                self._has_compiled = True
                self._print("Compiling for this machine, which can take a minute; later runs skip this")
        finally:
            self.release()


def _on_compiling(announce: Callable[[], None]) -> contextlib.AbstractContextManager[None]:
    """numba sends this event only for a kernel that is not in its cache."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            announce()

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener("numba:compile", Listener())


@contextlib.contextmanager
def progress_shown() -> Iterator[None]:
    logger, lines = logging.getLogger("keymatch.progress"), ProgressLines()
    with lines.watching as afterwards:
        afterwards.callback(logger.setLevel, logger.level)
        afterwards.callback(logger.removeHandler, lines)
        logger.setLevel(logging.DEBUG)
        logger.addHandler(lines)
        yield
