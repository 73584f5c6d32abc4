"""The manual's examples run, and its tables are those of `schemas/`."""

import re
import shlex

import pytest

from keymatch.cli import main, parse
from keymatch.pipelines import concepts as concepts_job
from keymatch.pipelines import match as match_job
from keymatch.pipelines import subtopics as subtopics_job
from keymatch.pipelines import summarize as summarize_job
from keymatch.pipelines.runners import unknown_options
from keymatch.schemas.tables import corpus, ingest, match, subtopics, summarize
from support import EXAMPLES, ROOT

SCHEMAS = {
    "matches": match.MATCHES,
    "unmatched": match.UNMATCHED,
    "edges": match.EDGES,
    "decisions": match.DECISIONS,
    "audit": match.AUDIT,
    "corrected_links": match.CORRECTED_LINKS,
    "changes": ingest.CHANGES,
    "concepts": corpus.CONCEPTS,
    "summaries": summarize.SUMMARIES,
    "sentences": summarize.SENTENCES,
    "terms": summarize.TERMS,
    "subtopics": subtopics.SUBTOPICS,
    "results": subtopics.RESULTS,
    "queries": subtopics.QUERY_SUMMARIES,
    "document_frequencies": corpus.DOCUMENT_FREQUENCIES,
    "rejects": corpus.REJECTS,
}
# A command is an example if it needs only these folders. Others name the reader's own files, or a cluster.
IS_EXAMPLE = re.compile(r"keymatch \w+ (.* )?examples/|keymatch (show|report|evaluate) out/")


def examples_in(page):
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if kind == "python" and (page.name in ("README.md", "python.md") or "examples/" in block):
            yield block
        elif kind in ("sh", "console"):
            lines = (re.sub(r"^(\$ )?(.venv/bin/)?", "", line) for line in block.replace("\\\n", " ").splitlines())
            yield from (
                shlex.split(line.split(" > ")[0], comments=True)[1:] for line in lines if IS_EXAMPLE.match(line)
            )


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if any(examples_in(page))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for example in examples_in(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            assert main(example) == 0, example


def test_commands_for_other_places_have_only_known_options():
    """Those that name the reader's own files or a cluster, also inside a crontab and an Airflow task."""
    text = "\n".join(page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    code = "\n".join(re.findall(r"^```\w*\n(.*?)^```", text, re.M | re.S))
    code = re.sub(r'\\\n|"\n +"|\{\{.*?\}\}', " ", code)
    commands = re.findall(
        r"(?:^|[/\"]|\$ )keymatch ((?:match|audit|ingest|concepts|summarize|subtopics) [^\n#>]*?)\"?(?:$|#|>)",
        code,
        re.M,
    )
    assert sum("s3://papers/landing" in command for command in commands) == 1
    for command in commands:
        arguments = parse(shlex.split(command))
        assert arguments.output or arguments.settings, command
        assert not unknown_options(arguments.beam_arguments), command


def test_tables_page_has_every_column_as_declared():
    sections = (ROOT / "docs" / "tables.md").read_text(encoding="utf-8").split("\n## ")[1:]
    documented = {text.split()[0]: re.findall(r"^\| `(.*?)` \| `(.*?)` \| (.*) \|$", text, re.M) for text in sections}
    assert documented == {
        name: [
            (field.name, str(field.type).replace("item: ", ""), field.metadata[b"meaning"].decode()) for field in schema
        ]
        for name, schema in SCHEMAS.items()
    }
    for job in (concepts_job, match_job, subtopics_job, summarize_job):
        assert set(job.TABLES) <= set(documented)
