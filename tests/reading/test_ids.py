import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from keymatch.formats.survey import Taken
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import BY_PLACE


@pytest.mark.parametrize(
    ("content", "ids", "column"),
    [
        ("pmid,doi,text\n1,a,x\n2,b,y\n", ["1", "2"], "pmid"),
        ("pmid,doi,text\n1,a,x\n,b,y\n", ["a", "b"], "doi"),
        ("source_id,DOI,EID,text\n1,a,e,x\n1,a,f,y\n", ["e", "f"], "EID"),
        ("doi,text\na,x\nb,y\n,,,stray\n", ["a", "b"], "doi"),
        ("doi,text,year\na,x,1\nb,y,1\n,,2 records\n", ["a", "b"], "doi"),
        ("doi,text\na,x\n,y\n", ["a.csv:2", "a.csv:3"], BY_PLACE),
        ("Summary\n\ntext,year\nx,1\ny,2\n", ["a.csv:4", "a.csv:5"], BY_PLACE),
        ("text\nx\nArticle\n", ["a.csv:2", "a.csv:3"], BY_PLACE),
        ("text\nx; y\nz\nz\n", ["a.csv:2", "a.csv:3", "a.csv:4"], BY_PLACE),
        ("id,doi,text\n1,a,x\n,b,y\n", ["1"], None),
        ("paper_id,text\n1,x\n,y\n", ["1"], None),
    ],
)
def test_the_id_is_the_first_column_that_is_complete_and_unique(content, ids, column, read, write):
    found = read(write("a.csv", content))
    assert (list(found.texts), found.splits[0].taken) == (ids, (Taken(column, "text"),) if column else ())


@pytest.mark.parametrize("seed", range(12))
def test_the_choice_is_the_same_in_any_shards(seed, read, tmp_path, monkeypatch):
    pick, names = random.Random(seed), ["pmid", "doi", "url"]
    columns = {name: [f"{name}{row}" for row in range(40)] for name in names}
    for name in pick.sample(names, 2):
        columns[name][pick.randrange(1, 40)] = pick.choice([None, " ", f"{name}0", "other"])
    expected = next(one for one in columns.values() if len({value for value in one if value and value.strip()}) == 40)
    table = pa.table(columns | {"text": ["words"] * 40})
    monkeypatch.setattr("keymatch.formats.sources.BATCH_BYTES", 50)
    for size in (40, pick.randint(1, 20)):
        (folder := tmp_path / str(size)).mkdir()
        for start in range(0, 40, size):
            pq.write_table(table[start : start + size], folder / f"{start:02}.parquet", row_group_size=7)
        assert list(read(folder).texts) == expected


def test_overlapping_exports_share_no_id(read, write, tmp_path):
    write("scopus.csv", "DOI,EID,Title\n10.1/a,e1,A\n")
    write("new/scopus.ris", "TY  - JOUR\nTI  - A\nDO  - 10.1/a\nER  -\n")
    write("pubmed.csv", "PMID,DOI,Title\n7,10.1/a,A\n")
    assert set(read(tmp_path).texts) == {"e1", "new/scopus.ris:1", "7"}


def test_a_search_result_may_recur_under_another_query(read, write):
    path = write("a.csv", "query_id,url,text\n1,a,x\n2,a,x\n")
    found = read(path, extra_columns=("query_id",), unique_within="query_id")
    assert [row["id"] for row in found.records] == ["a", "a"]


def test_places_in_a_workbook_name_the_sheet(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Description"])
    for name in ("Old", "New"):
        book.create_sheet(name).append(["Title", "Authors", "Year"])
        book[name].append([name, "Lee", 2020])
    book.save(tmp_path / "a.xlsx")
    assert list(read(tmp_path).texts) == ["a.xlsx:2", "a.xlsx:New:2"]


def test_a_delivered_record_keeps_its_id_in_the_next_export(read, write):
    def ids(*rows):
        found = read(write("a.csv", "doi,title,authors,abstract\n" + "\n".join(rows)), is_delivery=True)
        return {row["title"]: row["id"] for row in found.records}

    assert ids("10.1/a,A,Lee,x") == {"A": "10.1/a"}
    before, after = ids("10.1/a,A,Lee,x", ",B,Li,y"), ids(",C,Li,y", ",B,Li,corrected", "10.1/a,A,Lee,x")
    assert before.items() < after.items()
    assert len(set(after.values())) == 3


def test_stray_quotes_swallow_no_row_of_a_table_without_ids(read, write):
    found = read(write("a.tsv", 'title\tyear\n"Open\t1\nPlain\t2\nIt is 5"\t3\n'))
    assert ([row["title"] for row in found.records], list(found.reasons)) == (["Plain", 'It is 5"'], [2])


def test_a_damaged_parquet_footer_is_an_error_and_no_crash(read, write, tmp_path):
    pq.write_table(pa.table({"id": ["a", "b"], "text": ["x", "y"]}), tmp_path / "a.parquet", store_schema=False)
    data, errors = (tmp_path / "a.parquet").read_bytes(), 0
    for place in range(len(data) - 8 - int.from_bytes(data[-8:-4], "little"), len(data) - 8):
        try:
            read(write("a.parquet", data[:place] + bytes([data[place] ^ 2]) + data[place + 1 :]))
        except InputError:
            errors += 1
    assert errors > 20
