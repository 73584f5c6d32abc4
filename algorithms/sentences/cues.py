"""Words and headings that tell what a sentence is there for. A language without a list has no cues."""

import functools

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import KeyIndex, string_keys
from keymatch.algorithms.text.lexicon import analyse
from keymatch.algorithms.text.tokens import Vocabulary

CUES = {
    "authors": {
        "en": "we our",
        "de": "wir unser unsere",
        "fr": "nous notre nos",
        "es": "nosotros nuestro nuestra",
        "it": "noi nostro abbiamo",
        "pt": "nós nosso nossa",
        "nl": "wij we onze",
        "ru": "мы наш наши",
    },
    "personal": {
        "en": "i me my i'm i've i'd i'll he she his her him",
        "de": "ich mich mir mein meine er ihm ihn",
        "fr": "je j moi mon ma mes",
        "es": "yo mi mis él ella",
        "it": "io mio mia lui lei",
        "pt": "eu meu minha ele ela",
        "nl": "ik mij mijn hij",
        "ru": "я меня мой он она",
    },
    "speech": {
        "en": "said says told announced according spokesman spokeswoman spokesperson",
        "de": "sagte sagt teilte erklärte laut zufolge sprecher sprecherin",
        "fr": "dit déclaré annoncé affirmé ajouté précisé selon",
        "es": "dijo declaró anunció afirmó añadió según portavoz",
        "it": "detto dichiarato annunciato affermato aggiunto portavoce",
        "pt": "disse declarou anunciou afirmou acrescentou",
        "nl": "zei zegt aldus volgens meldt woordvoerder",
        "ru": "сказал заявил сообщил отметил добавил",
        "ja": "述べ 発表 話し 明らか",
        "zh": "说 表示 宣布 记者 报道",
    },
    "day": {
        "en": "monday tuesday wednesday thursday friday saturday sunday yesterday",
        "de": "montag dienstag mittwoch donnerstag freitag samstag sonntag gestern",
        "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche hier",
        "es": "lunes martes miércoles jueves viernes sábado domingo ayer",
        "it": "lunedì martedì mercoledì giovedì venerdì sabato domenica ieri",
        "pt": "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo ontem",
        "nl": "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag gisteren",
        "ru": "понедельник вторник четверг пятница суббота воскресенье вчера",
    },
    "reader": {
        "en": "you your you're you'll you've yourself",
        "de": "du dich dir dein euch",
        "fr": "vous votre vos tu",
        "es": "usted ustedes tú tus",
        "it": "tu tuo voi vostro",
        "pt": "você vocês teu",
        "nl": "je jij jouw u uw",
        "ru": "вы вас вам ваш ты",
    },
    "work": {
        "en": "paper study article trial aim purpose objective propose present investigate here novel",
        "de": "beitrag studie artikel aufsatz ziel untersuchen vorstellen",
        "fr": "article étude papier objectif but proposons présentons",
        "es": "artículo estudio objetivo proponemos presentamos",
        "it": "articolo studio obiettivo proponiamo presentiamo",
        "pt": "artigo estudo objetivo propomos apresentamos",
        "nl": "artikel studie onderzoek doel",
        "ru": "статья исследование цель предлагается",
    },
    "finding": {
        "en": "show shown demonstrate suggest indicate reveal conclude conclusion summary results findings found "
        "significantly overall together",
        "de": "zeigen ergebnis ergebnisse fazit insgesamt belegen",
        "fr": "montrons montrent résultats conclusion suggèrent indiquent",
        "es": "muestran resultados conclusión sugieren indican",
        "it": "mostrano risultati conclusione suggeriscono indicano",
        "pt": "mostram resultados conclusão sugerem indicam",
        "nl": "blijkt resultaten conclusie tonen",
        "ru": "показано результаты вывод заключение установлено",
    },
    "pointer": {
        "en": "figure fig table section appendix supplement equation see below above following chapter",
        "de": "abbildung abb tabelle abschnitt kapitel anhang siehe vgl folgende",
        "fr": "figure fig tableau table section annexe voir cf suivant chapitre",
        "es": "figura tabla sección anexo véase siguiente capítulo",
        "it": "figura tabella sezione appendice vedi seguente capitolo",
        "pt": "figura tabela seção secção anexo seguinte capítulo",
        "nl": "figuur tabel paragraaf bijlage zie hoofdstuk",
        "ru": "рис рисунок таблица раздел приложение см",
    },
    "page": {
        "en": "click copyright website site page link email subscribe contact please www com http https posted "
        "comments newsletter thanks",
        "de": "klicken impressum webseite newsletter bitte www http https danke",
        "fr": "cliquez site abonnez merci www http https",
        "es": "clic sitio suscríbete gracias www http https",
        "it": "clicca sito iscriviti www http https",
        "pt": "clique site obrigado www http https",
        "nl": "klik website nieuwsbrief bedankt www http https",
        "ru": "сайт подписывайтесь спасибо www http https",
    },
    "modal": {
        "en": "can may should must need might cannot",
        "de": "kann können muss müssen sollte sollten soll sollen darf dürfen braucht",
        "fr": "peut peuvent doit doivent devrait faut",
        "es": "puede pueden debe deben debería",
        "it": "può possono deve devono dovrebbe",
        "pt": "pode podem deve devem deveria",
        "nl": "kan kunnen moet moeten mag",
        "ru": "может можно должен нужно следует",
    },
    "reason": {
        "en": "because therefore thus hence cause important lead help",
        "de": "deshalb daher darum deswegen also somit wichtig richtig falsch",
        "fr": "donc ainsi parce important",
        "es": "porque así importante",
        "it": "perché quindi dunque importante",
        "pt": "porque portanto assim importante",
        "nl": "omdat daarom dus belangrijk",
        "ru": "потому поэтому важно",
    },
    "contrast": {
        "en": "but however although yet nevertheless despite",
        "de": "aber doch jedoch dennoch trotzdem obwohl allerdings",
        "fr": "mais cependant toutefois pourtant néanmoins",
        "es": "pero embargo aunque obstante",
        "it": "ma però tuttavia sebbene",
        "pt": "mas porém contudo embora",
        "nl": "maar echter toch hoewel",
        "ru": "но однако хотя несмотря",
    },
    "backward": {
        "en": "it this that these those they such then also and so there it's that's",
        "de": "es das dies diese dieser sie dann auch und so da denn dabei damit dafür davon dazu",
        "fr": "il ils elle elles ce c cela ceci ces cette puis aussi et",
        "es": "esto eso ello ellos estos entonces también y",
        "it": "questo ciò essi poi anche",
        "pt": "isso isto eles então também",
        "nl": "dit dat deze dan ook en",
        "ru": "это они тогда также и",
    },
    "statement": {
        "en": "is are",
        "de": "ist sind",
        "fr": "est sont",
        "es": "está están son",
        "it": "è sono",
        "pt": "é são",
        "nl": "is zijn",
        "ru": "является",
    },
    "comparison": {
        "en": "more most less better best often many",
        "de": "mehr besser weniger viele oft",
        "fr": "plus moins mieux meilleur souvent",
        "es": "más menos mejor muchos",
        "it": "più meno meglio molti spesso",
        "pt": "mais menos melhor muitos",
        "nl": "meer minder beter veel vaak",
        "ru": "более менее лучше многие часто",
    },
    "example": {
        "en": "example instance",
        "de": "beispiel beispielsweise etwa",
        "fr": "exemple",
        "es": "ejemplo",
        "it": "esempio",
        "pt": "exemplo",
        "nl": "voorbeeld bijvoorbeeld",
        "ru": "например",
    },
    "past": {
        "en": "was were had did",
        "de": "war waren hatte hatten wurde wurden",
        "fr": "était étaient avait été fut",
        "es": "fue fueron había",
        "it": "era erano fu aveva",
        "pt": "foi foram era havia",
        "nl": "was waren had werd",
        "ru": "был была были",
    },
}

