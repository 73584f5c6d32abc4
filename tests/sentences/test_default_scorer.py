import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.stats import zscore

from keymatch.algorithms.sentences.fitted import Inputs, shipped_model
from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.sentences.summaries import summarize, weigh_terms
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings
from support import SHARED, needs_corpora, tokens_of

NEWS = """A landslide closed the coast railway on Tuesday. No trains will run for a month, the operator said.
"We have never seen so much mud on the line," a spokeswoman told reporters.
The railway, which was cut into the cliffs more than a century ago, has long been the most important link between the \
fishing towns of the coast and the markets of the capital. Buses will replace the trains from Thursday."""
MESSAGE = """Hi Maria!

I hope you are well. Thanks for sending the draft so quickly. We need to move the warehouse audit to 19 May.
The supplier called and blamed a strike at the port. Last year we had a long and rather tiresome discussion with the \
insurers about whether changes of this kind have to be announced in writing or whether a call is enough.
Let me know if you have any questions."""
ANSWER = """Good question. No, you should not store coffee beans in the fridge. Beans take up moisture and smells.
Many people who buy in bulk find that a freezer can keep sealed portions fresh for several months without any \
noticeable loss. I did this for years. Hope this helps!"""


def summaries(*texts, language="en", scorer="combined", **settings):
    ids, tokens = pa.array(map(str, range(len(texts)))), tokens_of(*texts, language=language)
    tables = summarize(ids, tokens, ScoreSettings(scorer=scorer), SummarySettings(**settings))
    return tables["summaries"]["summary"].to_pylist()


def inputs_of(*texts):
    tokens = tokens_of(*texts)
    sentences = split_sentences(tokens)
    return sentences, Inputs.of(Form(tokens, sentences), weigh_terms(tokens, sentences, ScoreSettings()))


@pytest.mark.parametrize(
    ("text", "point"),
    [
        (NEWS, "A landslide closed the coast railway on Tuesday."),
        (MESSAGE, "We need to move the warehouse audit to 19 May."),
        (ANSWER, "No, you should not store coffee beans in the fridge."),
    ],
    ids=["news", "message", "answer"],
)
def test_the_start_carries_the_point(text, point):
    assert summaries(text, sentences=1) == [point]


def test_courtesies_stay_out_of_a_summary():
    (summary,) = summaries(MESSAGE, ratio=1)
    assert summary.startswith("We need") and summary.endswith("a call is enough.")
    assert summaries("Thanks to the dam, floods ended. Towns grew.", ratio=1)[0].startswith("Thanks to the dam")


def test_the_kind_of_text_is_told_from_the_text():
    sentences, inputs = inputs_of(NEWS, ANSWER, f"Introduction\n\n{NEWS}\n\nResults\n\n{ANSWER}")
    firsts = sentences.offsets[:-1]
    assert inputs.genre.news[firsts].tolist() == [1, 0, 0]
    assert inputs.genre.leads[firsts].tolist() == [1, 1, 0]


def test_lengths_are_standard_scores_within_each_document():
    sentences, inputs = inputs_of(NEWS, "", ANSWER)
    first, _, last = np.split(np.log(sentences.ends - sentences.starts + 20), sentences.offsets[1:-1])
    assert inputs.values[inputs.names.index("length")] == pytest.approx([*zscore(first), *zscore(last)], rel=0.03)


def test_relevance_is_the_weighted_sum_across_blocks_of_sentences():
    _, inputs = inputs_of(*[ANSWER] * 60)
    model = shipped_model()
    sums = (model.relevance @ inputs.values * inputs.genre.kinds).sum(axis=0)
    assert model(inputs).scores == pytest.approx(1 / (1 + np.exp(-sums)), rel=1e-4)


@needs_corpora
def test_news_summaries_are_no_worse_than_the_first_sentences():
    rows = pq.read_table(SHARED / "summaries/orangesum-fr.parquet")[:400].to_pydict()

    def overlap(scorer):
        found = summaries(*rows["body"], language="fr", scorer=scorer, sentences=3)
        pairs = ((set(a.lower().split()), set(b.lower().split())) for a, b in zip(found, rows["abstract"], strict=True))
        return np.mean([len(a & b) / (len(a) + len(b)) for a, b in pairs])

    assert overlap("combined") >= overlap("location")
