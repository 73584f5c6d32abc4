"""Concepts against people's keyphrases."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from keymatch.algorithms.evaluation.keyphrases import Gold, scores_at
from keymatch.algorithms.text.languages import language_code
from keymatch.formats.tables import read_columns
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.evaluate import EvaluateSettings
from keymatch.schemas.tables.concepts import KEYPHRASES, NESTED_KEYPHRASES
from keymatch.storage.publishing import read_manifest, read_table

_CUTS = (5, 10, 15)
# The reader gives an inner list of JSON as paragraphs.
_VARIANTS = re.compile(r"\||\n\n").split
_OPTIONAL = ("id", "document_id", "lang", "stemmed")


def evaluate(output: str, settings: EvaluateSettings) -> dict[str, Any]:
    manifest = read_manifest(output)
    golds = _read_gold(str(settings.gold), manifest["language"])
    rankings: dict[str, list[str]] = {document: [] for document in golds}
    concepts = read_table(output, "concepts", ["document_id", "rank", "concept"]).sort_by("rank")
    for document, concept in zip(concepts["document_id"].to_pylist(), concepts["concept"].to_pylist(), strict=True):
        rankings.get(document, []).append(concept)
    if not any(rankings.values()):
        raise InputError(f"{settings.gold} has keyphrases for none of the documents in {output}")
    top = manifest["settings"]["top"]
    return {
        "documents": len(golds),
        "without_concepts": sum(not ranking for ranking in rankings.values()),
        "scores": [
            {"top": cut, **scores_at(cut, [*rankings.values()], [*golds.values()])}
            for cut in sorted({min(cut, top) for cut in (*_CUTS, top)})
        ],
    }


def _read_gold(location: str, language: str) -> dict[str, Gold]:
    golds: dict[str, Gold] = {}
    for row in _gold_rows(location):
        document = row["document_id"] or row["id"]
        if document is None:
            raise InputError(f"{location} has a row with neither id nor document_id")
        listed = [_VARIANTS(entry) if isinstance(entry, str) else entry for entry in row["keyphrases"] or () if entry]
        if listed:
            earlier = golds[document].keyphrases if document in golds else ()
            keyphrases = [*earlier, *(list(filter(None, variants)) for variants in listed)]
            golds[document] = Gold(keyphrases, language_code(row["lang"] or "") or language, bool(row["stemmed"]))
    return golds


def _gold_rows(location: str) -> list[dict[str, Any]]:
    try:
        return read_columns(location, KEYPHRASES, _OPTIONAL).to_pylist()
    except InputError:
        with contextlib.suppress(InputError):
            return read_columns(location, NESTED_KEYPHRASES, _OPTIONAL).to_pylist()
        raise


def describe(figures: dict[str, Any]) -> Iterator[str]:
    for scores in figures["scores"]:
        yield "top {top:<4} precision {precision:.4f}  recall {recall:.4f}  F1 {f1:.4f}".format(**scores)
    missing = ", {without_concepts:,} of them without concepts in the result" if figures["without_concepts"] else ""
    yield ("Over {documents:,} documents" + missing).format(**figures)
