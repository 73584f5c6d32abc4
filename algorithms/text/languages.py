"""Which language a text is in, and each language's stemmer and stop words."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import babel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer
import stopwordsiso

from keymatch.algorithms.arrays import one_chunk
from keymatch.algorithms.text.detection import detect
from keymatch.algorithms.text.segmenting import normalize_japanese

ELIDING = frozenset({"ca", "fr", "it"})
_WORDS_AT_ONCE = 256  # The stemmer holds the GIL, which other threads need between their kernels.

# fmt: off
_SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}
# fmt: on
SUPPORTED = frozenset(_SNOWBALL) | frozenset(stopwordsiso.langs())

# Where Unicode's locale data has another code or name than the stemmers and stop words have.
_OTHER_CODES = {"nb": "no", "nn": "no", "fil": "tl", "bengali": "bn", "sesotho": "st"}

# The library's English list holds content words such as "system" and "research".
_ENGLISH_FUNCTION_WORDS = """
    a about above across after again against al all almost along already also although always am among amongst an and
    another any anyone anything are aren't around as at be became because become becomes been before behind being below
    beside besides between beyond both but by can can't cannot could couldn't despite did didn't do does doesn't doing
    don't done down during e each eg either else enough especially et etc even ever every everyone everything except
    few for from further furthermore g had hadn't has hasn't have haven't having he he's hence her here hereby herein
    hers herself him himself his how however i i'd i'll i'm i've ie if in indeed instead into is isn't it it's its
    itself just least less let let's many may me meanwhile might more moreover most mostly much must my myself namely
    neither never nevertheless no nobody none nonetheless nor not nothing now of off often on once one ones only onto
    or other others otherwise ought our ours ourselves out over own per perhaps quite rather respectively s same
    several shall she she's should shouldn't since so some someone something sometimes still such than that that's the
    their theirs them themselves then there there's thereafter thereby therefore these they they're they've this those
    though through throughout thus to together too toward towards under unless unlike until up upon us versus very via
    vs was wasn't we we'll we're we've were weren't what whatever when whenever where whereas whereby wherein whether
    which while whilst who whoever whom whose why will with within without won't would wouldn't yet you you'll you're
    you've your yours yourself yourselves
"""
# Pieces of inflected forms, which the segmenter splits off and the library's list lacks.
_JAPANESE_FUNCTION_WORDS = """
    いえ いか いき いく いっ いわ おい おく おけ おける かかわら くる くれ けど けれど ござい させ させる ざる
    しか しまう しまっ しよう じゃ すぎ すれ ずつ そう たい たく たら たる だけ だろう つい つつ でし でしょう
    どう なけれ なし なろう ぬ ね ねば はず べき べく まし ましょう ませ もっ やす よ よっ よる らしい
    わ わけ 等 際 為 事
