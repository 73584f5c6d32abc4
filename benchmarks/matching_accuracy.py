"""Calibration, and the paper's two boosting rules, through the command.

    python benchmarks/matching_accuracy.py FOLDER {calibration,boosting} [CORPUS ...]

FOLDER holds one Parquet file per corpus, with the columns `body`, `body_short`, `abstract` and `group`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from keymatch.cli import main

BANDS = (0.5, 0.7, 0.9, 0.99, 1.01)


def run(command, documents, abstracts, table, *options):
    with tempfile.TemporaryDirectory() as folder:
        paths = f"{folder}/documents.parquet", f"{folder}/abstracts.parquet"
        for side, path in zip((documents, abstracts), paths, strict=True):
            pq.write_table(side, path, row_group_size=256)
        if main([command, *paths, "-o", f"{folder}/out", "--quiet", *options]):
            raise SystemExit(1)
        found = pq.read_table(f"{folder}/out/{table}")
        return {name: found[name].to_numpy() for name in found.column_names}


def side(pairs, column):
    return pa.table({"id": pairs["id"], "text": pairs[column], "group": pairs["group"]})


def calibration(pairs):
    """A third of each side has no partner. Per band of confidence: right links, of all links."""
    quarter = len(pairs) // 4
    links = run("match", side(pairs[:-quarter], "body"), side(pairs[quarter:], "abstract"), "matches")
    bands, is_right = np.digitize(links["confidence"], np.float32(BANDS)), links["document_id"] == links["abstract_id"]
    return " | ".join(f"{is_right[bands == band].sum()} of {(bands == band).sum()}" for band in range(1, len(BANDS)))


def boosting(pairs):
    """F1 on four samples of 200 pairs, under each boosting rule."""
    figures = []
    for preset, column in (("deft-full", "body"), ("deft-short", "body_short")):
        usable = pairs.filter(pairs[column].is_valid())
        for rule in ("copy", "mean"):
            scores = []
            for start in range(0, 800, 200):
                sample = usable[start : start + 200]
                options = "--complete", "--preset", preset, "--boosting", rule
                links = run("match", side(sample, column), side(sample, "abstract"), "matches", *options)
                scores.append(2 * (links["document_id"] == links["abstract_id"]).sum() / (len(links["score"]) + 200))
            figures.append(f"{preset} {rule} {np.mean(scores):.3f}")
    return " | ".join(figures)


if __name__ == "__main__":
    checks = {check.__name__: check for check in (calibration, boosting)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("check", choices=checks)
    parser.add_argument("corpora", nargs="*")
    arguments = parser.parse_args()
    for path in sorted(arguments.folder.glob("*.parquet")):
        if path.stem in arguments.corpora or not arguments.corpora:
            table = pq.read_table(path)
            table = table.take(np.random.default_rng(1).permutation(len(table)))
            table = table.append_column("id", pa.array(np.arange(len(table)).astype(str)))
            print(f"| {path.stem} | {checks[arguments.check](table)} |", flush=True)
