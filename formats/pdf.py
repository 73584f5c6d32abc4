"""The text layer of a PDF, without its list of references."""

import re

from keymatch.formats.pdf_pool import POOL
from keymatch.formats.records import UnreadableError

_REFERENCES = re.compile(
    r"^[\d. ]{0,5}(references( and notes)?|bibliography|literature cited|works cited|références( bibliographiques)?"
    r"|bibliographie|literatur(verzeichnis)?|referencias|bibliograf[ií]a|参考文献) ?$",
    re.IGNORECASE | re.MULTILINE,
)
_AFTER_REFERENCES = re.compile(r"^([A-Z]\.? )?(Appendi(x|ces)|Annexe?s?|Anhang|Chapter|(Online )?Methods$)\b", re.M)


def read_pdf(data: bytes) -> str:
    text = POOL.text_of(data)
    if not text.strip():
        raise UnreadableError("a PDF without a text layer, such as a scan")
    # PDFium marks a hyphen that ends a line; most of them only divide a word.
    return _without_references(re.sub("[\x02\ufffe]", "", re.sub("\r\n?", "\n", text)))


def _without_references(text: str) -> str:
    """A heading in the first third is taken for a line of the table of contents."""
    headings = list(_REFERENCES.finditer(text, len(text) // 3))
    if not headings:
        return text
    after = _AFTER_REFERENCES.search(text, headings[-1].end())
    return text[: headings[-1].start()] + (text[after.start() :] if after else "")