"""
_ADDED_STOP_WORDS = {
    "ca": "d l m n s t",
    "fr": "lorsqu presqu puisqu quelqu quoiqu "
    # One word each, where the text as a whole is not French.
    "d'un d'en d'où l'un l'on l'a n'a n'y n'en s'en s'y s'il qu'à qu'il qu'on qu'un qu'en qu'au jusqu'à jusqu'au",
    "it": "all anch c com d dov l nessun quell senz un",
    "ja": _JAPANESE_FUNCTION_WORDS,
}
# Content words in the library's lists, which would never become part of a concept.
_CONTENT_WORDS = {
    "de": "beispiel dasein ende gott jahr jahre jahren mann mensch menschen mittel ordnung recht rechte sache "
    "startseite suche tag tage tagen teil uhr weg wissen zeit",
    "es": "acuerdo cuenta dia dias día días empleo estado estados horas lugar medio momento pais poder tiempo "
    "trabajo uso valor verdad",
    "fr": "anterieur anterieure dos droite début effet essai force gens maximale mine minimale mot naturel naturelle "
    "naturelles parole personne personnes pièce retour sein sujet valeur voie état",
    "it": "anni anno casa città consiglio fine forza giorni giorno governo gruppo lavoro ministro mondo nazionale "
    "paese persone posto tempo uomo vita",
    "pt": "ano anos apoio caminho conselho corrente dia direita estado forma grupo hora horas local meio meses momento "
    "mês noite nome nível número obra pessoas poder ponto pontos posição povo questão relação sistema tempo tipo "
    "trabalho valor verdade viagem área",
    "ru": "белый вечер взгляд вода война вопрос времени время глаз год года году голова голос город дверь дело день "
    "деньги дом дорога друг душа жена женщина жизнь земля книга комната лицо люди мать машина место минута мир мира "
    "москва народ нога ночь окно отец плечо пол правда путь работа ребенок россия рука русский свет сила слово случай "
    "советский стол сторона страна товарищ улица утро час человек",
}

_HEAD_LETTERS, _MANY_TEXTS = 384, 50


@functools.cache
def language_code(name: str) -> str | None:
    """The code for "fr", "FR", "fr-CA", "fra", "fre" or "French"; None for a language that is not supported."""
    whole = name.strip().lower()
    first = re.split("[-_]", whole)[0]
    return first if first in SUPPORTED else _codes_by_alias().get(whole) or _codes_by_alias().get(first)


@functools.cache
def _codes_by_alias() -> dict[str, str]:
    """Three-letter codes, former codes and English names, from Unicode's locale data."""
    names = {name.lower(): code for code, name in babel.Locale("en").languages.items()}
    aliases = {**babel.core.get_global("language_aliases"), **names, **_OTHER_CODES}
    codes = {alias: _OTHER_CODES.get(code, code.partition("_")[0]) for alias, code in aliases.items()}
    return {alias: code for alias, code in codes.items() if code in SUPPORTED}


@functools.cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return frozenset(_ENGLISH_FUNCTION_WORDS.split())
    added = _ADDED_STOP_WORDS.get(language, "").split()
    return frozenset({*stopwordsiso.stopwords(language), *added}) - set(_CONTENT_WORDS.get(language, "").split())


def stem(words: list[str], language: str) -> list[str]:
    """Snowball stems of lower-case words; the words themselves in a language without a stemmer."""
    if language == "ja":
        return normalize_japanese(words)
    if _SNOWBALL.get(language) not in Stemmer.algorithms():
        return words
    stemmer, starts = Stemmer.Stemmer(_SNOWBALL[language], 0), range(0, len(words), _WORDS_AT_ONCE)
    return [stem for start in starts for stem in stemmer.stemWords(words[start : start + _WORDS_AT_ONCE])]


def corpus_languages(codes: Iterable[str | None]) -> list[str]:
    """The commonest language, and then the others that are more than a few misdetections."""
    counts = Counter(filter(None, codes))
    first, *others = sorted(counts, key=lambda code: (-counts[code], code)) or ["en"]
    return [first, *(code for code in others if counts[code] >= min(_MANY_TEXTS, counts.total() / 100))]


def settle_languages(texts: pa.Table, languages: Sequence[str]) -> pa.Array:
    """Each `text`'s `language`. One that was too short to tell takes the first of `corpus_languages`, unless it has
    clearly more stop words of another."""
    codes = one_chunk(texts["language"])
    if len(languages) == 1 or not codes.null_count:
        return codes.fill_null(languages[0])
    heads = pc.utf8_slice_codeunits(one_chunk(texts["text"].filter(codes.is_null())), 0, _HEAD_LETTERS)
    lists = pc.split_pattern_regex(pc.utf8_lower(heads), r"[^\pL\pM]+")
    words, owners = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
    is_stop = (np.asarray(pc.is_in(words, pa.array(stop_words(code), words.type))) for code in languages)
    votes = np.array([np.bincount(owners, flags, len(heads)) for flags in is_stop])
    votes[0] += 1
    return pc.replace_with_mask(codes, codes.is_null(), pa.array(languages, codes.type).take(votes.argmax(axis=0)))


def detect_languages(texts: pa.Array | pa.ChunkedArray) -> list[str | None]:
    """Each text's language; None where it is too short or too mixed to tell."""
    return [code and language_code(code) for code in detect(texts)]
