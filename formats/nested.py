"""Titles, authors and abstracts as JSON and Parquet nest them → plain values."""

import ast
import json
from collections.abc import Callable
from typing import Any

from keymatch.formats.fields import joined_names
from keymatch.schemas.tables.corpus import KEPT

_LONGEST_INDEX = 1 << 20


def _title(value: Any) -> Any:
    """Crossref and DataCite list the main title first."""
    while isinstance(value, list | dict):
        if isinstance(value, dict):
            value = value.get("title") or value.get("value") or value.get("text") or list(value.values())
        else:
            value = next(filter(None, value), None)
    return value


def _authors(value: Any) -> str | None:
    """The last semicolon says that a name such as "Food and Drug Administration" is one."""
    if isinstance(value, list):  # Zotero lists editors and translators too.
        writers = [one for one in value if not isinstance(one, dict) or one.get("creatorType", "author") == "author"]
        value = [one.get("value", one) if isinstance(one, dict) else one for one in writers or value]
    names = joined_names(value)
    return f"{names};" if names and isinstance(value, list) else names


def _text(value: Any) -> Any:
    if (words := _uninverted(value)) is not None:
        return words
    if isinstance(value, list) and all(isinstance(one, dict) for one in value):
        # DataCite describes methods and series too. DSpace wraps each value.
        abstracts = [one for one in value if one.get("descriptionType") == "Abstract"] or value
        return [one if "text" in one else one.get("description", one.get("value", one)) for one in abstracts]
    return value


def _uninverted(index: Any) -> str | None:
    """OpenAlex gives each word with its positions. Parquet has such a map as a list of pairs."""
    if isinstance(index, list) and index and isinstance(index[0], tuple):
        index = dict(index)
    if not isinstance(index, dict):
        return None
    words = index["InvertedIndex"] if isinstance(index.get("InvertedIndex"), dict) else index
    if not all(isinstance(places, list | None) for places in words.values()):
        return None
    try:
        placed = [(int(place), str(word)) for word, places in words.items() for place in places or ()]
    except (TypeError, ValueError):
        return None
    return " ".join(word for _, word in sorted(placed))


def text_of_index(cell: str) -> str:
    """Of an inverted index in a cell, as JSON or as pandas prints it. Anything else stays as it is."""
    if cell.startswith("{") and len(cell) < _LONGEST_INDEX:
        for parse in (json.loads, ast.literal_eval):
            try:
                return _uninverted(parse(cell)) or ""
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return cell


_BY_ROLE: dict[str, Callable[[Any], Any]] = {"title": _title, "authors": _authors, "text": _text}


def unnested(role: str, values: list[Any]) -> list[Any]:
    plain = joined_names if role.startswith(KEPT) else _BY_ROLE.get(role)
    if plain is None or {list, dict}.isdisjoint(map(type, values)):
        return values
    return list(map(plain, values))
