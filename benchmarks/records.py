"""Matching by fields: errors beside splink's, and the time for a million records a side.

    python benchmarks/records.py errors FOLDER
    python benchmarks/records.py scale FOLDER [--items 1000000]

FOLDER holds Parquet files of true pairs, with `title`, `authors`, `year` and `body`, and the same for the other side
as `abstract_title`, `abstract_authors`, `abstract_year` and `abstract`.
"""

import argparse
import logging
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from matching_trials import halves

import keymatch


def sides_of(path):
    """A third of each side has no partner."""
    pairs = pq.read_table(path).to_pylist()
    return [
        [
            {"id": str(row), "text": pairs[row][text], "authors": "; ".join(pairs[row][f"{prefix}authors"]) or None}
            | {name: pairs[row][prefix + name] for name in ("title", "year")}
            for row in rows
        ]
        for rows, text, prefix in zip(
            halves(np.random.default_rng(0).permutation(len(pairs)), 1 / 3),
            ("body", "abstract"),
            ("", "abstract_"),
            strict=True,
        )
    ]


def splink_links(sides):
    """One to one, best first. Its weights are estimated without labels, as its tutorial does."""
    import pandas as pd
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on
    from splink import comparison_library as compare

    frames = [pd.DataFrame(rows).rename(columns={"id": "unique_id"}) for rows in sides]
    for frame in frames:
        frame["title"] = frame["title"].str.lower()
        frame["words"] = frame["title"].str.findall(r"\w{4,}")
        frame["names"] = frame["authors"].str.lower().str.findall(r"(\w+)(?:;|$)")
    comparisons = [
        compare.JaroWinklerAtThresholds("title", [0.95, 0.88, 0.8]),
        compare.ArrayIntersectAtSizes("words", [5, 3, 2, 1]),
        compare.ArrayIntersectAtSizes("names", [3, 2, 1]),
        compare.ExactMatch("year"),
    ]
    settings = SettingsCreator("link_only", comparisons, ["1=1"], 1 / len(frames[0]))
    database = DuckDBAPI()
    linker = Linker([database.register(frame) for frame in frames], settings)
    logging.getLogger("splink").setLevel(logging.ERROR)
    linker.training.estimate_u_using_random_sampling(1e6, seed=0)
    for column in ("title", "names[1]"):
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
    pairs = linker.inference.predict(threshold_match_weight=-8).as_pandas_dataframe()
    taken = set()
    for pair in pairs.sort_values("match_weight", ascending=False).itertuples():
        if taken.isdisjoint(ends := {(0, pair.unique_id_l), (1, pair.unique_id_r)}):
            taken |= ends
            yield pair.unique_id_l == pair.unique_id_r


def print_errors(folder):
    print("| corpus | pairs | keymatch | splink, at its best threshold |")
    for path in sorted(folder.glob("*.parquet")):
        sides = sides_of(path)
        pairs = len({row["id"] for row in sides[0]} & {row["id"] for row in sides[1]})
        ours = np.equal(*keymatch.match(*sides).select(range(2)).to_pydict().values(), dtype=object)
        gains = [np.cumsum(np.where(right, 1, -1)) for right in (ours, [*splink_links(sides)])]
        print(f"| {path.stem} | {pairs} | {pairs - gains[0][-1]} | {pairs - gains[1].max()} |")


def time_scale(folder, items):
    """Titles are runs of three words of real titles, and names real first and last names, all drawn at random.

    A third of each side has no partner. Of the others, one in five has lost a word and one in five an author.
    """
    real = pa.concat_tables(pq.read_table(path, columns=["title", "authors"]) for path in folder.glob("*.parquet"))
    words, random = pc.list_flatten(pc.utf8_split_whitespace(real["title"])).combine_chunks(), np.random.default_rng(0)
    names = pc.list_flatten(pc.utf8_split_whitespace(pc.list_flatten(real["authors"]))).combine_chunks()
    count = items * 4 // 3
    titles = (random.integers(len(words) - 2, size=(count, 3, 1)) + np.arange(3)).reshape(count, 9)
    people = random.integers(len(names), size=(count, 3, 2))

    def joined(parts, rows, separator, share):
        is_kept = np.ones(rows.shape, np.bool_)
        is_kept[:, -1] = random.random(len(rows)) >= share
        offsets = np.append(0, np.cumsum(is_kept.sum(axis=1))).astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(offsets, parts.take(rows[is_kept])), separator)

    with tempfile.TemporaryDirectory() as work:
        for side, rows, share in (
            ("documents", np.arange(items), 0),
            ("abstracts", np.arange(count - items, count), 0.2),
        ):
            rows = random.permutation(rows)
            authors = joined(names, people[rows].reshape(-1, 2), " ", 0)
            columns = {"id": rows, "title": joined(words, titles[rows], " ", share), "year": 1990 + rows % 35}
            columns["authors"] = joined(authors, np.arange(len(authors)).reshape(-1, 3), "; ", share)
            pq.write_table(pa.table(columns), f"{work}/{side}.parquet", row_group_size=50_000)
        command = ["match", f"{work}/documents.parquet", f"{work}/abstracts.parquet", "-o", f"{work}/out"]
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "keymatch", *command], check=True, stdout=subprocess.DEVNULL)
        seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        links = pq.read_table(f"{work}/out/matches", columns=["document_id", "abstract_id"])
    right = pc.sum(pc.equal(*links.columns)).as_py()
    print(f"{seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss / 1e6:.1f} GB")
    print(f"{len(links) - right} wrong and {2 * items - count - right} missed links")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["errors", "scale"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--items", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.part == "errors":
        print_errors(arguments.folder)
    else:
        time_scale(arguments.folder, arguments.items)
