"""Short lists of words that have a special part in concepts, or none."""

# Function words that may stand inside a concept.
LINKS = {
    "ca": "de d del dels la l",
    "de": "der des für von",
    "en": "of",
    "es": "de del la las los",
    "fr": "de d des du la l",
    "it": "di d del dell della delle dei degli",
    "ja": "の",
    "nl": "van de het",
    "pt": "de da das do dos",
}
# These of them need another before them: "de la".
ARTICLES = {"ca": "la l", "es": "la las los", "fr": "la l", "nl": "de het"}
# In lower case, these point to a thing rather than name it.
VAGUE_MODIFIERS = """
    above-mentioned actual additional aforementioned appropriate called certain considerable corresponding desired
    different due earlier entire existing few following former given important interesting last latter main mentioned
    next numerous novel obtained particular possible present presented previous proposed recent related respective
    resulting similar so-called substantial suitable typical useful usual various well-known
"""
# The same in other languages, in any inflection.
VAGUE_STEMS = {
    "cs": "navržený různý uvedený daný jednotlivý",
    "de": "verschieden vorliegend vorgestellt unterschiedlich sogenannt genannt zahlreich wichtig",
    "es": "propuesto diferente diverso distinto presente obtenido siguiente importante",
    "fr": "proposé différent divers présenté obtenu suivant important nombreux utilisé",
    "it": "proposto diverso presente ottenuto seguente importante",
    "nl": "verschillende voorgestelde belangrijke",
    "pl": "proponowany zaproponowany różny niniejszy przedstawiony uzyskany zastosowany poszczególny",
    "pt": "proposto diferente diverso presente obtido seguinte importante",
    "ru": "предложенный различный данный полученный указанный подобный",
}
# Nouns that say nothing alone, in any inflection.
EMPTY_NOUNS = {
    "ca": "article estudi resultat any dia manera exemple",
    "cs": "článek práce studie výsledek výsledky rok roku způsob příklad",
    "da": "artikel undersøgelse resultat år dag måde eksempel",
    "de": "Artikel Beitrag Studie Ergebnis Ergebnisse Jahr Tag Woche Monat Teil Beispiel Fall Rahmen Prozent Millionen "
    "Ende Anfang Zeit Grund Art Seite",
    "en": "paper article study result approach method way thing number time year day week month hour minute case "
    "example part use order fact lot percent cent author section chapter figure table kind type addition aim purpose "
    "today yesterday bit couple total end conclusion respect regard spite basis variety million billion p n",
    "es": "artículo estudio resultado año día semana mes manera ejemplo vez veces tipo millones",
    "fr": "article étude résultat approche méthode an année jour semaine mois heure fois façon manière exemple cas "
    "nombre type cadre lieu millions fin début suite",
    "it": "articolo studio risultato anno giorno settimana mese modo esempio volta tipo milioni",
    "ja": "年 月 日 時 当時 現在 以下 以上 場合 部分 一部 今回 本稿 結果",
    "nl": "artikel onderzoek studie resultaat resultaten jaar dag week maand manier voorbeeld aantal",
    "no": "artikkel studie resultat år dag måte eksempel",
    "pl": "artykuł artykule praca pracy wynik wyniki rok roku lat sposób przykład celu",
    "pt": "artigo estudo resultado ano dia semana mês meses hora maneira exemplo vez vezes tipo milhões",
    "ru": "статья результат год лет день дня неделя месяц час время времени раз образ пример случай вопрос дело часть "
    "слово млн млрд тыс",
    "sv": "artikel studie resultat år dag sätt exempel",
    "uk": "стаття статті результат рік року день приклад",
    "zh": "年 月 日 时 当时 现时 目前 本文 部分 结果",
}
# Headings and the like, in the letter case that they have there.
FURNITURE = """
    Abstract Acknowledgements Background Conclusion Conclusions Discussion Einleitung Fig Figure Introducción
    Introduction Introduzione Methods References Results Résumé ABSTRACT INTRODUCTION http https www Mr Mrs Ms Dr Prof
    Table Tables Figs Figures Eq Eqs Ref Refs Chapter Section Appendix Objective Objectives Purpose Aim Aims Findings
    Keywords Advertisement
"""
# The voice of a paper's authors.
WE = {"de": "wir Wir", "en": "we We our Our", "fr": "nous Nous notre Notre nos Nos", "nl": "we We wij Wij"}
# These may bind two words into one term.
ANDS = {
    "ca": "i", "cs": "a", "da": "og", "de": "und", "en": "and", "es": "y e", "fi": "ja", "fr": "et", "hu": "és",
    "it": "e ed", "nl": "en", "no": "og", "pl": "i", "pt": "e", "ro": "și", "ru": "и", "sv": "och", "tr": "ve",
    "uk": "і й та",
}  # fmt: skip
# The number after one of these names a kind: "type 2 diabetes".
LABELS = "type typ tipo typu типа phase fase stage stade grade class classe level tier category"
# The number after one of these only counts: "week 12".
COUNTERS = """
    age arm chapter condition day equation example experiment figure group item lemma line model month page part
    question section session site step study table theorem version visit volume week year
"""
# These stand before a name, and are no part of it.
TITLES = """
    Bishop Captain Chairman Chancellor Coach Director Governor Judge King Mayor Minister Pope President Prince Princess
    Professor Queen Secretary Senator Sir Speaker Präsident Président Presidente Президент
"""
# In these languages a noun goes on with another only in the genitive, which has none of these endings.
NO_GENITIVE = {
    "cs": "(o|em|ám|ách|ech|ích|ami|ou|ost)$",
    "pl": "(o|ę|ą|em|om|ach|ami|ość|ie|[^i]e|cja|yka)$",
    "ru": "(о|е|у|ю|ом|ем|ам|ям|ах|ях|ами|ями|ой|ией|ость|ция)$",
    "uk": "(о|е|ом|ем|ам|ям|ах|ях|ами|ями|ою|ість|ція)$",
}
# After a noun, a word with one of these endings mostly opens a clause.
PARTICIPLES = {
    "ca": "(at|ada|ade|it|ida|ide)s?$",
    "es": "[ai]d[oa]s?$",
    "fr": "(é|[^qg]u|ant)e?s?$",
    "it": "[aiu]t[oaie]$",
    "pt": "[ai]d[oa]s?$",
}
