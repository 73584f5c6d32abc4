"""Beam's own in-process runner, for any graph. No other module touches its internals."""

import graphlib
from concurrent.futures import FIRST_EXCEPTION, wait
from typing import Any

from apache_beam.metrics.monitoring_infos import consolidate
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import BundleManager, FnApiRunner, ParallelBundleManager
from apache_beam.runners.portability.fn_api_runner.worker_handlers import EmbeddedWorkerHandler
from apache_beam.runners.worker.bundle_processor import DataInputOperation
from apache_beam.utils.thread_pool_executor import UnboundedThreadPoolExecutor


class LocalRunner(FnApiRunner):
    """Puts each stage after those that it must follow, and stops all threads when one fails."""

    def create_stages(self, pipeline_proto: Any) -> tuple[Any, list[Any]]:
        # Beam's own order can put a PCollection's reader before its producer. As a side input, it then arrives empty.
        context, stages = super().create_stages(pipeline_proto)
        earlier = {stage: [other for other in stages if other in stage.must_follow] for stage in stages}
        return context, list(graphlib.TopologicalSorter(earlier).static_order())

    def _get_bundle_manager(self, stage: Any) -> BundleManager:
        manager = super()._get_bundle_manager(stage)
        if isinstance(manager, ParallelBundleManager) and isinstance(stage.worker_handlers[0], EmbeddedWorkerHandler):
            return _StoppingBundles(stage, cache_token_generator=self.get_cache_token_generator(static=False))
        return manager


class _StoppingBundles(BundleManager):
    """A stage's bundles, one per thread. Beam would leave the others at work, to their end, after one has failed."""

    def process_bundle(self, inputs: Any, outputs: Any, timers: Any, *more: Any, **named: Any) -> tuple[Any, list[Any]]:
        stage, bundles = self.bundle_context_manager, []
        shares = {name: buffer.partition(stage.num_workers) for name, buffer in inputs.items()}
        # Unlike Beam's shared pool, it leaves no idle threads, for which a forked process would wait in vain.
        threads = UnboundedThreadPoolExecutor()
        try:
            for worker in range(stage.num_workers):
                process = BundleManager(stage, cache_token_generator=self._cache_token_generator).process_bundle
                share = {name: parts[worker] for name, parts in shares.items()}
                # A stage with timers has state, and so never gets here.
                bundles.append(threads.submit(process, share, outputs, {}, *more, **named))
            done, busy = wait(bundles, timeout=0)
            while busy and not any(bundle.exception() for bundle in done):
                # Ctrl-C does not end a wait without a limit on Windows, nor once polars has been imported.
                done, busy = wait(bundles, timeout=0.2, return_when=FIRST_EXCEPTION)
        except KeyboardInterrupt:
            # An element can take minutes, so this does not wait. Its files appear whole, and serve the next try.
            self._begin_no_more_elements()
            raise
        finally:
            threads.shutdown(wait=False)
        while busy:  # Repeated, for a bundle that had not begun. The caller may then clean up.
            self._begin_no_more_elements()
            busy = wait(busy, timeout=0.01).not_done
        responses = [bundle.result()[0].process_bundle for bundle in bundles if bundle in done]
        merged = beam_fn_api_pb2.ProcessBundleResponse(
            monitoring_infos=consolidate(info for response in responses for info in response.monitoring_infos),
            residual_roots=[root for response in responses for root in response.residual_roots],
        )
        return beam_fn_api_pb2.InstructionResponse(process_bundle=merged), []

    def _begin_no_more_elements(self) -> None:
        for worker in self.bundle_context_manager.worker_handlers:
            for _, processor in list(worker.bundle_processor_cache.active_bundle_processors.values()):
                for operation in processor.ops.values():
                    if isinstance(operation, DataInputOperation):
                        with operation.splitting_lock:
                            operation.stop = operation.index + 1
