"""Reads the table `document_frequencies` of an earlier run."""

import os

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from keymatch.algorithms.arrays import one_chunk
from keymatch.algorithms.stages.corpus import CorpusStatistics
from keymatch.algorithms.stages.frequencies import FORMAT, TABLE, Counts, FrequencyShard, StoredKind
from keymatch.algorithms.stages.results import Output
from keymatch.algorithms.text.terms import Ngrams, Stems
from keymatch.schemas.errors import InputError
from keymatch.schemas.tables.corpus import DOCUMENT_FREQUENCIES
from keymatch.storage import files
from keymatch.storage.publishing import read_parquet


def find_parts(statistics: CorpusStatistics, location: str, kind: str) -> list[files.Entry]:
    found = files.list_files(files.join(location, TABLE)) or files.list_files(location)
    paths = [path for path in found if path.endswith(".parquet") and not os.path.basename(path).startswith(".")]
    if not paths:
        raise InputError(f"--frequencies {location} is no folder with the table {TABLE}")
    about, *others = map(_read_about, paths)
    if any(other != about for other in others) or about["parts"] != str(len(paths)):
        raise InputError(f"--frequencies {location} has {len(paths)} files that are not one whole table")
    if about["terms"] != kind and (about["terms"], kind) != (Ngrams.name, Stems.name):
        raise InputError(f"--frequencies {location} counts terms of the kind {about['terms']}; this run uses {kind}")
    if about["language"] != statistics.languages[0]:
        raise InputError(
            f"--frequencies {location} is of a corpus in the language {about['language']}; "
            f"the documents are in {statistics.languages[0]} (--language overrides detection)"
        )
    return list(map(files.entry, paths))


def _read_about(path: str) -> dict[str, str]:
    try:
        with files.open_for_arrow(path) as file:
            metadata = pq.read_schema(file).metadata or {}
        names = "format", "parts", "documents", "language", "terms"
        about = {name: metadata[name.encode()].decode() for name in names}
    except (KeyError, pa.ArrowInvalid):
        raise InputError(f"--frequencies: {path} is not a table {TABLE} as keymatch writes it") from None
    if int(about["format"]) > FORMAT:
        raise InputError(f"--frequencies: {path} is in a newer format; upgrade keymatch")
    return about


def read_part(part: files.Entry, kind: StoredKind) -> FrequencyShard:
    about = _read_about(part.path)
    stored = counts = read_parquet(part.path, DOCUMENT_FREQUENCIES.names)
    if about["terms"] != kind.name:
        counts = stored.filter(pc.invert(pc.match_substring(stored["term"], " ")))
    keys = pa.array(kind.keys_of(one_chunk(counts["term"])))
    total = Counts(kind.name, 0, int(about["documents"]), counts.append_column("key", keys))
    # Published whole, as the new result may replace the one that it came from.
    return FrequencyShard.of(total, Output.of({TABLE: stored.replace_schema_metadata(about)}))
