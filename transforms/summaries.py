"""Sentence scores, summaries and ranked terms."""

import apache_beam as beam

from keymatch.algorithms.sentences.summaries import summarize, summary_counts
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from keymatch.storage.staging import Result, Staged, Workspace
from keymatch.transforms.corpus import load_batch
from keymatch.transforms.frequencies import load_frequencies
from keymatch.transforms.steps import Step


class Summarize(beam.PTransform):
    """Batches of documents → results with the outputs "sentences", "summaries" and "terms".

    `frequencies` are the shards of a background corpus, counted for `TermDefinition(scoring.terms)`.
    """

    def __init__(
        self,
        scoring: ScoreSettings,
        summary: SummarySettings,
        frequencies: beam.PCollection,
        census: beam.PCollection,
        workspace: Workspace,
    ) -> None:
        super().__init__()
        self.scoring, self.summary, self.workspace = scoring, summary, workspace
        self.frequencies, self.census = frequencies, census

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | Step(
            "Summarizing",
            _summarize_batch,
            self.workspace,
            scoring=self.scoring,
            summary=self.summary,
            frequencies=beam.pvalue.AsList(self.frequencies),
            census=beam.pvalue.AsSingleton(self.census),
        )


def _summarize_batch(
    batch: Staged, scoring: ScoreSettings, summary: SummarySettings, frequencies: list[Staged], census: Staged
) -> Result:
    records, tokens = load_batch(batch, census)
    tables = summarize(records["id"], tokens, scoring, summary, load_frequencies(frequencies))
    return Result(outputs=tables, counts=summary_counts(tables["summaries"]))
