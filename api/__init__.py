"""Works out which abstract belongs to which document, and finds key-concepts, summaries and subtopics.

Beam, numpy and pyarrow are imported by the first call that needs them. `keymatch.beam` has the PTransforms.
"""

from keymatch.functions.jobs import audit, concepts, ingest, match, report, subtopics, summarize
from keymatch.functions.results import Tables, tables_of
from keymatch.functions.texts import read_texts
from keymatch.schemas.errors import (
    BusyError,
    InputError,
    KeymatchError,
    OutputError,
    RejectsWarning,
    StoreError,
    UsageError,
)

__all__ = [
    "BusyError",
    "InputError",
    "KeymatchError",
    "OutputError",
    "RejectsWarning",
    "StoreError",
    "Tables",
    "UsageError",
    "audit",
    "concepts",
    "ingest",
    "match",
    "read_texts",
    "report",
    "subtopics",
    "summarize",
    "tables_of",
]
