"""Finds the parts of texts that are not the work: front matter, notices, labels, and what a collection repeats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8, offsets_of, one_chunk, owners
from keymatch.algorithms.text import notices
from keymatch.algorithms.text.front_matter import ORGANIZATION, front_matter
from keymatch.algorithms.text.passages import HEAD_BYTES, Passages, find_passages
from keymatch.algorithms.text.repeats import is_repeated
from keymatch.algorithms.text.segmenting import SEGMENTERS

BOILERPLATE = pa.list_(pa.int32())  # a text's spans: start, end, start, end, in bytes from its beginning

# Unicode classes and counted repeats would make these patterns slower to compile than to run.
_AFFILIATION = rf"^[^,]*(?:{ORGANIZATION}).*,"
# In a text that no segmenter reads, each of these would pass for one word.
_CLAUSE = "[ก-๛ぁ-ヿ一-鿿]{10}|[가-힣]+ [가-힣]+ [가-힣]"
_SUSPECT = rf"{notices.NOTICE}|{notices.BARE_LABEL}"
_MOST_LINES, _LONGEST_PASSAGE = 60, 2000


@dataclass(frozen=True)
class Boilerplate:
    """Spans of bytes in a batch's texts, in order."""

    starts: Array
    ends: Array

    @classmethod
    def of(cls, column: pa.Array | pa.ChunkedArray, text_offsets: Array) -> "Boilerplate":
        column = one_chunk(column)
        edges = column.flatten().to_numpy() + text_offsets[pc.list_parent_indices(column).to_numpy()]
        return cls(edges[::2], edges[1::2])

    def column(self, text_offsets: Array) -> pa.ListArray:
        offsets = np.searchsorted(self.starts, text_offsets)
        edges = np.stack([self.starts, self.ends], 1) - text_offsets[owners(offsets), None]
        return pa.ListArray.from_arrays((2 * offsets).astype(np.int32), edges.ravel().astype(np.int32))

    def covers(self, positions: Array) -> Array:
        return np.searchsorted(self.starts, positions, "right") > np.searchsorted(self.ends, positions, "right")


def find_boilerplate(
    texts: Utf8, languages: Sequence[str], repeated: tuple[int, ...] = (), labels: bool = True
) -> Boilerplate:
    """`repeated` comes from `repeated_passages`. A text that has nothing else is left whole."""
    passages = find_passages(texts)
    finder = _Finder(texts, passages)
    finder.mark_notices()
    if labels:
        finder.mark_labels()
    finder.mark_clauses(languages)
    finder.mark_repeats(repeated)
    finder.mark_front_matter()
    finder.mark_affiliations()
    rows = owners(passages.offsets)
    has_rest = np.bincount(rows, finder.ends < passages.ends, len(languages)) > 0
    kept = (finder.ends > passages.starts) & has_rest[rows]
    starts, ends, rows = passages.starts[kept], finder.ends[kept], rows[kept]
    is_joined = (starts[1:] == ends[:-1]) & (rows[1:] == rows[:-1])
    return Boilerplate(np.delete(starts, np.flatnonzero(is_joined) + 1), np.delete(ends, np.flatnonzero(is_joined)))


