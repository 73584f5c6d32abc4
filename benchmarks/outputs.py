"""Times what a result costs besides the matching: cleaning fields, joining details, and writing a workbook.

python benchmarks/outputs.py [ROWS]
"""

import contextlib
import sys
import tempfile
import time
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.stages.details import with_details
from keymatch.algorithms.stages.results import Bulk
from keymatch.formats.fields import clean_authors, clean_dois, years_of
from keymatch.formats.fingerprints import checksums_of
from keymatch.schemas.tables.corpus import KEPT
from keymatch.storage.spreadsheet import write_workbook

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000


@contextlib.contextmanager
def timed(step):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{step}: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} CPU-s")


def numbered(before, after="", modulo=ROWS):
    numbers = pa.array(np.random.default_rng(len(before)).permutation(ROWS) % modulo).cast(pa.string())
    return pc.binary_join_element_wise(before, numbers, after, "")


records = pa.table(
    {
        "id": numbered("record-"),
        "text": pa.repeat("", ROWS),
        "title": numbered("Carbon stored in the waterlogged soil of ", " tidal marshes & their surroundings"),
        "authors": numbered("Family", ", Given; Other, Name; Third, Name"),
        "year": numbered("1990-01-", modulo=28),
        "doi": numbered("https://doi.org/10.1000/Marsh."),
        "source": pa.repeat("/data/catalogue.csv", ROWS),
        f"{KEPT}Shelf Mark": numbered("shelf "),
    }
)
with timed("authors, years and DOIs of one side"):
    clean_authors(records["authors"]), years_of(records["year"]), clean_dois(records["doi"])
with timed("checksums of one side"):
    checksums_of(records)

links = pa.table(
    {"document_id": records["id"].sort(), "abstract_id": records["id"], "confidence": np.ones(ROWS, np.float32)}
)
batches = [SimpleNamespace(side=side, catalog=Bulk(records)) for side in ("document", "abstract")]
with timed("details of both sides"):
    tables = with_details({"matches": links}, batches)
with tempfile.TemporaryDirectory() as folder, timed(f"workbook of {tables['matches'].num_columns} columns"):
    write_workbook(f"{folder}/result.xlsx", tables.items())
