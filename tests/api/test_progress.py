import re

from keymatch import progress
from keymatch.cli import main
from support import EXAMPLES


def test_a_terminal_gets_a_bar_that_only_moves_on(tmp_path, monkeypatch, capsys):
    shares, add = [], progress.ShareDone.add
    monkeypatch.setattr(progress.ShareDone, "add", lambda *given: shares.append(add(*given)) or shares[-1])
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_BAR", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    inputs = (str(EXAMPLES / name) for name in ("documents.jsonl", "abstracts.jsonl"))
    assert main(["match", *inputs, "-o", str(tmp_path)]) == 0
    assert shares == sorted(shares) and len(set(shares)) > 4 and 0.8 < shares[-1] <= 1
    assert re.search(r"\d%.*left", capsys.readouterr().err)
