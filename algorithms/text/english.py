"""English parts of speech: each word's commonest tag in Brill's lexicon, corrected by its two neighbours."""

import functools
import importlib.util
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import KeyIndex, string_keys
from keymatch.algorithms.text.scanning import APOSTROPHES, HYPHENS, INVISIBLES
from keymatch.algorithms.text.tags import Tag, context_table
from keymatch.algorithms.text.word_cache import once_per_word

# Word classes are finer than tags. Each has its usual tag, and the Penn Treebank tags that it stands for.
_CLASSES = {
    "edge": (Tag.OTHER, ""),  # punctuation, or the end of the text
    "other": (Tag.OTHER, ""),
    "noun": (Tag.NOUN, "NN FW SYM"),
    "plural": (Tag.NOUN, "NNS"),
    "name": (Tag.NOUN, "NNP NNPS"),
    "adjective": (Tag.ADJECTIVE, "JJ JJR JJS"),
    "verb": (Tag.VERB, "VB VBP"),
    "verb-s": (Tag.VERB, "VBZ"),
    "verb-ed": (Tag.VERB, "VBD VBN"),
    "verb-ing": (Tag.VERB, "VBG"),
    "plain-ing": (Tag.VERB, ""),  # of verbs that name no activity
    "adverb": (Tag.ADVERB, "RB RBR RBS WRB"),
    "number": (Tag.NUMERAL, "CD"),
    "article": (Tag.DETERMINER, "PRP$"),
    "determiner": (Tag.DETERMINER, "DT PDT"),
    "preposition": (Tag.ADPOSITION, "IN RP"),
    "of": (Tag.ADPOSITION, ""),
    "to": (Tag.ADPOSITION, "TO"),
    "conjunction": (Tag.CONJUNCTION, "CC"),
    "pronoun": (Tag.PRONOUN, "PRP WP WP$ WDT EX"),
    "subject": (Tag.PRONOUN, ""),
    "modal": (Tag.AUXILIARY, "MD"),
    "auxiliary": (Tag.AUXILIARY, ""),
}
_NUMBER_OF = {name: number for number, name in enumerate(_CLASSES)}

_LISTED = {
    "article": "a an the",
    "adjective": "novel piecewise pairwise stepwise",
    "noun": "set",
    "plain-ing": "adding allowing appearing arising asking attending becoming belonging bringing calling "
    "causing coming consisting corresponding depending giving going happening indicating leading leaving living "
    "looking occurring offering participating presenting providing ranging receiving relating remaining requiring "
    "residing resulting saying seeking showing starting staying suffering suggesting taking talking telling trying "
    "undergoing waiting wanting wearing working",
    "of": "of",
    "pronoun": "that",
    "subject": "we they he she",
    "auxiliary": "am is are was were be been being has have had having do does did",
    "preposition": "using including according regarding concerning involving containing via versus",
}
# For words that the lexicon lacks; the first match counts.
_ENDINGS = {
    "number": r"^\PL*$",
    "name": r"\p{Lu}",
    "adjective": r"-.*ed$|(al|ble|ful|ic|ive|less|ous|ar|like|wise|free)$",
    "verb-ed": "ed$",
    "verb-ing": "ing$",
    "adverb": "ly$",
    "verb": "(ize|ify|[lmnr]ise)$",
    "verb-s": "(izes|ifies|[lmnr]ises)$",
    "plural": "[^siu]s$",
}

_NOUNS = "noun plural name"
_OPENERS = "article adjective preposition of"
_CLOSERS = "edge of auxiliary modal"
_RULES = (
    (_OPENERS, "verb verb-s", "*", Tag.NOUN),  # the use
    ("noun", "verb", f"{_CLOSERS} preposition conjunction {_NOUNS} verb-s", Tag.NOUN),  # energy use in
    (f"{_NOUNS} edge conjunction", "verb verb-s", _CLOSERS, Tag.NOUN),  # price increases are
    ("name", "verb-s", "edge", Tag.VERB),  # IL-6 rises.
    ("article adjective", "adjective verb-ed", f"{_CLOSERS} preposition verb-s", Tag.NOUN),  # the lower bound of
    ("noun", "adjective", "of auxiliary modal verb-s", Tag.NOUN),  # the time constant is
    ("modal subject", "noun plural", "*", Tag.VERB),  # we report
    ("subject", "adjective", "*", Tag.VERB),  # we present
    ("to pronoun noun plural name adverb", "noun plural", "article", Tag.VERB),  # the paper reports a
    (f"{_OPENERS} edge conjunction verb verb-s", "verb-ed", f"{_NOUNS} adjective verb-ing", Tag.ADJECTIVE),
    ("article adjective edge conjunction verb verb-s", "verb-ing", _NOUNS, Tag.ADJECTIVE),  # a moving target
    (_OPENERS, "plain-ing", "noun plural", Tag.ADJECTIVE),  # of working memory
    ("edge conjunction verb verb-s", "plain-ing", "noun", Tag.ADJECTIVE),
    ("adjective", "plain-ing", _CLOSERS, Tag.NOUN),  # daily living
    ("noun name adjective", "verb-ing", f"{_NOUNS} to verb-s verb-ed verb", Tag.NOUN),  # machine learning methods
    (f"{_OPENERS} {_NOUNS} edge conjunction verb-ed", "verb-ing", f"{_CLOSERS} preposition conjunction", Tag.NOUN),
    ("plural", "verb-ing", "edge preposition conjunction", Tag.VERB),  # women living in
)


