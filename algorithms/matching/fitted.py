"""The general model of `calibration`. Written by benchmarks/fit_matching.py."""

INTERCEPT = -8.4410
# mean, scale, weight
FEATURES = {
    "near_document": (1.2531, 0.3875, 0.0000),
    "near_abstract": (1.3011, 0.4220, -1.0160),
    "word_likelihood": (0.9489, 0.4728, 0.0000),
    "stem_likelihood": (0.8140, 0.3868, 0.0000),
    "pair_likelihood": (0.2242, 0.3941, 0.5091),
    "abstract_rarity": (2.3471, 0.5399, 0.7910),
    "stems_found": (0.7331, 0.4115, 0.6416),
    "rarity_found": (0.4837, 0.3896, 0.0000),
    "cosine": (0.3055, 0.1550, 1.2539),
    "pairs_found": (0.1998, 0.1426, 0.0000),
    "rare_pairs_found": (0.1512, 0.1254, 0.3122),
    "passages": (0.0366, 0.0766, 0.1550),
    "repeats_missing": (2.4983, 1.2800, -0.9795),
    "numbers_missing": (1.1919, 1.4838, -0.3319),
    "abstract_words": (4.4244, 0.6732, 0.3359),
    "document_mass": (8.0187, 0.5619, -0.9698),
    "small": (0.1427, 0.0316, -0.0982),
    "small_near": (0.3533, 0.0900, -0.8334),
    "small_stem_likelihood": (0.1135, 0.0549, 1.1997),
    "small_rarity_found": (0.0536, 0.0274, 0.0000),
    "small_cosine": (0.0164, 0.0200, 0.2042),
}
