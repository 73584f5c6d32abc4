"""How well two records' fields agree, as what each field adds to the log odds that they are one work.

The scales are Fellegi and Sunter's (1969) weights, set by hand from how real catalogues differ. They are modest where
a paper's siblings agree too, as in their authors. A field that either record lacks adds nothing.
"""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, lists_in, one_chunk, owners
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.matching.fields.names import name_keys, names_in, shared_names
from keymatch.algorithms.matching.fields.table import doi_terms, title_terms, word_terms
from keymatch.algorithms.matching.fields.titles import Letters, covered
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.schemas.tables.corpus import FIELDS

# "page" is 1 where the document's first page prints the record's title, and -1 where it does not.
AGREEMENT = np.dtype([*((name, np.float16) for name in FIELDS), ("page", np.int8), ("is_same_title", np.bool_)])

# Each scale has some values of a measure, and what they are worth.
_TITLE = (0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1), (-4, -2, 2, 5.5, 8.5, 11, 12.5)  # by similarity
_PRINTED_TITLE = (0.65, 0.8, 0.9, 1), (0, 4, 9.5, 12)  # by the share that the page has in one place
_PLACE_ON_PAGE = (300, 1200, 2500), (1, 0.8, 0.6)  # a factor, by the letters before it: it may be a citation
_SPECIFIC = (0, 1, 2, 3, 5), (0, 0.4, 0.6, 0.8, 1)  # a factor, by the title's specific words
_SPECIFIC_IN_PROSE = (0, 1, 2, 3, 5, 7), (0, 0.1, 0.25, 0.45, 0.75, 1)  # the same, where no byline goes with it
_AUTHORS = (0, 0.25, 0.5, 0.75, 1), (-3.3, -1, 0.7, 2, 3)  # by the share of the shorter list
_YEARS = (0, 1, 2, 3, 5), (1, 0.3, -0.7, -2.5, -4)  # by their distance
_SAME_DOI, _PRINTED_DOI, _OTHER_DOI, _PRINTED_YEAR = 20, 10, -6, 0.3
_SAME_TITLE = 0.95
_OTHER_NUMBER, _ONLY_QUOTED = -5, -8
# A page's names count in its first words, or in more of them if it prints the title. Later names are cited ones.
_BYLINE_WORDS, _FRONT_WORDS = 50, 250


def measure_agreement(documents: pa.Table, abstracts: pa.Table, pairs: Pairs, frequencies: Frequencies) -> Array:
    """Of tables from `fields_of`. `frequencies` are those of the abstracts' terms."""
    agreement = np.zeros(len(pairs[0]), AGREEMENT)
    document, abstract = _Side(documents, pairs[0], frequencies), _Side(abstracts, pairs[1], frequencies)
    shares, places = covered(*abstract.title_letters, Letters.of(documents["page"]), pairs[::-1])
    printed = np.interp(shares, *_PRINTED_TITLE) * np.interp(places, *_PLACE_ON_PAGE)
    byline = np.where(printed > 0, *(_byline(document, abstract, words) for words in (_FRONT_WORDS, _BYLINE_WORDS)))
    specific = abstract["specific_words"]
    printed *= np.where(byline > 0, np.interp(specific, *_SPECIFIC), np.interp(specific, *_SPECIFIC_IN_PROSE))

    # A PDF's own title is only a guess from its layout, so its page has the last word.
    title, agreement["is_same_title"] = _titles(document, abstract)
    title = np.where(printed > 2, np.maximum(title, printed), title)
    repeats = frequencies.document_frequencies(title_terms(abstract.titles)).clip(1)[pairs[1]]
    title -= np.clip(np.log(repeats), 0, title.clip(0))
    quotes = (document["is_about_another"] != abstract["is_about_another"]) & (title > 2)
    agreement["title"] = np.where(quotes, _ONLY_QUOTED, title)
    agreement["page"] = np.where(shares > _PRINTED_TITLE[0][1], 1, -1) * document.has("page") * abstract.has("title")
    agreement["authors"] = np.where(document.has("name_keys"), _authors(document, abstract), byline)
    agreement["year"] = _years(document, abstract, is_printed=printed > 2)
    agreement["doi"] = _dois(document, abstract, frequencies)
    return agreement


