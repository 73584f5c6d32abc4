"""The text layer of a PDF, without its list of references."""

import contextlib
import re
import threading

import pypdfium2

from keymatch.formats.records import RECORD_BYTES, TOO_LARGE, UnreadableError

_MOST_PAGES = 20_000
_LOCK = threading.Lock()  # PDFium is not thread-safe.
_REFERENCES = re.compile(
    r"^[\d. ]{0,5}(references( and notes)?|bibliography|literature cited|works cited|références( bibliographiques)?"
    r"|bibliographie|literatur(verzeichnis)?|referencias|bibliograf[ií]a|参考文献) ?$",
    re.IGNORECASE | re.MULTILINE,
)
_AFTER_REFERENCES = re.compile(r"^([A-Z]\.? )?(Appendi(x|ces)|Annexe?s?|Anhang|Chapter|(Online )?Methods$)\b", re.M)


def read_pdf(data: bytes) -> str:
    try:
        with _LOCK, contextlib.closing(pypdfium2.PdfDocument(data)) as document:
            text = "\n".join(_pages(document))
    except pypdfium2.PdfiumError as error:
        is_locked = "password" in str(error) or "security" in str(error)
        raise UnreadableError("an encrypted PDF" if is_locked else "a damaged file, or not a PDF") from None
    if not text.strip():
        raise UnreadableError("a PDF without a text layer, such as a scan")
    # PDFium marks a hyphen that ends a line; most of them only divide a word.
    return _without_references(re.sub("[\x02\ufffe]", "", re.sub("\r\n?", "\n", text)))


def _pages(document: pypdfium2.PdfDocument) -> list[str]:
    if len(document) > _MOST_PAGES:
        raise UnreadableError(f"more than the limit of {_MOST_PAGES:,} pages")
    texts, size = [], 0
    for page in document:
        with contextlib.closing(page):
            texts.append(page.get_textpage().get_text_range())
        if (size := size + len(texts[-1])) > RECORD_BYTES:
            raise UnreadableError(TOO_LARGE)
    return texts


def _without_references(text: str) -> str:
    """A heading in the first third is taken for a line of the table of contents."""
    headings = list(_REFERENCES.finditer(text, len(text) // 3))
    if not headings:
        return text
    after = _AFTER_REFERENCES.search(text, headings[-1].end())
    return text[: headings[-1].start()] + (text[after.start() :] if after else "")