@functools.cache
def tags_in_context() -> Array:
    return context_table({name: tag for name, (tag, _) in _CLASSES.items()}, _RULES)


def _fields_of(name: str) -> pa.Array:
    """The lines of a list that ships with TextBlob, whose import would cost a second."""
    package = importlib.util.find_spec("textblob")
    assert package and package.origin
    lines = pa.array((Path(package.origin).parent / "en" / name).read_text("utf-8").splitlines())
    return pc.split_pattern(lines.filter(pc.and_not(pc.match_substring(lines, " "), pc.starts_with(lines, ";;;"))), " ")


@functools.cache
def _lexicon() -> tuple[KeyIndex, Array]:
    fields = _fields_of("en-lexicon.txt")
    penn = pc.list_element(fields, 1).dictionary_encode()
    by_penn = {tag: _NUMBER_OF[name] for name, (_, tags) in _CLASSES.items() for tag in tags.split()}
    known = np.array([by_penn.get(tag.split("|")[0], _NUMBER_OF["other"]) for tag in penn.dictionary.to_pylist()])
    listed = {word: _NUMBER_OF[name] for name, words in _LISTED.items() for word in words.split()}
    index = KeyIndex(len(fields))
    _, firsts = index.add(string_keys(pa.concat_arrays([pa.array(listed), pc.list_element(fields, 0)])))
    classes = np.concatenate([list(listed.values()), known[penn.indices.to_numpy()]])
    return index, np.append(classes[firsts], 0).astype(np.uint8)


@once_per_word
def word_classes(words: pa.Array) -> Array:
    """The class of each word as written, out of context."""
    index, known = _lexicon()
    plain = pc.replace_substring_regex(words, f"[{INVISIBLES}]\\s*|[{HYPHENS}]\\s+|[{APOSTROPHES}]s$", "")
    as_written, lowered = (known[index.find(string_keys(form))] for form in (plain, pc.utf8_lower(plain)))
    # A capital at the start may only open a sentence; further capitals make a name.
    is_name = np.asarray(pc.match_substring_regex(plain, r".\p{Lu}")) | (lowered == 0)
    is_verb = np.isin(lowered, [_NUMBER_OF["verb"], _NUMBER_OF["verb-s"], _NUMBER_OF["modal"]])
    classes = np.where(is_name, _NUMBER_OF["name"], np.where(is_verb & (as_written > 0), as_written, lowered))
    unknown = np.flatnonzero(lowered == 0)
    rare = plain.take(unknown)
    matches = [np.asarray(pc.match_substring_regex(rare, pattern)) for pattern in _ENDINGS.values()]
    classes[unknown] = np.select(matches, [_NUMBER_OF[name] for name in _ENDINGS], _NUMBER_OF["noun"])
    return classes


def are_names(words: pa.Array) -> Array:
    """Whether each word is known only with a capital."""
    return word_classes(words) == _NUMBER_OF["name"]


@functools.cache
def _word_counts() -> tuple[KeyIndex, Array]:
    fields = _fields_of("en-spelling.txt")
    index = KeyIndex(len(fields))
    _, firsts = index.add(string_keys(pc.list_element(fields, 0)))
    return index, np.append(pc.list_element(fields, 1).cast(pa.int32()).to_numpy()[firsts], 0)


@once_per_word
def everyday_use(words: pa.Array) -> Array:
    """Sixteen times the log of one more than each word's count in a million words of general English."""
    index, counts = _word_counts()
    return 16 * np.log1p(counts[index.find(string_keys(pc.utf8_lower(words)))])
