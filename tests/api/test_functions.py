"""The Python functions, called as a user would."""

import gc
import inspect
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import keymatch
from keymatch.commands import COMMANDS
from support import EXAMPLES, records, rows_of

DOCUMENTS, ABSTRACTS = records("documents.jsonl"), records("abstracts.jsonl")
TEXTS = [record["text"] for record in DOCUMENTS]
GOLD = {(row["document_id"], row["abstract_id"]) for row in records("gold.jsonl")}


def pairs(table):
    return set(zip(table["document_id"].to_pylist(), table["abstract_id"].to_pylist(), strict=True))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_match_gives_the_same_table_for_paths_and_frames(tmp_path):
    from_paths = keymatch.match(str(EXAMPLES / "documents.jsonl"), EXAMPLES / "abstracts.jsonl", output=tmp_path)
    from_frames = keymatch.match(pd.DataFrame(DOCUMENTS), pl.DataFrame(ABSTRACTS))
    assert pairs(from_paths) == GOLD
    sources = ["document_source", "abstract_source"]
    assert from_frames.sort_by("document_id").drop_columns(sources).equals(from_paths.drop_columns(sources))
    tables = keymatch.tables_of(from_paths)
    assert tables["unmatched"].to_pylist() == rows_of(tmp_path, "unmatched")
    assert tables.run["counts"]["matches"] == len(GOLD)
    with pytest.raises(keymatch.OutputError, match="pass overwrite=True"):
        keymatch.match(DOCUMENTS, ABSTRACTS, output=tmp_path)

    dropped = min(GOLD)
    assert pairs(keymatch.match(DOCUMENTS, ABSTRACTS, forbidden=[dropped], output=tmp_path, overwrite=True)) == GOLD - {
        dropped
    }
    with pytest.raises(keymatch.InputError, match="later run"):
        tables["edges"]


def test_audit_of_one_table_finds_two_swapped_abstracts():
    by_id = {record["id"]: record["text"] for record in DOCUMENTS + ABSTRACTS}
    bodies, abstracts = ([by_id[pair[side]] for pair in sorted(GOLD)] for side in (0, 1))
    abstracts[:2] = abstracts[1], abstracts[0]
    frame = pd.DataFrame({"body": bodies, "abstract": abstracts})
    audit = keymatch.audit(frame, frame)
    assert audit["verdict"].to_pylist() == ["wrong"] * 2 + ["confirmed"] * (len(GOLD) - 2)
    assert audit["suggested_abstract_id"][:2].to_pylist() == ["1", "0"]


def test_subtopics_take_a_query_or_a_list():
    documents = [{"id": row["id"], "text": row["text"]} for row in records("subtopics/documents.jsonl")]
    one, many = keymatch.subtopics("crane", documents), keymatch.subtopics(["mercury", "crane"], documents)
    assert len(one) >= 2
    assert many[: len(one)].equals(one)


