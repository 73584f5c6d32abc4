import numpy as np
import pyarrow as pa

from keymatch.algorithms.review.queue import histogram, most_doubtful, near_misses, with_rivals, without
from keymatch.schemas.tables.match import EDGES, MATCHES, UNMATCHED


def pairs(schema, *rows, **more):
    names = "document_id", "abstract_id", "confidence", "score"
    return pa.Table.from_pylist([dict(zip(names, row, strict=True)) | more for row in rows], schema)


def ends(rows):
    return [(row["document_id"], row["abstract_id"]) for row in rows]


MISSES = near_misses(
    pa.Table.from_pylist(
        [
            dict(zip(UNMATCHED.names, row, strict=True))
            for row in [
                ("document", "d7", "too_weak", "a7", 0.3, None),
                ("abstract", "a7", "too_weak", "d7", 0.3, None),
                ("abstract", "a8", "lost_to_rival", "d1", 0.0, "a1"),
                ("document", "d8", "too_weak", "a1", 0.001, None),
                ("document", "d9", "no_candidate", None, None, None),
                ("document", "d10", "duplicate", None, None, "d11"),
            ]
        ],
        UNMATCHED,
    )
)


def test_a_near_miss_stands_once_and_hopeless_items_are_left_out():
    assert sorted(ends(MISSES.to_pylist())) == [("d1", "a8"), ("d7", "a7")]
    assert ends(without(MISSES, pairs(MATCHES, ("d7", "a7", 1, 1), ("d1", "a1", 1, 1))).to_pylist()) == [("d1", "a8")]


def test_the_queue_goes_by_the_chance_of_a_mistake_in_any_order_of_rows():
    links = pairs(MATCHES, ("d1", "a1", 1, 5), ("d2", "a2", 0.6, 1), ("d3", "a3", 0.9, 1), ("d4", "a4", 1, 2))
    expected = [("d2", "a2"), ("d7", "a7"), ("d3", "a3"), ("d4", "a4"), ("d1", "a1"), ("d1", "a8")]
    for limit in range(1, 8):
        shuffled = links.take(np.random.default_rng(limit).permutation(4))
        assert ends(most_doubtful({"link": shuffled, "near miss": MISSES}, limit)) == expected[:limit]
    assert most_doubtful({"link": links[:0], "near miss": near_misses(UNMATCHED.empty_table())}, 5) == []


def test_a_rival_is_a_link_else_the_named_runner_up_else_the_likeliest_edge():
    links = pairs(MATCHES, ("d1", "a1", 0.6, 1), runner_up_abstract_id="a3")
    edges = pairs(EDGES, ("d1", "a8", 0, 9), ("d1", "a3", 0, 1), ("d5", "a1", 0.1, 9), ("d6", "a1", 0.3, 1))
    link, alone, miss = with_rivals(most_doubtful({"link": links, "near miss": MISSES}, 5), edges, links)
    assert ends(link) == [("d1", "a1"), ("d6", "a1"), ("d1", "a3")]
    assert ends(alone) == [("d7", "a7")]
    assert ends(miss) == [("d1", "a8"), ("d1", "a1")] and miss[1]["linked"]


def test_a_confidence_on_a_bound_goes_into_the_upper_bin():
    counts = histogram(pa.chunked_array([[0, 0.049, 0.35, 0.95, 1]], pa.float32()))
    assert {place: count for place, count in enumerate(counts) if count} == {0: 2, 7: 1, 19: 2}
