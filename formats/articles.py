"""JATS and TEI articles. Nothing outside the file is ever loaded."""

import re
from html.entities import html5
from typing import Any

from lxml import etree

from keymatch.formats.records import UnreadableError

_MOST_TAGS = 4_000_000
# Where each field lies below the article's element, best place first.
_JATS = {
    "doi": ["front/article-meta/article-id[@pub-id-type='doi']"],
    "pmid": ["front/article-meta/article-id[@pub-id-type='pmid']"],
    "title": ["front/article-meta/title-group/article-title"],
    "journal": ["front/journal-meta//journal-title", "front/journal-meta/journal-id"],
    "abstract": ["front/article-meta/abstract"],
    "body": ["body"],
}
_TEI = {
    "doi": ["teiHeader//sourceDesc//idno[@type='DOI']"],
    "title": ["teiHeader/fileDesc/titleStmt/title"],
    "journal": ["teiHeader//sourceDesc//monogr/title"],
    "abstract": ["teiHeader/profileDesc/abstract", "text/front/div[@type='abstract']"],
    "body": ["text/body"],
}
# fmt: off
_BLOCKS = frozenset({
    "caption", "def", "disp-quote", "div", "fig", "figDesc", "figure", "head", "item", "list-item", "note", "p", "sec",
    "term", "title",
})
_LEFT_OUT = frozenset({
    "annotation", "biblStruct", "disp-formula", "element-citation", "formula", "label", "listBibl", "mixed-citation",
    "object-id", "ref-list", "table", "tex-math",
})
# fmt: on
_MAIN_ABSTRACTS = (None, "abstract", "structured", "author", "main")
_PARAGRAPH = "\0"  # XML cannot hold it.


def read_articles(data: bytes) -> list[dict[str, str]]:
    """The fields of the file's article, or of each in a set such as PubMed Central's."""
    if data.count(b"<") > _MOST_TAGS:
        raise UnreadableError(f"more than the limit of {_MOST_TAGS:,} tags")
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"not well-formed XML: {error.msg}") from None
    articles = [one for one in root.iter("{*}article", "{*}TEI") if one.find("{*}*") is not None]
    if not articles:
        raise UnreadableError(f"neither JATS nor TEI: its root element is {_name(root)!r}")
    declared = root.getroottree().docinfo.internalDTD
    entities = {entity.name: entity.content or "" for entity in declared.iterentities()} if declared else {}
    return [_fields(article, entities) for article in articles]


def _fields(article: Any, entities: dict[str, str]) -> dict[str, str]:
    fields = {}
    for field, paths in (_TEI if _name(article) == "TEI" else _JATS).items():
        found = [one for path in paths for one in article.iterfind(re.sub(r"(^|/)(?=\w)", r"\1{*}", path))]
        found.sort(key=lambda element: element.get("abstract-type") not in _MAIN_ABSTRACTS)
        fields[field] = next(filter(None, (_prose(element, entities) for element in found)), "")
    fields["abstract"] = re.sub(r"(?i)^(abstract|summary)\W?(\n\n|$)", "", fields["abstract"])
    return fields


def _prose(top: Any, entities: dict[str, str]) -> str:
    """Paragraphs with an empty line between them."""
    pieces, size = [], 0
    walk = etree.iterwalk(top, events=("start", "end"))
    for event, node in walk:
        name = _name(node)
        pieces.append(_PARAGRAPH if name in _BLOCKS else " " if name in ("s", "break", "lb") else "")
        if event == "end":
            pieces.append("" if node is top else node.tail or "")
        elif node.tag is etree.Entity:
            pieces.append(entities.get(node.name) or html5.get(f"{node.name};", " "))
            if (size := size + len(pieces[-1])) > _MOST_TAGS:
                raise UnreadableError(f"its entities expand to more than the limit of {_MOST_TAGS:,} characters")
        elif name in _LEFT_OUT or _is_reference(node):
            walk.skip_subtree()
        else:
            pieces.append(node.text or "")
    paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(pieces).split(_PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))


def _is_reference(node: Any) -> bool:
    """A pointer into the list of references, or that list as a plain section."""
    return (node.get("ref-type") or node.get("sec-type") or node.get("type")) in ("bibr", "references", "ref-list")


def _name(node: Any) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""
