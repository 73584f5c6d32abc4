"""Processes that run PDFium, which is not thread-safe, and which a small file can crash or keep busy for ever.

They are plain subprocesses: `multiprocessing` would run the user's script again, or fork a process full of threads.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keymatch.algorithms.threads import cores
from keymatch.formats.records import RECORD_BYTES, TOO_LARGE, UnreadableError
from keymatch.schemas.tables.corpus import NEEDS_OCR

LIMITS = {"memory": 2 << 30, "seconds": 30, "seconds_per_page": 0.05, "pages": 20_000, "characters": RECORD_BYTES}
_FAULTS = {
    "scan": f"{NEEDS_OCR}: a PDF without a text layer, such as a scan",
    "garbled": f"{NEEDS_OCR}: a PDF whose text layer is garbled",
    "locked": "an encrypted PDF",
    "damaged": "a damaged file, or not a PDF",
    "pages": f"more than the limit of {LIMITS['pages']:,} pages",
    "characters": TOO_LARGE,
    "memory": f"a PDF that needs more than the limit of {int(LIMITS['memory']) >> 30} GB of memory",
    "seconds": f"a PDF that takes longer than the limit of {LIMITS['seconds']} s",
    "crash": "a PDF that crashes the reader",
}


class _Worker:
    _process: Any  # Its pipes are never None.

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("pdf_worker.py")), json.dumps(LIMITS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A notebook or a runner may have added to the path.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(str(entry) for entry in sys.path if entry)},
            start_new_session=True,  # Ctrl-C is for the job, and must not look like a PDF's fault.
        )
        if b"ready" not in map(bytes.strip, self._process.stdout or ()):
            self.stop()
            raise OSError(f"the process that reads PDFs did not start; its exit code is {self._process.returncode}")

    def ask(self, data: bytes) -> dict[str, str]:
        with contextlib.suppress(OSError):  # The pipe of a process that has died.
            self._process.stdin.writelines([b"%d\n" % len(data), data])
            self._process.stdin.flush()
        line = self._process.stdout.readline()
        return json.loads(line) if line.endswith(b"\n") else {"fault": "crash"}

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()
        with contextlib.suppress(OSError):
            self._process.stdin.close()


class Pool:
    """Up to a process per core, each started when a PDF finds none idle."""

    def __init__(self, size: int) -> None:
        self._places, self._lock = threading.Semaphore(size), threading.Lock()
        self._idle: list[_Worker] = []
        self._users = 0

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """The processes end when the last thread leaves this."""
        with self._lock:
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                while self._idle and not self._users:
                    self._idle.pop().stop()

    def read(self, data: bytes) -> dict[str, str]:
        """The PDF's `text` and `title`."""
        with self.kept(), self._places:
            with self._lock:
                worker = self._idle.pop() if self._idle else None
            answer = self._ask(worker or _Worker(), data)
            if answer.get("fault") == "crash":  # Something else may have killed it.
                answer = self._ask(_Worker(), data)
        if "fault" in answer:
            raise UnreadableError(_FAULTS[answer["fault"]])
        return answer

    def _ask(self, worker: _Worker, data: bytes) -> dict[str, str]:
        answer = {"fault": "crash"}
        try:
            answer = worker.ask(data)
        finally:
            if answer.get("fault") in ("crash", "memory", "seconds"):
                worker.stop()
            else:
                with self._lock:
                    self._idle.append(worker)
        return answer


POOL = Pool(cores())
