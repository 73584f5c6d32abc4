"""Sentence boundaries within a block of text: sentencex's, with its known slips put right."""

import re
from itertools import accumulate, pairwise

import sentencex

from keymatch.algorithms.text.segmenting import SEGMENTED

# The library's time can be quadratic in what it is given. No sentence is longer than this either.
_WINDOW = 5000
# It ends no sentence within a list's item, brackets or quotes, so one stray mark can swallow many sentences.
_SUSPECT_LENGTH = 400
_BULLETS = "-–—*+•·▪◦"
_OPENING_MARK = re.compile(rf"""[{_BULLETS}](?= )|[(\[„「『（]|(?<![\w.!?,])["'“‘«»]""")
# It panics on one of these between a capital and a full stop.
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_COVERED_END = re.compile(r"\.(?=[\d)])(?:(?<=[^\W\d]{4}\.)|(?<=\)\.))(\d[\d,–-]*|\))(?= +[A-Z])")
# Full stops within a citation: "et al. [3]", "Ref. [5]", "Phys. Rev. Lett. 12, 345". Each pattern starts at a full
# stop, which makes the search quick.
_ABBREVIATED = (
    "et al",
    "et coll",
    "u. a",
    "и др",
    "y col",
    " [Rr]ef",
    " [Rr]efs",
    " Eq",
    " Eqs",
    " cf",
    " vs",
    " pp",
    " cit",
    " ibid",
)
_CITING = re.compile(
    r"\.(?= [\[(\dpc]|[\[(]|  |(?<!\d\.)\d)(?:(?:"  # Most full stops fail this first test.
    + "|".join(f"(?<={word}\\.)" for word in _ABBREVIATED)
    + r")(?= *[\[(\d]| p)|(?<= op\.)(?= cit))"
)
_IN_JOURNAL = re.compile(
    r"\.(?<=[A-Za-z]\.)(?=(?: [A-Z][a-z]{0,7}\.){0,4} (?:[A-Z] )?\d+(?:[,:] ?\d+[\d–-]* ?| )\((?:19|20)\d\d\))"
)
# A citation after the full stop belongs to the sentence before.
_TRAILING_CITATION = re.compile(r"\.( ?\([A-Z][^()]{1,80} (?:19|20)\d\d[a-z]?\))(?= +[A-Z]| *$)")
# Thai has no full stop: a space ends a sentence, or a phrase if that is short.
_THAI_SENTENCE = re.compile(".{30,}?[\u0e01-\u0e45\u0e47-\u0e4e] +(?=[\u0e01-\u0e44].{15})|.+", re.DOTALL)
_NUMBERING = re.compile(r"\s*([\d.]+|[IVX]+|\w)\.\s*$")
# Where the library ends a sentence too early, the end written as a line break: Monsieur, and a quotation's particle.
_REPAIRS = {"fr": re.compile(r"\b(MM?|Mme)\.\s*\n"), "ja": re.compile("[」』]\n(と|って|の|を|は|が|に|など)")}
# The library reads an ideographic full stop before a digit or a Latin letter as part of a number or a name.
_MISSED_END = re.compile("(?<=。)(?=[0-9A-Za-z])")


def segment(block: str, language: str) -> list[str]:
    """Pieces that have the lengths in bytes of the block's sentences, white space included."""
    if not block.isascii() and _WIDE_SPACE.search(block):
        return _cut_like(segment(_WIDE_SPACE.sub(" ", block), language), block)
    block = _disguise(block)
    pieces, start = [], 0
    while len(block) - start > _WINDOW:
        window = block[start : start + _WINDOW]
        finished = _pieces(window, language)[:-1] or [window[: window.rfind(" ") + 1] or window]
        pieces += finished
        start += sum(map(len, finished))
    pieces += _pieces(block[start:], language)
    if len(pieces) > 1 and (language in _REPAIRS or len(pieces[0]) < 12):
        return _rejoin(pieces, _REPAIRS.get(language))
    return pieces


def _disguise(block: str) -> str:
    """As many bytes, written so that the library reads them rightly.

    It drops some line breaks, takes an "(a) " for the start of a sentence, and sees no end in "rain.12 ".
    """
    flat = block.replace("\n", " ").replace("\r", " ")
    flat = _CITING.sub(",", flat)
    if " (19" in flat or " (20" in flat:
        flat = _IN_JOURNAL.sub(",", flat)
    if ". (" in flat or ".(" in flat:
        flat = _TRAILING_CITATION.sub(lambda found: re.sub(r"[.()]", "x", found[1]) + ".", flat)
    return _COVERED_END.sub(lambda end: re.sub(r"\d", "x", end[1], flags=re.ASCII) + ".", flat).replace(") ", "),")


def _pieces(text: str, language: str) -> list[str]:
    if text.isspace():
        return [text]
    pieces = []
    for piece in sentencex.segment(language, text):
        if len(piece) < _SUSPECT_LENGTH and piece[0] not in _BULLETS:
            pieces.append(piece)
        else:
            pieces += _cut_like(sentencex.segment(language, _OPENING_MARK.sub("X", piece)), piece)
    if language == "th":
        return [part for piece in pieces for part in _THAI_SENTENCE.findall(piece)]
    if language in SEGMENTED:
        return [part for piece in pieces for part in _MISSED_END.split(piece)]
    return pieces


def _cut_like(pieces: list[str], text: str) -> list[str]:
    return [text[start:end] for start, end in pairwise(accumulate(map(len, pieces), initial=0))]


def _rejoin(pieces: list[str], false_end: re.Pattern[str] | None) -> list[str]:
    runs = [[pieces[0]]]
    for previous, piece in pairwise(pieces):
        if _NUMBERING.match(previous) or (false_end and false_end.search(f"{previous[-6:]}\n{piece[:2]}")):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return ["".join(run) for run in runs]
