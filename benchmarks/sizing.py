"""What `match` needs: time, memory and room on disk. The basis of docs/clusters.md, "Sizing".

    python benchmarks/sizing.py DOCUMENTS ABSTRACTS [keymatch's options]

Both are Parquet files or folders with `id` and `text`; `matching_scale.py copies` writes some of any size.
"""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.dataset as ds

from keymatch.storage.publishing import read_manifest
from keymatch.storage.workspace import WORK_FOLDER


def sizes_in(folder: Path) -> dict[str, int]:
    with contextlib.suppress(FileNotFoundError):
        return {file.name: file.stat().st_size for file in os.scandir(folder) if not file.name.endswith(".draft")}
    return {}


def main(documents: str, abstracts: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out, written, started = Path(folder, "out"), {}, time.perf_counter()
        job = subprocess.Popen([sys.executable, "-m", "keymatch", "match", documents, abstracts, "-qo", out, *options])
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                if job.wait(0.5):
                    sys.exit(job.returncode)
                break
            written |= sizes_in(out / WORK_FOLDER)
        seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        run, output = read_manifest(str(out)), sum(path.stat().st_size for path in out.rglob("*.parquet"))
    batches = (batch for side in (documents, abstracts) for batch in ds.dataset(side).to_batches(["text"]))
    text, kinds = sum(pc.sum(pc.binary_length(batch["text"])).as_py() for batch in batches), Counter()
    for name, size in written.items():
        kinds["waiting output" if name.endswith(".pending") else "staged"] += size
    print(f"{run['counts']['documents']:,} documents, {text / 1e6:,.0f} MB of text; {run['stage_seconds']}")
    print(f"{seconds:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1e6:.2f} GB at the peak")
    print(*(f"{kind}: {size / text:.2f} of the text;" for kind, size in kinds.items()), f"output: {output / text:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
