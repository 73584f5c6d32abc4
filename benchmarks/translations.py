"""Times `match --model` on many papers, beside embedding the first 256 tokens of each text.

    python benchmarks/translations.py PAIRS --model NAME [--pairs 50000]

PAIRS is a Parquet file with `body` and `abstract` in two languages. Real pairs are few, so each made-up pair joins
parts of three real ones. The vocabulary then stays that of PAIRS, and a real collection has more words to embed.
"""

import argparse
import subprocess
import sys
import tempfile
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

PARTS, SAMPLE = 3, 200


def mixed(texts, choices):
    return [
        " ".join(
            texts[row][len(texts[row]) * part // PARTS :][: len(texts[row]) // PARTS] for part, row in enumerate(own)
        )
        for own in choices
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path")
    parser.add_argument("--model", required=True)
    parser.add_argument("--pairs", type=int, default=50_000)
    arguments = parser.parse_args()
    real = pq.read_table(arguments.path, columns=["body", "abstract"]).to_pydict()
    choices = np.random.default_rng(0).integers(len(real["body"]), size=(arguments.pairs, PARTS))
    with tempfile.TemporaryDirectory() as folder:
        for side, texts in real.items():
            table = pa.table(
                {"id": np.arange(len(choices)), "text": pa.array(mixed(texts, choices), pa.large_string())}
            )
            pq.write_table(table, f"{folder}/{side}.parquet", row_group_size=256)
        command = ["match", *(f"{folder}/{side}.parquet" for side in real), "-o", f"{folder}/out"]
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "keymatch", *command, "--model", arguments.model], check=True)
        ours = time.perf_counter() - started

    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(arguments.model)
    model.max_seq_length, started = 256, time.perf_counter()
    model.encode([text[:2000] for texts in real.values() for text in mixed(texts, choices[:SAMPLE])])
    theirs = (time.perf_counter() - started) * len(choices) / SAMPLE
    print(f"keymatch {ours:,.0f} s; embedding both sides {theirs:,.0f} s, from a sample of {SAMPLE} pairs")
