import bz2
import csv
import gzip
import io
import json
import lzma
import uuid
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from keymatch.formats.records import BATCH_BYTES, RECORD_BYTES
from keymatch.formats.tables import read_columns, read_word_list
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import ReadSettings

TEXTS = {"007": "Crème brûlée, in a café; “très” bon.", "1e5": 'She said "no".\nThen left.', "NA": "Owls – 37 µm."}
ROWS = [{"id": name, "text": text} for name, text in TEXTS.items()]


def delimited(rows=None, header=("id", "text"), **dialect):
    file = io.StringIO(newline="")
    csv.writer(file, **dialect).writerows([header, *(rows or TEXTS.items())])
    return file.getvalue()


def json_lines(rows=ROWS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def parquet(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", data)
    return file.getvalue()


SAVED = {
    "plain.csv": delimited(),
    "semicolons.CSV": delimited(delimiter=";", header=("ID ", "Full Text")),
    "tabs.tsv": delimited(delimiter="\t", header=("DOI", "body")),
    "mark.csv": delimited(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "windows.csv": delimited().encode("cp1252"),
    "unicode text.txt": delimited(delimiter="\t").encode("utf-16"),
    "no mark.csv": delimited().encode("utf-16-le"),
    "mac.csv": delimited().replace("\r\n", "\r"),
    "title.csv": "sep=;\nMy export, 2024;\n;\n" + delimited(delimiter=";") + ";\n\n",
    "spaces.csv": delimited(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "packed.csv.gz": gzip.compress(delimited().encode("utf-16")),
    "unpacked.csv.gz": delimited(),
    "packed.csv.zip": zipped(delimited()),
    "plain.jsonl": json_lines(),
    "lines.json": "\n" + json_lines().replace("}\n", "}\r\n\r\n"),
    "mac.jsonl": json_lines().replace("\n", "\r"),
    "mark.jsonl": json_lines().encode("utf-8-sig"),
    "powershell.jsonl": json_lines().encode("utf-16"),
    "windows.jsonl": json_lines().encode("cp1252"),
    "shard.jsonl-00000-of-00001": json_lines(),
    "packed.jsonl.bz2": bz2.compress(json_lines().encode()),
    "packed.jsonl.xz": lzma.compress(json_lines().encode()),
    "packed.jsonl.zst": pa.compress(json_lines().encode(), "zstd", asbytes=True),
    "joined.jsonl.gz": b"".join(gzip.compress(json_lines([row]).encode()) for row in ROWS),
    "array.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2).encode("utf-8-sig"),
    "jq.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "answer.json": json.dumps({"status": "ok", "message": {"facets": [], "items": ROWS}}),
    "pandas.json": json.dumps({"id": dict(enumerate(TEXTS)), "text": dict(enumerate(TEXTS.values()))}),
    "columns.json": json.dumps({"id": list(TEXTS), "text": list(TEXTS.values())}, indent=1),
    "plain.parquet": parquet(pa.Table.from_pylist(ROWS)),
    "codes.parquet": parquet(pa.table({"Id": list(TEXTS), "TEXT": pa.array(TEXTS.values()).dictionary_encode()})),
    "plain.xlsx": workbook([("id", "text"), *TEXTS.items()]),
    "title.xlsx": workbook([["Notes"]], [["Export"], [], [None, "ID", "Text"], *([None, *r] for r in TEXTS.items())]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_records(name, read, write):
    path = write(name, SAVED[name])
    found = read(path)
    assert (found.texts, found.rejects) == (TEXTS, [])
    if name not in ("semicolons.CSV", "tabs.tsv"):
        assert read_columns(str(path), pa.schema([("id", pa.string()), ("text", pa.string())])).to_pylist() == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Приливы зависят от Луны", "cp1251"), ("図書館は開いています", "cp932"), ("naïve", "cp1252")],
)
def test_other_encodings_are_found(text, encoding, read, write):
    assert read(write("a.csv", f"id,text\n1,{text}\n".encode(encoding))).texts == {"1": text}


def test_the_encoding_can_be_given(read, write):
    path = write("a.csv", "id,text\n1,Łódź\n".encode("cp1250"))
    assert read(path, settings=ReadSettings(encoding="cp1250")).texts == {"1": "Łódź"}


def test_an_accent_far_down_decides_the_encoding(read, write):
    rows = [*((str(number), "plain words " * 100) for number in range(4000)), ("last", "café")]
    assert read(write("a.csv", delimited(rows).encode("cp1252"))).texts["last"] == "café"


@pytest.mark.parametrize("name", ["plain.csv", "plain.jsonl", "array.json"])
def test_a_damaged_byte_costs_one_record(name, read, write):
    content = json.dumps(ROWS, ensure_ascii=False) if name == "array.json" else SAVED[name]
    found = read(write(name, content.encode().replace(b"Owls", b"Ow\xffs")))
    assert found.texts == {name: text for name, text in TEXTS.items() if name != "NA"}
    assert list(found.reasons.values()) == ["not valid text; pass --encoding"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "one group.parquet", "a.json", "a.csv.gz"])
def test_a_large_file_comes_in_even_batches_with_true_positions(name, read, write):
    texts = {f"{number:05}": f'Line "{number}",\nand é ' + "word " * 1500 for number in range(5000)}
    rows = [{"id": name, "text": text, "lang": "en"} for name, text in texts.items()]
    if name.endswith("parquet"):
        content = parquet(pa.Table.from_pylist(rows), row_group_size=5000 if "one" in name else 100, compression="none")
    elif "csv" in name:
        content = delimited([row.values() for row in rows], ("id", "text", "lang")).encode("utf-8-sig")
    else:
        content = json_lines(rows) if name == "a.jsonl" else json.dumps(rows, ensure_ascii=False)
    found = read(write(name, gzip.compress(content, 1) if name.endswith("gz") else content))
    assert (found.texts, found.rejects) == (texts, [])
    assert [row["position"] for row in found.records] == list(range(2, 10002, 2) if "csv" in name else range(1, 5001))
    assert len(found.splits) == (3 if name in ("a.csv", "a.jsonl", "a.parquet") else 1)
    assert all(0.7 < size / BATCH_BYTES < 1.3 for size in found.batch_bytes)


def test_a_corpus_with_batches_to_spare_gets_larger_ones(read, write, monkeypatch):
    monkeypatch.setattr("keymatch.formats.sources.BATCH_BYTES", 1000)
    found = read(write("a.jsonl", json_lines([{"id": row, "text": "word " * 40} for row in range(3200)])))
    assert len(found.texts) == 3200
    assert 50 <= len(found.batch_bytes) <= 64


def test_repeated_texts_in_a_small_parquet_file_still_come_in_batches(read, write):
    table = pa.table({"id": range(3000), "text": ["word " * 2000] * 3000, "lang": ["en"] * 3000})
    assert max(read(write("a.parquet", parquet(table))).batch_bytes) < 1.5 * BATCH_BYTES


def test_ids_stay_as_written_whatever_their_type(read, write, tmp_path):
    lines = "".join(
        f'{{"id": {name}, "text": "a", "score": NaN}}\n' for name in ("1e5", "1.10", "12345678901234567890")
    )
    assert list(read(write("a.jsonl", lines)).texts) == ["1e5", "1.10", "12345678901234567890"]
    for value, expected in [(7, "7"), (123456789012.0, "123456789012"), (uuid.UUID(int=1), str(uuid.UUID(int=1)))]:
        assert list(read(write("a.parquet", parquet(pa.table({"id": [value], "text": ["a"]})))).texts) == [expected]
    book = openpyxl.load_workbook(io.BytesIO(workbook([("id", "text"), (7, "a"), (8, "b"), (2.5, "c")])))
    book.worksheets[1]["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert list(read(tmp_path / "a.xlsx").texts) == ["007", "8", "2.5"]


def test_paragraphs_in_a_list_are_one_text(read, write):
    rows = [{"id": "a", "text": ["One", "Two"]}, {"id": "b", "text": "Three"}]
    rows.append({"id": "c", "text": [{"section": "x", "text": "Four"}]})
    assert read(write("a.jsonl", json_lines(rows))).texts == {"a": "One\n\nTwo", "b": "Three", "c": "Four"}
    assert read(write("a.parquet", parquet(pa.Table.from_pylist(rows[:1])))).texts == {"a": "One\n\nTwo"}


def test_a_folder_of_json_files_with_a_record_each(read, write, tmp_path):
    write("a.json", '{"body": "One"}')
    write("b.json", '{"DOI": "10.1/b", "body": "Two"}')
    write("c.json", '{"features": 3}')
    found = read(tmp_path)
    assert found.texts == {"a": "One", "10.1/b": "Two"}
    assert "no column 'text'" in found.reasons[1]


def test_bad_lines_are_rejected_with_their_place(read, write):
    lines = ['{"id": "a", "text": "ok"}', '{"id": "b", "te', "", "[1]", '{"id": "c"}', '{"text": "x"}']
    lines += ['{"id": "d", "text": "<p> </p>"}', '{"a":' * 100_000, '{"id": "e", "text": "half \\ud83d"}']
    found = read(write("a.jsonl", "\n".join(lines)))
    assert found.texts == {"a": "ok", "e": "half ?"}
    reasons = {position: reason.partition(":")[0] for position, reason in found.reasons.items()}
    assert reasons == {
        2: "not valid JSON",
        4: "not a JSON object",
        5: "no text",
        6: "no id",
        7: "no text",
        8: "nested too deeply",
    }
    found = read(write("a.csv", 'id,text,year\na,"two\nlines",1\nb,too,many,cells\nc\nd,short\ne,spare,1,,\nf,"cut o'))
    assert list(found.texts) == ["a", "d", "e"]
    assert [(row["id"], row["position"]) for row in found.rejects] == [("b", 4), ("c", 5), ("f", 8)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.parquet", SAVED["plain.parquet"][:-9], "cannot be read as Parquet"),
        ("a.jsonl.gz", gzip.compress(json_lines().encode())[:-20], "cannot be unpacked"),
        ("a.json", json.dumps(ROWS, indent=1)[:-20], "line 12 is not valid JSON"),
        ("a.json", "[" + '{"a":' * 100_000, "nested too deeply"),
        ("a.xlsx", "text", "not an xlsx workbook"),
        ("a.csv", "Export\nid;words\n1;a, b\n", "no column 'text'; its columns are 'id', 'words'; pass --text-column"),
        ("a.csv", "id,body,full_text\n1,a,b\n", "may be 'body' or 'full_text'; its columns .* pass --text-column"),
        ("a.csv", "id,text,text\n1,a,b\n", "may be 'text' or 'text'"),
        ("a.csv", "id,id,text\n1,2,b\n", "may be 'id' or 'id'; .* pass --id-column"),
        ("a.csv", "name;words\n1;a, text, b\n2;Article\n", "no column 'text'.*; its columns are 'name', 'words'"),
        ("a.xlsx", workbook([("id", "abstract")], [("id", "body")]), "offers .* pass --text-column"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_table_that_cannot_be_read_is_an_error_that_names_the_cause(name, content, message, read, write):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(write(name, content))


@pytest.mark.parametrize(
    ("name", "start", "filler", "megabytes", "message"),
    [
        ("a.jsonl.gz", b'{"id": "a", "text": "', b"a", 140, "larger than the limit"),
        ("a.csv.gz", b'id,text\na,"', b"a", 140, "larger than the limit"),
        ("a.json.gz", b'[{"id": "a", "text": "', b"a", 140, "larger than the limit"),
        ("a.json.gz", b'[{"id": [', b"0,", 40, "limit of 5,000,000 values"),
        ("a.csv.gz", b"id,text\n", b"a,b\n", 4000, "unpacks to more than the limit"),
        ("a.jsonl.gz", b"", b"x" * 63 + b"\n", 8, "not JSON Lines"),
    ],
    ids=["line", "row", "record", "values", "unpacked", "junk"],
)
def test_input_past_a_limit_is_refused(name, start, filler, megabytes, message, read, write):
    packed = gzip.compress(start) + gzip.compress(filler * ((1 << 20) // len(filler))) * megabytes
    with pytest.raises(InputError, match=message):
        read(write(name, packed))


def test_one_table_serves_as_both_sides(read, write):
    path = write("a.csv", "ID,doi,Title,Body,Abstract,lay,Journal\n1,10.1/a,<i>T</i>,long,short,plain,J\n")
    assert (read(path).texts, read(path, "abstract").texts) == ({"1": "long"}, {"1": "short"})
    for names in [("abstract=LAY",), ("body", "lay")]:
        settings = ReadSettings(id_column=("doi",), text_column=names)
        assert [read(path, side, settings).texts["10.1/a"] for side in ("document", "abstract")] == ["long", "plain"]
    (record,) = read(path, group_column="journal", extra_columns=("lay", "rank")).records
    assert [record[name] for name in ("title", "group", "lay", "rank")] == ["T", "J", "plain", None]


def test_each_record_has_its_own_language(read, write):
    rows = [
        ("1", "The tides of the northern sea follow the moon, and the fishermen follow them.", ""),
        ("2", "Les marées de la mer du Nord suivent la lune, et les pêcheurs les suivent.", "unknown"),
        ("3", "Gezeiten", "German"),
        ("4", "Hello.", ""),
    ]
    path = write("a.csv", delimited(rows, ("id", "text", "lang")))
    assert [row["language"] for row in read(path).records] == ["en", "fr", "de", None]
    assert {row["language"] for row in read(path, settings=ReadSettings(language="French")).records} == {"fr"}


def test_side_tables_are_typed(write):
    kinds = {"document_id": pa.string(), "position": pa.int64(), "keys": pa.list_(pa.string()), "note": pa.string()}
    schema, header = pa.schema(kinds), ("Document ID", "POSITION", "keys")
    rows = [("007", 3, ["a b", "c"]), (None, 4, None)]
    expected = [dict(zip(kinds, (*row, None), strict=True)) for row in rows]
    given = [dict(zip(header, row, strict=True)) for row in rows]
    for name, content in {
        "a.csv": delimited([("007", "3.0", "a b; c"), ("", 4, "")], header),
        "a.txt": delimited([("007", 3, '["a b", "c"]'), ("", 4, "")], header, delimiter="\t"),
        "a.jsonl": json_lines(given),
        "a.parquet": parquet(pa.Table.from_pylist(given)),
    }.items():
        assert read_columns(str(write(name, content)), schema, ["note"]).to_pylist() == expected
    for row, message in [("a,many,c", r"'position' cannot be used: .*many"), ("a,1,c,d", r"b\.csv:2: wrong number")]:
        with pytest.raises(InputError, match=message):
            read_columns(str(write("b.csv", f"document_id,position,keys\n{row}\n")), schema, ["note"])


@pytest.mark.parametrize(
    ("name", "blank", "without_rows"),
    [
        ("a.csv", "\ufeff\r\n", "id\r\n"),
        ("a.csv.gz", gzip.compress(b""), gzip.compress(b"id")),
        ("a.jsonl", "\n", "[]\n"),
        ("a.parquet", "", parquet(pa.table({"id": pa.array([], pa.string())}))),
        ("a.xlsx", workbook([]), workbook([["id"]])),
    ],
    ids=["csv", "packed", "json", "parquet", "xlsx"],
)
def test_a_side_table_may_lack_rows_but_not_its_header(name, blank, without_rows, write):
    schema = pa.schema([("id", pa.string())])
    assert read_columns(str(write(name, without_rows)), schema) == schema.empty_table()
    with pytest.raises(InputError, match=f"{name} is empty"):
        read_columns(str(write(name, blank)), schema)
    assert read_columns(str(write(name, blank)), schema, may_be_blank=True) == schema.empty_table()


def test_a_word_list_has_an_entry_per_line(write):
    assert read_word_list(str(write("stop", " été\r\n\r\nC# code \r\n".encode("utf-16")))) == ["été", "C# code"]


def test_a_few_english_words_do_not_make_a_text_english(read, write):
    french = "Les marées de la mer du Nord suivent la lune, et les pêcheurs les suivent depuis des siècles. "
    text = french * 6 + "The tides and the moon with the sea. " + french * 6
    assert read(write("a.txt", text)).records[0]["language"] == "fr"


def test_a_text_past_the_limit_is_one_reject(read, write):
    table = pa.table({"id": ["a", "b"], "text": ["x" * (RECORD_BYTES + 1), "words"]})
    found = read(write("a.parquet", parquet(table, compression="zstd", use_dictionary=False, write_statistics=False)))
    assert (found.texts, found.reasons) == ({"b": "words"}, {1: "larger than the limit of 128 MB"})
