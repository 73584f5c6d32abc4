"""The order of the stages of `subtopics` without a query, on Beam or in memory."""

from keymatch.algorithms.stages import outline
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics
from keymatch.algorithms.stages.datasets import Dataset
from keymatch.algorithms.stages.results import Staged
from keymatch.schemas.settings.subtopics import SubtopicSettings

_SAMPLING, _OUTLINING, _PLACING = "Drawing a sample", "Finding the outline", "Placing the documents"


def outline_batches(
    batches: Dataset[Batch], statistics: CorpusStatistics, settings: SubtopicSettings
) -> tuple[Dataset[outline.Placed], Dataset[Staged]]:
    """The parts of "results", and the tables "subtopics" and "queries"."""
    lots = batches.map(_SAMPLING, outline.draw_lots).combine_globally(_SAMPLING, outline.lowest_lots)
    sample = batches.map(_SAMPLING, outline.take_sample, lots.single(), statistics)
    outlined = sample.combine_globally(_OUTLINING, outline.outline_sample, settings)
    placed = batches.map(_PLACING, outline.place_documents, outlined.single(), statistics)
    return placed, placed.union(outlined).combine_globally(_PLACING, outline.list_outline)
