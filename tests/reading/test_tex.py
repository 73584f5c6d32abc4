import re

import pyarrow as pa
import pytest

import keymatch
from keymatch import read_texts
from keymatch.formats.tex import strip_all_tex
from support import ROOT

CASE = ROOT / "tests/text/cases/latex-in-abstracts/abstracts.csv"


def stripped(text, by_line=False):
    return strip_all_tex(pa.array([None, text]), by_line)[1].as_py()


def test_commands_and_packages_are_no_concepts_and_offsets_slice_the_text_as_read():
    texts, rows = read_texts(CASE), keymatch.concepts(CASE, top=40).to_pylist()
    concepts = [row["concept"] for row in rows]
    assert "Schrödinger operator" in concepts
    assert not re.search("usepackage|document|ams|wasysym|margin|emph|textbf|mathrm|smith|example", str(concepts))
    assert [texts[row["document_id"]][row["start"] : row["end"]] for row in rows] == concepts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"G{\"o}del met Poincar\'e in Besan\c{c}on.", "Gödel met Poincaré in Besançon."),
        (r"A {\em fast} \textsc{sat} solver \citep[p. 3]{li}, 5% & 9\% better.", "A fast sat solver, 5% & 9% better."),
        (r"If $\alpha \leq \frac{1}{2}$, it costs $5 or $9.", "If α ≤ 1/2, it costs $5 or $9."),
        ("\\begin{abstract}\n\\noindent Tides\n  rise.\\end{abstract}", "\nTides\nrise."),
    ],
)
def test_tex_becomes_what_it_prints(text, expected):
    assert stripped(text) == expected


@pytest.mark.parametrize(
    "text", [r"See C:\text\url and \\host\begin.", r"Match \d{4} or \n.", r"He said \"Apple\", it\'s $5 or $9."]
)
def test_other_backslashes_stay(text):
    assert stripped(text) == text


def test_no_line_is_lost_where_each_is_a_sentence():
    assert stripped("\\emph{One}.\n\\cite{li}\nThree.", by_line=True) == "One.\n\\cite{li}\nThree."
