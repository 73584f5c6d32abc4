"""Agreement between a set of answers and the right ones."""

from collections.abc import Set


def precision_recall_f1(found: Set[object], gold: Set[object]) -> dict[str, float]:
    right = len(found & gold)
    return {
        "precision": right / max(len(found), 1),
        "recall": right / max(len(gold), 1),
        "f1": 2 * right / max(len(found) + len(gold), 1),
    }