# How the heading of each part of a paper begins.
SECTIONS = {
    "opening": "abstract|summary|introduc|background|einleitung|einführung|résumé|resumen|はじめに|引言|摘要",
    "methods": r"((materials?|patients|subjects|research design) (and|&) )?m[eé]th?od|experimental|related work"
    "|état de l|方法",
    "results": "r[eé]sult|ergebnis|evaluation|évaluation|結果|结果",
    "discussion": "dis[ck]us|考察|讨论",
    "conclusion": "conclu|fazit|schluss|zusammenfassung|おわりに|まとめ|結論|结论",
    "back": r"(references?|références?|referencias|bibliogra\pL+|literatur(verzeichnis)?|literature cited|works cited"
    r"|acknowledge?ments?|remerciements?|danksagung|agradecimientos|einzelnachweise|funding|competing interests?"
    r"|conflicts? of interests?|authors?.{0,2} contributions?|参考文献|謝辞|致谢)\PL*$",
}


@functools.cache
def _cue_table(language: str) -> tuple[KeyIndex, Array]:
    """The stems of a language's cues, and a row of marks for each; the last row is for all other words."""
    pairs = [(word, cue) for cue, lists in enumerate(CUES.values()) for word in lists.get(language, "").split()]
    stems, _ = analyse(pa.array([word for word, _ in pairs], pa.string()), language)
    index = KeyIndex()
    rows, _ = index.add(string_keys(stems))
    marks = np.zeros((index.size + 1, len(CUES)), np.float32)
    marks[rows, [cue for _, cue in pairs]] = 1
    return index, marks


def cue_marks(vocabulary: Vocabulary) -> Array:
    """Distinct words × kinds of cue."""
    found = np.zeros((len(vocabulary.kinds), len(CUES)), np.float32)
    for number, language in enumerate(vocabulary.languages.dictionary.to_pylist()):
        words = np.flatnonzero(vocabulary.languages.indices.to_numpy() == number)
        index, marks = _cue_table(language)
        found[words] = marks[index.find(vocabulary.stem_keys[words])]
    return found
