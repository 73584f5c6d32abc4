import csv
import io
import random

import pytest

from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import ReadSettings


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize(
    "lines",
    [
        ["id~text", 'a~"Open, and so on', "b~Plain", 'c~It is 5"', "d~Last"],
        ["id~text", 'a~"Open', 'b~It is 5"', "c~Plain", "d~Last"],
        ["id~text~year", 'a~"Open~1', "", "b~Short", 'c~Closed"~3', "d~Last~4"],
        ["text~id", '"Open~a', "Plain~b", 'Closed"~c', "Last~d"],
        ["id~title~text", 'a~"Open~One', "b~~Two", 'c~Title~Closed"', "d~~Last"],
    ],
)
def test_two_stray_quotes_swallow_no_row(lines, separator, line_end, read, write):
    path = write("a.csv", line_end.join(lines).replace("~", separator))
    found = read(path)
    assert (list(found.texts), [(row["id"], row["position"]) for row in found.rejects]) == (["b", "c", "d"], [("a", 2)])
    with pytest.raises(InputError, match=r"a\.csv:2: a quote is closed only after lines that look like rows"):
        read(path, settings=ReadSettings(strict=True))


def test_two_stray_quotes_in_a_line_join_no_cells(read, write):
    assert read(write("a.tsv", 'id\ttitle\ttext\tyear\na\t"Open\tIt is 5"\t2020\n')).texts == {"a": 'It is 5"'}


@pytest.mark.parametrize("header", [("id", "text"), ("text", "id"), ("id", "text", "year"), ("year", "id", "text")])
@pytest.mark.parametrize("separator", "\t,;")
def test_a_quoted_text_of_many_lines_stays_one(header, separator, read, write):
    texts = [
        "One, two\nthree, four\nfive, six; 7",
        "Results\n1,000 patients came.",
        "Aim\nWe saw 1,000 owls\nand then 2,000",
        "Title\n\tIndented\n\tAgain",
        "标题\n结果,表明\n方法,如下",
        "Prose\nand more of it\na\t1\nand the end",
        "One\tline",
    ]
    rows = [{"id": str(number), "text": text, "year": "2020"} for number, text in enumerate(texts)]
    writer = csv.DictWriter(file := io.StringIO(newline=""), header, extrasaction="ignore", delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    found = read(write("a.csv", file.getvalue()))
    assert (list(found.texts.values()), found.rejects) == (texts, [])


@pytest.mark.parametrize("seed", range(10))
def test_every_row_is_counted_and_judged_alike_wherever_the_file_is_cut(seed, read, write, monkeypatch):
    pick = random.Random(seed)
    texts = pick.choices(["Plain words", '"Open', 'It is 5"', 'A 5" disk', '"Quoted"'], [12, 2, 2, 1, 1], k=200)
    separator = pick.choice("\t,")
    path = write("a.csv", f"id{separator}text\n" + "".join(f"{row}{separator}{one}\n" for row, one in enumerate(texts)))
    whole = read(path)
    assert sorted(row["position"] for row in whole.records + whole.rejects) == list(range(2, 202))
    monkeypatch.setattr("keymatch.formats.sources.BATCH_BYTES", 50)
    monkeypatch.setattr("keymatch.formats.delimited._CUT_BYTES", pick.randrange(10, 100))
    # Few cells at a time make a run of rows end between two quotes.
    monkeypatch.setattr("keymatch.algorithms.reading.cells.MOST_CELLS", 12)
    cut = read(path)
    assert len(cut.splits) > 10
    assert (cut.records, cut.rejects) == (whole.records, whole.rejects)
