"""What a title says about which work it names, and how much of one title another holds."""

import functools
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8, lists_in, owners, read_only
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.kernels import kernel, load_eight_bytes, unsigned
from keymatch.algorithms.matching.graph import Pairs

# Words for a kind of item or a part of an issue, and the small words between them.
_GENERIC_WORDS = """
    about abstract abstracts acknowledgements acknowledgments address addendum advisory afterword and announcement
    announcements appendix article articles author authors back bibliography board book books brief calendar call chair
    chairs chapter chief column comment commentary comments committee conclusion conclusions conference contents
    contributors corner correction corrections correspondence corrigendum cover discussion editor editorial editorials
    editors epilogue errata erratum events for foreword from front general guest highlights index information
    instructions introduction invited issue keynote letter letters list masthead matter memoriam message news note notes
    notice notices obituaries obituary opening page panel papers part preface president presidents proceedings program
    prologue publications received references remarks reply report reports response review reviewers reviews section
    session special subject summary table talk the this title untitled volume welcome workshop
    avant propos comptes compte rendu rendus des editoriale lecture matieres numero presentation sommaire
    besprechungen buchbesprechungen einfuhrung einleitung geleitwort inhalt inhaltsverzeichnis mitteilungen rezension
    rezensionen vorwort zum apresentacao carta del indice introducao introduccion introduzione nota prefacio prefazione
    presentacion presentazione prologo recensioni resena resenas resenha resenhas inleiding redactioneel voorwoord wstep
    predislovie redaktsii redaktora vvedenie
"""
_SHORTEST_WORD = 3
_ROMAN = "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"
# How the title of a piece about another work starts. It then quotes that work's title.
_ABOUT_ANOTHER = (
    r"^(an? |authors? (s )?|publisher (s )?|book )?(errat(um|a)|corrigend(um|a)|re|((corrections?|retraction|addendum"
    r"|comments?|commentary|reply|response|rejoinder|letter|supplement(ary)?( \w+)?)( note)? (to|on|for|regarding)))\b"
    r"|^(author |publisher )?(correction|retraction|retracted|book review)\b"
)
_GRAM_BITS = 14


def specific_words(titles: pa.ListArray) -> Array:
    """How many words of each title tell it from others: none in "Letter to the editor" or "Editorial 2019"."""
    offsets, words = lists_in(titles)
    is_generic = pc.or_(pc.is_in(words, pa.array(_GENERIC_WORDS.split(), words.type)), pc.ascii_is_decimal(words))
    is_specific = (pc.binary_length(words).to_numpy() >= _SHORTEST_WORD) & ~np.asarray(is_generic)
    return np.bincount(owners(offsets), is_specific, len(titles)).clip(max=255).astype(np.uint8)


def is_about_another(titles: pa.ListArray) -> Array:
    openings = pc.binary_join(pc.list_slice(titles, 0, 5), pa.scalar(" ", pa.large_string()))
    return np.asarray(pc.match_substring_regex(openings, _ABOUT_ANOTHER))


def numberings(titles: pa.ListArray) -> Array:
    """A bit for each number in a title, Roman or not, as in "Part II"."""
    offsets, words = lists_in(titles)
    arabic = pc.add(pc.index_in(words, pa.array(_ROMAN, words.type)), 1).cast(words.type)
    words, bits = pc.coalesce(arabic, words), np.zeros(len(titles), np.uint64)
    numbers = np.flatnonzero(pc.ascii_is_decimal(words))
    own = unsigned(1) << (string_keys(words.take(numbers)) >> unsigned(58))
    np.bitwise_or.at(bits, owners(offsets)[numbers], own)
    return bits


class Letters(NamedTuple):
    """Rows of words with the spaces left out, since hyphens, line ends and small capitals move them."""

    data: Array
    offsets: Array

    @classmethod
    def of(cls, lists: pa.ListArray | pa.ChunkedArray) -> "Letters":
        offsets, words = lists_in(lists)
        letters = Utf8.of(words)
        return cls(letters.data, letters.offsets[offsets])


def covered(titles: Letters, weights: Array, others: Letters, pairs: Pairs) -> tuple[Array, Array]:
    """The largest share of a title's letter 4-grams in one stretch of the other row, and where that stretch starts.

    `weights` has a value for each letter of the titles.
    """
    shares, places = np.zeros(len(pairs[0]), np.float32), np.zeros(len(pairs[0]), np.int32)
    table = functools.partial(np.zeros, 1 << _GRAM_BITS)
    rows = tuple(read_only(own.astype(np.int32)) for own in pairs)
    _cover((*titles,), weights.astype(np.int32), (*others,), rows, table(np.int32), table(np.int32), shares, places)
    return shares, places


@kernel
def _gram(letters: Array, position: int) -> np.uint64:
    four = load_eight_bytes(letters, position) & unsigned(0xFFFFFFFF)
    return four * unsigned(0x9E3779B97F4A7C15) >> unsigned(64 - _GRAM_BITS)


@kernel
def _cover(
    titles: tuple[Array, ...],
    weights: Array,
    others: tuple[Array, ...],
    pairs: tuple[Array, ...],
    held: Array,
    counts: Array,
    shares: Array,
    places: Array,
) -> None:
    (letters, offsets), (other_letters, other_offsets) = titles, others
    for pair in range(len(shares)):
        start, end, total = offsets[pairs[0][pair]], offsets[pairs[0][pair] + 1] - 3, 0
        for position in range(start, end):
            held[_gram(letters, position)] += weights[position]
            total += weights[position]
        first, last = other_offsets[pairs[1][pair]], other_offsets[pairs[1][pair] + 1] - 3
        # Room for a few words that only the other has.
        width, found, most = (end - start) * 5 // 4 + 20, 0, 0
        for position in range(first, last):
            gram = _gram(other_letters, position)
            found += held[gram] * (counts[gram] == 0)
            counts[gram] += 1
            if position - width >= first:
                gram = _gram(other_letters, position - width)
                counts[gram] -= 1
                found -= held[gram] * (counts[gram] == 0)
            if found > most:
                most, places[pair] = found, max(position - first - (end - start), 0)
        shares[pair] = most / max(total, 1)
        for position in range(start, end):
            held[_gram(letters, position)] = 0
        for position in range(max(first, last - width), last):
            counts[_gram(other_letters, position)] = 0
