"""JATS and TEI articles. Nothing outside the file is ever loaded."""

import itertools
import re
from collections.abc import Callable
from typing import Any

from lxml import etree

from keymatch.formats.article_text import is_teaser, name_of, prose_of
from keymatch.formats.records import UnreadableError

_MOST_TAGS = 4_000_000
# Where each field lies below the article's element, best place first.
_JATS = {
    "doi": ["front/article-meta/article-id[@pub-id-type='doi']"],
    "pmid": ["front/article-meta/article-id[@pub-id-type='pmid']"],
    "title": ["front/article-meta/title-group/article-title"],
    "subtitle": ["front/article-meta/title-group/subtitle"],
    "journal": ["front/journal-meta//journal-title", "front/journal-meta/journal-id"],
    "authors": ["front/article-meta/contrib-group/contrib"],
    "year": ["front/article-meta/pub-date"],
    "abstract": ["front/article-meta/abstract", "front/article-meta/trans-abstract"],
    "body": ["body"],
}
_TEI = {
    "doi": ["teiHeader//sourceDesc//idno[@type='DOI']"],
    "title": ["teiHeader/fileDesc/titleStmt/title"],
    "subtitle": ["teiHeader/fileDesc/titleStmt/title[@type='sub']"],
    "journal": ["teiHeader//sourceDesc//monogr/title"],
    "authors": ["teiHeader//sourceDesc//analytic/author", "teiHeader/fileDesc/titleStmt/author"],
    "year": ["teiHeader//sourceDesc//imprint/date", "teiHeader/fileDesc/publicationStmt/date"],
    "abstract": ["teiHeader/profileDesc/abstract", "text/front/div[@type='abstract']"],
    "body": ["text/body"],
}
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_LABEL = re.compile(r"(?i)^(abstract|summary|résumé|resumen|resumo|zusammenfassung)\W?(\n\n|$)")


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
        raise UnreadableError(f"neither JATS nor TEI: its root element is {name_of(root)!r}")
    declared = root.getroottree().docinfo.internalDTD
    entities = {entity.name: entity.content or "" for entity in declared.iterentities()} if declared else {}
    return [_fields(article, entities) for article in articles]


def _fields(article: Any, entities: dict[str, str]) -> dict[str, str]:
    def prose(element: Any) -> str:
        return prose_of(element, entities)

    found = {
        field: [list(article.iterfind(re.sub(r"(^|/)(?=\w)", r"\1{*}", path))) for path in paths]
        for field, paths in (_TEI if name_of(article) == "TEI" else _JATS).items()
    }
    authors = next(filter(None, found.pop("authors")), [])
    dates, abstracts = (list(itertools.chain(*found.pop(field))) for field in ("year", "abstract"))
    fields = {field: next(filter(None, map(prose, itertools.chain(*places))), "") for field, places in found.items()}
    fields["title"] = ": ".join(dict.fromkeys(filter(None, [fields["title"], fields.pop("subtitle")])))
    fields["authors"] = "; ".join(filter(None, (_author(author, prose) for author in authors)))
    fields["year"] = _year(dates)
    fields["body_language"] = _language(next(itertools.chain(*found["body"]), article))
    return fields | _abstracts(abstracts, fields["body_language"], prose)


def _abstracts(elements: list[Any], language: str, prose: Callable[[Any], str]) -> dict[str, str]:
    """The main abstract, in the body's language if there is a choice; and the best one in another language."""
    texts = {element: text for element in elements if (text := _LABEL.sub("", prose(element), count=1))}
    longest = max((len(text) for element, text in texts.items() if not is_teaser(element)), default=0)

    def rank(element: Any) -> tuple[bool, ...]:
        is_foreign = bool(language) and _language(element) not in (language, "")
        is_stub = 4 * len(texts[element]) < longest  # a teaser that does not say so
        return is_teaser(element), is_foreign, name_of(element) == "trans-abstract", is_stub

    fields = dict.fromkeys(["abstract", "abstract_language", "trans_abstract", "trans_abstract_language"], "")
    if ranked := sorted(texts, key=rank):
        main = ranked[0]
        others = [one for one in ranked[1:] if name_of(one) == "trans-abstract" or _language(one) != _language(main)]
        for field, element in zip(("abstract", "trans_abstract"), [main, *others], strict=False):
            fields |= {field: texts[element], f"{field}_language": _language(element)}
    return fields


def _language(element: Any) -> str:
    """A translation is not in its article's language, and GROBID calls every header English."""
    for one in (element, *element.iterancestors()):
        if name_of(one) == "teiHeader":
            break
        if code := one.get(_LANGUAGE):
            return code.lower().partition("-")[0]
        if name_of(one) == "trans-abstract":
            break
    return ""


def _author(person: Any, prose: Callable[[Any], str]) -> str:
    if person.get("contrib-type", "author") != "author":
        return ""
    name = next(person.iter("{*}name", "{*}string-name", "{*}persName", "{*}collab"), person)
    if name_of(name) != "collab" and (family := name.find("{*}surname")) is not None:
        given = " ".join(map(prose, name.iterchildren("{*}given-names", "{*}forename")))
        return ", ".join(filter(None, [prose(family), given]))
    return " ".join((name.text or "").replace(";", ",").split())


def _year(dates: list[Any]) -> str:
    """That of the first publication; an archive's release comes later."""
    written = (date.findtext("{*}year") or date.get("when") or date.get("iso-8601-date") or date.text for date in dates)
    return min((year for one in written for year in re.findall(r"\b[12]\d{3}\b", one or "")), default="")
