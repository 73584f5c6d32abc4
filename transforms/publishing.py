"""A job's last step."""

from typing import Any

import apache_beam as beam

from keymatch.storage import files
from keymatch.storage.publishing import publish
from keymatch.storage.staging import Workspace
from keymatch.transforms.spreading import Only


class Publish(beam.PTransform):
    """Staged results → the text of `run.json`, once their output tables are in place and the workspace is gone.

    `description` goes into `run.json`, and so does each result's fact "run".
    """

    def __init__(self, output: str, workspace: Workspace, description: dict[str, Any]) -> None:
        super().__init__()
        self.output, self.workspace, self.description = files.absolute(output), workspace, description

    def expand(self, results: beam.PCollection) -> beam.PCollection:
        last = beam.Map(publish, beam.pvalue.AsList(results), self.workspace, self.description)
        return results.pipeline | Only(self.output) | last
