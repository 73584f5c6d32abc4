"""`keymatch evaluate`."""

import argparse
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from keymatch.commands.command import Command, settings_from
from keymatch.schemas.errors import UsageError
from keymatch.schemas.settings.evaluate import EvaluateSettings

_EVALUATORS = {
    "match": "links",
    "audit": "links",
    "ingest": "links",
    "concepts": "keyphrases",
    "summarize": "sentences",
    "subtopics": "subtopics",
}


def _evaluator(job: str) -> ModuleType:
    if job not in _EVALUATORS:
        raise UsageError(f"evaluate reads the results of {', '.join(_EVALUATORS)}, not of {job}")
    return importlib.import_module(f"keymatch.evaluation.{_EVALUATORS[job]}")


def _execute(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = settings_from(arguments, EvaluateSettings)
    if settings.gold is None:
        raise UsageError("evaluate needs --gold FILE")
    from keymatch.storage.publishing import read_manifest

    job = read_manifest(arguments.out)["job"]
    for name, own_job in (("grid", "summarize"), ("hierarchy", "subtopics")):
        if getattr(settings, name) and job != own_job:
            raise UsageError(f"--{name} is for a result of {own_job}, and {arguments.out} holds one of {job}")
    return {"job": job, **_evaluator(job).evaluate(arguments.out, settings)}


def _describe(arguments: argparse.Namespace, figures: dict[str, Any]) -> Iterable[str]:
    return _evaluator(figures["job"]).describe(figures)


COMMAND = Command(
    name="evaluate",
    purpose="Score a result against gold labels.",
    example="keymatch evaluate out/example --gold examples/gold.jsonl",
    inputs={"out": "a job's output folder"},
    settings=[EvaluateSettings],
    execute=_execute,
    describe=_describe,
    is_job=False,
)
