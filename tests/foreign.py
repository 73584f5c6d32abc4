"""Made-up texts whose abstracts are in a made-up second language, which keeps some of the words."""

import zlib

from synthetic import make_subject

_CIPHER = str.maketrans("aoubdfgklmnprtvz", "eieshcwjsxqhcwjx")


def translated(text, kept=0.45):
    """A word that is kept gets another ending, so that no stem is shared."""
    words = text.replace(".", "").split()
    return " ".join(
        f"{word}ija" if zlib.crc32(word.encode()) % 100 < 100 * kept else word.translate(_CIPHER) for word in words
    )


def rows(texts, language, prefix="", change=str):
    return [{"id": prefix + name, "text": change(text), "lang": language} for name, text in texts.items()]


def collection(count=90, seed=2, **options):
    """Rows of documents, of abstracts in their language, and of the same abstracts in the other."""
    documents, abstracts = make_subject(count, seed, rewording=0.05, abstract_words=80, **options)
    return rows(documents, "en"), rows(abstracts, "en"), rows(abstracts, "sw", "t", translated)
