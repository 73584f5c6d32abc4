import signal
import sys
import threading
import time
import types

import apache_beam as beam
import pytest
from apache_beam.pvalue import AsList, AsSingleton
from apache_beam.testing.util import assert_that, equal_to

from keymatch.pipelines.runners import new_pipeline, pipeline_options

# Beam copies a function's globals, but not an imported module's.
shared = sys.modules.setdefault("shared_by_threads", types.ModuleType("shared_by_threads"))


def first(element, side):
    return element


def test_no_stage_comes_before_one_that_it_must_follow():
    pipeline = new_pipeline(pipeline_options([]))
    batches = pipeline | "Batches" >> beam.Create([1])
    plan = pipeline | "Settings" >> beam.Create([1]) | "Plan" >> beam.Map(first, AsList(batches))
    hits = batches | "Hits" >> beam.Map(first, AsList(plan))
    chosen = plan | "Choose" >> beam.Map(first, AsList(hits))
    batches | "Route" >> beam.Map(first, AsList(chosen))
    graph = pipeline.to_runner_api()
    for _ in range(50):  # Beam's own order depends on memory addresses.
        stages = pipeline.runner.create_stages(graph)[1]
        assert all(stage.must_follow.isdisjoint(stages[place + 1 :]) for place, stage in enumerate(stages))


def new_pipeline_with_threads(count):
    return new_pipeline(pipeline_options([f"--direct_num_workers={count}"]))


class CountsAtTheEnd(beam.DoFn):
    def start_bundle(self):
        self.count = 0

    def process(self, number):
        beam.metrics.Metrics.counter("test", "numbers").inc()
        self.count += 1

    def finish_bundle(self):
        yield beam.window.GlobalWindows.windowed_value(self.count)


def test_the_outputs_and_counters_of_all_threads_are_gathered():
    pipeline = new_pipeline_with_threads(3)
    numbers = pipeline | beam.Create(range(10))
    count = numbers | beam.ParDo(CountsAtTheEnd()) | beam.CombineGlobally(sum)
    sums = numbers | beam.Map(lambda number: (number % 2, number)) | beam.CombinePerKey(sum)
    assert_that(sums | beam.Map(lambda row, n: (*row, n), AsSingleton(count)), equal_to([(0, 20, 10), (1, 25, 10)]))
    (counter,) = pipeline.run().metrics().query(beam.metrics.MetricsFilter().with_name("numbers"))["counters"]
    assert counter.committed == 10


def on_two_threads(work):
    """Of the numbers below 20, one thread takes the even ones. Neither works before both have begun."""
    shared.work, shared.meeting = work, threading.Barrier(2, timeout=60)

    def step(number):
        if number < 2:
            shared.meeting.wait()
        shared.work(number)

    pipeline = new_pipeline_with_threads(2)
    keyed = pipeline | beam.Create([(number, None) for number in range(20)], reshuffle=False)
    keyed | beam.GroupByKey() | beam.Keys() | beam.Map(step)
    pipeline.run()


@pytest.mark.parametrize("failing", [0, 1])
def test_after_a_failure_the_element_in_hand_is_finished_and_no_other_begun(failing):
    finished = []

    def work(number):
        if number == failing:
            raise KeyError("the cause")
        for _ in range(20):  # in steps, so that a pause of the whole process does not use the time up
            time.sleep(0.05)
        finished.append(number)

    with pytest.raises(Exception, match="the cause"):
        on_two_threads(work)
    assert finished == [1 - failing]


def test_an_interrupt_does_not_wait_and_no_other_element_is_begun(request):
    # A shell starts its background jobs with interrupts ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    begun, finished, go_on = [], threading.Semaphore(0), threading.Event()

    def work(number):
        begun.append(number)
        if number == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        go_on.wait(60)
        finished.release()

    with pytest.raises(KeyboardInterrupt):
        on_two_threads(work)
    assert not finished.acquire(blocking=False)
    go_on.set()
    assert finished.acquire(timeout=60) and finished.acquire(timeout=60)
    assert not finished.acquire(timeout=0.5)
    assert sorted(begun) == [0, 1]
