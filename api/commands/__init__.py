"""One module per command. None imports Beam before it runs, so that help is quick."""

from keymatch.commands import concepts, evaluate, ingest, match, report, show, subtopics, summarize

COMMANDS = (
    match.MATCH,
    match.AUDIT,
    ingest.COMMAND,
    concepts.COMMAND,
    summarize.COMMAND,
    subtopics.COMMAND,
    show.COMMAND,
    report.COMMAND,
    evaluate.COMMAND,
)
