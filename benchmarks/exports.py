"""Records a second of each reader of exports, beside the library that parses the format, on one core.

    python benchmarks/exports.py FOLDER

FOLDER has real exports, which are repeated to about 20 MB. keymatch also cleans the fields and detects languages.
"""

import argparse
import csv
import re
import tempfile
import time
from pathlib import Path

import bibtexparser
import rispy
from lxml import etree
from reading import read

SIZE = 20_000_000
LIBRARIES = {
    "zotero.ris": ("rispy", lambda path: rispy.load(path, encoding="utf-8-sig")),
    "taln.bib": ("bibtexparser", lambda path: bibtexparser.parse_file(path)),
    "pubmed.xml": ("lxml", etree.parse),
    "scopus.csv": ("csv", lambda path: list(csv.DictReader(path.read_text("utf-8").splitlines()))),
}


def repeated(path):
    text = path.read_text("utf-8-sig")
    shape = {".xml": r"(.*?)(<PubmedArticle>.*</PubmedArticle>)(.*)", ".csv": r"(.*?\n)(.*)()"}
    head, body, tail = re.fullmatch(shape.get(path.suffix, "()(.*)()"), text, re.DOTALL).groups()
    # A BibTeX file may not repeat a key.
    copies = (re.sub(r"^(@\w+\{)", rf"\g<1>{copy}-", body, flags=re.MULTILINE) for copy in range(SIZE // len(body)))
    return head + "\n".join(copies) + tail


def seconds(work, path):
    started = time.process_time()
    work(path)
    return time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as work:
        for name, (library, parse) in LIBRARIES.items():
            (path := Path(work, name)).write_text(repeated(folder / name), "utf-8")
            records, _ = read(path)
            ours, theirs = (records / seconds(one, path) for one in (read, parse))
            print(f"{name}: {records:,} records; keymatch {ours:,.0f} a second, {library} {theirs:,.0f}")
