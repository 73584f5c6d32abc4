"""The one name in Beam that `quiet.py` replaces while a Python function runs its pipeline."""

import subprocess
import sys

import pytest
from apache_beam import pipeline

from keymatch.quiet import quiet_beam

CELL = """
from keymatch.quiet import quiet_beam
with quiet_beam():
    import apache_beam as beam
    print((beam.Pipeline() | "Start" >> beam.Impulse()).producer.full_label)
"""


@pytest.mark.parametrize("before", ["", "sys.modules['pandas'] = None"], ids=["with pandas", "without pandas"])
def test_a_graph_can_be_built_in_a_notebook(tmp_path, monkeypatch, before):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    program = f"import sys, IPython\n{before}\nIPython.InteractiveShell.instance().run_cell({CELL!r})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "Start\n"


def test_beam_is_left_as_it_was_after_a_failure():
    original = pipeline.alter_label_if_ipython
    with pytest.raises(KeyError), quiet_beam():
        with quiet_beam():
            pass
        assert pipeline.alter_label_if_ipython is not original
        raise KeyError
    assert pipeline.alter_label_if_ipython is original
