"""What a text says about itself: that it is a placeholder, that it corrects another, or that it is cut off."""

import enum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk


class Trait(enum.IntFlag):
    PLACEHOLDER = enum.auto()
    CORRECTION = enum.auto()  # is headed as an erratum or the like
    MENTIONS_CORRECTION = enum.auto()  # as an erratum's own abstract does
    CUT_OFF = enum.auto()
    TITLED = enum.auto()
    ONLY_TITLE = enum.auto()  # which stands in for its text


_LONGEST_PLACEHOLDER, _LONGEST_CORRECTION, _LONGEST_SUMMARY = 12, 500, 1000  # content words
_HEAD, _TAIL = 400, 120  # characters

# Unicode classes and ignoring case would make these patterns slower to compile than a small run is to finish.
_GAP = r"[\s[:punct:]–—«»“”„\x{A0}]"
_THING = (
    "abstract|summary|description|synopsis|(full[ -]?)?text|content|résumé|resume|zusammenfassung|kurzfassung|resumen"
    "|resumo|riassunto|sommario|samenvatting|streszczeni[ea]|аннотаци[яи]"
)
_ABSENT = (
    "(is |was )?(currently )?(not |un)(yet )?(available|provided|supplied|given|found|applicable|required)|missing|none"
    "|n/?a|to follow|(non |in|no |não )(disponible|disponibile|disponível|fourni)|nicht (verfügbar|vorhanden)"
    "|niet beschikbaar|отсутствует"
)
_NO = "no|without|pas de|aucun|sans|keine?|ohne|sin|sem|nessun|geen|brak|нет"
_THERE = (
    "available|provided|supplied|given|found|present|disponible|disponibile|disponível|verfügbar|vorhanden|beschikbaar"
)
_FOR_THIS = r"( (for|in|with) this \w+)?"
_PLACEHOLDER = (
    rf"^{_GAP}*((({_THING}){_GAP}+)?({_ABSENT}|null|nan|tb[ad]|unknown){_FOR_THIS}"
    rf"|(({_THING}){_GAP}+)?(there is )?({_NO}) ({_THING})( (is |was )?({_THERE}))?{_FOR_THIS}"
    rf"|(this|the) \w+ (does not have an?|has no) ({_THING})|abstract){_GAP}*$"
)
_ERRATUM = r"errat(um|a)|corrigend(um|a)|fe de erratas|rectificatif|berichtigung|expression of concern"
_CORRECTION = (
    rf"(?m)^{_GAP}*((author|publisher)(.?s)? |notice of )?(({_ERRATUM})\b|正誤表|訂正|更正|勘误"
    r"|correction for .{1,40} et al"
    r"|(corrections?|retraction|addendum|korrektur|corrección|correção|correzione|rettifica|исправление)"
    r"( note| notice)?( *[:：.–—]| +- | (to|zu)\b| *\r?$))"
)
_MENTIONS_CORRECTION = (
    rf"\b({_ERRATUM}|(corrects|retracts) the article|(original|published) (article|version|publication|paper))\b"
)
_ENDS_OPEN = r"((\.\.\.|…)[\])]?|[,;:\-–(]|\(abstract truncated[^)]*\)\.?|\b(the|a|an|of|and|in|to|with|that))\s*$"
_ENDS_IN_WORD, _HAS_SENTENCE = r"[a-zà-ѓ]\s*$", r"[a-zà-ѓ]{3}[.!?]\s"
_TRAILER = r"©|copyright|https?://|www\.|key ?words"


def traits_of(records: pa.Table, words: Array, lacks_text: Array) -> Array:
    """From `text` and `title`, and each record's number of content words. Only short texts are read."""
    traits = np.asarray(records["title"].is_valid()) * np.uint8(Trait.TITLED) | lacks_text * np.uint8(Trait.ONLY_TITLE)
    rows = np.flatnonzero(words <= _LONGEST_SUMMARY)
    texts, words = one_chunk(records["text"].take(rows)), words[rows]
    heads, tails = (pc.utf8_lower(pc.utf8_slice_codeunits(texts, *ends)) for ends in ((0, _HEAD), (-_TAIL,)))
    titles = pc.utf8_lower(records["title"].take(rows))
    is_short = words <= _LONGEST_PLACEHOLDER
    is_placeholder = words == 0
    is_placeholder[is_short] |= _has(heads.filter(is_short), _PLACEHOLDER)
    is_headed = _has(heads, _CORRECTION) | _has(titles, _CORRECTION)
    # A title or a one-line summary needs no full stop.
    lacks_stop = (
        _has(tails, _ENDS_IN_WORD)
        & ~_has(tails, _TRAILER)
        & _has(heads, _HAS_SENTENCE)
        & (words > _LONGEST_PLACEHOLDER)
    )
    for trait, flags in (
        (Trait.PLACEHOLDER, is_placeholder),
        (Trait.CORRECTION, is_headed & (words <= _LONGEST_CORRECTION)),
        (Trait.MENTIONS_CORRECTION, is_headed | _has(heads, _MENTIONS_CORRECTION)),
        (Trait.CUT_OFF, _has(tails, _ENDS_OPEN) | lacks_stop),
    ):
        traits[rows[flags]] |= np.uint8(trait)
    return traits


def _has(texts: pa.Array | pa.ChunkedArray, pattern: str) -> Array:
    if texts.null_count == len(texts):
        return np.zeros(len(texts), np.bool_)
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False))
