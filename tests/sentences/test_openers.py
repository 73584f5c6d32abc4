import pyarrow as pa
import pytest

from keymatch.algorithms.sentences.form import Form
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.text.tokens import tokenize
from support import tokens_of

# For each language, sentences that lean back and sentences that only look so.
CASES = {
    "en": (
        "But it rained.|They left.|It's broken.|“However, we won.”|This shows a trend.|The mayor, however, refused."
        "|In addition, costs fell.|Many of these fail.",
        "Butter is fat.|This paper studies tides.|It is widely known that tides turn."
        "|IT budgets fell.|So-called neaps are weak."
        "|In addition to rent, we pay tax.|So far, ten have come.|There are two tides.|We counted bees.",
    ),
    "de": ("Aber es regnete.|Sie gingen.|Dabei half Ute.|Das ist neu.", "Das Haus steht.|Es gibt Ebbe.|Erde ist rund."),
    "fr": (
        "Mais il pleut.|« Elle part. »|C’est faux.",
        "Il faut partir.|Cet article traite des marées.|Maisons à vendre.",
    ),
    "es": ("Pero llueve.|Él salió.|Sin embargo, ganó.", "El mar sube.|Este estudio mide mareas.|Está claro."),
    "it": ("Ma piove.|Lui parte.", "Mare calmo.|E' morto il re.|Questo studio misura le maree."),
    "pt": ("Mas chove.|Isso mudou.", "O mar sobe.|É tarde.|Este artigo mede marés."),
    "nl": ("Maar het regent.|Hij ging.", "Het regent.|Dit artikel meet getijden."),
    "sv": ("Men det regnar.|Hon gick.", "Det regnar."),
    "fi": ("Mutta sataa.|Hän lähti.", "Meri nousee."),
    "pl": ("Ale pada.|Ona wyszła.", "A. Nowak wyszedł."),
    "ru": ("Но шёл дождь.|Она ушла.|Кроме того, стемнело.", "Ночь тиха.|А. Блок писал стихи."),
    "tr": ("Ama yağmur yağdı.|Bunlar eski.", "Bu çalışmada gelgit ölçüldü."),
    "ja": ("しかし雨が降った。|彼は去った。", "雨が降った。|この論文は潮を測る。"),
    "zh": ("但是下雨了。|他走了。", "但丁是诗人。|下雨了。"),
}


def leaning(lines, language):
    tokens = tokens_of("\n".join(lines), language=language)
    marks = Form(tokens, split_sentences(tokens, per_line=True)).leans_back
    return [line for line, mark in zip(lines, marks, strict=True) if mark]


@pytest.mark.parametrize("language", CASES)
def test_connectives_and_pronouns_lean_back(language):
    dependent, free = (lines.split("|") for lines in CASES[language])
    assert leaning(free + dependent, language) == dependent


def test_this_means_the_subject_at_the_start_of_a_text():
    assert leaning(["Tides", "This library predicts tides.", "This saves time."], "en") == ["This saves time."]


def test_each_document_is_read_in_its_own_language():
    tokens = tokenize(pa.array(["Men sail.", "Men vi seglar.", "Men."]), ["en", "sv", "hu"])
    assert Form(tokens, split_sentences(tokens)).leans_back.tolist() == [False, True, False]
