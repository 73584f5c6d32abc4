import apache_beam as beam
from apache_beam.pvalue import AsList

from keymatch.pipelines.runners import new_pipeline, pipeline_options


def first(element, side):
    return element


def test_no_stage_comes_before_one_that_it_must_follow():
    pipeline = new_pipeline(pipeline_options(["--runner=DirectRunner"]))
    batches = pipeline | "Batches" >> beam.Create([1])
    plan = pipeline | "Settings" >> beam.Create([1]) | "Plan" >> beam.Map(first, AsList(batches))
    hits = batches | "Hits" >> beam.Map(first, AsList(plan))
    chosen = plan | "Choose" >> beam.Map(first, AsList(hits))
    batches | "Route" >> beam.Map(first, AsList(chosen))
    graph = pipeline.to_runner_api()
    for _ in range(50):  # Beam's own order depends on memory addresses.
        stages = pipeline.runner.create_stages(graph)[1]
        assert all(stage.must_follow.isdisjoint(stages[place + 1 :]) for place, stage in enumerate(stages))
