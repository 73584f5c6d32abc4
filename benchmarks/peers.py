"""What a user would write without keymatch. Each takes the language, and then its job's inputs."""

import functools
import re

import yake
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn
from sudachipy import Dictionary
from summarize import Tokenizer
from sumy.nlp.stemmers import Stemmer, null_stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.luhn import LuhnSummarizer
from sumy.utils import get_stop_words


@functools.cache
def segmenter():
    return Dictionary(dict="small").tokenizer()


def spaced(language, texts):
    """The peers need spaces between words. Japanese gets them from the segmenter that keymatch uses."""
    if language != "ja":
        return texts
    sentences = (filter(None, re.split(r"[。\n]", text)) for text in texts)
    return [
        ". ".join(" ".join(word.surface() for word in segmenter().tokenize(one)) for one in own) for own in sentences
    ]


def tf_idf(language, documents, abstracts):
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(
        spaced(language, documents + abstracts)
    )
    return sp_matmul_topn(vectors[: len(documents)], vectors[len(documents) :].T.tocsr(), top_n=1, n_threads=2)


def keywords(language, documents):
    extractor = yake.KeywordExtractor(lan=language, top=15)
    return [extractor.extract_keywords(text) for text in spaced(language, documents)]


def luhn(language, documents):
    summarizer = LuhnSummarizer(Stemmer("english") if language == "en" else null_stemmer)
    summarizer.stop_words = get_stop_words("english")
    return [summarizer(PlaintextParser(text, Tokenizer).document, 5) for text in spaced(language, documents)]


def k_means(language, results):
    """`results` has a list of texts per query."""
    vectors = (TfidfVectorizer(stop_words="english").fit_transform(spaced(language, texts)) for texts in results)
    return [KMeans(min(5, own.shape[0]), random_state=0).fit_predict(own) for own in vectors]
