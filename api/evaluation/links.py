"""Links against gold pairs."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from keymatch.algorithms.evaluation.sets import precision_recall_f1
from keymatch.formats.tables import read_columns
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.evaluate import EvaluateSettings
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.storage.publishing import read_table


def evaluate(output: str, settings: EvaluateSettings) -> dict[str, Any]:
    rows = read_columns(str(settings.gold), PAIRS)
    if all(column.null_count == len(rows) for column in rows.columns):
        raise InputError(f"{settings.gold} has no rows")
    found, gold = _pairs(read_table(output, "matches", PAIRS.names)), _pairs(rows)
    counts = {"right": len(found & gold), "wrong": len(found - gold), "missed": len(gold - found)}
    return counts | precision_recall_f1(found, gold)


def _pairs(table: pa.Table) -> set[tuple[str, str]]:
    """A row that lacks one id marks an item without a partner."""
    return set(zip(*table.drop_null().to_pydict().values(), strict=True))


def describe(figures: dict[str, Any]) -> Iterator[str]:
    yield "precision {precision:.4f}  recall {recall:.4f}  F1 {f1:.4f}".format(**figures)
    yield "{right:,} right, {wrong:,} wrong, {missed:,} missed".format(**figures)
