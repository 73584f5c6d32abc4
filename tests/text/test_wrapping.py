import csv
import io

import pyarrow as pa

from keymatch.algorithms.text.wrapping import unwrapped
from keymatch.cli import main
from support import rows_of, write_jsonl


def test_a_line_break_is_a_space_unless_it_divides_a_word():
    phrases = ["tidal \r\n  marsh", "salt-\nmarsh", "sedi\u00ad\nment", "mud"]
    assert unwrapped(pa.array(phrases)).to_pylist() == ["tidal marsh", "salt-marsh", "sediment", "mud"]


def test_the_table_has_a_concept_as_written_and_show_has_it_on_one_line(tmp_path, capsys):
    documents = write_jsonl(
        tmp_path / "in.jsonl", [{"id": "a", "text": "The tidal\nmarsh grows. A tidal\nmarsh is wet."}]
    )
    main(["concepts", documents, "-o", str(tmp_path / "out")])
    assert "tidal\nmarsh" in [row["concept"] for row in rows_of(tmp_path / "out", "concepts")]
    capsys.readouterr()
    main(["show", str(tmp_path / "out"), "--csv"])
    assert "tidal marsh" in [row["concept"] for row in csv.DictReader(io.StringIO(capsys.readouterr().out))]
