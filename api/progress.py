"""Shows each stage of a local run as it goes."""

import logging
import sys
import time


class ProgressLines(logging.Handler):
    """One line per stage; on a terminal, the line also counts the stage's finished tasks."""

    def __init__(self) -> None:
        super().__init__()
        self._started = time.perf_counter()
        self._seen: list[str] = []
        self._tasks = 0
        self._line = ""

    def emit(self, record: logging.LogRecord) -> None:
        stage, event = record.__dict__["stage"], record.__dict__["event"]
        if stage not in self._seen:
            self.end_line()
            self._seen.append(stage)
            self._tasks = 0
            resumed = " (resuming)" if event == "resumed" else ""
            self._line = f"[{time.perf_counter() - self._started:6.1f} s] {stage}{resumed}"
            print(self._line, end="" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)
        if event != "started" and sys.stderr.isatty():
            self._tasks += 1
            print(f"\r{self._line}: {self._tasks} done", end="", file=sys.stderr, flush=True)

    def end_line(self) -> None:
        if self._line and sys.stderr.isatty():
            print(file=sys.stderr)
        self._line = ""
