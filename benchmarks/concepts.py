"""`keymatch concepts` beside YAKE, on the English papers: words per second.

    python benchmarks/concepts.py DATA [--limit PAPERS] [--sample PAPERS]

DATA/pairs/*.parquet hold the papers. keymatch is timed as a whole process on all of them, after a warm-up; YAKE in
this process on a sample, without its start-up. Needs yake.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yake


def clocks():
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def keymatch_seconds(texts):
    with tempfile.TemporaryDirectory() as folder:
        table = pa.table({"id": list(map(str, range(len(texts)))), "text": texts})
        pq.write_table(table, f"{folder}/papers.parquet", row_group_size=256)
        start = clocks()
        command = ["keymatch", "concepts", f"{folder}/papers.parquet", "-o", f"{folder}/out"]
        subprocess.run(command, check=True, capture_output=True)
        return clocks() - start


def yake_seconds(texts):
    extractor, start = yake.KeywordExtractor(lan="en", top=15), clocks()
    for text in texts:
        extractor.extract_keywords(text)
    return clocks() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--limit", type=int, help="use only this many papers")
    parser.add_argument("--sample", type=int, default=60, help="papers for YAKE")
    arguments = parser.parse_args()
    paths, is_english = sorted(arguments.data.glob("pairs/*.parquet")), pc.field("lang") == "en"
    texts = [text for path in paths for text in pq.read_table(path, filters=is_english)["body"].to_pylist()]
    texts = [texts[number] for number in np.random.default_rng(0).permutation(len(texts))[: arguments.limit]]
    sample = texts[: arguments.sample]

    keymatch_seconds(sample)
    rates = []
    for name, seconds_for, own in (("keymatch", keymatch_seconds, texts), ("YAKE", yake_seconds, sample)):
        seconds = seconds_for(own)
        rates.append(sum(len(text.split()) for text in own) / seconds)
        print(
            f"{name:10}{len(own):6,} papers{seconds[0]:7.1f} s",
            "{:12,.0f} words/s{:12,.0f} per CPU-s".format(*rates[-1]),
        )
    print("{:.0f} times YAKE's speed; {:.0f} times per CPU-second".format(*rates[0] / rates[1]))


if __name__ == "__main__":
    main()
