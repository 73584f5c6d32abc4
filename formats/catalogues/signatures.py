"""Tells an export by how it begins, whatever its file is called."""

import re

SIGNATURE_SIZE = 1 << 14
# By dialect: the line with which a record begins, and a line that must come with it.
_STARTS = {
    "ris": (r"TY  ?- ", r"(?:ER|TI|T1|AU|A1)  ?-"),
    "medline": (r"PMID- *\d", r"(?:OWN |STAT|TI  |AB  |DP  )- "),
    "ovid": (r"UI  - ", r"TI  - "),
    "wos": (r"(?:PT [A-Z] *$|FN (?:Clarivate|Thomson|ISI))", r"(?:AU|TI) \S"),
    "endnote": (r"%0 \w", r"%[TA] "),
    "refworks": (r"RT \w", r"(?:T1|A1) \S"),
}
# A quick test, since every text file is asked.
_HINT = re.compile(r"\n(?:TY |PMID-|UI  |PT |%0 |RT |[ \t]*@)")
_ENTRY = re.compile(r'^[ \t]*@\w+ ?[{(]\s*(?:[^\s,={}]*\s*,\s*)?[\w-]+\s*=\s*[{"\w]', re.M)
# A text may quote a record. An export has no more than a few lines of its own above the first.
_MOST_LINES_ABOVE, _MOST_CHARACTERS_ABOVE = 12, 600
_COMMENT = re.compile(r"^[ \t]*(?:%(?![0-9A-Z] )|@(?i:comment|preamble)).*", re.M)
_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_ROOTS = ("PubmedArticleSet", "PubmedArticle", "PubmedBookArticleSet", "MedlineCitationSet", "eprints")
_INSIDE = re.compile(r"<xml>\s*<records>|<oai_dc:dc\b|<resource\s[^<>]*datacite\.org/schema")


def format_of(head: str) -> str | None:
    if head.lstrip().startswith("<") and (root := _ROOT.search(head)) and not root[1].isdigit():
        return "records" if root[1] in _ROOTS or _INSIDE.search(head) else None
    if not _HINT.search("\n" + head):
        return None
    if (found := dialect_of(head)) and _is_near_top(head[: found[1]]):
        return "tagged"
    entry = _ENTRY.search(head)
    return "bibtex" if entry and _is_near_top(head[: entry.start()]) else None


def dialect_of(head: str) -> tuple[str, int] | None:
    """Of a tagged format; and where its first record begins."""
    found = [
        (first.start(), name)
        for name, (start, other) in _STARTS.items()
        if (first := re.search(f"^{start}", head, re.M)) and re.search(f"^{other}", head, re.M)
    ]
    return min(found)[::-1] if found else None


def _is_near_top(above: str) -> bool:
    lines = [line for line in _COMMENT.sub("", above).splitlines() if line.strip()]
    return len(lines) <= _MOST_LINES_ABOVE and sum(map(len, lines)) <= _MOST_CHARACTERS_ABOVE
