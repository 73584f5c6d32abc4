"""Which records enter and leave, against a plain simulation."""

import random

import numpy as np
import pyarrow as pa
import pytest

from keymatch.algorithms.ingestion.history import find_news
from keymatch.algorithms.ingestion.links import changes_between
from keymatch.algorithms.ingestion.records import digests_of, revise
from keymatch.schemas.tables.corpus import TEXTS
from keymatch.schemas.tables.ingest import FILES, LINKS


def records(rows):
    table = pa.Table.from_pylist([dict(zip(("source", "id", "text"), row, strict=True)) for row in rows], TEXTS)
    return table.append_column("digest", [digests_of([table["id"], table["text"]])]).append_column(
        "id_digest", [digests_of([table["id"]])]
    )


def files(contents):
    rows = [
        {"source": name, "reading": "[]", "digests": records(rows)["digest"].to_pylist()}
        for name, rows in contents.items()
    ]
    return pa.Table.from_pylist(rows, FILES)


@pytest.mark.parametrize("seed", range(30))
def test_a_revision_is_the_news_applied_in_order(seed):
    rng = random.Random(seed)

    def content(name):
        return [(name, key, rng.choice("xyz")) for key in rng.sample("abcdefgh", rng.randrange(8))]

    stored, deleted = content("old"), rng.sample("abcdefgh", rng.randrange(3))
    before = {name: content(name) for name in rng.sample("123", rng.randrange(4))}
    arrivals = [row for name in "123" for row in content(name)]
    news = [row for row in arrivals if row not in before.get(row[0], [])]
    expected = {key: text for _, key, text in stored + news if key not in deleted}

    is_news = find_news(
        records(arrivals), files(before), files({name: [] for name in "123"}), records(stored)["digest"]
    )
    revision = revise(
        records(stored), records(arrivals), is_news, pa.array(deleted, pa.string()), np.zeros(len(stored), bool)
    )
    staying = [row[1:] for row, stays in zip(stored, revision.stays, strict=True) if stays]
    entering = [row[1:] for row, enters in zip(arrivals, revision.enters, strict=True) if enters]
    assert sorted(staying + entering) == sorted(expected.items())
    assert not set(entering) & {row[1:] for row in stored}


def test_a_new_confidence_is_no_change():
    before = pa.table([["d1", "d2"], ["a1", "a2"], [0.5, 0.75]], schema=LINKS)
    after = pa.table([["d1", "d2"], ["a1", "a3"], [1.0, 1.0]], schema=LINKS)
    assert [tuple(row.values()) for row in changes_between(before, after).to_pylist()] == [
        ("removed", "d2", "a2", 0.75),
        ("added", "d2", "a3", 1.0),
    ]
