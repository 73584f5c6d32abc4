"""What `match` needs per document: CPU time, bytes and files. The basis of docs/clusters.md, "Sizing".

    python benchmarks/sizing.py DATA/pairs/pmc-trials.parquet

The corpus has the columns body and abstract. The first runs load the kernels and trace memory, which is slow; the last
ones give the other figures. A run on a few pairs gives the fixed cost, which is taken off the figures per pair.
"""

import argparse
import json
import logging
import tempfile
import time
import tracemalloc
from collections import Counter
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from keymatch import cli
from keymatch.storage.publishing import read_manifest
from keymatch.storage.workspace import Workspace
from keymatch.transforms.steps import PROGRESS

FEW = 50
COMBINE = "Choosing the matching"
PEAK = "peak bytes in the combine"


class StageCosts(logging.Handler):
    """Adds up each stage's CPU time, and notes the peak of NumPy's and Python's memory in the final combine."""

    def __init__(self, figures: Counter[str], trace: bool) -> None:
        super().__init__()
        self.figures, self.trace = figures, trace

    def emit(self, record: logging.LogRecord) -> None:
        stage, is_over = record.__dict__["stage"], record.__dict__["event"] == "finished"
        self.figures[f"CPU microseconds: {stage}"] += time.process_time_ns() // 1000 * (1 if is_over else -1)
        if stage == COMBINE and is_over:
            self.figures[PEAK] = tracemalloc.get_traced_memory()[1] + pa.total_allocated_bytes()
            tracemalloc.stop()
        elif stage == COMBINE and self.trace:
            tracemalloc.start()


def measure(pairs: pa.Table, trace: bool) -> Counter[str]:
    figures = Counter[str]()
    remove = Workspace.remove

    def measuring_remove(workspace: Workspace) -> None:
        for path in Path(workspace.scratch).glob("*"):
            figures["temporary files"] += 1
            if path.suffix == ".json" and path.name not in ("run.json", "tables.json"):  # a step's receipt
                for result in json.loads(path.read_text()):
                    figures["index terms"] += result["facts"].get("terms", 0)
                    figures["batches read"] += "side" in result["facts"]
            elif path.suffix == ".arrow":
                figures["temporary bytes"] += path.stat().st_size
                figures[f"temporary bytes of {path.suffixes[0][1:]}"] += path.stat().st_size
        remove(workspace)

    with tempfile.TemporaryDirectory() as folder:
        inputs, out = [f"{folder}/body.parquet", f"{folder}/abstract.parquet"], Path(folder, "out")
        for path in inputs:
            texts = pairs[Path(path).stem]
            pq.write_table(pa.table({"id": range(len(pairs)), "text": texts}), path, row_group_size=100)
            figures[f"bytes of {Path(path).stem}"] = pc.sum(pc.binary_length(texts)).as_py()
        with (
            mock.patch.object(PROGRESS, "handlers", [StageCosts(figures, trace)]),
            mock.patch.object(Workspace, "remove", measuring_remove),
        ):
            started = time.process_time()
            if cli.main(["match", *inputs, "-o", str(out), "--direct_num_workers=1"]):
                raise SystemExit(1)
            figures["CPU microseconds"] = round((time.process_time() - started) * 1e6)
        for table, rows in read_manifest(str(out))["tables"].items():
            figures[f"rows of {table}"] = rows
        figures["output bytes"] = sum(path.stat().st_size for path in out.rglob("*.parquet"))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    pairs = pq.read_table(parser.parse_args().corpus, columns=["body", "abstract"])
    peaks = [measure(part, trace=True)[PEAK] for part in (pairs[:FEW], pairs, pairs[:FEW])]
    fixed, whole = (measure(part, trace=False) for part in (pairs[:FEW], pairs))
    whole[PEAK], fixed[PEAK] = peaks[1:]
    print(f"\n{'':52}{f'{len(pairs):,} pairs':>16}{'per pair':>12}")
    for name in sorted(whole):
        print(f"{name:52}{whole[name]:16,}{(whole[name] - fixed[name]) / (len(pairs) - FEW):12,.2f}")


if __name__ == "__main__":
    main()
