"""From Beam's command-line options to a pipeline on the right runner."""

import argparse
import os
from collections.abc import Sequence

from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions

from keymatch.schemas.errors import UsageError

_LOCAL = {None, "direct", "directrunner", "fnapi", "fnapirunner"}


def pipeline_options(arguments: Sequence[str]) -> PipelineOptions:
    _refuse_unknown(arguments)
    options = PipelineOptions(list(arguments))
    standard, direct = options.view_as(StandardOptions), options.view_as(DirectOptions)
    if (standard.runner and standard.runner.lower()) in _LOCAL:
        # DirectRunner would download Prism and open ports. This runner's threads share the process, and the kernels
        # release the GIL, so they use all cores.
        standard.runner = "FnApiRunner"
        if (
            not any(argument.startswith("--direct_num_workers") for argument in arguments)
            or not direct.direct_num_workers
        ):
            direct.direct_num_workers = _cores()
    return options


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _refuse_unknown(arguments: Sequence[str]) -> None:
    """Beam itself ignores an option that it does not know."""
    if not arguments:
        return
    parser = argparse.ArgumentParser(allow_abbrev=False, exit_on_error=False, conflict_handler="resolve")
    parser.add_value_provider_argument = parser.add_argument  # type: ignore[attr-defined]
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    try:
        unknown = parser.parse_known_args(arguments)[1]
    except argparse.ArgumentError as error:
        raise UsageError(str(error)) from None
    if unknown:
        raise UsageError(f"neither keymatch nor Beam knows {unknown[0]}")
