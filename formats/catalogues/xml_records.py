"""XML files of many records: PubMed, EndNote, EPrints, DataCite and OAI's Dublin Core. Nothing else is ever loaded."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from lxml import etree

from keymatch.formats import streams
from keymatch.formats.catalogues.entries import CHUNK_BYTES, ENTRY_BYTES, TOO_LARGE, Entry, tables_of
from keymatch.formats.columns import Wanted
from keymatch.formats.parts import Part
from keymatch.formats.records import UnreadableError

# Where each field lies below a record's element, best place first. Lists of references have ids and titles too.
_PUBMED = {
    "pmid": "*/PMID",
    "doi": "*/ArticleIdList/ArticleId[@IdType='doi'] */Article/ELocationID[@EIdType='doi']",
    "pmcid": "*/ArticleIdList/ArticleId[@IdType='pmc']",
    "title": "*/Article/ArticleTitle */Article/VernacularTitle */ArticleTitle */Book/BookTitle",
    "abstract": "*/Article/Abstract/AbstractText */Abstract/AbstractText */OtherAbstract/AbstractText",
    "authors": "*/Article/AuthorList/Author */AuthorList/Author */Book/AuthorList/Author",
    "year": "*/Article/Journal/JournalIssue/PubDate/* */Book/PubDate/*",
    "language": "*/Article/Language */Language",
    "journal": "*/Article/Journal/Title",
    "volume": "*/Article/Journal/JournalIssue/Volume",
    "issue": "*/Article/Journal/JournalIssue/Issue",
    "pages": "*/Article/Pagination/MedlinePgn",
    "keywords": "*/KeywordList/Keyword",
    "mesh": "*/MeshHeadingList/MeshHeading/DescriptorName",
    "type": "*/Article/PublicationTypeList/PublicationType",
}
_ENDNOTE = {
    "reference_id": "rec-number",
    "accession_number": "accession-num",
    "doi": "electronic-resource-num",
    "url": "urls/*/url",
    "title": "titles/title",
    "abstract": "abstract",
    "authors": "contributors/authors/author",
    "year": "dates/year",
    "language": "language",
    "journal": "titles/secondary-title periodical/full-title",
    "keywords": "keywords/keyword",
}
_EPRINTS = {
    "eprintid": "eprintid",
    "id_number": "doi id_number",
    "title": "title",
    "abstract": "abstract",
    "authors": "creators/item/name",
    "year": "date",
    "journal": "publication",
    "keywords": "keywords",
}
_DATACITE = {
    "doi": "identifier",
    "title": "titles/title",
    "abstract": "descriptions/description[@descriptionType='Abstract'] descriptions/description",
    "authors": "creators/creator/creatorName",
    "year": "publicationYear",
    "language": "language",
    "keywords": "subjects/subject",
}
_DUBLIN_CORE = {
    "reference_id": "../../header/identifier",
    "id_number": "identifier",
    "title": "title",
    "abstract": "description",
    "authors": "creator",
    "year": "date",
    "language": "language",
    "keywords": "subject",
}
_BY_ELEMENT = {
    "PubmedArticle": _PUBMED,
    "PubmedBookArticle": _PUBMED,
    "record": _ENDNOTE,
    "eprint": _EPRINTS,
    "resource": _DATACITE,
    "dc": _DUBLIN_CORE,
}
# EndNote's has no namespace; OAI's own <record> is only a wrapper.
_ELEMENTS = [name if name == "record" else f"{{*}}{name}" for name in _BY_ELEMENT]
_NAME_PARTS = ("{*}LastName", "{*}ForeName", "{*}CollectiveName", "{*}family", "{*}given")
_SINGLE = ("pmid", "doi", "url", "title", "year", "language")
_ONLY_IF_NAMED = ("journal", "volume", "issue", "pages", "keywords", "mesh", "type")


def read(part: Part, wanted: Sequence[Wanted]) -> Iterator[pa.Table]:
    elements = _elements(part)
    if (first := next(elements, None)) is None:
        return
    places = _BY_ELEMENT[etree.QName(first).localname]
    usual = {name: name for name in places}
    if all(one.is_usual for one in wanted):  # Looking a field up costs more than parsing it.
        places = {name: paths for name, paths in places.items() if name not in _ONLY_IF_NAMED}
    paths = {name: re.sub(r"(?<![^/ ])(?=[a-zA-Z])", "{*}", own).split() for name, own in places.items()}
    entries = (
        Entry({name: _field(element, name, own) for name, own in paths.items()})
        for element in itertools.chain([first], elements)
    )
    yield from tables_of(part, wanted, entries, usual)


def _elements(part: Part) -> Iterator[Any]:
    """Each is forgotten once the next is asked for, so a file of any size fits in memory."""
    parser = etree.XMLPullParser(
        tag=_ELEMENTS, resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    unfinished = 0
    try:
        for number, chunk in enumerate(streams.read_chunks(part.file, size=CHUNK_BYTES)):
            parser.feed(chunk if number else chunk.lstrip())
            unfinished += len(chunk)
            for _, element in parser.read_events():
                yield element
                element.clear()
                unfinished = 0
            if unfinished > ENTRY_BYTES:
                raise UnreadableError(f"one of its records is {TOO_LARGE}")
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"not well-formed XML: {error.msg}") from None


def _field(record: Any, name: str, paths: Sequence[str]) -> str:
    for path in paths:
        top = record
        while path.startswith("../") and top.getparent() is not None:
            top, path = top.getparent(), path.removeprefix("../")
        if values := [value for element in top.iterfind(path) if (value := _text(element))]:
            return values[0] if name in _SINGLE else (" " if name == "abstract" else "; ").join(values)
    return ""


def _text(element: Any) -> str:
    if not len(element):
        text = element.text or ""
    elif parts := sorted(element.iterchildren(*_NAME_PARTS), key=lambda part: part.tag.endswith("given")):
        return ", ".join(filter(None, map(_text, parts)))
    else:
        text = "".join(element.itertext())
    text, heading = " ".join(text.split()), element.get("Label")
    return f"{heading}: {text}" if text and heading and heading != "UNLABELLED" else text
