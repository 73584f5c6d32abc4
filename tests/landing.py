"""A landing folder of made-up pairs, and runs of `ingest` on it."""

import os
import random
from pathlib import Path

from keymatch.pipelines.ingest import ingest
from keymatch.schemas.settings.running import Run
from keymatch.schemas.tables.ingest import CATALOG, LINKS
from keymatch.storage.publishing import read_table
from keymatch.storage.store import Store
from support import write_jsonl

_WORDS = ["".join(random.Random(seed).choices("bdfgklmnprtvz", k=7)) for seed in range(3000)]


def document(number):
    rng = random.Random(number)
    own = rng.sample(_WORDS[200:], 40)
    return {"id": f"d{number}", "text": " ".join(rng.choices(own, k=200) + rng.choices(_WORDS[:200], k=100))}


def abstract(number, share=1.0):
    """Takes that share of its words from its document."""
    words = document(number)["text"].split()[: round(40 * share)]
    return {"id": f"a{number}", "text": " ".join(words + random.Random(-number).choices(_WORDS, k=44 - len(words)))}


def pairs(numbers):
    return {(f"d{number}", f"a{number}") for number in numbers}


def links_in(output):
    return set(zip(*read_table(str(output), "matches", LINKS.names[:2]).to_pydict().values(), strict=True))


def state_of(location):
    """The texts by id and the links, after a check that the catalog and the segments agree."""
    store = Store.open(str(location))
    segments = {name: store.read(name).to_pylist() for name in store.manifest()["segments"]}
    catalog = store.table("catalog", CATALOG).to_pylist()
    assert len(catalog) == sum(map(len, segments.values()))
    assert all(segments[row["segment"]][row["row"]]["id"] == row["id"] for row in catalog)
    texts = {row["id"]: row["text"] for rows in segments.values() for row in rows}
    return texts, {(row["document_id"], row["abstract_id"]) for row in store.table("links", LINKS).to_pylist()}


def before_each_write(patch, action):
    """All that keymatch does to a folder goes through these three."""

    def watched(name, call):
        def wrapper(*paths, **options):
            action(f"{name} {paths[-1]}")
            return call(*paths, **options)

        return wrapper

    for name in ("replace", "link", "remove"):
        patch(os, name, watched(name, getattr(os, name)))


class Landing:
    def __init__(self, folder):
        self.folder, self.clock = Path(folder), 1_000_000
        self.store, self.output = str(self.folder / "store"), str(self.folder / "out")
        for side in ("documents", "abstracts"):
            (self.folder / side).mkdir(exist_ok=True)

    def deliver(self, name, documents=(), abstracts=()):
        self.clock += 1
        for side, rows in (("documents", list(documents)), ("abstracts", list(abstracts))):
            if rows:
                os.utime(write_jsonl(self.folder / side / f"{name}.jsonl", rows), (self.clock, self.clock))

    def ingest(self, *beam_arguments, **settings):
        """Incremental wherever it can be."""
        given = {side: str(self.folder / side) for side in ("documents", "abstracts")}
        given |= {"language": "en", "rebuild_after": 1000, **settings}
        return ingest(self.store, given, Run(self.output, beam_arguments=beam_arguments))

    def table(self, name):
        return read_table(self.output, name).to_pylist()

    def links(self):
        return links_in(self.output)

    def changes(self):
        return [(row["change"], row["document_id"], row["abstract_id"]) for row in self.table("changes")]
