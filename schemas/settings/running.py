"""Where a job writes, and on which runner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    output: str
    overwrite: bool = False
    beam_arguments: tuple[str, ...] = ()