class _Side:
    """One side's fields, with a value for each pair."""

    def __init__(self, fields: pa.Table, rows: Array, frequencies: Frequencies) -> None:
        self.fields, self.rows, self.titles, self.names = fields, rows, one_chunk(fields["title"]), names_in(fields)
        words = self.titles.flatten()
        idf = np.log((frequencies.documents + 100) / frequencies.document_frequencies(word_terms(words)).clip(1))
        self.title_letters = Letters.of(self.titles), np.repeat(10 * idf + 10, pc.binary_length(words))

    def __getitem__(self, name: str) -> Array:
        return self.fields[name].to_numpy()[self.rows]

    def has(self, name: str) -> Array:
        return pc.list_value_length(self.fields[name]).to_numpy()[self.rows] > 0


def _titles(document: _Side, abstract: _Side) -> tuple[Array, Array]:
    """Their odds, and whether they are the same. One may be the other's start: cut off, or without its subtitle."""
    shares = [
        covered(*one.title_letters, other.title_letters[0], (one.rows, other.rows))[0]
        for one, other in ((document, abstract), (abstract, document))
    ]
    odds = np.interp(0.6 * np.maximum(*shares) + 0.4 * np.minimum(*shares), *_TITLE)
    factor = np.interp(np.minimum(document["specific_words"], abstract["specific_words"]), *_SPECIFIC)
    numbers = document["numbering"], abstract["numbering"]
    is_other_part = (numbers[0] & ~numbers[1] > 0) & (numbers[1] & ~numbers[0] > 0)
    odds = np.select([odds <= 0, is_other_part], [odds, _OTHER_NUMBER], odds * factor)
    return odds * document.has("title") * abstract.has("title"), np.minimum(*shares) > _SAME_TITLE


def _authors(document: _Side, abstract: _Side) -> Array:
    """A list may be cut short, as by "et al."."""
    (shared, names), (shared_back, others) = (
        shared_names(one.names, other.names, (one.rows, other.rows))
        for one, other in ((document, abstract), (abstract, document))
    )
    return _worth_of_names(np.maximum(shared, shared_back), np.minimum(names, others))


def _byline(document: _Side, abstract: _Side, words: int) -> Array:
    offsets, page = lists_in(pc.list_slice(document.fields["page"], 0, words))
    # A raised number or letter that points to an affiliation is often glued to the name.
    keys = name_keys(pc.ascii_trim(page, "0123456789"))
    printed = offsets, keys, np.zeros(len(keys), np.int32)
    return _worth_of_names(*shared_names(abstract.names, printed, (abstract.rows, document.rows))).clip(0)


def _worth_of_names(shared: Array, names: Array) -> Array:
    return (np.interp(shared / names.clip(1), *_AUTHORS) + np.log(shared.clip(1, 8))) * (names > 0)


def _years(document: _Side, abstract: _Side, is_printed: Array) -> Array:
    years = document["year"], abstract["year"]
    odds = np.interp(np.abs(years[0] - years[1]), *_YEARS) * (years[0] > 0) * (years[1] > 0)
    asked = np.flatnonzero(is_printed & (years[0] == 0) & (years[1] > 0))
    offsets, words = lists_in(document.fields["page"].take(document.rows[asked]))
    wanted = string_keys(pa.array(years[1][asked]).cast(pa.string()))
    odds[asked] = _PRINTED_YEAR * _holds(offsets, string_keys(words), wanted)
    return odds


def _dois(document: _Side, abstract: _Side, frequencies: Frequencies) -> Array:
    dois = document["doi"], abstract["doi"]
    offsets, on_page = lists_in(document.fields["page_dois"].take(document.rows))
    is_comparable = (dois[0] > 0) & (dois[1] > 0)
    is_other = is_comparable & ~document["is_deposit"] & ~abstract["is_deposit"]
    cases = [is_comparable & (dois[0] == dois[1]), _holds(offsets, on_page.to_numpy(), dois[1]), is_other]
    odds = np.select(cases, [_SAME_DOI, _PRINTED_DOI, _OTHER_DOI])
    # The chapters of a book may all carry the book's DOI.
    return odds / np.where(odds > 0, frequencies.document_frequencies(doi_terms(dois[1])).clip(1) ** 1.5, 1)


def _holds(offsets: Array, keys: Array, wanted: Array) -> Array:
    """Whether each row of keys has the wanted one."""
    rows = owners(offsets)
    return np.bincount(rows, keys == wanted[rows], len(wanted)) > 0


def total_of(agreement: Array) -> Array:
    return functools.reduce(np.add, (agreement[name].astype(np.float32) for name in FIELDS))


def is_named(agreement: Array) -> Array:
    """Whether the title or the DOI says that the two are one work."""
    return (agreement["title"] >= 5) | (agreement["doi"] >= 5)


def agreeing_fields(agreement: Array) -> dict[str, Array]:
    return {name: agreement[name] > (2 if name == "title" else 0) for name in FIELDS}
