"""Takes citations out of a paragraph, with their brackets. One that the sentence needs as a word stays."""

import re
from collections.abc import Sequence

# Round the number of a citation. XML can hold neither.
OPEN, CLOSE = "\1", "\2"
_CITATION = rf"{OPEN}\d+{CLOSE}"
_ONE = re.compile(rf"{OPEN}(\d+){CLOSE}")
_NEIGHBOURS = re.compile(rf"{CLOSE}\] ?[,;–—−-]? ?\[{OPEN}")
_GROUP = re.compile(r" ?[(\[（［]([^()\[\]（）［］]*+)[)\]）］]")
_RUN = re.compile(rf" ?{_CITATION}(?:(?: ?[,;–—−-] ?| )?{_CITATION})*+")
# GROBID loses closing brackets.
_UNCLOSED = re.compile(rf" ?[(\[](?:e\.g\.,? ?)?(?:{_CITATION}[,; ]{{0,2}})+(?=[.,] |\.?\Z)(?![^(\[]{{0,200}}[)\]])")
_NUMBERED = re.compile(r"[\d\s,;–—−*†-]*[a-z]?\)?")
_YEAR = re.compile(r"(1[5-9]|20)\d\d[a-z]?\W*|[a-z]|in press|n\.d\.")
_POINTERS = re.compile(
    r"(?i)\b(e\.? ?g|i\.? ?e|cf|see|also|but|for|an?|recent|reviews?|reviewed|examples?|instance|details|in|by|and|or"
    r"|refs?|references?|therein|pp?|pages?|et al|voir|siehe|vgl|ver|véase)\b|[\W\d_]"
)
_NAMES = re.compile(r"\b(?![a-z])[^\W\d][\w'’-]*|\b(van|von|der?|den|del|d[aiou]s?|l[ae]|et al|et|und|y)\b")
_GOVERNS = re.compile(r"(?i)(?:\b(?:in|by|of|from|to|see|with|following|than|unlike|refs?\.?|references?|dans|par))\Z")
_GAP = "\3"  # where a citation was
_BEFORE_STOP = re.compile(rf"(?:[,;] ?)?{_GAP} ?(?=[.,;:!?)\]]|\Z)|(?<=[(\[]){_GAP}[,;]? ?")


def marked(citation: str, number: int) -> tuple[str, str]:
    """What stands for a citation in its paragraph, and its words. Brackets at its ends belong to the paragraph."""
    words = citation.strip()
    opening = words[:1] if words.startswith(("(", "[", "（", "［")) else ""
    words = words.removeprefix(opening)
    is_closing = words.endswith((")", "]", "）", "］")) and not re.search(r"[(\[（［]", words)
    closing = words[-1] if is_closing and (opening or not _NUMBERED.fullmatch(words) or words[-1] != ")") else ""
    return f"{opening}{OPEN}{number}{CLOSE}{closing}", words.removesuffix(closing)


def without_citations(paragraph: str, citations: Sequence[str]) -> str:
    if OPEN not in paragraph:
        return paragraph

    def restored(text: str) -> str:
        return _ONE.sub(lambda found: citations[int(found[1])], text.replace(CLOSE + OPEN, f"{CLOSE} {OPEN}"))

    def is_only_citation(part: str) -> bool:
        cited = [citations[int(number)] for number in _ONE.findall(part)]
        if cited and _YEAR.fullmatch(cited[0]):  # Some publishers mark only the year.
            part = _NAMES.sub("", part)
        return bool(cited) and not _POINTERS.sub("", part)

    def group(found: re.Match[str]) -> str:
        if OPEN not in found[1]:
            return found[0]
        if kept := [part for part in found[1].split(";") if part.strip() and not is_only_citation(part)]:
            return found[0].replace(found[1], ";".join(kept).strip())
        whole = restored(found[0])
        return whole if _is_needed(found) and re.search(r"\w", whole) else _GAP

    def run(found: re.Match[str]) -> str:
        cited = [citations[int(number)] for number in _ONE.findall(found[0])]
        is_mark = all(_NUMBERED.fullmatch(one) and not _YEAR.fullmatch(one.strip("abcdefgh")) for one in cited)
        if found[0][0] != " ":  # Raised, it touches the word before it.
            return (
                _GAP
                if is_mark or re.match(r"[a-zà-ÿ.,]", found.string[found.start() - 1 : found.start()])
                else restored(found[0])
            )
        return _GAP if is_mark and not _is_needed(found) else restored(found[0])

    text = _NEIGHBOURS.sub(f"{CLOSE}, {OPEN}", paragraph)
    text = _GROUP.sub(group, _GROUP.sub(group, text))  # twice, for brackets within brackets
    text = _RUN.sub(run, _UNCLOSED.sub(_GAP, text))
    text = _BEFORE_STOP.sub("", re.sub(f"{_GAP}+", _GAP, text))
    text = re.sub(rf"{_GAP}(?<=[a-z.,].)(?=[^\W\d])", " ", text)
    return " ".join(text.replace(_GAP, "").split())


def _is_needed(citation: re.Match[str]) -> bool:
    """As in "shown in [3]", or "[3] showed"."""
    text, (start, end) = citation.string, citation.span()
    before = text[max(start - 12, 0) : start]
    is_subject = (not before or before[-1] == ".") and not before.endswith(" al.") and text[end + 1 : end + 2].islower()
    return is_subject or bool(_GOVERNS.search(before))
