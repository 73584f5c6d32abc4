"""A multilingual encoder from a folder or a model hub, through sentence-transformers."""

import functools
import importlib.util
import threading
from dataclasses import dataclass
from typing import Any

from keymatch.algorithms.arrays import Array
from keymatch.schemas.errors import UsageError

_IN_USE = threading.Lock()  # The model uses every core by itself, and its tokenizer is not made for threads.
_WORDS_AT_ONCE, _PASSAGES_AT_ONCE, _LONGEST_WORD = 256, 16, 40


@dataclass(frozen=True)
class SentenceEncoder:
    """It is loaded when a run first meets two languages, once in each process."""

    name: str

    def __post_init__(self) -> None:
        if not importlib.util.find_spec("sentence_transformers"):
            raise UsageError("--model needs the extra `languages`: pip install 'keymatch[languages]'")

    def encode(self, texts: list[str]) -> Array:
        at_once = _WORDS_AT_ONCE if max(map(len, texts)) <= _LONGEST_WORD else _PASSAGES_AT_ONCE
        with _IN_USE:
            return _load(self.name).encode(texts, batch_size=at_once, show_progress_bar=False)


@functools.lru_cache(maxsize=1)
def _load(name: str) -> Any:
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.disable_progress_bar()
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise UsageError(f"--model {name} cannot be loaded: {str(error).splitlines()[0]}") from None
