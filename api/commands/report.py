"""`keymatch report`."""

import argparse
from collections.abc import Iterator
from typing import Any

from keymatch.commands.command import Command, settings_from
from keymatch.schemas.settings.report import ReportSettings


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = settings_from(arguments, ReportSettings)
    from keymatch.reporting.page import write_report

    return write_report(arguments.out, settings)


def _describe(arguments: argparse.Namespace, outcome: dict[str, Any]) -> Iterator[str]:
    yield outcome["selection"]
    yield from outcome["notices"]
    yield f"Open {outcome['report']} in a browser"


COMMAND = Command(
    name="report",
    purpose="Write a web page on which to read a result and review its doubtful links.",
    example="keymatch report out/example",
    inputs={"out": "a job's output folder"},
    settings=[ReportSettings],
    execute=_execute,
    describe=_describe,
    is_job=False,
)
