"""The general model of `calibration`. Written by benchmarks/fit_matching.py."""

INTERCEPT = -8.3401
# mean, scale, weight
FEATURES = {
    "near_document": (1.2530, 0.3874, 0.2038),
    "near_abstract": (1.3011, 0.4219, -0.7086),
    "word_likelihood": (0.9489, 0.4728, -1.1678),
    "stem_likelihood": (0.8139, 0.3868, 0.1383),
    "pair_likelihood": (0.2241, 0.3941, 0.5600),
    "abstract_rarity": (2.3471, 0.5399, 0.7950),
    "stems_found": (0.7331, 0.4115, 0.8707),
    "rarity_found": (0.4836, 0.3896, 0.0580),
    "cosine": (0.3055, 0.1550, 1.4884),
    "pairs_found": (0.1998, 0.1426, -0.2204),
    "rare_pairs_found": (0.1512, 0.1254, 0.5339),
    "passages": (0.0366, 0.0766, 0.1298),
    "repeats_missing": (2.4984, 1.2799, -1.0850),
    "numbers_missing": (1.1921, 1.4838, -0.3688),
    "abstract_words": (4.4245, 0.6731, 0.5635),
    "document_mass": (8.0185, 0.5629, -0.8841),
    "small": (0.1427, 0.0316, -0.0084),
    "small_near": (0.3533, 0.0900, -1.1449),
    "small_stem_likelihood": (0.1135, 0.0549, 2.0501),
    "small_rarity_found": (0.0536, 0.0274, -0.6634),
    "small_cosine": (0.0164, 0.0200, 0.2619),
}
