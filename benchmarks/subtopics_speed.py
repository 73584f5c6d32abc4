"""Times `keymatch subtopics` on 1,000 queries of 100 results each.

Usage: python benchmarks/subtopics_speed.py DATA [QUERIES] [OPTION...]

The results of DATA/subtopics/ambient-even.parquet are repeated under new query ids.
"""

import os
import subprocess
import sys
import tempfile
import time

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def main(data, count="1000", *options):
    source = pq.read_table(f"{data}/subtopics/ambient-even.parquet")
    topics = [source.filter(pc.field("query_id") == id_) for id_ in source["query_id"].unique()]
    chosen = {str(number): topics[number % len(topics)] for number in range(int(count))}
    queries = pa.table({"id": list(chosen), "query": [topic["query"][0].as_py() for topic in chosen.values()]})
    documents = pa.concat_tables(
        topic.select(["id", "rank", "text"]).append_column("query_id", pa.repeat(id_, len(topic)))
        for id_, topic in chosen.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        inputs = f"{folder}/queries.parquet", f"{folder}/documents.parquet"
        pq.write_table(queries, inputs[0])
        pq.write_table(documents, inputs[1], row_group_size=10_000)
        started = time.perf_counter()
        command = [sys.executable, "-m", "keymatch", "subtopics", *inputs, "-o", f"{folder}/out", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds, times = time.perf_counter() - started, os.times()
    cpu = times.children_user + times.children_system
    print(f"{len(queries):,} queries, {len(documents):,} results: {seconds:.1f} s, {cpu:.1f} CPU seconds")


if __name__ == "__main__":
    main(*sys.argv[1:])
