"""What the model is shown of two texts in one language."""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.features import Columns, Measures

# Evidence is rescaled so that it spreads about evenly.
_AS_IT_IS = (
    *("word_likelihood", "stem_likelihood", "pair_likelihood", "letters_likelihood", "abstract_idf", "stems_found"),
    *("idf_found", "letters_found", "topics_found", "opening_found", "lead_found", "window_found", "repeats_found"),
    *("unknown", "document_covered", "best_term_share"),
)
_BY_ROOT = "cosine", "flat_cosine", "letters_cosine", "pairs_found", "rare_pairs_found", "passages", "best_term"
_BY_LOG = (
    *("rare_found", "rare_missing", "numbers_found", "numbers_missing", "repeats_missing", "topic_missing"),
    *("abstract_words", "document_words"),
)


def _similarities(evidence: Array) -> Columns:
    measures = {
        "log_likelihood": likelihood_score(evidence) * 20,
        "log_cosine": evidence["cosine"] * 200,
        "log_flat_cosine": (evidence["flat_cosine"] + evidence["letters_cosine"]) * 200,
        "log_found": (evidence["topics_found"] + evidence["letters_found"]) * 20,
    }
    return {name: np.log(1 + values) for name, values in measures.items()}


def _own_features(evidence: Array) -> Columns:
    columns = {name: evidence[name] for name in _AS_IT_IS}
    columns |= {name: np.sqrt(evidence[name]) for name in _BY_ROOT}
    columns |= {name: np.log(1 + evidence[name]) for name in _BY_LOG}
    # In a handful of texts no word is rare, so the same evidence means something else.
    return columns | {"few_texts": 1 / (evidence["log_population"] - np.float32(0.5))}


def _conductance(evidence: Array, edges: Array) -> Array:
    """Texts that share only a word or two may well be of different kinds."""
    return np.minimum(4 * evidence["stems_found"][edges], 1) ** 3 + np.float32(1e-3)


BY_WORDS = Measures(
    file="fitted.json",
    similarities=_similarities,
    weights={"log_likelihood": 1.0, "log_cosine": 0.5, "log_flat_cosine": 0.5},
    own_features=_own_features,
    conductance=_conductance,
    # How much the likely links reword shows here, and so sets what a missing word costs.
    compared={
        "odds": 3.0,
        "log_likelihood": 0.05,
        "log_flat_cosine": 0.06,
        "idf_found": 0.006,
        "pair_likelihood": 0.03,
    },
    detailed=("odds", "idf_found"),
    passed_on=(
        *("log_likelihood", "log_flat_cosine", "log_cosine", "idf_found", "pairs_found", "rare_missing"),
        "repeats_missing",
    ),
)
