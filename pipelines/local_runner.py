"""Beam's own in-process runner, for any graph."""

import graphlib
from typing import Any

from apache_beam.runners.portability.fn_api_runner import FnApiRunner


class LocalRunner(FnApiRunner):
    """Puts each stage after those that it must follow.

    Beam's own order can, from run to run, put a PCollection's reader before its producer. If that PCollection is also a
    side input, the side input then arrives empty.
    """

    def create_stages(self, pipeline_proto: Any) -> tuple[Any, list[Any]]:
        context, stages = super().create_stages(pipeline_proto)
        earlier = {stage: [other for other in stages if other in stage.must_follow] for stage in stages}
        return context, list(graphlib.TopologicalSorter(earlier).static_order())
