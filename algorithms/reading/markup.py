"""Removes HTML and XML markup from texts, and leaves "p < 0.05 and x > 3" alone."""

import html
import re
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import bytes_of

# fmt: off
_BLOCKS = frozenset({
    "abstract", "abstracttext", "article", "blockquote", "body", "caption", "dd", "disp-quote", "div", "dl", "dt",
    "h1", "h2", "h3", "h4", "h5", "h6", "head", "hr", "html", "li", "list", "list-item", "ol", "p", "para", "pre",
    "sec", "section", "table", "title", "tr", "ul",
})
_GAPS = frozenset({"br", "break", "img", "label", "td", "th"})
# fmt: on
_UNCLOSED = frozenset({"br", "hr", "li", "p"})  # A picture has attributes.

_NAME = r"[A-Za-z][\w-]{0,40}+"
_ATTRIBUTES = r"""(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))*+"""
_TAG = rf"<(/?)({_NAME}:)?({_NAME})({_ATTRIBUTES})\s*+(/?)>"
_ENTITY = r"&(?:amp;){0,3}(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z]\w{1,31};)"
_MARKUP = re.compile(rf"{_TAG}|{_ENTITY}|<!--|<!\[CDATA\[".encode())
_TAGS, _ENTITIES = re.compile(_TAG), re.compile(_ENTITY)
_CLOSED = re.compile(rf"</(?:{_NAME}:)?({_NAME})\s*+>")
# Each search gives up at the next opening, so that unclosed ones cost no more than one pass.
_NOT_PROSE = re.compile(
    r"<(?is:!--(?:(?!<!--|-->).)*+-->|(?:!DOCTYPE|\?xml)[^<>]*+>"
    rf"|((?:{_NAME}:)?(?:script|style|tex-math|annotation))\b[^<>]*+>(?:(?!</?\1).)*+</\1>"
    rf"|(?:{_NAME}:)?title>\s*+abstract\W?</(?:{_NAME}:)?title>)"
)
# A sentence about a tag quotes it, calls it a tag, or uses it as a noun.
_TAGS_IN_PROSE = re.compile(r"""<(?<=[ (`'‘“"]<)""" + _TAG.removeprefix("<"))
_QUOTED = re.compile(r"[`'‘“\"]\Z")
_AFTER_WORD = re.compile(r"(?:\w[,:]? |\()\Z")
_AFTER_ARTICLE = re.compile(r"(?i)\b(?:an?|the|each|every|any|no|le|la|une?|das|ein|el|tags?|elements?|balises?) \Z")
_NAMED = re.compile(r"[ -](?:tags?|elements?|markup|attributes?)\b")
_GOES_ON = re.compile(r" [a-zà-ÿ(]|[,.;:?)](?:\s|\Z)")
_SPOKEN = "\U0010fffe"  # a noncharacter, for the "<" of such a tag
_LINE = re.compile(r"[^\n]+")
_MAY_FOLLOW = np.array([chr(byte).isalpha() or chr(byte) in "/!#" for byte in range(128)] + [False] * 128)
_SCAN_BYTES = 1 << 18  # Fits the processor's cache.


def strip_markup(text: str) -> str:
    """A paragraph's tags become an empty line, entities their characters. Markup that was escaped goes too."""
    stripped = _strip_tags(text)
    unescaped = _ENTITIES.sub(_character, stripped)
    return unescaped if unescaped == stripped else _strip_tags(unescaped)


def _character(entity: re.Match[str]) -> str:
    return html.unescape("&" + entity[1]) if entity[1].startswith("#") else html5.get(entity[1], entity[0])


