"""What `match` needs per document: CPU time, bytes, files and reads. The basis of docs/clusters.md, "Sizing".

    python benchmarks/sizing.py DATA/pairs/pmc-trials.parquet

The corpus has the columns body and abstract. A run on a few pairs loads the kernels, and a second one gives the fixed
cost, which is taken off the figures of the whole corpus.
"""

import argparse
import logging
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from keymatch import cli
from keymatch.transforms.publishing import read_manifest
from keymatch.transforms.staging import Staged, Workspace

FEW = 50


def measure(pairs: pa.Table) -> Counter[str]:
    figures = Counter[str]()
    read, remove = Staged.read, Workspace.remove

    def counting_read(staged: Staged, table: str, piece: int | None = None) -> pa.Table:
        figures[f"reads of {table}"] += 1
        return read(staged, table, piece)

    def measuring_remove(workspace: Workspace) -> None:
        for path in Path(workspace.scratch).glob("*"):
            figures["temporary files"] += 1
            if path.suffix == ".arrow":
                figures["temporary bytes"] += path.stat().st_size
                figures[f"temporary bytes of {path.suffixes[0][1:]}"] += path.stat().st_size
        remove(workspace)

    with tempfile.TemporaryDirectory() as folder:
        inputs, out = [f"{folder}/body.parquet", f"{folder}/abstract.parquet"], Path(folder, "out")
        for path in inputs:
            texts = pairs[Path(path).stem]
            pq.write_table(pa.table({"id": range(len(pairs)), "text": texts}), path, row_group_size=100)
            figures[f"bytes of {Path(path).stem}"] = pc.sum(pc.binary_length(texts)).as_py()
        with mock.patch.object(Staged, "read", counting_read), mock.patch.object(Workspace, "remove", measuring_remove):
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
    logging.disable()
    measure(pairs[:FEW])
    fixed, whole = measure(pairs[:FEW]), measure(pairs)
    print(f"\n{'':40}{f'{len(pairs):,} pairs':>16}{'per pair':>12}")
    for name in sorted(whole):
        print(f"{name:40}{whole[name]:16,}{(whole[name] - fixed[name]) / (len(pairs) - FEW):12,.2f}")


if __name__ == "__main__":
    main()
