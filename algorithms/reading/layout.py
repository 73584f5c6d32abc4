"""The lines of a document's pages → its text and its title."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from keymatch.algorithms.reading.furniture import find_furniture, is_page_number, without_line_numbers
from keymatch.algorithms.reading.glyphs import with_lost_ligatures
from keymatch.algorithms.reading.hyphens import DIVISION, with_hyphens_settled
from keymatch.algorithms.reading.lines import Line
from keymatch.algorithms.reading.paragraphs import Block, blocks_of, ends_sentence, rejoined, usual_leading
from keymatch.algorithms.reading.reading_order import in_reading_order

_UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u2e80-\u9fff\uff00-\uffef"
# Each pattern begins with the character that it is about, which makes the search several times faster.
_UNSPACED_BREAK = re.compile(f"\r(?<=[{_UNSPACED}]\r)(?=[{_UNSPACED}])")
_HYPHEN_BREAK = re.compile(r"-[\r\n](?<=\w-[\r\n])(?=\w)")
_ODD = re.compile("[\0-\t\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\ufb00-\ufb06\ud800-\udfff]+")
_MASTHEAD = re.compile(
    r"(?i)(the )?(\w+ )?(journal|proceedings|transactions|annals|revue|zeitschrift) (of|on|de|für)\b|arxiv:|https?:"
    r"|(\w+ )?(article|paper|report|communication)s?$|open access|accepted manuscript"
)
_HEADING = re.compile(r"(?i)[\dI. ]*(abstract|introduction|résumé|summary|contents|references)\W*$")
_LONGEST_TITLE, _SAMPLE_LINES = 400, 4


class Document(NamedTuple):
    text: str
    title: str
    has_body: bool  # rather than only heads, feet and stamps


def document_of(pages: Sequence[list[Line]]) -> Document:
    """A paragraph of prose is one line, any other block keeps its lines, and an empty line stands between blocks.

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
    texts = [_text_of(block, body_size) for block in paragraphs]
    title, _, text = _finished("\n\n".join([title, *texts])).partition("\n\n")
    return Document(text.strip(), " ".join(title.split()).rstrip("*∗†‡⋆ "), bool(blocks))


def _text_of(block: Block, body_size: float) -> str:
    """A carriage return stands where prose wraps. A byline, an address or a table has few words in small letters."""
    lines = [line.text.replace("\r", " ") for line in block.lines]
    if len(lines) == 1:
        return lines[0]
    words = " ".join(lines[:_SAMPLE_LINES]).split()
    small = sum([word[0].isalpha() and not word[0].isupper() for word in words])
    is_prose = small > 0.4 * len(words) or (small > 0.2 * len(words) and ends_sentence(lines[-1]))
    is_title = block.size > 1.15 * body_size and not any("," in line or "@" in line for line in lines)
    return ("\r" if is_prose or is_title else "\n").join(lines)


def _finished(text: str) -> str:
    text = with_lost_ligatures(unicodedata.normalize("NFC", text))
    text = _ODD.sub(_plain, text.replace("\xad\r", "").replace(DIVISION, "-").replace("‐", "-"))
    text = _HYPHEN_BREAK.sub(DIVISION, text)
    return with_hyphens_settled(_UNSPACED_BREAK.sub("", text).replace("\r", " "))


def _plain(odd: re.Match[str]) -> str:
    whole = odd[0].replace("\xad", "").encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return "".join(" " if one < "\xa0" else unicodedata.normalize("NFKC", one) for one in whole)


def _title(first_page: Sequence[Block], body_size: float) -> str:
    """The largest type; but a journal's name may be as large, and is shorter."""
    texts = [(block.size, "\r".join(line.text for line in block.lines)) for block in first_page]
    large = [
        (size, text)
        for size, text in texts
        if size > 1.08 * body_size
        and 3 < sum(map(str.isalpha, text)) <= len(text) < _LONGEST_TITLE
        and "@" not in text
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
