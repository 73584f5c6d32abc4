"""`keymatch summarize` beside sumy, on the English papers: words per second, and ROUGE against the abstracts.

    python benchmarks/summarize.py DATA [--limit PAPERS] [--sample PAPERS]

DATA/pairs/*.parquet hold the papers. keymatch is timed as a whole process on all of them, after a warm-up; sumy in
this process on a sample, without its start-up. Needs sumy.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import pyarrow as pa
import pyarrow.parquet as pq
from peers import sumy_tokenizer
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.summarizers.luhn import LuhnSummarizer
from sumy.summarizers.sum_basic import SumBasicSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words

from keymatch.algorithms.text.languages import stem

PEERS = (LuhnSummarizer, SumBasicSummarizer, LsaSummarizer, TextRankSummarizer, LexRankSummarizer)
SENTENCES = 5


def rouge(summary, abstract, size):
    """F over n-grams of stems."""
    stems = (stem(re.findall(r"\w+", text.lower()), "en") for text in (summary, abstract))
    found, gold = (Counter(zip(*(words[skip:] for skip in range(size)), strict=False)) for words in stems)
    return 2 * (found & gold).total() / max(found.total() + gold.total(), 1)


def timed(work, papers):
    """The outcome, and words per second on the clock and of processor time."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    outcome = work()
    wall, cpu = time.perf_counter() - wall, sum(os.times()[:4]) - cpu
    words = sum(len(paper["body"].split()) for paper in papers)
    return outcome, words / wall, words / cpu


def run_keymatch(papers):
    with tempfile.TemporaryDirectory() as folder:
        table = pa.table({"id": [paper["source_id"] for paper in papers], "text": [paper["body"] for paper in papers]})
        pq.write_table(table, f"{folder}/papers.parquet", row_group_size=256)
        command = ["keymatch", "summarize", f"{folder}/papers.parquet", "-o", f"{folder}/out"]
        _, *rates = timed(lambda: subprocess.run(command, check=True, capture_output=True), papers)
        rows = pq.read_table(f"{folder}/out/summaries").to_pylist()
    return {row["document_id"]: row["summary"] for row in rows}, *rates


def run_sumy(kind, papers):
    summarizer = kind(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")

    def summary(text):
        return " ".join(map(str, summarizer(PlaintextParser(text, sumy_tokenizer()).document, SENTENCES)))

    return timed(lambda: {paper["source_id"]: summary(paper["body"]) for paper in papers}, papers)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--limit", type=int, help="use only this many papers")
    parser.add_argument("--sample", type=int, default=100, help="papers for sumy and for ROUGE")
    arguments = parser.parse_args()
    tables = map(pq.read_table, sorted(arguments.data.glob("pairs/*.parquet")))
    papers = [paper for table in tables for paper in table.to_pylist() if paper["lang"] == "en"]
    random.Random(0).shuffle(papers)
    papers = papers[: arguments.limit]
    sample = papers[: arguments.sample]

    run_keymatch(sample)
    results = {"keymatch": run_keymatch(papers)} | {kind.__name__: run_sumy(kind, sample) for kind in PEERS}
    for name, (summaries, rate, cpu_rate) in results.items():
        first, second = (mean(rouge(summaries[p["source_id"]], p["abstract"], n) for p in sample) for n in (1, 2))
        print(f"{name:20}{rate:12,.0f} words/s{cpu_rate:12,.0f} per CPU-s  ROUGE-1 {first:.3f}  ROUGE-2 {second:.3f}")
    ours, *peers = (rate for _, rate, _ in results.values())
    print(f"{ours / max(peers):.1f} times sumy's fastest, on {len(papers):,} papers")


if __name__ == "__main__":
    main()
