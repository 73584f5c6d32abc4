"""How `match` grows: copies of a corpus, for `sizing.py`; the final combine, and the report, on a million items a side.

    python benchmarks/matching_scale.py copies FOLDER --to OUT [--copies 10]
    python benchmarks/matching_scale.py combine FOLDER [--items 1000000]
    python benchmarks/matching_scale.py report FOLDER [--items 1000000]

FOLDER holds Parquet files with the columns `body`, `abstract` and `lang`.
"""

import argparse
import re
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
from matching_trials import search

from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.id_index import IdIndex
from keymatch.algorithms.matching.outcome import choose_matching
from keymatch.algorithms.top_k import top_per_item
from keymatch.schemas.settings.match import LinkSettings

COMMON_WORDS, BAND = 300, 200
CANDIDATES = 10


def english_pairs(folder):
    tables = [pq.read_table(path, columns=["body", "abstract", "lang"]) for path in sorted(folder.glob("*.parquet"))]
    return pa.concat_tables(tables, promote_options="permissive").filter(pc.field("lang") == "en")


def write_copies(pairs, copies, folder):
    """Each copy after the first trades words of like frequency, so the copies are as hard to match as the corpus."""
    texts = pairs["body"].to_pylist() + pairs["abstract"].to_pylist()
    pieces = pa.array((re.split(r"(\w+)", text) for text in texts), pa.large_list(pa.large_string()), size=len(texts))
    encoded = pieces.flatten().dictionary_encode()
    by_frequency = np.argsort(-np.bincount(encoded.indices), kind="stable")
    words = by_frequency[np.asarray(pc.utf8_is_alnum(encoded.dictionary))[by_frequency]][COMMON_WORDS:]
    for copy in range(copies):
        traded = np.arange(len(encoded.dictionary))
        if copy:
            traded[words] = words[
                np.argsort(np.arange(len(words)) // BAND + np.random.default_rng(copy).random(len(words)))
            ]
        written = pa.LargeListArray.from_arrays(pieces.offsets, encoded.dictionary.take(traded).take(encoded.indices))
        joined, ids = (
            pc.binary_join(written, pa.scalar("", pa.large_string())),
            [f"{copy}-{n}" for n in range(len(pairs))],
        )
        for side, own in (("documents", joined[: len(pairs)]), ("abstracts", joined[len(pairs) :])):
            (folder / side).mkdir(parents=True, exist_ok=True)
            pq.write_table(
                pa.table({"id": ids, "text": own}),
                folder / side / f"{copy}.parquet",
                row_group_size=256,
                compression="zstd",
            )


def seconds_of(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "keymatch", *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def repeated_graph(pairs, items):
    """Real edges of a corpus with a third orphans, repeated; each false edge leads into a random repetition."""
    pairs = pairs.take(np.random.default_rng(0).permutation(len(pairs))[:2000])
    bodies, summaries = pairs["body"].to_pylist()[:1500], pairs["abstract"].to_pylist()
    real, id_indexes, constraints = search(bodies, summaries[:1000] + summaries[1500:], [["en"] * 1500] * 2)
    best = top_per_item(real.documents, 1500, real.evidence["word_likelihood"], CANDIDATES)
    # A document with fewer edges repeats its weakest, towards another repetition.
    real = real.take(
        np.take_along_axis(best, np.minimum(np.arange(CANDIDATES), (best >= 0).sum(1)[:, None] - 1), 1).ravel()
    )
    is_true, repeats = (real.documents == real.abstracts) & (real.documents < 1000), -(-items // 1500)
    parts, random = [], np.random.default_rng(0)
    for repeat in range(repeats):
        target = np.where(is_true, repeat, random.integers(repeats, size=len(is_true)))
        ends = real.documents + 1500 * repeat, (real.abstracts + 1500 * target).astype(np.int32)
        parts.append(Edges(*ends, *real.arrays()[2:]))
    numbers, sides = np.arange(1500 * repeats, dtype=np.int32), []
    for id_index in id_indexes:
        table = id_index.table.take(numbers % 1500).drop_columns(["id", "original", "sketch"])
        # Random sketches, so that the repetitions are no versions of each other.
        sketches = pa.array(random.integers(1, 256, (len(numbers), 128), np.uint8).view("S128").ravel(), pa.binary(128))
        columns = {"id": [f"{number:016}" for number in numbers], "original": numbers, "sketch": sketches}
        sides.append(IdIndex(pa.table(columns | dict(zip(table.column_names, table.columns, strict=True)))))
    return parts, tuple(sides), constraints


def time_combine(pairs, items):
    parts, id_indexes, constraints = repeated_graph(pairs, items)
    del pairs
    started, concepts = time.perf_counter(), pa.scalar(["key concept"] * 6)
    edges = Edges.in_order(parts, constraints.forbidden)[0]
    outcome = choose_matching(edges, lambda at: pa.repeat(concepts, len(at)), id_indexes, constraints, LinkSettings())
    seconds, gigabytes = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{outcome.counts}: {seconds:.1f} s, {gigabytes:.2f} GB at the process's peak")


def time_report(pairs, items):
    """A document is 60 of the corpus's distinct words, drawn at random, and its abstract the first 12 of them."""
    words, random = pc.unique(pc.list_flatten(pc.utf8_split_whitespace(pairs["body"]))), np.random.default_rng(0)
    words = words.filter(pc.ascii_is_alpha(words))
    with tempfile.TemporaryDirectory() as folder:
        drawn = random.integers(len(words), size=(items, 60))
        for side, size in (("documents", 60), ("abstracts", 12)):
            lists = pa.ListArray.from_arrays(np.arange(items + 1) * size, words.take(drawn[:, :size].ravel()))
            table = pa.table({"id": np.arange(items), "text": pc.binary_join(lists, pa.scalar(" ", words.type))})
            pq.write_table(table, f"{folder}/{side}.parquet", row_group_size=10_000)
        inputs, out = (f"{folder}/{side}.parquet" for side in ("documents", "abstracts")), Path(folder, "out")
        seconds = seconds_of("match", *inputs, "-o", out, "--language=en")
        gigabytes, links = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6, pq.read_table(out / "matches")
        right = pc.sum(pc.equal(links["document_id"], links["abstract_id"])).as_py()
        print(f"match: {seconds:.0f} s, {gigabytes:.1f} GB, {len(links):,} links, {right:,} of them right")
        print(f"report: {seconds_of('report', out):.1f} s, {(out / 'report.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["copies", "combine", "report"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--to", type=Path, default=Path("out/copies"))
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--items", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.part == "copies":
        write_copies(english_pairs(arguments.folder), arguments.copies, arguments.to)
    else:
        {"combine": time_combine, "report": time_report}[arguments.part](
            english_pairs(arguments.folder), arguments.items
        )
