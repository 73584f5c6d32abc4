"""Works out which abstract belongs to which document, and finds key-concepts, summaries and subtopics.

Beam, numpy and pyarrow are imported by the first call that needs them. `keymatch.beam` has the PTransforms.
"""

from keymatch.functions.jobs import audit, concepts, match, subtopics, summarize
from keymatch.functions.results import Tables, tables_of
from keymatch.schemas.errors import InputError, KeymatchError, OutputError, RejectsWarning, UsageError

__all__ = [
    "InputError",
    "KeymatchError",
    "OutputError",
    "RejectsWarning",
    "Tables",
    "UsageError",
    "audit",
    "concepts",
    "match",
    "subtopics",
    "summarize",
    "tables_of",
]
