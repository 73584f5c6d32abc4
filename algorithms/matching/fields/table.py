"""A batch's fields as they are compared, and the terms that records are looked up by."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, lists_in, offsets_of, one_chunk, owners
from keymatch.algorithms.hashing import KeyIndex, joined_keys, string_keys
from keymatch.algorithms.matching.fields.names import IS_SURNAME, name_keys, names_in, parse_names
from keymatch.algorithms.matching.fields.titles import is_about_another, numberings, specific_words
from keymatch.algorithms.matching.index import TermLists
from keymatch.algorithms.text.transliteration import plain_words
from keymatch.schemas.tables.corpus import FIELDS, TEXTS

_PAGE_CHARACTERS, _TITLE_CHARACTERS = 3000, 500
# Prefixes of preprint servers and repositories, whose DOI differs from that of the published paper.
_REPOSITORIES = (
    r"^10\.(48550|1101|21203|20944|2139|26434|3121\d|3123\d|3122\d|35542|36227|22541|5281|6084|13140|64898)/"
)
_DOIS_ON_PAGE = 3
# Seeds that keep these terms apart from each other, and from the stems of texts.
_WORD, _TITLE, _NAME, _DOI = range(1, 5)


def has_fields(records: pa.Table) -> bool:
    return any(records[name].null_count < len(records) for name in FIELDS)


def fingerprints_of(records: pa.Table) -> Array:
    """Equal for records whose fields are written the same; 0 for one that has none."""
    if not has_fields(records):
        return np.zeros(len(records), np.uint64)
    parts = (records[name].cast(pa.string()).fill_null("") for name in FIELDS)
    joined = one_chunk(pc.binary_join_element_wise(*parts, "\n"))
    return string_keys(joined) * (pc.binary_length(joined).to_numpy() >= len(FIELDS))


def fields_of(records: pa.Table, has_page: Array | None = None) -> pa.Table:
    """From TEXTS. A document's first page is kept too, since a PDF prints its fields there."""
    titles = plain_words(pc.utf8_slice_codeunits(records["title"], 0, _TITLE_CHARACTERS))
    pages = pa.repeat("", len(records))
    if has_page is not None:
        pages = pc.if_else(has_page, pc.utf8_slice_codeunits(one_chunk(records["text"]), 0, _PAGE_CHARACTERS), pages)
    dois, (keys, marks) = one_chunk(records["doi"]).fill_null(""), parse_names(records["authors"])
    page_words = plain_words(pages)
    columns = {
        "title": titles,
        "specific_words": specific_words(titles),
        "numbering": numberings(titles),
        "is_about_another": is_about_another(titles) | is_about_another(page_words),
        "name_keys": keys,
        "name_marks": marks,
        "year": records["year"].fill_null(0),
        "doi": string_keys(dois) * np.asarray(pc.not_equal(dois, "")),
        "is_deposit": pc.match_substring_regex(dois, _REPOSITORIES),
        "page": page_words,
        "page_dois": _dois_in(pages),
    }
    return pa.table(columns)


def no_fields(count: int) -> pa.Table:
    return fields_of(pa.table([pa.nulls(count, field.type) for field in TEXTS], TEXTS))


def _dois_in(pages: pa.Array) -> pa.ListArray:
    """The keys of the first few."""
    rest, found = pc.utf8_lower(pages.fill_null("")), []
    for _ in range(_DOIS_ON_PAGE):
        parts = pc.extract_regex(rest, r"(?s)(?P<doi>10\.\d{4,9}/\S*[0-9a-z])(?P<rest>.*)")
        found.append(string_keys(parts.field("doi")) * np.asarray(parts.is_valid()))
        rest = parts.field("rest")
    keys = np.column_stack(found)
    return pa.ListArray.from_arrays(offsets_of((keys > 0).sum(axis=1)).astype(np.int32), keys[keys > 0])


def word_terms(words: pa.Array) -> Array:
    return joined_keys(_WORD, string_keys(words))


def title_terms(titles: pa.ListArray) -> Array:
    return joined_keys(_TITLE, string_keys(pc.binary_join(titles, pa.scalar("", pa.large_string()))))


def doi_terms(dois: Array) -> Array:
    return joined_keys(_DOI, dois)


def most_terms(fields: pa.Table) -> int:
    return 2 * len(lists_in(fields["title"])[1]) + len(lists_in(fields["name_keys"])[1]) + 2 * len(fields)


def terms_of(fields: pa.Table) -> TermLists:
    """Each record's distinct terms: its title whole, in words and in pairs of words; its surnames; and its DOI."""
    titles, dois, rows = one_chunk(fields["title"]), fields["doi"].to_numpy(), np.arange(len(fields))
    name_offsets, keys, marks = names_in(fields)
    is_surname, has_title = marks & IS_SURNAME > 0, pc.list_value_length(titles).to_numpy() > 0
    (page_offsets, page_words), (doi_offsets, page_dois) = lists_in(fields["page"]), lists_in(fields["page_dois"])
    parts = [
        (rows[dois > 0], doi_terms(dois[dois > 0]), 20),
        (rows[has_title], title_terms(titles)[has_title], 4),
        (owners(name_offsets)[is_surname], joined_keys(_NAME, keys[is_surname]), 2),
        *_words_and_pairs(titles, 1),
        (owners(doi_offsets), doi_terms(page_dois.to_numpy()), 10),
        (owners(page_offsets), joined_keys(_NAME, name_keys(page_words)), 1),
        *_words_and_pairs(one_chunk(fields["page"]), 0.5),
    ]
    rows, keys = (np.concatenate([part[column] for part in parts]) for column in range(2))
    weights = np.repeat(np.array([part[2] for part in parts], np.float32), [len(part[0]) for part in parts])
    order = np.argsort(rows, kind="stable")
    kept = order[KeyIndex(len(keys)).add(joined_keys(keys[order], rows[order]))[1]]
    return TermLists(offsets_of(np.bincount(rows[kept], minlength=len(fields))), keys[kept], weights[kept])


def _words_and_pairs(lists: pa.ListArray, weight: float) -> list[tuple[Array, Array, float]]:
    offsets, words = lists_in(lists)
    rows, keys = owners(offsets), word_terms(words)
    firsts = np.flatnonzero(rows[1:] == rows[:-1])
    return [(rows, keys, weight), (rows[firsts], joined_keys(keys[firsts], keys[firsts + 1]), 2 * weight)]
