"""A job's last step."""

from typing import Any

import apache_beam as beam

from keymatch.storage import files
from keymatch.storage.publishing import publish
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import Gather


class Publish(beam.PTransform):
    """Staged results → the text of `run.json`, once their output tables are in place and the workspace is gone.

    `description` goes into `run.json`.
    """

    def __init__(self, output: str, workspace: Workspace, description: dict[str, Any]) -> None:
        super().__init__()
        self.publish = Gather(publish, files.absolute(output), workspace, description)

    def expand(self, results: beam.PCollection) -> beam.PCollection:
        return results | beam.CombineGlobally(self.publish).without_defaults()
