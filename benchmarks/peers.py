"""What a user would write without keymatch. As a program, it runs one peer on Parquet files:

python benchmarks/peers.py NAME LANGUAGE FILE...

Each peer imports its own libraries, so that such a run pays for no others.
"""

import functools
import itertools
import re
import sys

import pyarrow.parquet as pq


@functools.cache
def segmenter():
    from sudachipy import Dictionary

    return Dictionary(dict="small").tokenizer()


def spaced(language, table):
    """The peers need spaces between words. Japanese gets them from the segmenter that keymatch uses."""
    texts = table["text"].to_pylist()
    if language != "ja":
        return texts
    sentences = (filter(None, re.split(r"[。\n]", text)) for text in texts)
    return [
        ". ".join(" ".join(word.surface() for word in segmenter().tokenize(one)) for one in own) for own in sentences
    ]


def tf_idf(language, documents, abstracts):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    texts = spaced(language, documents) + spaced(language, abstracts)
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)
    return sp_matmul_topn(vectors[: len(documents)], vectors[len(documents) :].T.tocsr(), top_n=1, n_threads=2)


def keywords(language, documents):
    import yake

    extractor = yake.KeywordExtractor(lan=language, top=15)
    return [extractor.extract_keywords(text) for text in spaced(language, documents)]


@functools.cache
def sumy_tokenizer():
    """Needs no download, and is quicker than sumy's own, which runs NLTK's word tokenizer."""
    from nltk.tokenize import PunktSentenceTokenizer

    class Tokenizer:
        language = "english"
        to_sentences = staticmethod(PunktSentenceTokenizer().tokenize)
        to_words = staticmethod(re.compile(r"[^\W\d_]+").findall)

    return Tokenizer


def luhn(language, documents):
    from sumy.nlp.stemmers import Stemmer, null_stemmer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.luhn import LuhnSummarizer
    from sumy.utils import get_stop_words

    summarizer = LuhnSummarizer(Stemmer("english") if language == "en" else null_stemmer)
    summarizer.stop_words = get_stop_words("english")
    return [summarizer(PlaintextParser(text, sumy_tokenizer()).document, 5) for text in spaced(language, documents)]


def k_means(language, queries, results):
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    rows = zip(results["query_id"].to_pylist(), spaced(language, results), strict=True)
    groups = ([text for _, text in own] for _, own in itertools.groupby(rows, lambda row: row[0]))
    vectors = (TfidfVectorizer(stop_words="english").fit_transform(texts) for texts in groups)
    return [KMeans(min(5, own.shape[0]), random_state=0).fit_predict(own) for own in vectors]


if __name__ == "__main__":
    name, language, *paths = sys.argv[1:]
    globals()[name](language, *(pq.ParquetFile(path).read() for path in paths))
