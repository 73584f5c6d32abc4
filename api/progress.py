"""Shows each stage of a local run as it goes."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any


class ProgressLines(logging.Handler):
    """One line per stage; on a terminal, the line also counts the stage's finished tasks."""

    def __init__(self) -> None:
        super().__init__()
        self._started = time.perf_counter()
        self._seen: list[str] = []
        self._tasks = 0
        self._line = ""
        self._has_compiled = False
        self.watching = contextlib.ExitStack()

    def emit(self, record: logging.LogRecord) -> None:
        stage, event = record.__dict__["stage"], record.__dict__["event"]
        if stage not in self._seen:
            self._start_watching()
            self.end_line()
            self._seen.append(stage)
            self._tasks = 0
            resumed = " (resuming)" if event == "resumed" else ""
            self._line = f"[{time.perf_counter() - self._started:6.1f} s] {stage}{resumed}"
            print(self._line, end="" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)
        if event != "started" and sys.stderr.isatty():
            self._tasks += 1
            print(f"\r{self._line}: {self._tasks} done", end="", file=sys.stderr, flush=True)

    def _start_watching(self) -> None:
        """At the first stage, when numba is loaded anyway: usage errors do not wait for it."""
        if not self._seen:
            self.watching.enter_context(_on_compiling(self._announce_compiling))

    def _announce_compiling(self) -> None:
        self.acquire()
        try:
            if not self._has_compiled:
                self._has_compiled, line = True, self._line
                self.end_line()
                print("Compiling for this machine, some 15 seconds; later runs skip this", file=sys.stderr)
                self._line = line
        finally:
            self.release()

    def end_line(self) -> None:
        if self._line and sys.stderr.isatty():
            print(file=sys.stderr)
        self._line = ""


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
        afterwards.callback(lines.end_line)
        afterwards.callback(logger.setLevel, logger.level)
        afterwards.callback(logger.removeHandler, lines)
        logger.setLevel(logging.DEBUG)
        logger.addHandler(lines)
        yield
