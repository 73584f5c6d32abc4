"""The scheduler of local runs, against Beam's own runner."""

import threading
import time

import apache_beam as beam
import pytest
from apache_beam.pvalue import AsDict, AsList, AsSingleton

from keymatch.pipelines.local_runner import LocalRunner
from keymatch.pipelines.runners import new_pipeline, pipeline_options
from keymatch.pipelines.threaded import ThreadRunner
from keymatch.transforms.spreading import Only, Spread

# Beam copies what a function is given, but not its module's globals.
seen = []
meeting = threading.Barrier(3, timeout=20)
failing = threading.Event()


@pytest.fixture(autouse=True)
def nothing_seen():
    seen.clear()


def note(*values):
    seen.append(values)


def run(build, *arguments):
    pipeline = new_pipeline(pipeline_options(arguments))
    build(pipeline | Only(3) | Spread(lambda count: range(count)))
    pipeline.run().wait_until_finish()


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ([], ThreadRunner),
        (["--direct_num_workers", "1"], ThreadRunner),
        (["--runner=DirectRunner"], LocalRunner),
        (["--direct_runner_bundle_repeat=1"], LocalRunner),
    ],
)
def test_beams_own_runner_is_used_on_request(arguments, kind):
    assert type(new_pipeline(pipeline_options(arguments)).runner) is kind


def test_a_graph_gives_what_it_gives_on_beams_runner():
    def build(numbers):
        none = numbers | beam.Filter(lambda number: number > 9) | "StillNone" >> beam.Map(abs)
        pairs = (numbers, none, numbers | "Again" >> beam.Map(abs)) | beam.Flatten() | beam.Map(lambda n: (n % 2, n))
        sums = pairs | beam.GroupByKey() | beam.MapTuple(lambda key, values: (key, sum(values)))
        last = AsSingleton(numbers | "Last" >> beam.Filter(lambda number: number == 2))
        described = numbers | "Describe" >> beam.Map(
            lambda number, empty, plain, last, sums: (number, list(empty), plain, last, sorted(sums.items())),
            AsList(none),
            "plain",
            sums=AsDict(sums),
            last=last,
        )
        described | beam.MapTuple(note)

    run(build)
    run(build, "--runner=DirectRunner")
    assert sorted(seen[:3]) == sorted(seen[3:]) == [(number, [], "plain", 2, [(0, 4), (1, 2)]) for number in range(3)]


@pytest.mark.parametrize("workers", [0, -1])
def test_no_number_of_workers_means_all_cores(workers):
    run(lambda numbers: numbers | beam.Map(note), f"--direct_num_workers={workers}")
    assert sorted(seen) == [(0,), (1,), (2,)]


def meet(number):
    note(meeting.wait())


def test_elements_are_worked_on_at_once():
    run(lambda numbers: numbers | beam.Map(meet), "--direct_num_workers=3")
    assert sorted(seen) == [(0,), (1,), (2,)]


def fail_first(number):
    if number == 0:
        failing.set()
        raise KeyError("the cause")
    # The failure must come first, even if a garbage collection holds its thread up.
    failing.wait(20)
    for _ in range(10):
        time.sleep(0.05)
    note(number)


def test_after_a_failure_the_work_in_hand_ends_and_no_more_begins():
    with pytest.raises(KeyError, match="the cause"):
        run(lambda numbers: numbers | beam.Map(fail_first), "--direct_num_workers=2")
    assert seen == [(1,)]
