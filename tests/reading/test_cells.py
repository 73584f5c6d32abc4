import csv
import io
import random

import pytest

from keymatch.algorithms.reading.cells import split_cells


def rows_of(data, separator=","):
    rows = split_cells(data, separator, is_last=True)
    return [rows.row(row) for row in range(len(rows))]


@pytest.mark.parametrize("seed", range(30))
def test_rows_and_lines_agree_with_the_csv_module_wherever_the_bytes_are_cut(seed):
    pick = random.Random(seed)
    separator, file = pick.choice(",;\t"), io.StringIO(newline="")
    pieces = ["a", "é", '"', '""', ",", ";", "\t", "\n", "\r\n", "\r", "b c"]
    table = [["".join(pick.choices(pieces, k=pick.randrange(5))) for _ in range(2)] + ["z"] for _ in range(6)]
    csv.writer(file, delimiter=separator, quoting=pick.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])).writerows(table)
    reader = csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=separator)
    lines = [0] + [reader.line_num for _ in reader]
    data = file.getvalue().encode()
    for cut in range(len(data) + 1):
        first = split_cells(data[:cut], separator, is_last=False)
        second = split_cells(data[first.bytes_read :], separator, is_last=True)
        assert [rows.row(row) for rows in (first, second) for row in range(len(rows))] == table
        assert [*first.lines, *(first.lines_read + second.lines)] == lines[:-1]


def test_a_stray_quote_swallows_nothing():
    data = b'1\t"Open quote\n2\t5" disk\n3\t"Hello" she said\n4\t"last'
    assert rows_of(data, "\t") == [["1", '"Open quote'], ["2", '5" disk'], ["3", '"Hello" she said'], ["4", '"last']]


def test_spaces_count_only_inside_quotes_and_blank_rows_are_left_out():
    assert rows_of(b' a , " b, c " \n,,\n  \n\nd,,') == [["a", " b, c "], ["d"]]
