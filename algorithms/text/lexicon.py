"""What is known about each distinct word: its folded form, its stem and its kind."""

import functools
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.text.languages import stem, stop_words
from keymatch.algorithms.text.scanning import APOSTROPHES, HYPHENS, INVISIBLES
from keymatch.algorithms.text.word_cache import WordCache

CONTENT, STOP, NUMBER = range(3)

_LONGEST_STEMMED = 100
_ENTRY = np.dtype([("stem_key", np.uint64), ("kind", np.uint8)])
_LEXICON = WordCache(_ENTRY)


def fold(words: pa.Array) -> pa.Array:
    """One spelling for all ways of writing a word: lower case, no ligatures, composed accents, no hyphens."""
    words = one_chunk(words)
    is_special = pc.invert(pc.ascii_is_alnum(words))
    joined = pc.replace_substring_regex(words.filter(is_special), f"[{HYPHENS}{INVISIBLES}\\s\\pZ]", "")
    plain = pc.replace_substring_regex(joined, f"[{APOSTROPHES}]", "'")
    needs_python = pc.invert(pc.string_is_ascii(plain))
    by_python = pa.array([_fold_case(word) for word in plain.filter(needs_python).to_pylist()], words.type)
    special = pc.replace_with_mask(pc.ascii_lower(plain), needs_python, by_python)
    return pc.replace_with_mask(pc.ascii_lower(words), is_special, special).cast(pa.string())


def _fold_case(word: str) -> str:
    # Python lowers İ to an i with a second dot.
    return unicodedata.normalize("NFKC", word).replace("İ", "i").lower().replace("œ", "oe").replace(" ", "")


@functools.cache
def _folded_stop_words(language: str) -> pa.Array:
    return fold(pa.array(stop_words(language), pa.string()))


def analyse(words: pa.Array, language: str) -> tuple[pa.Array, Array]:
    """The stem and the kind of each word as written."""
    folded = fold(pc.replace_substring(words, "I", "ı") if language == "tr" else words)
    listed = pc.is_in(folded, _folded_stop_words(language))
    is_acronym = pc.is_in(words, pa.array(["WHO", "US", "IT", "ALL", "NO"]))
    is_mixed = pc.invert(pc.ascii_is_alpha(folded))
    has_no_letter = pc.invert(pc.match_substring_regex(folded.filter(is_mixed), r"\pL"))
    is_number = pc.replace_with_mask(is_mixed, is_mixed, has_no_letter)
    is_stop = pc.and_not(listed, is_acronym)
    kinds = np.select([np.asarray(is_stop), np.asarray(is_number)], [STOP, NUMBER], CONTENT)
    short, is_word = pc.utf8_slice_codeunits(folded, 0, _LONGEST_STEMMED), pc.invert(is_number)
    stems = pa.array(stem(short.filter(is_word).to_pylist(), language), pa.string())
    return pc.replace_with_mask(short, is_word, stems), kinds


def look_up(
    keys: Array, languages: pa.DictionaryArray, spell: Callable[[Array], pa.Array]
) -> tuple[Array, Array, Callable[[Array], pa.Array]]:
    """Stem keys, kinds, and a function that gives stems by position, for distinct words.

    `keys` identify word and language together; `spell` gives the words at the positions asked for.
    """
    entries, stems = _LEXICON.look_up(keys, lambda new: _entries_of(spell(new), languages.take(new)))
    return np.ascontiguousarray(entries["stem_key"]), np.ascontiguousarray(entries["kind"]), stems


def _entries_of(words: pa.Array, languages: pa.DictionaryArray) -> tuple[Array, pa.Array]:
    entries, order, stems = np.empty(len(words), _ENTRY), [], []
    for number, language in enumerate(languages.dictionary.to_pylist()):
        chosen = np.flatnonzero(languages.indices.to_numpy() == number)
        own_stems, entries["kind"][chosen] = analyse(words.take(chosen), language)
        entries["stem_key"][chosen] = string_keys(own_stems)
        order.append(chosen)
        stems.append(own_stems)
    return entries, pa.concat_arrays(stems).take(np.argsort(np.concatenate(order), kind="stable"))
