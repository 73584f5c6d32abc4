"""The program that `pdf_pool` starts: a PDF's bytes in, a line of JSON out, and so on until its input ends.

It imports neither Arrow nor numba, so that it starts quickly and small.
"""

import contextlib
import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pypdfium2
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

from keymatch.algorithms.reading.garbled import is_garbled
from keymatch.algorithms.reading.layout import document_of
from keymatch.formats.pdf_pages import read_lines

_WATCH_SECONDS = 0.02


class Reader:
    def __init__(self, limits: dict[str, float]) -> None:
        self._limits = limits
        self._deadline: float | None = None  # in processor time, so that a busy machine rejects no more than others
        self._answering = threading.Lock()

    def read(self, data: bytes) -> None:
        self._deadline = time.process_time() + self._limits["seconds"]
        try:
            answer = self.fields_of(data)
        except pypdfium2.PdfiumError as error:
            answer = {"fault": "locked" if "password" in str(error) or "security" in str(error) else "damaged"}
        except MemoryError:
            answer = {"fault": "memory"}
        except Exception:  # Without an answer, the job would wait for ever.
            answer = {"fault": "damaged"}
        with self._answering:
            self._deadline = None
            print(json.dumps(answer), flush=True)

    def fields_of(self, data: bytes) -> dict[str, str]:
        with contextlib.closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > self._limits["pages"]:
                return {"fault": "pages"}
            pages, size = [], 0
            for page in document:
                with contextlib.closing(page):
                    text_page = page.get_textpage()
                    if (size := size + text_page.count_chars()) > self._limits["characters"]:
                        return {"fault": "characters"}
                    pages.append(read_lines(text_page))
                self._deadline = (self._deadline or 0) + self._limits["seconds_per_page"]
            if is_garbled(" ".join([line.text for lines in pages for line in lines])):
                return {"fault": "garbled"}
            text, title, has_body = document_of(pages)
            # A library's stamp on each page does not make a scan readable.
            if not text or (not has_body and any(document[len(pages) - 1].get_objects([FPDF_PAGEOBJ_IMAGE]))):
                return {"fault": "scan"}
        return {"text": text, "title": title}

    def watch(self) -> None:
        """PDFium cannot be interrupted, but it releases the GIL. Only Linux would enforce a limit on memory itself."""
        process = psutil.Process()
        while True:
            time.sleep(_WATCH_SECONDS)
            with self._answering:
                if self._deadline is None:
                    continue
                is_large = process.memory_info().rss > self._limits["memory"]
                if is_large or time.process_time() > self._deadline:
                    try:
                        print(json.dumps({"fault": "memory" if is_large else "seconds"}), flush=True)
                    finally:
                        os._exit(0)


def main() -> None:
    reader = Reader(json.loads(sys.argv[1]))
    threading.Thread(target=reader.watch, daemon=True).start()
    print("ready", flush=True)
    # This thread stays at the pipe, so that the process ends with the job, even if that is killed during a PDF.
    work = ThreadPoolExecutor(1)
    while size := sys.stdin.buffer.readline():
        work.submit(reader.read, sys.stdin.buffer.read(int(size)))
    os._exit(0)


if __name__ == "__main__":
    main()
