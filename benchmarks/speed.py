"""Times each job through each interface, beside its peer, and prints a Markdown table.

    pip install -r benchmarks/requirements.txt ".[ja]"
    python benchmarks/speed.py DATA [--jobs match concepts] [--languages en] [--sizes 1 1000]

DATA has pairs/pmc-trials.parquet (`body`) and text/ja.parquet (`text`). One text is a whole one. For more, each
document is 12 sentences drawn at random, and its abstract 3 of them; for subtopics, each 100 documents are one query's
results. The command stands beside the peer as a program, both from Parquet files. The function and the PTransform
stand beside the peer's function, all warm, in this process.
"""

import argparse
import collections
import logging
import random
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import apache_beam as beam
import peers
import pyarrow as pa
import pyarrow.parquet as pq

import keymatch
from keymatch import beam as km
from keymatch.algorithms.threads import cores
from keymatch.schemas.settings.subtopics import search_results

SOURCES = {"en": ("pairs/pmc-trials.parquet", "body"), "ja": ("text/ja.parquet", "text")}
# Each job's peer, and the most documents that it is timed on; its time for more is taken to grow linearly.
PEERS = {
    "match": ("TF-IDF", peers.tf_idf, 50_000),
    "audit": ("TF-IDF", peers.tf_idf, 50_000),
    "concepts": ("YAKE", peers.keywords, 100),
    "summarize": ("sumy's Luhn", peers.luhn, 500),
    "subtopics": ("k-means", peers.k_means, 2000),
}
RESULTS_PER_QUERY = 100
SECONDS_PER_ROUND = 5  # Slower work gets fewer rounds.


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


def saved(tables, stem):
    paths = [f"{stem}{number}.parquet" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        pq.write_table(table, path, row_group_size=1000)
    return paths


def run_transform(job, paths):
    """In a user's own pipeline, on Beam's local runner."""
    options = beam.options.pipeline_options.PipelineOptions([], direct_num_workers=cores())
    with tempfile.TemporaryDirectory() as folder, beam.Pipeline(km.LocalRunner(), options) as pipeline:
        workspace = km.Workspace.of(folder)
        if job == "subtopics":
            sides = [km.Collection("document", paths[1], **search_results(has_queries=True))]
            transform = km.Subtopics(workspace, km.SubtopicSettings(), paths[0])
        else:
            sides = list(map(km.Collection, ("document", "abstract"), paths))
            transform = getattr(km, job.title())(workspace)
        pipeline | km.ReadCorpus(sides, km.ReadSettings(), workspace) | transform


def best_seconds(works, rounds):
    """They take turns, so that a busy spell of the machine slows them alike."""
    times = {name: [] for name in works}
    while len(times["command"]) < rounds and sum(map(sum, times.values())) < rounds * SECONDS_PER_ROUND:
        for name, work in works.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: min(own) for name, own in times.items()}


def measure(job, language, rounds, documents, abstracts):
    _, peer, most = PEERS[job]
    tables, sample = tables_for(job, documents, abstracts), tables_for(job, documents[:most], abstracts[:most])
    with tempfile.TemporaryDirectory() as folder:
        paths, sample_paths = saved(tables, f"{folder}/all"), saved(sample, f"{folder}/sample")
        command = [sys.executable, "-m", "keymatch", job, *paths, "-o", f"{folder}/out", "--overwrite", "--quiet"]
        program = [sys.executable, peers.__file__, peer.__name__, language, *sample_paths]
        seconds = best_seconds(
            {
                "command": partial(subprocess.run, command, check=True),
                "peer's program": partial(subprocess.run, program, check=True),
                "function": partial(getattr(keymatch, job), *tables),
                "peer's function": partial(peer, language, *sample),
                "PTransform": partial(run_transform, job, paths),
            },
            rounds,
        )
    rest = seconds["peer's function"] * max(len(documents) / most - 1, 0)
    return {name: own + rest * name.startswith("peer") for name, own in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--languages", nargs="+", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 1000, 50_000])
    parser.add_argument("--rounds", type=int, default=5, help="each time is the best of up to this many")
    arguments = parser.parse_args()
    logging.getLogger().addHandler(logging.NullHandler())
    print("| Job, peer | Language | Documents | Command | Peer's program | Function | Peer's function | PTransform |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for language in arguments.languages:
        path, column = SOURCES[language]
        texts = pq.read_table(arguments.data / path, columns=[column])[column][:1000].to_pylist()
        corpora = {size: collections_of(texts, language, size) for size in arguments.sizes}
        for job in arguments.jobs:
            name, peer, _ = PEERS[job]
            warm_up = tables_for(job, *collections_of(texts, language, 20))
            peer(language, *warm_up)
            with tempfile.TemporaryDirectory() as folder:
                getattr(keymatch, job)(*warm_up, output=folder)
            for size, corpus in corpora.items():
                measured = measure(job, language, arguments.rounds, *corpus)
                times = (f"{float(f'{seconds:.2g}'):,g}" for seconds in measured.values())
                print(f"| `{job}`, {name} | {language} | {size:,} |", " | ".join(times), "|", flush=True)


if __name__ == "__main__":
    main()
