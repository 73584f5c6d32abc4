"""Words as letter 4-grams, which names, numbers, acronyms and cognates keep from one language to another."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from keymatch.algorithms.arrays import offsets_of, one_chunk
from keymatch.algorithms.matching.sketches import grams_of
from keymatch.algorithms.text.transliteration import in_ascii

TERM_BITS = 20
TERMS = 1 << TERM_BITS
_MOST_GRAMS = 20  # of one word
_BETWEEN = b"\xff"
_NO_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
# Letters that languages write in different ways for one sound: "physique", "Physik", "fisica", "физика".
_SAME_SOUND = (
    *(("ph", "f"), ("th", "t"), ("qu", "k"), ("ch", "k"), ("kh", "k"), ("c", "k"), ("z", "k"), ("y", "i")),
    *(("j", "i"), ("x", "ks"), ("w", "v"), ("ou", "u"), *((2 * letter, letter) for letter in "fgiklmnprst")),
)


def spelling_terms(stems: pa.Array | pa.ChunkedArray) -> csr_array:
    """A row for each stem, with a one for each of its grams."""
    stems = one_chunk(stems).cast(pa.large_string())
    # As one string, which is many times quicker than word by word.
    whole = pa.LargeListArray.from_arrays([0, len(stems)], pc.ascii_lower(in_ascii(stems)).cast(pa.large_binary()))
    letters = pc.binary_join(whole, pa.scalar(_BETWEEN, pa.large_binary()))[0].as_py().translate(None, _NO_LETTERS)
    for written, sound in _SAME_SOUND:
        letters = letters.replace(written.encode(), sound.encode())
    plain = pc.split_pattern(pa.array([letters], pa.large_binary()), _BETWEEN).flatten()[: len(stems)].cast(stems.type)
    # Ideographs carry a meaning, which their sound would lose.
    plain = pc.if_else(pc.match_substring_regex(stems, r"[\x{3400}-\x{9FFF}]"), stems, plain)
    grams = grams_of(plain, np.zeros((len(plain), _MOST_GRAMS), np.uint32), TERM_BITS)
    terms = grams[grams > 0].astype(np.int32)
    offsets = offsets_of(np.count_nonzero(grams, axis=1)).astype(np.int32)
    return csr_array((np.ones(len(terms), np.float32), terms, offsets), (len(stems), TERMS))
