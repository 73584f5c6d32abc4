"""Authors, years and DOIs get one spelling."""

import pyarrow as pa
import pytest

from keymatch.formats.fields import clean_authors, clean_dois, years_of

YEARS = {
    2021: [
        *("2021", "2021-03-15", "15/03/2021", "2021/03/15/", "20210315", "2021 Mar 15", "Spring 2021", "c2021"),
        *("2021a", "[2021?]", "2021-2022", "2021-03-15T10:20:30Z", "3/15/21", "15-Mar-21", "Mar-21", "2021年3月"),
        "1615766400000",
    ],
    1998: ["15.03.98", "March 15, 1998"],
    None: [None, "", "n.d.", "in press", "0000", "9999", "12", "123456"],
}


@pytest.mark.parametrize("year", YEARS)
def test_years(year):
    assert years_of(pa.chunked_array([YEARS[year]], pa.string())).to_pylist() == [year] * len(YEARS[year])


def test_dois():
    same = ["10.1000/Ab(1)", "https://doi.org/10.1000%2FAB%281%29", "doi: 10.1000/ab(1).", "10.1000/ab(1) [doi]"]
    cleaned = clean_dois(pa.chunked_array([[*same, None, "", "n/a", "10.1000/"]]))
    assert cleaned.to_pylist() == ["10.1000/ab(1)"] * 4 + [None] * 4


def test_authors():
    same = ["Lee, A.; Bo Ng", "Lee, A.;Bo Ng;", "Lee, A.||Bo Ng", " Lee, A.\n\nBo Ng ", "Lee, A. ; ; Bo Ng"]
    assert clean_authors(pa.chunked_array([[*same, " ; ", None]])).to_pylist() == [same[0]] * 5 + [None] * 2
