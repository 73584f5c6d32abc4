"""The lines of a document's pages → its text and its title."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from keymatch.algorithms.reading.furniture import find_furniture, is_page_number, without_line_numbers
from keymatch.algorithms.reading.hyphens import DIVISION, with_hyphens_settled
from keymatch.algorithms.reading.lines import Line
from keymatch.algorithms.reading.paragraphs import Block, blocks_of, rejoined, usual_leading
from keymatch.algorithms.reading.reading_order import in_reading_order

_UNSPACED = "\u2e80-\u9fff\uff00-\uffef"
# Each pattern begins with the character that it is about, which makes the search several times faster.
_UNSPACED_BREAK = re.compile(f"\n(?<=[{_UNSPACED}]\n)(?=[{_UNSPACED}])")
_HYPHEN_BREAK = re.compile(r"-\n(?<=\w-\n)(?=\w)")
_ODD = re.compile("[\0-\t\x0b-\x1f\x7f-\x9f\xad\ufb00-\ufb06\ud800-\udfff]+")
_MASTHEAD = re.compile(
    r"(?i)(the )?(\w+ )?(journal|proceedings|transactions|annals|revue|zeitschrift) (of|on|de|für)\b|arxiv:|https?:"
    r"|(\w+ )?(article|paper|report|communication)s?$|open access|accepted manuscript"
)
_HEADING = re.compile(r"(?i)[\dI. ]*(abstract|introduction|résumé|summary|contents|references)\W*$")
_LONGEST_TITLE = 400


class Document(NamedTuple):
    text: str
    title: str
    has_body: bool  # rather than only heads, feet and stamps


def document_of(pages: Sequence[list[Line]]) -> Document:
    """A line break within a paragraph, and an empty line between two.

    Only the first page's furniture is kept, since it names the work. It comes first, with the rest of the front matter.
    """
    pages = [without_line_numbers(page) for page in pages if page]
    styles = Counter[tuple[float, tuple[float, float]]]()
    for page in pages:
        for line in page:
            styles[line.size, line.direction] += len(line.text)
    if not styles:
        return Document("", "", False)
    body_size, direction = max(styles, key=styles.__getitem__)
    furniture = find_furniture(pages, body_size, direction)
    front = in_reading_order([line for line in pages[0] if id(line) in furniture and not is_page_number(line)])
    pages = [in_reading_order([line for line in page if id(line) not in furniture]) for page in pages]
    leading = usual_leading(pages, body_size)
    blocks = [block for number, page in enumerate(pages) for block in blocks_of(page, number, body_size, leading)]
    title = _title([block for block in blocks if not block.page and block.lines[0].direction == direction], body_size)
    paragraphs = [*blocks_of(front, 0, body_size, leading), *rejoined(blocks)]
    # The title goes through the same steps, so that the rest of the text settles its hyphens.
    texts = ["\n".join([line.text for line in block.lines]) for block in paragraphs]
    title, _, text = _finished("\n\n".join([title, *texts])).partition("\n\n")
    return Document(text.strip(), " ".join(title.split()), bool(blocks))


def _finished(text: str) -> str:
    text = _ODD.sub(_plain, text.replace("\xad\n", "").replace(DIVISION, "-").replace("‐", "-"))
    text = _HYPHEN_BREAK.sub(DIVISION, text)
    return with_hyphens_settled(_UNSPACED_BREAK.sub("", text))


def _plain(odd: re.Match[str]) -> str:
    whole = odd[0].replace("\xad", "").encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return "".join(" " if one < "\xa0" else unicodedata.normalize("NFKC", one) for one in whole)


def _title(first_page: Sequence[Block], body_size: float) -> str:
    """The largest type; but a journal's name may be as large, and is shorter."""
    texts = [(block.size, "\n".join(line.text for line in block.lines)) for block in first_page]
    large = [
        (size, text)
        for size, text in texts
        if size > 1.08 * body_size
        and 3 < sum(map(str.isalpha, text)) <= len(text) < _LONGEST_TITLE
        and not _MASTHEAD.match(text)
        and not _HEADING.match(text)
    ]
    if not large:
        return ""
    largest = max(size for size, _ in large)
    long = [size for size, text in large if len(text) > 25 and size > max(0.6 * largest, 1.3 * body_size)]
    least = 0.95 * max(long, default=largest)
    near = [text for size, text in large if size >= least]
    return next(text for text in near if 2 * len(text) > max(map(len, near)))
