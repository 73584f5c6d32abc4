"""The set phrases of publishers, archives and databases.

A notice is known by a formula, never by a subject word: a paper about copyright keeps its sentences.
"""

import re

_YEAR = r"(?:19|20)\d\d"
_SIGN = r"(?:©|ⓒ|Ⓒ|\([Cc]\)|c ?○)"
_WORK = r"(?:article|work|paper|document|manuscript|preprint|chapter|content|material|thesis|file|publication|version)"

# These are for RE2, and a passage is a notice if it has one of them.
_COPYRIGHT = (
    rf"^[(\[]?(?:©|ⓒ|Ⓒ|{_SIGN} ?(?:{_YEAR}[ ,.]+[A-Z]|The Author)"
    rf"|(?:\w+ )?(?:Copyright|COPYRIGHT) ?(?::|{_SIGN}|,? ?{_YEAR}(?:[ ,.-]+[A-Z0-9b]|\W*$)|by [A-Z]|[Tt]he Author))"
)
_RESERVED = (
    r"[Aa]ll [Rr]ights [Rr]eserved\W*$|[Tt]ous droits réservés|Alle Rechte vorbehalten|[Tt]odos l?os d(?:erech"
    r"|ireit)os "
    r"reservados|[Tt]utti i diritti riservati|Alle rechten voorbehouden|[Вв]се права защищены|版权所有|無断転載"
)
_LICENCE = (
    rf"^(?:Open [Aa]ccess )?(?:This|The) {_WORK} (?:is|has been|was) (?:an [Oo]pen.[Aa]ccess|protected by copyright"
    r"|(?:licen[sc]ed|distributed|published|made available) under|a U\.? ?S)|^This is an [Oo]pen.[Aa]ccess"
    r"|permits (?:unrestricted|any non.?commercial|use,) |^Permission to make digital"
    r"|^Personal use (?:of this material )?is"
    r"|^To view a copy of this licen|^The images or other third party material|^(?:Licensee|Published by) [A-Z]"
    r"|^Publi(?:é par|cado por) [A-Z]|^The copyright holder for this|^For (?:[Pp]ermissions|commercial re-use)"
    r"|^Cet article est (?:publié|diffusé|distribué).* (?:licence|Open Access)|^Dieses Werk (?:ist|steht) unter"
    r"|^Est[ea] (?:es un artículo|é um artigo|obra está).* licen[cç]|^Publisher.{1,3}s [Nn]ote"
    r"|remains neutral with regard to jurisdictional|Psyc(?:INFO|Info) Database Record|(?:ABSTRACT|[Aa]bstract) "
    r"(?:TRUNCATED|truncated|FROM (?:AUTHOR|PUBLISHER))|^The online version (?:of this article|contains)"
    r"|^(?:\W{0,3}|\d )(?:Corresponding [Aa]uthors?|Correspondence(?::| to| should)|Equal contribution"
    r"|E-?mail(?: address)?:)"
    rf"|^(?:Manuscript r|R)eceived:? (?:\d\d? \w+|\w+\.? \d\d?,?) {_YEAR}|^Full list of author information"
    r"|^The authors? (?:is|are) with the|^(?:DOI|doi|ISSN|ISBN|arXiv):? ?\d\S+\s*$"
)
COVER = (
    r"^(?:To cite this|How to cite|Cite this (?:article|paper) as|(?:Recommended|Suggested) [Cc]itation|Pour citer ce"
    r"|Citation for (?:the )?published|Please cite (?:this|the published)|HAL Id|Terms (?:of"
    r"|and [Cc]onditions of) [Uu]se"
    r"|General rights|Take.?down policy|Nutzungsbedingungen|Follow this and additional works|See discussions, stats"
    r"|Downloaded (?:from|by|on)|This is (?:a repository copy|(?:an|the) (?:author|[Aa]ccepted|peer.reviewed"
    r"|pre-?print))"
    rf"|This (?:{_WORK}|\w+) (?:was )?(?:downloaded (?:by|from)|is brought to you)|Your use of (?:the"
    rf"|this) \w+ archive)"
    r"|is a multi.disciplinary open access archive|archive ouverte pluridisciplinaire|is a not-for-profit service"
    r"|(?:may|can) (?:download|print|be (?:used|downloaded)).*(?:private study|personal use)"
)
NOTICE = "|".join((_COPYRIGHT, _RESERVED, _LICENCE, COVER))

