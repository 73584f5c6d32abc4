"""Helpers that many tests use."""

import csv
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from keymatch.algorithms.text.tokens import tokenize

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared" / "data"
needs_corpora = pytest.mark.skipif(not SHARED.is_dir(), reason="the real corpora are not here")


def tokens_of(*texts, language="en"):
    return tokenize(pa.array(texts, pa.string()), [language] * len(texts))


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def records(name):
    """The rows of an example file."""
    return [json.loads(line) for line in (EXAMPLES / name).read_text(encoding="utf-8").splitlines()]


def rows_of(output, table):
    """An output table, read as a user would."""
    return pq.read_table(Path(output) / table).to_pylist()


def case_texts(path):
    """A case's table, as texts by id."""
    with (ROOT / "tests" / path).open(encoding="utf-8", newline="") as file:
        return {row["id"]: row.get("text") or row["abstract"] for row in csv.DictReader(file)}


def without_sources(rows):
    """What is left of a table's rows does not depend on the files that the records came in."""
    return [{name: value for name, value in row.items() if not name.endswith("_source")} for row in rows]
