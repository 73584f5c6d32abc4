"""Confidences on seeded graphs and corpora whose shares of partners are known."""

import numpy as np
import pytest
from synthetic import make_subject, with_orphans

import keymatch
from keymatch.algorithms.matching.beliefs import propagate_beliefs
from keymatch.algorithms.matching.calibration import fitted_model
from keymatch.algorithms.matching.graph import Graph, pair_codes, pairs_of
from keymatch.algorithms.matching.neighbourhoods import Neighbourhoods
from keymatch.algorithms.matching.network import Network
from keymatch.algorithms.matching.shares import estimate_shares

SIZE, SEPARATION = 1000, 5.0


def planted(has_partner, random, offset=0.0):
    """Each document's four best edges, with their exact log odds: scores are normal, and a true pair's are higher."""
    scores = random.normal(size=(SIZE, SIZE)) + SEPARATION * np.diag(has_partner)
    codes = np.sort(pair_codes(np.arange(SIZE).repeat(4), np.argpartition(-scores, 4, axis=1)[:, :4].ravel()))
    documents, abstracts = pairs_of(codes)
    return documents, abstracts, SEPARATION * (scores[documents, abstracts] - SEPARATION / 2) - np.log(SIZE) + offset


def estimate(documents, abstracts, odds, lengths=None):
    graph, nothing = Graph(documents, abstracts, (documents.max() + 1,) * 2), np.zeros(len(odds), np.float32)
    both = nothing, nothing if lengths is None else lengths.astype(np.float32)
    shares = estimate_shares(
        Neighbourhoods(graph, nothing + 1), both, nothing > 0, lambda prior: propagate_beliefs(graph, odds + prior)
    )
    return shares, propagate_beliefs(graph, odds + shares.prior(nothing > 0))


@pytest.mark.parametrize("share", [0, 0.2, 0.5, 0.8, 1])
def test_the_share_of_partners_is_found_and_chances_add_up(share):
    has_partner = np.arange(SIZE) < share * SIZE
    documents, abstracts, odds = planted(has_partner, np.random.default_rng(1))
    shares, chances = estimate(documents, abstracts, odds)
    assert shares.abstracts.mean() == pytest.approx(share, abs=0.05)
    is_right = (documents == abstracts) & has_partner[documents]
    for low, high in ((0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        band = (chances > low) & (chances <= high)
        spread = np.sqrt((chances[band] * (1 - chances[band])).sum())
        assert is_right[band].sum() == pytest.approx(chances[band].sum(), abs=3 * spread + 2)


def test_odds_that_start_too_low_do_not_spiral_down():
    shares, _ = estimate(*planted(np.ones(SIZE), np.random.default_rng(2), offset=-4))
    assert shares.abstracts.mean() > 0.6


def test_each_part_of_a_run_has_its_own_share():
    random = np.random.default_rng(3)
    sparse, full = planted(np.arange(SIZE) < 200, random), planted(np.ones(SIZE), random)
    shares, _ = estimate(
        *(
            np.append(one, other + step)
            for one, other, step in zip(sparse, full, np.int32([SIZE, SIZE, 0]), strict=True)
        )
    )
    assert [half.mean() for half in np.split(shares.abstracts, 2)] == pytest.approx([0.2, 1], abs=0.05)


def test_short_and_long_abstracts_on_one_subject_have_their_own_shares():
    is_long = np.arange(SIZE) % 2 == 0
    documents, abstracts, odds = planted(is_long | (np.arange(SIZE) < 200), np.random.default_rng(4))
    shares, _ = estimate(documents, abstracts, odds, np.where(is_long, 4.5, 2)[abstracts])
    assert [shares.abstracts[is_long[abstracts] == kind].mean() for kind in (False, True)] == pytest.approx(
        [0.2, 1], abs=0.1
    )


def test_weights_are_bound_to_features_by_name():
    network, random = fitted_model("fitted.json").first, np.random.default_rng(0)
    columns = {
        name: random.uniform(low, high, 20)
        for name, low, high in zip(network.names, network.lows, network.highs, strict=True)
    }
    stored = network.stored()
    reordered = Network.of(stored | {"inputs": dict(reversed(stored["inputs"].items()))})
    assert reordered(columns) == pytest.approx(network(dict(sorted(columns.items()))), abs=1e-3)
    with pytest.raises(ValueError, match="cosine"):
        network({name: column for name, column in columns.items() if name != "cosine"})


def outcome(matches, pairs):
    """Wrong links, missed links, and wrong links that are given as sure."""
    rows = matches.to_pylist()
    wrong = [row for row in rows if row["document_id"] != row["abstract_id"]]
    return len(wrong), pairs - len(rows) + len(wrong), sum(row["confidence"] >= 0.99 for row in wrong)


ONE_LINERS = make_subject(1000, seed=1, document_words=90, abstract_words=8, rewording=0.5)


@pytest.mark.parametrize(("pairs", "orphans"), [(1000, 0), (500, 250), (110, 440), (30, 0)])
def test_one_line_summaries_do_not_collapse(pairs, orphans):
    wrong, missed, sure_but_wrong = outcome(
        keymatch.match(*with_orphans(*ONE_LINERS, pairs, orphans), language="en"), pairs
    )
    assert missed < 0.3 * pairs and wrong < 0.15 * pairs
    assert sure_but_wrong <= 1


def test_unrelated_collections_are_hardly_linked_and_the_run_says_why():
    matches = keymatch.match(*with_orphans(*ONE_LINERS, 0, 500), language="en")
    assert len(matches) <= 10
    assert "seem unrelated" in keymatch.tables_of(matches).run["diagnosis"]


PAPERS = with_orphans(*make_subject(600, seed=2, abstract_words=20, rewording=0.5), 300, 150)


def in_groups(size):
    """Orphans of both sides share groups, as the pairs do."""
    return [
        [{"id": name, "text": text, "group": place // size} for place, (name, text) in enumerate(side.items())]
        for side in PAPERS
    ]


@pytest.mark.parametrize("size", [1, 2, 3])
def test_small_groups_make_no_more_errors_than_none(size):
    grouped = outcome(keymatch.match(*in_groups(size), group_by="group", language="en"), 300)
    assert sum(grouped[:2]) <= sum(outcome(keymatch.match(*PAPERS, language="en"), 300)[:2])
    assert grouped[2] == 0


def test_an_audit_in_groups_of_one_confirms_no_wrong_pair():
    claims = list(zip(*PAPERS, strict=True))
    rows = keymatch.audit(*in_groups(1), links=claims, group_by="group", language="en").to_pylist()
    verdicts = [
        [row["verdict"] for row in rows if (row["document_id"] == row["abstract_id"]) == right]
        for right in (True, False)
    ]
    assert verdicts[0].count("confirmed") >= 294
    assert verdicts[1].count("confirmed") <= 1 and verdicts[1].count("wrong") >= 140


def test_unrelated_records_change_next_to_nothing():
    def confidences(documents, abstracts):
        edges = keymatch.tables_of(keymatch.match(documents, abstracts, language="en"))["edges"].to_pylist()
        return {
            (row["document_id"], row["abstract_id"]): row["confidence"]
            for row in edges
            if row["document_id"] in PAPERS[0]
        }

    others = make_subject(2000, seed=3, prefix="z")
    alone, among = confidences(*PAPERS), confidences(PAPERS[0] | others[0], PAPERS[1] | others[1])
    assert max(abs(alone.get(pair, 0) - among.get(pair, 0)) for pair in alone | among) < 0.2
