"""Sentences that lean on an earlier one, and so cannot open a summary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.sentences.splitting import Sentences
from keymatch.algorithms.text.segmenting import SEGMENTED


class _Openers(NamedTuple):
    """Regular expressions for how a sentence begins."""

    connectives: str
    pronouns: str
    # Beginnings that only look like those: an "it" that stands for nothing, and a text that speaks of itself.
    harmless: str


_OPENERS = {
    "en": _Openers(
        "but|and|or|nor|yet|so|however|nevertheless|nonetheless|still,|instead,|rather,|otherwise|conversely|also|"
        "moreover|furthermore|further,|additionally|besides,|plus,|similarly|likewise|therefore|thus|hence|then|"
        "consequently|accordingly|meanwhile|indeed|again|finally|lastly|next,|second(ly)?,|third(ly)?,|even so|"
        "(in|by) (addition|contrast|comparison|turn|particular|fact|other words),|as (a result|such),|"
        "on the (other hand|contrary)|for (example|instance|this reason|that reason)|to (this|that) end|"
        r"(despite|because of|after|to do|to (address|test|solve|overcome)) (this|that|these)|([^ ,]+ ){0,4}[^ ,]+, "
        "(however|therefore|though|too),",
        "he|she|it|they|his|her|its|their|this|that|these|those|such|the (former|latter)|another|"
        "(both|each|all|some|most|many|one|none|neither) of (them|these|those)",
        "so far|those who|this (morning|afternoon|evening|week|weekend|month|year|spring|summer|autumn|winter)|"
        "this ([^ ]+ ){0,3}(paper|article|study|trial|work|report|review|thesis|chapter|book|essay|note|document|"
        "guide|manual|page|post|letter|message|e-?mail|agreement|act|bill|licen[cs]e)|"
        "it( is|['’]s| was| has( long)? been| (can|may|might|would|will|should) be| remains)( [^ ]+ly| not| now| well)?"
        " (known|shown|estimated|thought|believed|said|clear|unclear|possible|impossible|important|essential|necessary|"
        "likely|hard|difficult|easy|time|true|best|worth)|it (seems|appears|turns out|turned out) that",
    ),
    "de": _Openers(
        "aber|doch|und|oder|denn|sondern|jedoch|dennoch|trotzdem|allerdings|hingegen|dagegen|stattdessen|außerdem|"
        "ausserdem|zudem|ferner|weiterhin|des weiteren|darüber hinaus|auch|ebenso|ebenfalls|deshalb|deswegen|daher|"
        "darum|also|somit|folglich|so|dann|danach|daraufhin|andererseits|zum (beispiel|anderen)|beispielsweise",
        "er|sie|es|ihn|ihm|ihr(e[mnrs]?)?|sein(e[mnrs]?)?|dies(e[mnrs]?)?|jene[mnrs]?|solche[mnrs]?|deren|dessen|"
        "letztere[mnrs]?|dort|(da|hier)(bei|mit|für|von|zu|durch)|dar(an|auf|aus|in|unter)|"
        "das (ist|sind|war|hat|wird|wäre|kann|gilt|heißt|bedeutet|zeigt|liegt)",
        "es (gibt|gab)|auch wenn|diese[rs]? (beitrag|artikel|aufsatz|studie|arbeit|bericht|buch|woche|jahr)",
    ),
    "fr": _Openers(
        "mais|et|ou|or|car|donc|cependant|toutefois|pourtant|néanmoins|ainsi|aussi|puis|ensuite|enfin|alors|"
        "en (effet|outre|revanche|conséquence)|par (ailleurs|contre|conséquent|exemple)|de (plus|même),|"
        "d['’]autre part|d['’]ailleurs|en l['’]occurrence|pour (cela|autant|ce faire)",
        "ils?|elles?|lui|eux|son|sa|ses|leurs?|ce|cet|cette|ces|cela|ceci|ça|c['’](est|était)|"
        "(celui|celle|ceux|celles)-(ci|là)|(une? tel(le)?|de tel(le)?s)",
        "il (y a|faut|existe|semble que|est ([^ ]+ )?(possible|nécessaire|important|difficile|temps))|alors qu[^ ]*|"
        "(ce|cet|cette) (article|papier|travail|étude|rapport|document|livre|thèse|matin|soir|semaine|week-end|année|"
        "lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche)|ces derni[^ ]+ (jours|semaines|mois|années)",
    ),
    "es": _Openers(
        "pero|y|o|sino|sin embargo|no obstante|además|asimismo|también|tampoco|entonces|luego,|así|"
        "por (eso|ello|(lo )?tanto|ejemplo|otr[oa] (lado|parte)|su parte)|en cambio|de hecho",
        "él|ellas?|ellos?|sus?|[eé]st?([eoa]|[oa]s)|aquel(l[oa]s?)?|dich[oa]s?",
        "est[ea] (artículo|estudio|trabajo|informe|documento|libro|tesis|mañana|tarde|noche|semana|año|lunes|martes|"
        "miércoles|jueves|viernes|sábado|domingo)",
    ),
    "it": _Openers(
        "ma|e|ed|o|oppure|però|tuttavia|eppure|invece|inoltre|anche|quindi|dunque|perciò|pertanto|infatti|poi|così|"
        "infine|(ad|per) esempio|per questo",
        "lui|lei|loro|egli|ess[oaie]|ciò|quest[oaie]|quest['’]ultim[oaie]|tal[ei]|(il|la|i|le) (su[oae]|suoi|loro)",
        "e['’]|anche se|quest[oa] (articolo|studio|lavoro|rapporto|documento|libro|tesi|mattina|sera|settimana)",
    ),
    "pt": _Openers(
        "mas|e|ou|porém|contudo|todavia|no entanto|entretanto|além disso|também|portanto|assim|então|"
        "por (isso|exemplo|outro lado)",
        "el[ea]s?|is[st]o|es[st][ea]s?|aquel[ea]s?|([oa]s? )?(seus?|suas?)",
        "est[ea] (artigo|estudo|trabalho|relatório|documento|livro|tese|manhã|tarde|noite|semana|ano|"
        "segunda|terça|quarta|quinta|sexta|sábado|domingo)",
    ),
    "nl": _Openers(
        "maar|en|of|want|dus|toch|echter|bovendien|daarnaast|ook|daarom|vervolgens|verder|zo|bijvoorbeeld",
        "hij|zij|ze|hun|haar|dit|dat|deze|die|zulke|(daar|hier)(bij|mee|door|voor|van|na|op)",
        "(dit|deze) (artikel|onderzoek|studie|rapport|document|boek|week|maand|jaar)",
    ),
    "sv": _Openers(
        "men|och|eller|dock|ändå|däremot|dessutom|därför|alltså|även|till exempel",
        "han|hon|hans|hennes|deras|detta|denna|dessa",
        "även om|denna (artikel|studie|rapport|uppsats)",
    ),
    "fi": _Openers(
        "mutta|ja|tai|sillä|kuitenkin|silti|lisäksi|myös|siksi|toisaalta|sen sijaan|esimerkiksi",
        "hän|hänen|he|heidän|se|sen|ne|niiden|tämä|tämän|nämä|näiden",
        "tämä (artikkeli|tutkimus|raportti|työ)",
    ),
    "pl": _Openers(
        "ale|a|i|lub|lecz|jednak(że)?|natomiast|ponadto|poza tym|dlatego|zatem|więc|również|także|z kolei|na przykład",
        "on[aoie]?|jego|jej|ich|to|ten|ta|te|tak(i|a|ie)",
        "(ten|ta) (artykuł|raport|praca)",
    ),
    "ru": _Openers(
        "но|а|и|или|однако|зато|впрочем|ведь|также|тоже|поэтому|затем|кроме того|более того|тем не менее|"
        "таким образом|при этом|между тем|например|так,",
        "он[аои]?|его|е[её]|их|ему|ей|им|эт(о|от|а|и|у|ого|ой|ому|их|им)|так(ой|ая|ое|ие)|по (его|е[её]|их)",
        "эт(а|от) (статья|работа|доклад|документ)",
    ),
    "tr": _Openers(
        "ama|fakat|ancak|ve|veya|oysa|ayrıca|çünkü|dolayısıyla|böylece|örneğin|öte yandan",
        "o|onlar|onun|onların|bu|bunlar|bunun|bunu|buna|böyle",
        "bu (çalışma|makale|araştırma|tez|rapor|yıl|hafta|sabah)[^ ]*",
    ),
    "ja": _Openers(
        "しかし|だが|でも|ところが|ただし|また|そして|さらに|一方|なお|したがって|従って|よって|つまり|例えば|たとえば",
        "彼|これ|それ|この|その|ここ|そこ|こうした|そうした",
        "これまで|それぞれ|この(論文|研究|記事|文書)",
    ),
    "zh": _Openers(
        "但|可是|然而|不过|不過|而|并且|並且|此外|另外|因此|所以|于是|於是|然后|然後|同时|同時|例如",
        "他|她|它|其|这|這|那|此|该|該",
        "[这這]篇|但丁",
    ),
}
# Of a sentence's leading marks, a quotation mark does not excuse what follows: the speaker is unknown too.
_MARKS = r"""["'“”„‘«»‹›「『(\[*_ \x{a0}\x{202f}]*"""
_END_OF_WORD = r"""([\s,;:!?'’\x{a0}\x{202f}]|\.?$)"""
# "IT", "OR" and "ITS" are names.
_ACRONYM = rf"^{_MARKS}[A-Z]{{2,3}} [a-z]"
# At the start of a text, "This library" or "This is" means what the text is about.
_THIS = "this|dies(e[rs]?)?|ce|cet|cette|ceci|est[ea]|quest[oa]|dit|deze|denna|detta|tämä|этот?|эта|bu|この|这|這"


def leans_back(sentences: Sentences, languages: Sequence[str], is_finished: Array) -> Array:
    """Marks the sentences that begin with a connective such as "But", or with a pronoun such as "They"."""
    found, codes = np.zeros(len(sentences), np.bool_), np.array(languages, str)
    finished_before = offsets_of(is_finished & (sentences.words > 0))
    is_first = finished_before[:-1] == finished_before[sentences.offsets[sentences.documents]]
    for language in _OPENERS.keys() & set(languages):
        openers, end = _OPENERS[language], "" if language in SEGMENTED else _END_OF_WORD
        own = np.flatnonzero((codes == language)[sentences.documents])
        texts = sentences.texts if len(own) == len(sentences) else sentences.texts.take(own)
        marked = _begins(texts, f"{openers.connectives}|{openers.pronouns}", end)
        texts = texts.filter(marked)
        excused = _begins(texts, openers.harmless, end) | np.asarray(pc.match_substring_regex(texts, _ACRONYM))
        excused |= is_first[own[marked]] & _begins(texts, _THIS, end)
        found[own[marked][~excused]] = True
    return found


def _begins(texts: pa.Array, pattern: str, end: str) -> Array:
    # A wrapped line has its break in the place of a space.
    pattern = pattern.replace("[^ ", "[^\\s").replace(" ", r"\s+")
    return np.asarray(pc.match_substring_regex(texts, f"^{_MARKS}(?i:{pattern}){end}"))
