"""A reader's labelled columns → one column for each role."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import one_chunk
from keymatch.algorithms.text.languages import detect_languages, language_code
from keymatch.formats.authors import separated
from keymatch.formats.columns import is_called, key_of, name_of, role_of
from keymatch.formats.nested import text_of_index
from keymatch.formats.records import array_of, as_strings

# Bytes that are not UTF-8 pass, so that `conformed` can reject their record.
_AS_STRINGS = pc.CastOptions(pa.large_string(), allow_invalid_utf8=True)


def merged(table: pa.Table, is_catalogue: bool = False) -> pa.Table:
    """A text in several languages is joined. Of any other role, a record takes the first column that it fills."""
    by_role: dict[str, dict[str, pa.ChunkedArray]] = {}
    for label, column in zip(table.column_names, table.columns, strict=True):
        role, name = role_of(label), name_of(label)
        by_role.setdefault(role, {})[name] = _prepared(role, name, column)
    columns = {role: _one(role, list(named.values())) for role, named in by_role.items()}
    if "authors" in columns:
        columns["authors"] = separated(as_strings(columns["authors"])[0])
    names = by_role.get("language")
    if names and (is_catalogue or not is_called(next(iter(names)), ["lang", "language"])):
        columns["language"] = _languages_of_texts(columns)
    return pa.table(columns)


def filled(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """As strings, with null for a blank."""
    is_bytes = column.type in (pa.large_binary(), pa.binary())
    strings = pc.cast(column, options=_AS_STRINGS) if is_bytes else as_strings(column)[0]
    return pc.if_else(pc.or_(pc.equal(pc.binary_length(strings), 0), pc.ascii_is_space(strings)), None, strings)


def _prepared(role: str, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    if role == "text" and key_of(name).endswith("invertedindex"):
        cells = as_strings(column)[0].to_pylist()
        return pa.chunked_array([array_of([cell and text_of_index(cell) for cell in cells])])
    if name.startswith(("dc.", "dcterms.")):  # DSpace puts || between the values of a field.
        if role == "title":
            return pc.list_element(pc.split_pattern(filled(column), "||"), 0)
        return pc.replace_substring(filled(column), "||", "\n\n" if role == "text" else "; ")
    return column


def _one(role: str, columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    if len(columns) == 1:
        return columns[0]
    first, *others = map(filled, columns)
    if role != "text":
        return pc.coalesce(first, *others)
    for other in others:
        both = pc.binary_join_element_wise(first, other, pa.scalar("\n\n", pa.large_string()))
        first = pc.coalesce(pc.if_else(pc.equal(first, other), first, both), first, other)
    return first


def _languages_of_texts(columns: dict[str, pa.ChunkedArray]) -> pa.Array:
    """A catalogue names the paper's language, and often has the abstract in English. So the text has the last word."""
    languages = one_chunk(as_strings(columns["language"])[0])
    others = [name for name in languages.unique().to_pylist() if name and language_code(name) != "en"]
    is_other = pc.is_in(languages, pa.array(others, languages.type))
    if not (texts := [filled(columns[role]) for role in ("text", "title") if role in columns]) or not others:
        return languages
    prose = as_strings(pc.coalesce(*texts).take(np.flatnonzero(is_other)))[0].fill_null("")
    found = pa.array(detect_languages(prose.cast(pa.string())), languages.type)
    return pc.replace_with_mask(languages, is_other, pc.coalesce(found, languages.filter(is_other)))
