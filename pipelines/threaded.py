"""The runner of a job on one machine: the job's own Beam graph, on threads.

A job's elements are few, and small, and the work on each releases the GIL. Beam's local runner is built for the
opposite case. It translates and pickles the graph, deals each stage's elements out in advance, and runs one stage at a
time, which is slow to start and leaves cores idle. This one gives the next ready element to the next free thread.
"""

import functools
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any

import apache_beam as beam
from apache_beam.internal.util import insert_values_in_args
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.pipeline import AppliedPTransform, PipelineVisitor
from apache_beam.runners.runner import PipelineResult, PipelineRunner, PipelineState
from apache_beam.utils.thread_pool_executor import UnboundedThreadPoolExecutor

Task = Callable[[], list[Any]]
Elements = dict[beam.PCollection, list[Any]]

_VIEWS: dict[type, Callable[[list[Any]], Any]] = {
    beam.pvalue.AsList: list,
    beam.pvalue.AsDict: dict,
    beam.pvalue.AsSingleton: lambda elements: next(iter(elements)),
}


class ThreadRunner(PipelineRunner):
    """Knows only what keymatch's graphs use: Impulse, Flatten, GroupByKey, and ParDo with one output."""

    def run_pipeline(self, pipeline: beam.Pipeline, options: PipelineOptions) -> PipelineResult:
        pool = UnboundedThreadPoolExecutor()  # Its threads do not hold up the exit after an interrupt.
        try:
            _run(_primitives_of(pipeline), pool, options.view_as(DirectOptions).direct_num_workers)
        finally:
            pool.shutdown(wait=False)
        return PipelineResult(PipelineState.DONE)


def _run(waiting: list[AppliedPTransform], pool: Executor, threads: int) -> None:
    done = Elements()
    ready = deque[tuple[beam.PCollection, Task]]()
    running: dict[Future[list[Any]], beam.PCollection] = {}
    begun, unfinished = Elements(), Counter[beam.PCollection]()
    while waiting or begun:
        for step in [step for step in waiting if all(source in done for source in _sources_of(step))]:
            waiting.remove(step)
            output, tasks = step.outputs[None], _tasks_of(step, done)
            begun[output], unfinished[output] = [], len(tasks)
            ready += ((output, task) for task in tasks)
        if finished := [output for output in begun if not unfinished[output]]:
            done |= {output: begun.pop(output) for output in finished}
            continue
        while ready and len(running) < threads:
            output, task = ready.popleft()
            running[pool.submit(task)] = output
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            if future.exception():
                wait(running)  # No thread may go on writing while the caller cleans up.
            output = running.pop(future)
            begun[output] += future.result()
            unfinished[output] -= 1


def _primitives_of(pipeline: beam.Pipeline) -> list[AppliedPTransform]:
    steps = []

    class Collector(PipelineVisitor):
        def visit_transform(self, step: AppliedPTransform) -> None:
            steps.append(step)

    pipeline.visit(Collector())
    return steps


def _sources_of(step: AppliedPTransform) -> list[beam.PCollection]:
    main = [source for source in step.inputs if isinstance(source, beam.PCollection)]
    return [*main, *(view.pvalue for view in step.side_inputs)]


def _tasks_of(step: AppliedPTransform, done: Elements) -> list[Task]:
    transform = step.transform
    if isinstance(transform, beam.Impulse):
        return [lambda: [b""]]
    elements = [element for source in step.inputs for element in done[source]]
    if isinstance(transform, beam.Flatten):
        return [lambda: elements]
    if isinstance(transform, beam.GroupByKey):
        groups = defaultdict(list)
        for key, value in elements:
            groups[key].append(value)
        return [lambda: list(groups.items())]
    sides = [_VIEWS[type(view)](done[view.pvalue]) for view in step.side_inputs]
    positional, named = insert_values_in_args(transform.args, transform.kwargs, sides)

    def process(element: Any) -> list[Any]:
        return list(transform.fn.process(element, *positional, **named) or ())

    return [functools.partial(process, element) for element in elements]
