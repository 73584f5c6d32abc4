"""The general model of `calibration`. Written by benchmarks/fit_matching.py."""

INTERCEPT = -7.7952
# mean, scale, weight
FEATURES = {
    "near_document": (1.2293, 0.3833, 0.0997),
    "near_abstract": (1.2761, 0.4223, -0.7814),
    "word_likelihood": (0.9834, 0.5254, -1.1764),
    "stem_likelihood": (0.8373, 0.4288, 0.1764),
    "pair_likelihood": (0.2483, 0.4526, 0.6330),
    "abstract_rarity": (2.4098, 0.5183, 0.6711),
    "stems_found": (0.7248, 0.4339, 0.7672),
    "rarity_found": (0.4884, 0.4201, 0.1585),
    "cosine": (0.3212, 0.1664, 1.3695),
    "pairs_found": (0.1955, 0.1506, -0.3077),
    "rare_pairs_found": (0.1541, 0.1341, 0.5759),
    "passages": (0.0395, 0.0815, 0.1471),
    "repeats_missing": (2.5800, 1.2960, -1.1945),
    "numbers_missing": (1.2462, 1.5213, -0.3338),
    "abstract_words": (4.4738, 0.6770, 0.6222),
    "document_mass": (8.0510, 0.5482, -0.7482),
    "small": (0.1410, 0.0316, 0.0098),
    "small_near": (0.3427, 0.0869, -0.9027),
    "small_stem_likelihood": (0.1151, 0.0587, 2.1069),
    "small_rarity_found": (0.0527, 0.0278, -0.7611),
    "small_cosine": (0.0179, 0.0211, 0.3675),
}
