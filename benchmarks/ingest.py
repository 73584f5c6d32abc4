"""Times adding 1% to a store, against one `match` of everything, and compares their links.

    python benchmarks/ingest.py DOCUMENTS ABSTRACTS

Both are Parquet files or folders with `id` and `text`. Each side holds back its own random share, so nearly every new
item has its partner among the old ones. Start-up is the time of the same command on twenty pairs.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from keymatch import cli
from keymatch.storage.publishing import read_manifest, read_table

SIDES = "documents", "abstracts"


def split(source: Path, folder: Path, share: float, seed: int, limit: int | None = None) -> None:
    """Writes folder/old.parquet and folder/new.parquet."""
    dataset, rng = ds.dataset(source), np.random.default_rng(seed)
    scanner = dataset.scanner(["id", "text"])
    folder.mkdir(parents=True)
    new = []
    with pq.ParquetWriter(folder / "old.parquet", scanner.projected_schema, compression="zstd") as old:
        for batch in scanner.head(limit).to_batches() if limit else scanner.to_batches():
            is_new = rng.random(len(batch)) < share
            old.write_batch(batch.filter(~is_new), row_group_size=256)
            new.append(batch.filter(is_new))
    pq.write_table(ds.dataset(new).to_table(), folder / "new.parquet", compression="zstd")


def timed(*arguments: object) -> np.ndarray:
    """Wall and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    assert cli.main(list(map(str, arguments))) == 0
    return np.array([time.perf_counter(), time.process_time()]) - start


def trial(sources: list[Path], work: Path, share: float, limit: int | None = None) -> dict[str, np.ndarray]:
    for seed, (side, source) in enumerate(zip(SIDES, sources, strict=True)):
        split(source, work / side, share, seed, limit)
    ingest = "ingest", work / "store", "-o", work / "out"
    return {
        "match": timed("match", *(work / side for side in SIDES), "-o", work / "once"),
        "first ingest": timed(*ingest, *(f"--{side}={work / side / 'old.parquet'}" for side in SIDES)),
        "adding": timed(*ingest, *(f"--{side}={work / side}" for side in SIDES), "--rebuild-after=1000"),
    }


def links(output: Path) -> set[tuple[str, str]]:
    return set(
        zip(*read_table(str(output), "matches", ["document_id", "abstract_id"]).to_pydict().values(), strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs=2, type=Path)
    parser.add_argument("--share", type=float, default=0.01)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        trial(arguments.sources, work / "warm-up", 0.2, 20)
        start_up = trial(arguments.sources, work / "small", 0.2, 20)
        times = trial(arguments.sources, work, arguments.share)
        print(f"\n{read_manifest(str(work / 'out'))['stage_seconds']}\n")
        for name, (wall, cpu) in times.items():
            share = (times[name] - start_up[name]) / (times["match"] - start_up["match"])
            print(f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU; start-up {start_up[name][0]:.1f} s;", end=" ")
            print(f"without it, {share[0]:.1%} of match's time and {share[1]:.1%} of its CPU time")
        expected, found = links(work / "once"), links(work / "out")
        print(f"{len(found & expected):,} of match's {len(expected):,} links, and {len(found - expected):,} others")
        for part in ("texts", "tables", "cache"):
            print(f"{part}: {sum(path.stat().st_size for path in (work / 'store' / part).iterdir()) / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
