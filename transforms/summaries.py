"""Sentence scores, summaries and ranked terms."""

import apache_beam as beam

from keymatch.algorithms.sentences.summaries import summarize, summary_counts
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, settled_texts, tokens_in
from keymatch.algorithms.stages.frequencies import FrequencyShard, load_frequencies
from keymatch.algorithms.stages.results import Output, Staged
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import Step


class Summarize(beam.PTransform):
    """Batch → results with the tables "sentences", "summaries" and "terms".

    `frequencies` are the shards of a background corpus, counted for `TermDefinition(scoring.terms)`.
    """

    def __init__(
        self,
        scoring: ScoreSettings,
        summary: SummarySettings,
        frequencies: beam.PCollection,
        statistics: beam.PCollection,
        workspace: Workspace,
    ) -> None:
        super().__init__()
        sides = beam.pvalue.AsList(frequencies), beam.pvalue.AsSingleton(statistics)
        self.step = Step("Summarizing", _summarize_batch, workspace, scoring, summary, *sides)

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | self.step


def _summarize_batch(
    batch: Batch,
    scoring: ScoreSettings,
    summary: SummarySettings,
    frequencies: list[FrequencyShard],
    statistics: CorpusStatistics,
) -> Staged:
    texts = settled_texts(batch, statistics)
    tables = summarize(texts["id"], tokens_in(texts), scoring, summary, load_frequencies(frequencies), texts["title"])
    return Staged(output=Output.of(tables, summary_counts(tables["summaries"])))
