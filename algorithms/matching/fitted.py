"""The general model of `calibration`. Written by benchmarks/fit_matching.py."""

INTERCEPT = -7.7654
# mean, scale, weight
FEATURES = {
    "near_document": (1.0014, 0.2925, -0.5636),
    "near_abstract": (1.0502, 0.3256, -1.2591),
    "word_likelihood": (0.7930, 0.4542, -0.6420),
    "stem_likelihood": (0.7028, 0.3865, 2.1918),
    "pair_likelihood": (0.2346, 0.4421, 0.2847),
    "stems_found": (0.5091, 0.1668, 0.2768),
    "rarity_found": (0.3706, 0.1770, 0.0424),
    "cosine": (0.1265, 0.1461, 1.1889),
    "abstract_rarity": (2.5031, 0.5712, 0.4331),
    "pairs_found": (0.1955, 0.1506, -0.2108),
    "rare_pairs_found": (0.1242, 0.1203, 0.7413),
    "passages": (0.0396, 0.0815, 0.1738),
    "repeats_missing": (2.6190, 1.3102, -1.1542),
    "numbers_missing": (1.2671, 1.5414, -0.2604),
    "abstract_words": (4.4764, 0.6767, 0.4221),
    "document_mass": (8.0506, 0.5488, -0.8707),
}