@pytest.mark.parametrize(
    "documents",
    [
        lambda: iter(TEXTS),
        lambda: dict(enumerate(TEXTS)),
        lambda: {"Body": TEXTS},
        lambda: [{"doi": number, "text": text} for number, text in enumerate(TEXTS)],
        lambda: pa.array(TEXTS),
        lambda: pa.table({"text": TEXTS}).to_reader(),
        lambda: pd.Series(TEXTS),
        lambda: pd.Series(TEXTS).to_numpy(),
        lambda: pd.DataFrame({"id": range(len(TEXTS)), "text": TEXTS}).set_index("id"),
        lambda: pd.DataFrame({"text": TEXTS, "notes": [1, "two", *[None] * (len(TEXTS) - 2)]}),
        lambda: pl.Series(TEXTS),
        lambda: pl.DataFrame({"text": TEXTS, "lang": "en"}, schema_overrides={"lang": pl.Categorical}),
    ],
)
def test_every_kind_of_input_gives_the_same_table(documents):
    expected = keymatch.concepts(TEXTS)
    assert keymatch.concepts(documents()).cast(expected.schema).equals(expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: keymatch.concepts("papers.jsonl"), keymatch.UsageError, r"is a text here.*pathlib\.Path"),
        (lambda: keymatch.summarize(str(EXAMPLES)), keymatch.UsageError, "looks like a path"),
        (lambda: keymatch.concepts([__file__]), keymatch.UsageError, "these are paths"),
        (lambda: keymatch.match(TEXTS[0], TEXTS), keymatch.UsageError, "is a path here"),
        (lambda: keymatch.concepts(3), keymatch.UsageError, "not int"),
        (lambda: keymatch.concepts("A text.", top=0), keymatch.UsageError, "^top must be between"),
        (lambda: keymatch.concepts("A text.", top="3"), keymatch.UsageError, "^top must be a whole number"),
        (lambda: keymatch.concepts("A text.", tops=3), TypeError, "tops"),
        (lambda: keymatch.concepts("A text.", language="xx"), keymatch.UsageError, "not a supported language"),
        (lambda: keymatch.concepts({"prose": TEXTS}), keymatch.InputError, 'pass text_column="document=NAME"'),
        (lambda: keymatch.concepts("A text.", overwrite="yes"), keymatch.UsageError, "true or false"),
        (lambda: keymatch.subtopics(["x", ""], TEXTS), keymatch.InputError, "the id '1' is empty"),
        (
            lambda: keymatch.match(pd.DataFrame({"text": TEXTS, "year": 1}), TEXTS, group_by="yaer"),
            keymatch.InputError,
            "no column 'yaer'.*'year'",
        ),
        (lambda: keymatch.concepts([]), keymatch.InputError, "<documents> has no records"),
        (lambda: keymatch.concepts(["A text.", None], strict=True), keymatch.InputError, "<documents>:2: no text"),
        (lambda: keymatch.concepts([("a", "One."), ("a", "Two.")]), keymatch.InputError, "'a' occurs more than once"),
        (lambda: keymatch.concepts(Path("missing.csv")), keymatch.InputError, "does not exist"),
        (lambda: keymatch.match(TEXTS, TEXTS, beam_options=["--runer=x"]), keymatch.UsageError, "--runer"),
        (lambda: keymatch.match(TEXTS, TEXTS, beam_options=["--dry_run"]), keymatch.UsageError, "command only"),
        (lambda: keymatch.tables_of(keymatch.concepts("A text.")[:1]), keymatch.UsageError, "the very table"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_functions_take_every_option_of_their_command():
    for command in COMMANDS:
        if function := command.is_job and getattr(keymatch, command.name, None):
            parameters = inspect.signature(function).parameters
            for group in command.settings:
                for name, default in vars(group()).items():
                    assert name == "query" or parameters[name].default == default


def test_threads_get_their_own_results():
    def work(number):
        if number < 2:
            return keymatch.match(DOCUMENTS[number:], EXAMPLES / "abstracts.jsonl")
        return keymatch.concepts(TEXTS[number])

    with ThreadPoolExecutor(6) as threads:
        together = list(threads.map(work, range(8)))
    assert together == list(map(work, range(8)))


def test_temporary_files_go_with_the_result(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = keymatch.concepts(EXAMPLES / "documents.jsonl")
    assert list(tmp_path.glob("keymatch-*"))
    del result
    gc.collect()
    assert not list(tmp_path.glob("keymatch-*"))


def test_heavy_libraries_wait_until_they_are_needed():
    python("""
import sys, keymatch, keymatch.cli
keymatch.cli.build_parser()
assert not {"apache_beam", "numpy", "pyarrow"} & set(sys.modules)
assert len(keymatch.concepts("Tidal marshes store carbon.")) and len(keymatch.summarize(["One text.", "Another."]))
assert len(keymatch.match(["Tidal marshes store carbon in soil."], ["Carbon in tidal marshes."], complete=True))
keymatch.subtopics("marsh", ["Tidal marshes store carbon."])
assert "apache_beam" not in sys.modules
""")


@pytest.mark.parametrize("setup", ["", "logging.basicConfig(level=logging.INFO)"])
def test_logging_is_left_alone_and_beam_is_silent(setup):
    done = python(f"""
import asyncio, logging, keymatch
{setup}
def state():
    root = logging.getLogger()
    return list(root.handlers), list(root.filters), root.level, logging.getLogger("apache_beam").level
async def as_in_a_notebook():
    return keymatch.match({TEXTS[:3]!r}, {str(EXAMPLES / "abstracts.jsonl")!r})
before = state()
asyncio.run(as_in_a_notebook())
assert state() == before
""")
    assert done.stdout + done.stderr == ""


def test_a_pipeline_runs_in_a_notebooks_shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cell = f"import keymatch; print(len(keymatch.match({str(EXAMPLES / 'documents.jsonl')!r}, {ABSTRACTS!r})))"
    done = python(f"import IPython; IPython.InteractiveShell.instance().run_cell({cell!r}, store_history=True)")
    assert (done.stdout, done.stderr) == (f"{len(GOLD)}\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_functions_work_in_a_process_forked_after_a_run():
    python(f"""
import multiprocessing, keymatch
inputs = {str(EXAMPLES / "documents.jsonl")!r}, {ABSTRACTS!r}
def count(): return len(keymatch.match(*inputs))
expected = count()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(count).get(60) == expected
""")
