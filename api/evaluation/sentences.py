"""Sentence scores against people's votes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.evaluation.grid import grid_scores
from keymatch.algorithms.evaluation.sentences import agreement
from keymatch.algorithms.text.tokens import tokenize
from keymatch.evaluation.heat_map import heat_map
from keymatch.formats.tables import read_columns
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.evaluate import EvaluateSettings
from keymatch.schemas.settings.options import settings_of
from keymatch.schemas.settings.summarize import SCORERS, TERM_KINDS, ScoreSettings
from keymatch.schemas.tables.summarize import VOTES
from keymatch.storage import files
from keymatch.storage.publishing import read_manifest, read_table

_PANELS = {
    "spearman": "Spearman's rho",
    "pearson": "Pearson's r",
    "best_10_f1": "Best_10, F",
    "worst_10_f1": "Worst_10, F",
}
_KEY = ["document_id", "position"]


def evaluate(output: str, settings: EvaluateSettings) -> dict[str, Any]:
    gold = read_columns(str(settings.gold), VOTES, optional=["text"])
    sentences = read_table(output, "sentences", [*_KEY, "text", "score"])
    sentences = sentences.filter(pc.is_in(sentences["document_id"], pc.unique(gold["document_id"])))
    sentences = sentences.sort_by([(name, "ascending") for name in _KEY])
    gold = _align(gold, sentences, str(settings.gold))
    rows, votes, offsets = gold["row"].to_numpy(), gold["votes"].to_numpy(), _document_offsets(gold)
    figures: dict[str, Any] = {"documents": len(offsets) - 1, "sentences": len(gold)}
    figures |= {"without_votes": len(sentences) - len(gold)}
    figures |= agreement(sentences["score"].to_numpy()[rows], votes, offsets)
    if settings.grid:
        figures["grid"] = [
            {"terms": terms, "scorer": scorer, **agreement(scores[rows], votes, offsets)}
            for terms, scorer, scores in _score_again(output, sentences)
        ]
        figures["files"] = _write_grid(figures["grid"], settings.grid)
    return figures


def _align(gold: pa.Table, sentences: pa.Table, source: str) -> pa.Table:
    """The gold in the order of `sentences`, with each sentence's `row` there."""
    if not len(gold):
        raise InputError(f"{source} has no rows")
    found = sentences.select([*_KEY, "text"]).rename_columns({"text": "found"})
    found = found.set_column(1, "position", found["position"].cast(pa.int64()))
    gold = gold.join(found.append_column("row", pa.array(np.arange(len(found)))), _KEY)
    gold = gold.sort_by([(name, "ascending") for name in _KEY])
    expected, written = (pc.replace_substring_regex(gold[name], r"[\s\pZ]+", "") for name in ("text", "found"))
    advice = "positions count from 0, and --sentence-per-line keeps your own sentences"
    for is_faulty, fault in (
        (pc.is_null(gold["row"]), f"is not in the result; {advice}"),
        (pc.not_equal(expected, written), f"has another text in the result; {advice}"),
        (pc.invert(pc.is_finite(gold["votes"]).fill_null(False)), "has no number of votes"),
        (np.diff(gold["row"].fill_null(-1).to_numpy(), prepend=-1) == 0, "occurs more than once"),
    ):
        for row in gold.filter(is_faulty)[:1].to_pylist():
            raise InputError(f"{source}: sentence {row['position']} of {row['document_id']!r} {fault}")
    return gold


def _document_offsets(table: pa.Table) -> Array:
    return offsets_of(pc.value_counts(table["document_id"]).field("counts").to_numpy())


def _score_again(output: str, sentences: pa.Table) -> Iterator[tuple[str, str, Array]]:
    offsets = _document_offsets(sentences)
    lines = one_chunk(pc.replace_substring(sentences["text"], "\n", " "))
    texts = pc.binary_join(pa.LargeListArray.from_arrays(offsets, lines), "\n")
    documents = read_table(output, "summaries", ["document_id", "language"])
    rows = pc.index_in(sentences["document_id"].take(offsets[:-1]), one_chunk(documents["document_id"]))
    settings = settings_of(ScoreSettings, read_manifest(output)["settings"])
    return grid_scores(tokenize(texts, documents["language"].take(rows).to_pylist()), settings)


def _matrix(grid: list[dict[str, Any]], measure: str) -> list[list[float]]:
    return [[cell[measure] for cell in grid if cell["terms"] == terms] for terms in TERM_KINDS]


def _write_grid(grid: list[dict[str, Any]], folder: str) -> list[str]:
    table, picture = (files.join(files.absolute(folder), name) for name in ("grid.csv", "grid.svg"))
    with files.create(table) as file:
        pyarrow.csv.write_csv(pa.Table.from_pylist(grid), file)
    panels = {title: _matrix(grid, measure) for measure, title in _PANELS.items()}
    with files.create(picture) as file:
        file.write(heat_map(panels, TERM_KINDS, SCORERS).encode())
    return [table, picture]


def describe(figures: dict[str, Any]) -> Iterator[str]:
    yield "Spearman {spearman:.4f}  Pearson {pearson:.4f}".format(**figures)
    for part in ("best_10", "worst_10"):
        precision, recall, f1 = (figures[f"{part}_{name}"] for name in ("precision", "recall", "f1"))
        yield f"{part.title():8}  precision {precision:.4f}  recall {recall:.4f}  F {f1:.4f}"
    left_out = "; {without_votes:,} more have no votes and are left out" if figures["without_votes"] else ""
    yield ("Means over {documents:,} documents with {sentences:,} sentences" + left_out).format(**figures)
    if "grid" in figures:
        yield ""
        yield f"{'Spearman':18}" + "".join(f"{terms:>11}" for terms in TERM_KINDS)
        for scorer, row in zip(SCORERS, zip(*_matrix(figures["grid"], "spearman"), strict=True), strict=True):
            yield f"{scorer:18}" + "".join(f"{value:11.3f}" for value in row)
        yield f"All measures are in {' and '.join(figures['files'])}"