_LABEL_WORD = (
    "abstract|summary|background|context|introduction|importance|rationale|purposes?|objectives?|aims?|goals?|study"
    "|design|settings?|participants|patients|subjects|interventions?|exposures?|main|primary|outcomes?|measures?"
    "|measurements|materials?|methods?|methodology|approach|results?|findings|discussion|conclusions?|interpretation"
    "|significance|relevance|implications|limitations|originality|value|funding|clinical|trial|registration|practical"
    "|research|key|data|sources|search|selection|criteria|collection|analysis|authors'?|motivation|availability|case"
    "|presentation|unlabelled|level of evidence|hypothesis|résumé|contexte|objectifs?|but|méthodes?|matériels?"
    "|résultats?|zusammenfassung|hintergrund|einleitung|ziele?|fragestellung|method(?:en?|ik)|ergebnis(?:se)?"
    "|schlussfolgerung(?:en)?|fazit|resumen|resumo|antecedentes|introduc(?:ción|ão)|introdução|objetivos?|métodos?"
    "|resultados?|conclusi(?:ón|ones|oni)|conclus(?:ão|ões)|riassunto|obiettiv[oi]|metodi|risultati|аннотация|цель"
    "|исследования|материалы?|методы|результаты|выводы|заключение|摘要|目的|方法|结果|结论|結果|結論|背景"
    "|목적|방법|결과|결론"
)
_AND = "(?:,? (?:and|et|und|y|e|и|&) |, | ?/ ?| )"
LABEL = rf"^(?i:(?:{_LABEL_WORD})(?:{_AND}(?:{_LABEL_WORD}))*)[ \x{{A0}}\x{{202F}}]?[:：]\s*$"
_HEADS = "Abstract|Summary|Background|Introduction|Purpose|Objectives?|Aims?|Methods?|Results|Conclusions?|Résumé"
# Where a database has lost the colon. The first group is the label.
BARE_LABEL = (
    rf"^(?:((?:{_HEADS.upper()})[ .—–-]+)[A-Z](?:[a-z]| [a-z])|({_HEADS})(?:[A-Z][a-z]|A [a-z])"
    rf"|((?:{_HEADS})(?: ?[—–] ?| ))(?:The|This|These|We|Our|In|To|An?|Of|There) [a-z0-9]|((?:{_HEADS})\. )$)"
)
# Without its label, a caption or a list of keywords would pass for a sentence.
TELLING_LABEL = r"^.{0,16}\d\W*$|^(?i:key.?words?|index terms|mots.cl[ée]f?s|schlüsselwörter|pala[bv]ras.c[lh]ave)\W*$"

_LEGAL_WORD = re.compile(
    r"(?i)\b(copyright|rights|licen[sc]|permi[st]|publish|publication|reproduc|re-?use|distribut"
    r"|creative commons|cit(?:ed|e|at)"
    r"|download|deposit|dépôt|repositor|archiv|terms|version|on behalf|public domain|documents? may|print|https?:"
    r"|copy|copies|authors?\b|contact|infring|breach|commercial|reserved|abstract|users|droits|submitted)"
)
_WORD = re.compile(r"[^\W\d_]+")
# Inside the names of people, firms and places.
_PARTICLES = frozenset(
    """a à al am an and as at bin by d da das de degli dei del della dell den der des di do dos du e el en et for für
    im in l la le les of on part s sur ten ter the trading und van von y zu zur cedex rue avenue place route""".split()  # noqa: SIM905
)
_HOLDER = re.compile(
    r".{0,150}?(?:\b(?:Ltd|Inc|LLC|GmbH|B\.V|S\.A|SAS|AG|Limited|Press|Society|Group|Authors?(?:\(s\))?|et al)\.?,? ?)+"
    r"(?=[A-Z0-9])"
)
_CAPITALIZED_RUN = re.compile(r"(?:[^a-z\s]\S*\s+){1,20}(?=[A-Z]\S*\s+[a-z])")


def plain_words(passage: str) -> int:
    """The words that no name or address would have: those without a capital, which in some scripts is all."""
    words = (word for word in _WORD.findall(passage) if not word[0].isupper() and word not in _PARTICLES)
    return sum(1 if word.islower() else 1 + len(word) // 4 for word in words)


def legal_words(passage: str) -> int:
    return len({word.lower() for word in _LEGAL_WORD.findall(passage)})


def copyright_prefix(passage: str) -> str:
    """Some databases put "© 2020 Harrow Ltd" before the first sentence, with no full stop between."""
    if plain_words(passage) < 4 or legal_words(passage) > 1 + ("Author" in passage) + ("Copyright" in passage):
        return passage
    found = _HOLDER.match(passage) or _CAPITALIZED_RUN.match(passage)
    return found[0] if found and plain_words(found[0]) < 2 else passage
