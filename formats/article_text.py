"""An element of a JATS or TEI article → its paragraphs."""

import re
from html.entities import html5
from typing import Any

from lxml import etree

from keymatch.algorithms.reading.citations import marked, without_citations
from keymatch.algorithms.reading.formulas import from_mathml, from_tex
from keymatch.formats.records import UnreadableError

_MOST_EXPANSION = 4_000_000
# fmt: off
_BLOCKS = frozenset({
    "caption", "def", "disp-quote", "div", "figDesc", "head", "item", "list-item", "p", "sec", "term", "title",
})
# These may stand in the middle of a sentence, and are read after its paragraph.
_ASIDES = frozenset({"boxed-text", "fig", "figure", "fn", "note", "supplementary-material", "table-wrap"})
_LEFT_OUT = frozenset({
    "alt-text", "annotation", "biblStruct", "element-citation", "label", "listBibl", "mixed-citation", "object-id",
    "permissions", "ref-list", "table",
})
# fmt: on
_FORMULAS = frozenset({"disp-formula", "formula", "inline-formula", "math", "tex-math"})
_NOTE_MARKS = frozenset({"fn", "foot", "table-fn", "author-notes"})
_TEASER = re.compile(
    r"(?i)teaser|graphic|visual|video|\btoc\b|short|pr[eé]cis|highlight|synopsis|digest|blurb|\bweb|editor|\blay"
    r"|plain.language|key.?(points|messages|findings)|(author|executive|simple)s?.summary|significance|impact|in brief"
)
_TEASER_TITLE = re.compile(
    r"(?i)((graphical|visual|video) abstract|highlights|teaser|in brief|key points|significance( statement)?|synopsis"
    r"|(authors?|editors?|lay|simple|plain.language|one.sentence)\W{0,2}s? ?(summary|abstract)|\w+ digest)\W*"
)
_PARAGRAPH, _FORMULA_EDGE = "\0", "\4"  # XML cannot hold them.
_BETWEEN_WORDS = re.compile(rf"{_FORMULA_EDGE}(?<=[\w.,:;)]{_FORMULA_EDGE}){_FORMULA_EDGE}?(?=[\w(√])")


def name_of(node: Any) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def is_teaser(abstract: Any) -> bool:
    """Whether its type or its heading makes it something other than the scientific abstract."""
    kind = " ".join(abstract.get(name, "") for name in ("abstract-type", "specific-use", "type", "sec-type")).strip()
    heading = abstract.find("{*}title")
    if heading is None and len(abstract) == 1:
        heading = abstract.find("{*}sec/{*}title")
    title = "" if heading is None else "".join(heading.itertext()).strip()
    return bool(_TEASER.search(kind) or _TEASER_TITLE.fullmatch(title))


def prose_of(top: Any, entities: dict[str, str]) -> str:
    """Paragraphs with an empty line between them."""
    pieces: list[str] = []
    citations: list[str] = []
    starts: list[int] = []  # of the open asides and citations, in `pieces`
    asides: list[str] = []
    expansion = open_paragraphs = 0
    walk = etree.iterwalk(top, events=("start", "end"))
    for event, node in walk:
        name = name_of(node)
        kind = node.get("ref-type") or node.get("sec-type") or node.get("type") if name else None
        # A symbol drawn as a picture also goes with its brackets.
        is_citation = name == "inline-graphic" or (name in ("xref", "ref") and kind in ("bibr", "ref", "bib"))
        if name == "p":
            open_paragraphs += 1 if event == "start" else -1
        if event == "end":
            if is_citation or name in _ASIDES:
                start = starts.pop()
                inner, pieces[start:] = "".join(pieces[start:]), []
                if is_citation:
                    mark, words = marked(" ".join(inner.split()), len(citations))
                    pieces.append(mark)
                    citations.append(words)
                else:
                    asides.append(inner)
            if asides and not open_paragraphs and not starts:
                pieces += [_PARAGRAPH, _PARAGRAPH.join(asides), _PARAGRAPH]
                asides.clear()
        pieces.append(_PARAGRAPH if name in _BLOCKS else " " if name in ("s", "break", "lb") else "")
        if event == "end":
            pieces.append("" if node is top else node.tail or "")
        elif node.tag is etree.Entity:
            pieces.append(entities.get(node.name) or html5.get(f"{node.name};", " "))
            if (expansion := expansion + len(pieces[-1])) > _MOST_EXPANSION:
                raise UnreadableError(f"its entities expand to more than the limit of {_MOST_EXPANSION:,} characters")
        elif is_citation or name in _ASIDES:
            starts.append(len(pieces))
            pieces.append(node.text or "")
        elif name in _FORMULAS:
            pieces += [_FORMULA_EDGE, _formula(node), _FORMULA_EDGE]
            walk.skip_subtree()
        elif name in _LEFT_OUT or _is_apparatus(node, name, kind, top):
            walk.skip_subtree()
        else:
            pieces.append(node.text or "")
    text = _BETWEEN_WORDS.sub(" ", "".join(pieces)).replace(_FORMULA_EDGE, "")
    paragraphs = (without_citations(" ".join(one.split()), citations) for one in text.split(_PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))


def _is_apparatus(node: Any, name: str, kind: str | None, top: Any) -> bool:
    """A footnote's mark, the references as a plain section, or a graphical abstract within the main one."""
    if name == "sec" and name_of(top).endswith("abstract") and len(top) > 1:
        return (node.findtext("{*}title") or "").strip().lower().startswith(("graphical abstract", "video abstract"))
    return kind in ("references", "ref-list") or (name in ("xref", "ref") and kind in _NOTE_MARKS)


def _formula(node: Any) -> str:
    """Only one that is part of a sentence has a text."""
    name = name_of(node)
    is_displayed = node.get("rend") == "display" or node.get("display") == "block"
    if name == "disp-formula" or is_displayed or (name == "formula" and name_of(node.getparent()) in ("div", "body")):
        return ""
    if (mathml := next(node.iter("{*}math"), None)) is not None:
        return from_mathml(mathml)
    text = "".join(node.itertext())
    is_tex = next(node.iter("{*}tex-math"), None) is not None or node.get("notation", "").lower() in ("tex", "latex")
    return from_tex(text) if is_tex else text