def _strip_tags(text: str) -> str:
    closed = {name.lower() for name in _CLOSED.findall(text)}

    def replace(tag: re.Match[str]) -> str:
        _, prefix, name, attributes, empty = tag.groups()
        name = name.lower()
        if not (name in closed or name in _UNCLOSED or attributes or empty or prefix in ("jats:", "mml:")):
            return tag[0]  # such as List<T> or a<b>c
        return "\n\n" if name in _BLOCKS else " " if name in _GAPS else ""

    stripped = _TAGS.sub(replace, _NOT_PROSE.sub("", _with_mentions_hidden(text, closed))).replace(_SPOKEN, "<")
    if "<![CDATA[" in stripped:
        stripped = stripped.replace("<![CDATA[", "").replace("]]>", "")
    return text if stripped == text else re.sub(r"\n\n\s+", "\n\n", stripped).strip()


def _with_mentions_hidden(text: str, closed: set[str]) -> str:
    """Where a text speaks of tags and closes no others, it is plain, and all its tags are words."""
    mentions = {tag.start(): tag[3].lower() for tag in _TAGS_IN_PROSE.finditer(text) if _is_mention(tag, closed)}
    if not mentions:
        return text
    if closed <= set(mentions.values()) and not text.startswith("<"):
        return text.replace("<", _SPOKEN)
    return _TAGS.sub(lambda tag: _SPOKEN + tag[0][1:] if tag.start() in mentions else tag[0], text)


def _is_mention(tag: re.Match[str], closed: set[str]) -> bool:
    text, (start, end) = tag.string, tag.span()
    before = text[max(start - 10, 0) : start]
    if _QUOTED.search(before):
        return text[end : end + 1] == before[-1].translate({0x2018: "’", 0x201C: "”"})
    if tag[1] or not _AFTER_WORD.search(before):
        return False
    if _NAMED.match(text, end):
        return True
    name = tag[3].lower()
    if not _GOES_ON.match(text, end) or tag[2]:
        return False
    if name in closed:  # as in "between <b> and </b>"
        return bool(re.match(rf"(?i) (?:and|or|\.\.\.|…) </{name}>", text[end : end + 60]))
    # A line break or a picture may really stand within a sentence.
    if name == "br" or tag[4] or tag[5]:
        return (
            name in (*_UNCLOSED, "img", "a")
            and bool(_AFTER_ARTICLE.search(before))
            and (name != "br" or text[end] != " ")
        )
    return name in _UNCLOSED or name == "img"


def strip_markup_by_line(text: str) -> str:
    """Each line stays one line. One that is nothing but markup stays as it is."""

    def stripped(line: re.Match[str]) -> str:
        plain = strip_markup(line[0])
        return line[0] if plain == line[0] or not plain.strip() else " ".join(plain.split())

    return _LINE.sub(stripped, text)


def strip_all_markup(texts: pa.StringArray, by_line: bool = False) -> pa.StringArray:
    """Only the texts that have markup become Python strings."""
    rows = _rows_with_markup(texts)
    if not rows:
        return texts
    strip = strip_markup_by_line if by_line else strip_markup
    stripped = pa.array([strip(text) for text in texts.take(rows).to_pylist()], pa.string())
    is_stripped = np.zeros(len(texts), np.bool_)
    is_stripped[rows] = True
    return pc.replace_with_mask(texts, is_stripped, stripped)


def _rows_with_markup(texts: pa.StringArray) -> list[int]:
    data, offsets = bytes_of(texts)
    found = [np.empty(0, np.int64)]
    for start in range(0, offsets[-1] - 1, _SCAN_BYTES):
        block = data[start : min(start + _SCAN_BYTES, offsets[-1] - 1)]
        found.append(start + np.flatnonzero((block == ord("<")) | (block == ord("&"))))
    starts = np.concatenate(found)
    starts = starts[_MAY_FOLLOW[data[starts + 1]]]
    owners = np.searchsorted(offsets, starts, "right") - 1
    rows: list[int] = []
    for row, start, end in zip(owners.tolist(), starts.tolist(), offsets[owners + 1].tolist(), strict=True):
        if (not rows or rows[-1] != row) and _MARKUP.match(data.data, start, end):
            rows.append(row)
    return rows
