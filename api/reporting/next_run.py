"""The command that applies a review's decisions."""

import dataclasses
import shlex

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.formats.finding import find_files
from keymatch.reporting.subject import Subject
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.options import flag
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.tables.match import DECIDED
from keymatch.storage import files

_SETTINGS = {
    "match": (KeepSettings, LinkSettings, SearchSettings, ReadSettings, PaperSettings),
    "audit": (AuditSettings, KeepSettings, SearchSettings, ReadSettings),
}


def next_command(subject: Subject) -> str | None:
    """The run's own, less its decisions. None if an input was in memory only, or is gone."""
    job, inputs = subject.manifest["job"], [subject.location(f"{side}s") for side in SIDES]
    output, settings = files.absolute(subject.output), subject.manifest["settings"]
    if store := subject.location("store"):  # It keeps its settings.
        return shlex.join(["keymatch", "ingest", files.absolute(store), "-o", output])
    if None in inputs or (settings.get("links") and not find_files(settings["links"])):
        return None
    words = ["keymatch", job, *(files.absolute(str(location)) for location in inputs), "-o", output, "--overwrite"]
    for field in (field for group in _SETTINGS[job] for field in dataclasses.fields(group)):
        value = settings.get(field.name)
        if value is None or value == field.default or field.name in DECIDED:
            continue
        if isinstance(value, bool):
            words.append(flag(field.name if value else f"no_{field.name}"))
        else:
            words += [f"{flag(field.name)}={one}" for one in (value if isinstance(value, list | tuple) else [value])]
    return shlex.join(words)
