import pyarrow as pa
import pytest

import keymatch
from keymatch.algorithms.reading.markup import strip_all_markup, strip_markup
from keymatch.cli import main
from support import rows_of

STRIPPED = {
    "<jats:title>Abstract</jats:title><jats:p>Tides <jats:italic>rise</jats:italic>.</jats:p>": "Tides rise.",
    "<p>One</p>\n <p>Two<br/>three</p>": "One\n\nTwo three",
    "H<sub>2</sub>O at p < 0.05 and x > 3": "H2O at p < 0.05 and x > 3",
    "R&amp;D &eacute;t&#233; &#x3B1; &amp;amp; p &lt; 1": "R&D été α & p < 1",
    "&lt;p&gt;Escaped &lt;i&gt;twice&lt;/i&gt;&lt;/p&gt;": "Escaped twice",
    '<a href="https://example.org/?a=1&amp;b=>">link</a><img src=x.png>': "link",
    "<p>The &lt;img&gt; tag and the <li> element</p>": "The <img> tag and the <li> element",
    "One line <br> and the next. <p> A new start": "One line   and the next. \n\nA new start",
    'Both <i>Alu</i> elements and the <img src="a.gif">-helix': "Both Alu elements and the  -helix",
    "a<!-- note -->b <style>p {color: red}</style><![CDATA[c]]>": "ab c",
    "<mml:math><mml:mi>x</mml:mi><mml:annotation>\\alpha</mml:annotation></mml:math>": "x",
    '<AbstractText Label="AIM">Aim.</AbstractText><AbstractText>End.</AbstractText>': "Aim.\n\nEnd.",
}
KEPT = [
    " p < 0.05 and x > 3 ",
    "if a<b and c>d",
    "List<T> and a<b>c",
    "R&D; AT&T &copy 5 &nosuch;",
    "<ann@example.org> <https://example.org>",
    "ends in <",
    "Browsers load an <img> lazily.",
    "Screen readers skip <img>, <hr> and <br> unless told.",
    'The <img src="a.png"> tag needs a text, and so does <a href="b">.',
    "Write `<br>` or '<p>' there.",
    "Words between <b> and </b> are bold.",
    "A <script> element runs until </script> is met.",
    "",
]


@pytest.mark.parametrize(("text", "expected"), [*STRIPPED.items(), *((text, text) for text in KEPT)])
def test_markup_goes_and_all_else_stays(text, expected):
    assert strip_markup(text) == expected


def test_a_batch_gives_what_each_text_gives():
    texts = pa.array(["<b>cut off</b>", *KEPT, None, *STRIPPED, "x" * 300_000 + "&amp;", "<", "b>"])[1:]
    assert strip_all_markup(texts).to_pylist() == [text and strip_markup(text) for text in texts.to_pylist()]


@pytest.mark.parametrize("opening", ["<!--", "<script>", '<a b="', "<a b=c ", "&amp;amp"])
def test_very_many_unclosed_openings_are_no_obstacle(opening):
    assert strip_markup(opening * 100_000 + " end").endswith(" end")


def test_every_line_is_a_sentence_whatever_its_markup(write, tmp_path):
    lines = {
        "<p>Owls hunt.</p><p>Mice hide.</p>": "Owls hunt. Mice hide.",
        '<img src="owl.png">': '<img src="owl.png">',
        "A comment opens with <!--": "A comment opens with <!--",
        "Snow &amp; ice&#10;melt.": "Snow & ice melt.",
        "It closes with -->": "It closes with -->",
    }
    text = "\n".join(lines)
    assert main(["summarize", str(write("a.txt", text)), "--sentence-per-line", "-o", str(tmp_path / "out")]) == 0
    for rows in (
        rows_of(tmp_path / "out", "sentences"),
        keymatch.tables_of(keymatch.summarize(text, sentence_per_line=True))["sentences"].to_pylist(),
    ):
        assert [row["text"] for row in sorted(rows, key=lambda row: row["position"])] == list(lines.values())
