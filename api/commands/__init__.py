"""One module per command. None imports Beam before it runs, so that help is quick."""

from keymatch.commands import evaluate, subtopics, summarize

COMMANDS = (
    summarize.COMMAND,
    subtopics.COMMAND,
    evaluate.COMMAND,
)
