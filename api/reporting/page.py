"""Puts a report's data, style and script into one file."""

import base64
import hashlib
import json
import os
import string
from importlib import resources

from keymatch.reporting import links, texts
from keymatch.reporting.subject import Row, Subject, listing
from keymatch.schemas.errors import InputError, OutputError, UsageError
from keymatch.schemas.settings.report import ReportSettings
from keymatch.storage import files
from keymatch.storage.encoding import digest
from keymatch.storage.publishing import REPORT, REPORT_START, is_report, read_manifest

_REVIEW = "decisions.js", "records.js", "cards.js", "rounds.js", "dialogs.js", "review.js"
_VIEWS = {
    "match": links.review,
    "audit": links.review,
    "ingest": links.review,
    "concepts": texts.concepts,
    "summarize": texts.summaries,
    "subtopics": texts.subtopics,
}


def write_report(output: str, settings: ReportSettings) -> Row:
    """Returns where the page is ("report"), what it shows ("selection"), and its "notices"."""
    manifest = read_manifest(output)
    outcome = write_page(Subject(output, settings, manifest), output)
    # Checked last: a job that publishes after this point removes the page itself.
    try:
        if read_manifest(output) != manifest:
            raise InputError(f"{output} was replaced while the report was being made; run the command again")
    except InputError:
        files.remove([files.absolute(outcome["report"])])
        raise
    return outcome


def write_page(subject: Subject, folder: str) -> Row:
    """Into the folder, unless the settings name a file."""
    manifest, output = subject.manifest, subject.output
    if manifest["job"] not in _VIEWS:
        raise UsageError(f"report reads the results of {', '.join(_VIEWS)}, not of {manifest['job']}")
    path = subject.settings.output or files.join(folder, REPORT)
    target = files.absolute(path)
    if files.exists(target) and not is_report(target):
        raise OutputError(f"{path} is not a report of keymatch; name another file with --output")

    data = _VIEWS[manifest["job"]](subject)
    rejects = subject.table("rejects", ["source", "position", "id", "reason"])
    data |= {
        "listings": [*data.get("listings", ()), *listing("Records not used", "rejects", rejects)],
        "notices": subject.notices,
        "name": os.path.basename(files.absolute(output)),
        "folder": digest(files.absolute(output)),
        "inputs": [os.path.basename(location) for location in manifest["inputs"].values()],
        **{name: manifest.get(name) for name in ("job", "run_id", "finished", "version")},
    }
    with files.create(target) as file:
        file.write(render(data))
    return {"report": path, "selection": data["selection"], "notices": subject.notices}


def render(data: Row) -> bytes:
    """The data is JSON that the script only ever puts into text nodes. The page's policy bars all other code."""
    scripts = ["shell.js", *(_REVIEW if data["view"] == "review" else ["texts.js"])]
    script, style = "\n".join(map(_asset, scripts)), _asset("page.css")
    page = string.Template(_asset("page.html")).substitute(
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return REPORT_START + page.encode(errors="backslashreplace")


def _asset(name: str) -> str:
    return (resources.files("keymatch.reporting") / "assets" / name).read_text(encoding="utf-8")


def _hash(code: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
