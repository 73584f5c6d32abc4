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
    },
    "personal": {
        "en": "i me my i'm i've i'd i'll he she his her him said says",
        "de": "ich mich mir mein meine er ihm ihn sagte sagt",
        "fr": "je j moi mon ma mes dit",
        "es": "yo mi mis él ella dijo",
    },
    "reader": {
        "en": "you your you're you'll you've yourself",
        "de": "du dich dir dein euch",
        "fr": "vous votre vos tu",
        "es": "usted ustedes tú tus",
    },
    "work": {
        "en": "paper study article trial aim purpose objective propose present investigate here novel",
        "de": "beitrag studie artikel aufsatz ziel untersuchen vorstellen",
        "fr": "article étude papier objectif but proposons présentons",
        "es": "artículo estudio objetivo proponemos presentamos",
    },
    "finding": {
        "en": "show shown demonstrate suggest indicate reveal conclude conclusion summary results findings found "
        "significantly overall together",
        "de": "zeigen ergebnis ergebnisse fazit insgesamt belegen",
        "fr": "montrons montrent résultats conclusion suggèrent indiquent",
        "es": "muestran resultados conclusión sugieren indican",
    },
    "pointer": {
        "en": "figure fig table section appendix supplement equation see below above following chapter",
        "de": "abbildung abb tabelle abschnitt kapitel anhang siehe vgl folgende",
        "fr": "figure fig tableau table section annexe voir cf suivant chapitre",
        "es": "figura tabla sección anexo véase siguiente capítulo",
    },
    "page": {
        "en": "click copyright website site page link email subscribe contact please www com http https posted "
        "comments newsletter thanks",
        "de": "klicken impressum webseite newsletter bitte www http https danke",
        "fr": "cliquez site abonnez merci www http https",
        "es": "clic sitio suscríbete gracias www http https",
    },
    "modal": {
        "en": "can may should must need might cannot",
        "de": "kann können muss müssen sollte sollten soll sollen darf dürfen braucht",
        "fr": "peut peuvent doit doivent devrait faut",
        "es": "puede pueden debe deben debería",
    },
    "reason": {
        "en": "because therefore thus hence cause important lead help",
        "de": "deshalb daher darum deswegen also somit wichtig richtig falsch",
        "fr": "donc ainsi parce important",
        "es": "porque así importante",
    },
    "contrast": {
        "en": "but however although yet nevertheless despite",
        "de": "aber doch jedoch dennoch trotzdem obwohl allerdings",
        "fr": "mais cependant toutefois pourtant néanmoins",
        "es": "pero embargo aunque obstante",
    },
    "backward": {
        "en": "it this that these those they such then also and so there it's that's",
        "de": "es das dies diese dieser sie dann auch und so da denn dabei damit dafür davon dazu",
        "fr": "il ils elle elles ce c cela ceci ces cette puis aussi et",
        "es": "esto eso ello ellos estos entonces también y",
    },
    "statement": {"en": "is are", "de": "ist sind", "fr": "est sont", "es": "está están son"},
    "comparison": {
        "en": "more most less better best often many",
        "de": "mehr besser weniger viele oft",
        "fr": "plus moins mieux meilleur souvent",
        "es": "más menos mejor muchos",
    },
    "example": {"en": "example instance", "de": "beispiel beispielsweise etwa", "fr": "exemple", "es": "ejemplo"},
    "past": {
        "en": "was were had did",
        "de": "war waren hatte hatten wurde wurden",
        "fr": "était étaient avait été fut",
        "es": "fue fueron había",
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
