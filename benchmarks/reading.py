"""Times reading: each table format, one long document, and many small files.

    python benchmarks/reading.py PAIRS [--match]

PAIRS is a folder of Parquet files with the columns `body` and `abstract`. With --match, the formats are also timed
through a whole `keymatch match`.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from keymatch.formats.batches import read_batches
from keymatch.formats.sources import plan_splits
from keymatch.schemas.settings.reading import Collection, ReadSettings

FORMATS = ("parquet", "jsonl", "csv")


def save(texts: pa.ChunkedArray, stem: Path) -> None:
    table = pa.table({"id": [str(row) for row in range(len(texts))], "text": texts})
    pq.write_table(table, f"{stem}.parquet", row_group_size=256, compression="zstd")
    pyarrow.csv.write_csv(table, f"{stem}.csv")
    with open(f"{stem}.jsonl", "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in table.to_pylist())


def read(*locations: Path) -> tuple[int, int]:
    splits = [split for location in locations for split in plan_splits(Collection("document", str(location)))]
    sizes = [(batch.rows, batch.size) for split in splits for batch in read_batches(split, ReadSettings())]
    return sum(rows for rows, _ in sizes), sum(size for _, size in sizes)


def time_reading(name: str, *locations: Path) -> None:
    read(*locations)
    start = time.process_time()
    rows, size = read(*locations)
    print(f"read {name}: {rows:,} records, {size / 1e6:,.0f} MB, {time.process_time() - start:.2f} CPU s", flush=True)


def time_match(folder: Path, kind: str) -> None:
    inputs = [folder / f"{side}.{kind}" for side in ("body", "abstract")]
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        command = ["keymatch", "match", *inputs, "-o", folder / "out", "--overwrite"]
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    print(f"match {kind}: {min(seconds):.2f} s, the best of three", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--match", action="store_true")
    arguments = parser.parse_args()
    paths = sorted(arguments.pairs.glob("*.parquet"))
    pairs = pa.concat_tables(pq.read_table(path, columns=["body", "abstract"]) for path in paths)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side in pairs.column_names:
            save(pairs[side], folder / side)
        for kind in FORMATS:
            time_reading(kind, folder / f"body.{kind}", folder / f"abstract.{kind}")
            if arguments.match:
                time_match(folder, kind)
        prose, abstracts = "\n\n".join(pairs["body"].to_pylist()), pairs["abstract"].to_pylist()
        for megabytes in (5, 50):
            (folder / "long.txt").write_text(prose[: megabytes * 10**6], encoding="utf-8")
            time_reading("one document", folder / "long.txt")
        for count in (10_000, 100_000):
            (small := folder / str(count)).mkdir()
            for number in range(count):
                (small / f"{number}.txt").write_text(abstracts[number % len(abstracts)], encoding="utf-8")
            time_reading("small files", small)


if __name__ == "__main__":
    main()