class _Finder:
    """Patterns run over all passages at once; Python reads only those that they find, and their neighbours."""

    def __init__(self, texts: Utf8, passages: Passages) -> None:
        self.texts, self.passages = texts, passages
        self.strings = texts.slices(passages.starts, passages.ends)
        self.ends = passages.starts.copy()  # how far each passage is boilerplate
        self.is_first = np.zeros(len(self.ends) + 1, np.bool_)
        self.is_first[passages.offsets] = True

    def mark(self, chosen: Array | int) -> None:
        self.ends[chosen] = self.passages.ends[chosen]

    def _is_marked(self, number: int) -> bool:
        return bool(self.ends[number] == self.passages.ends[number])

    def _matching(self, pattern: str, among: Array | None = None) -> Array:
        """Compiling a pattern costs more than a small batch does, so none is compiled in vain."""
        if among is None:
            return np.flatnonzero(pc.match_substring_regex(self.strings, pattern))
        return among[np.asarray(pc.match_substring_regex(self.strings.take(among), pattern))] if len(among) else among

    def _string(self, number: int) -> str:
        return self.strings[number].as_py()[:_LONGEST_PASSAGE]

    def _mark_prefix(self, number: int, prefix: str) -> None:
        self.ends[number] = max(self.ends[number], self.passages.starts[number] + len(prefix.encode()))

    def mark_notices(self) -> None:
        suspects = self._matching(_SUSPECT)
        found, covers = self._matching(notices.NOTICE, suspects), set(self._matching(notices.COVER, suspects).tolist())
        for number in self._matching(notices.BARE_LABEL, suspects).tolist():
            if label := re.match(notices.BARE_LABEL, self._string(number)):
                self._mark_prefix(number, label[label.lastindex or 0])
        for number in found.tolist():
            if self._is_marked(number):
                continue
            text = self._string(number)
            self._mark_prefix(number, notices.copyright_prefix(text) if "©" in text[:20] else text)
            if self._is_marked(number):
                for step in (1, -1) if number in covers else (1,):
                    self._extend(number, step, 1 if number in covers else 2)

    def _extend(self, number: int, step: int, fewest_legal_words: int) -> None:
        """A notice goes on through the holder's name and through more legal prose, to the end of its paragraph."""
        while not self.is_first[number + (step > 0)]:
            before, after = sorted((number, number + step))
            previous, text = self._string(before), self._string(number + step)
            is_announced = step > 0 and self.passages.is_label[before]
            ends_paragraph = previous[len(previous.rstrip()) :].count("\n") > 1
            if self.passages.ends[before] != self.passages.starts[after] or (ends_paragraph and not is_announced):
                return
            is_name = step > 0 and not self.passages.ends_line[before] and not notices.plain_words(text)
            is_name &= not self.passages.is_label[after]
            if not (is_announced or is_name or notices.legal_words(text) >= fewest_legal_words):
                return
            number += step
            if self._is_marked(number):
                return
            self.mark(number)

    def mark_labels(self) -> None:
        labels = np.flatnonzero(self.passages.is_label)
        opens = self.is_first[labels] | np.isin(labels - 1, labels) | self._has_ended(labels - 1)
        found = self._matching(notices.LABEL, labels[opens])
        # Sections come in sets; one "Result:" inside a text is a turn of phrase.
        rows = np.searchsorted(self.passages.offsets, found, "right")
        self.mark(found[self.is_first[found] | (np.bincount(rows)[rows] > 1)])

    def mark_repeats(self, repeated: tuple[int, ...]) -> None:
        found = np.flatnonzero(is_repeated(self.passages, repeated))
        self.mark(np.setdiff1d(found, self._matching(notices.TELLING_LABEL, found)))

    def _has_ended(self, numbers: Array) -> Array:
        """False for a line that wraps within a sentence."""
        tails = pc.utf8_slice_codeunits(self.strings.take(np.maximum(numbers, 0)), -6)
        is_closed = np.asarray(pc.match_substring_regex(tails, r"[.!?。)]\s*$|\n\s*\n\s*$|^[\d\s*]*$"))
        return is_closed | (self.ends[numbers] == self.passages.ends[numbers]) | (self.passages.letters[numbers] < 30)

    def mark_clauses(self, languages: Sequence[str]) -> None:
        is_unread = np.repeat([code not in SEGMENTERS for code in languages], np.diff(self.passages.offsets))
        is_wide = 2 * np.asarray(pc.utf8_length(self.strings)) < self.passages.ends - self.passages.starts
        self.mark(self._matching(_CLAUSE, np.flatnonzero(is_wide & is_unread.astype(np.bool_))))

    def mark_front_matter(self) -> None:
        passages, data = self.passages, self.texts.data.data
        line_ends = np.flatnonzero(passages.ends_line) + 1
        line_starts, lines_of = np.append(0, line_ends[:-1]), np.searchsorted(line_ends, passages.offsets, "right")
        unmarked = offsets_of(passages.letters * (self.ends < passages.ends))
        sizes = np.append(unmarked[line_ends] - unmarked[line_starts[: len(line_ends)]], [0, 0])
        # Front matter needs a title, a line of its own and prose; a heading and a paragraph are none.
        is_headed = (np.diff(lines_of) > 2) & (sizes[lines_of[:-1]] < 400) & (sizes[lines_of[:-1] + 1] < 400)
        for row in np.flatnonzero(is_headed).tolist():
            own = slice(lines_of[row], min(lines_of[row + 1], lines_of[row] + _MOST_LINES))
            firsts, stops = line_starts[own], line_ends[own]
            starts = passages.starts[firsts]
            spans = zip(starts.tolist(), passages.ends[stops - 1].tolist(), strict=True)
            lines = [str(data[start:end], "utf-8", "ignore") for start, end in spans]
            rest = self.texts.data[starts[0] : min(starts[0] + 2 * HEAD_BYTES, self.texts.offsets[row + 1])]
            is_notice = (unmarked[stops] == unmarked[firsts]) & ~passages.is_label[firsts]
            chosen = front_matter(
                list(map(str.strip, lines)), is_notice.tolist(), rest.tobytes().decode(errors="ignore")
            )
            for line in chosen:
                self.mark(np.arange(firsts[line], stops[line]))

    def mark_affiliations(self) -> None:
        """Those in a footnote or at the end."""
        opening = np.flatnonzero(
            self.passages.ends_line[:-1] & ~self.is_first[1:-1] & (self.passages.letters[1:] < 300)
        )
        found = self._matching(_AFFILIATION, opening + 1)
        for number in found[self._has_ended(found - 1)].tolist() if len(found) else ():
            if notices.plain_words(self._string(number)) < 2:
                self.mark(number)
                self._extend(number, 1, 2)
