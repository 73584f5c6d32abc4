"""A PDF's title, and its text without the list of references."""

import re

from keymatch.formats.pdf_pool import POOL

_REFERENCES = re.compile(
    r"^[\d. ]{0,5}(references( and notes)?|bibliography|literature cited|works cited|références( bibliographiques)?"
    r"|bibliographie|literatur(verzeichnis)?|referencias|bibliograf[ií]a|参考文献) ?$",
    re.IGNORECASE | re.MULTILINE,
)
_AFTER_REFERENCES = re.compile(r"^([A-Z]\.? )?(Appendi(x|ces)|Annexe?s?|Anhang|Chapter|(Online )?Methods$)\b", re.M)


def read_pdf(data: bytes) -> dict[str, str]:
    fields = POOL.read(data)
    return fields | {"text": _without_references(fields["text"])}


def _without_references(text: str) -> str:
    """A heading in the first third is taken for a line of the table of contents."""
    headings = list(_REFERENCES.finditer(text, len(text) // 3))
    if not headings:
        return text
    after = _AFTER_REFERENCES.search(text, headings[-1].end())
    return (text[: headings[-1].start()] + (text[after.start() :] if after else "")).rstrip()
