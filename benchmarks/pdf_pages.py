"""Pages a second: plain pypdfium2 on one core, and keymatch's reader on one core and on all.

python benchmarks/pdf_pages.py FOLDER
"""

import argparse
import contextlib
import math
import time
from collections.abc import Callable
from pathlib import Path

import pypdfium2

from keymatch.algorithms.threads import cores
from keymatch.formats.pdf_pool import LIMITS
from keymatch.formats.pdf_worker import Reader
from keymatch.formats.sources import plan_splits, read_split
from keymatch.schemas.settings.reading import Collection


def plain_text(data: bytes) -> list[str]:
    with contextlib.closing(pypdfium2.PdfDocument(data)) as document:
        return [page.get_textpage().get_text_range() for page in document]


def least_seconds(work: Callable[[], object], clock: Callable[[], float], repeats: int) -> float:
    best = math.inf
    for _ in range(repeats):
        start = clock()
        work()
        best = min(best, clock() - start)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds only PDFs")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    files = [path.read_bytes() for path in sorted(arguments.folder.rglob("*.pdf"))]
    pages = sum(len(plain_text(data)) for data in files)
    reader, splits = Reader(LIMITS), list(plan_splits(Collection("document", str(arguments.folder))))
    trials = {
        "pypdfium2, one core": (lambda: list(map(plain_text, files)), time.process_time),
        "keymatch, one core": (lambda: list(map(reader.fields_of, files)), time.process_time),
        f"keymatch, {cores()} cores, with starting its processes": (
            lambda: [list(read_split(split)) for split in splits],
            time.perf_counter,
        ),
    }
    print(f"{len(files)} files, {pages} pages")
    for name, (work, clock) in trials.items():
        print(f"{name}: {pages / least_seconds(work, clock, arguments.repeats):.0f} pages a second")


if __name__ == "__main__":
    main()
