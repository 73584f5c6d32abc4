"""Times each job through the command and the Python function, beside its peer, and prints a Markdown table.

    pip install -r benchmarks/requirements.txt ".[ja]"
    python benchmarks/speed.py DATA [--jobs match concepts] [--languages en] [--sizes 1 1000]

DATA has pairs/pmc-trials.parquet (`body`) and text/ja.parquet (`text`). One text is a whole one. For more, each
document is 12 sentences drawn at random, and its abstract 3 of them; for subtopics, each 100 documents are one query's
results. The command's time includes starting Python. The function and the peer run warm, in this process.
"""

import argparse
import collections
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers
import pyarrow as pa
import pyarrow.parquet as pq

import keymatch

SOURCES = {"en": ("pairs/pmc-trials.parquet", "body"), "ja": ("text/ja.parquet", "text")}
# Each job's peer, and the most documents that it is timed on.
PEERS = {
    "match": ("TF-IDF", peers.tf_idf, 5000),
    "audit": ("TF-IDF", peers.tf_idf, 5000),
    "concepts": ("YAKE", peers.keywords, 100),
    "summarize": ("sumy's Luhn", peers.luhn, 500),
    "subtopics": ("k-means", peers.k_means, 2000),
}
RESULTS_PER_QUERY = 100


def collections_of(texts, language, size):
    """The documents and their abstracts."""
    space, draw = "" if language == "ja" else " ", random.Random(0)
    sentences = [one for text in texts for one in re.split(r"(?<=\.)\s+|(?<=。)", text) if 15 < len(one) < 400]
    if size == 1:
        return texts[:1], [space.join(sentences[:3])]
    drawn = [draw.sample(sentences, 12) for _ in range(size)]
    return [space.join(own) for own in drawn], [space.join(own[::4]) for own in drawn]


def tables_for(job, documents, abstracts):
    def table(texts, name="text"):
        return pa.table({"id": list(map(str, range(len(texts)))), name: texts})

    if job != "subtopics":
        return [table(documents), table(abstracts)][: 1 + (job in ("match", "audit"))]
    words = (re.findall(r"[a-z]{6,}|[一-鿿]{2}", text) or ["study"] for text in documents[::RESULTS_PER_QUERY])
    queries = [collections.Counter(own).most_common(1)[0][0] for own in words]
    owners = [str(row // RESULTS_PER_QUERY) for row in range(len(documents))]
    return [table(queries, "query"), table(documents).append_column("query_id", [owners])]


def seconds_of(work, *arguments):
    """The best of five if it is quick, or else the one run."""
    times = []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def command_seconds(job, tables):
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}.parquet" for number in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            pq.write_table(table, path, row_group_size=1000)
        command = [sys.executable, "-m", "keymatch", job, *paths, "-o", f"{folder}/out", "--overwrite", "--quiet"]
        return seconds_of(lambda: subprocess.run(command, check=True))


def peer_seconds(job, language, documents, abstracts):
    _, peer, most = PEERS[job]
    sample = documents[:most]
    if job == "subtopics":
        inputs = [[sample[start : start + RESULTS_PER_QUERY] for start in range(0, len(sample), RESULTS_PER_QUERY)]]
    else:
        inputs = [sample, abstracts[:most]][: 1 + (job in ("match", "audit"))]
    return seconds_of(peer, language, *inputs) * len(documents) / len(sample)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--languages", nargs="+", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 1000, 50_000])
    arguments = parser.parse_args()
    print("| job | language | documents | command, s | function, s | peer | peer, s | peer ÷ function |")
    print("|---|---|--:|--:|--:|---|--:|--:|")
    for language in arguments.languages:
        path, column = SOURCES[language]
        texts = pq.read_table(arguments.data / path, columns=[column])[column][:1000].to_pylist()
        warm_up = collections_of(texts, language, 20)
        corpora = {size: collections_of(texts, language, size) for size in arguments.sizes}
        for job in arguments.jobs:
            function, (peer, _, most) = getattr(keymatch, job), PEERS[job]
            with tempfile.TemporaryDirectory() as folder:
                function(*tables_for(job, *warm_up), output=folder)
            peer_seconds(job, language, *warm_up)
            for size, corpus in corpora.items():
                tables = tables_for(job, *corpus)
                ours, theirs = seconds_of(function, *tables), peer_seconds(job, language, *corpus)
                name = f"{peer}, scaled up from {most:,}" if size > most else peer
                cells = job, language, f"{size:,}", f"{command_seconds(job, tables):.2f}", f"{ours:.3f}", name
                print("|", " | ".join([*cells, f"{theirs:.3f}", f"{theirs / ours:.2f}"]), "|", flush=True)


if __name__ == "__main__":
    main()
