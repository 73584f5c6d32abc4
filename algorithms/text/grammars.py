"""What the tagger knows of each European language: its function words, and how its word classes inflect."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """A paradigm is a list of pairs such as "er>erait": a lemma that ends in the first has a form with the second."""

    family: str
    determiners: str = ""
    prepositions: str
    conjunctions: str
    before_verbs: str = ""  # subject pronouns, clitics and the like
    before_adjectives: str = ""  # forms of "to be", and words of degree
    leading_adjectives: str = ""  # the lemmas of those that precede their noun, where most follow it
    verbs: str  # a paradigm
    adjectives: str = ""  # a paradigm
    third_person: str = ""  # from a noun's ending to that of an infinitive whose verb has the same form
    adverbs_from: str = ""  # from an adverb's ending to its adjective's
    # Regular expressions.
    infinitive: str  # of a lemma; also of the other forms that may follow a preposition
    participle: str
    adjective: str
    adverb: str
    unlisted_verb: str  # for words that the dictionary lacks


# fmt: off
GRAMMARS = {
    "ca": Grammar(
        family="Romance",
        determiners="el la l els les un una uns unes del dels al als pel pels aquest aquesta aquests aquestes seu seva",
        prepositions="a de d en amb per sobre entre sense", conjunctions="i o",
        before_verbs="jo ell ella es s hi ho hem han ha he vam van va", before_adjectives="és són era més molt tan",
        leading_adjectives="gran nou bo petit principal diferent important",
        verbs="r>rà re>rà", adjectives=">a", third_person="a>ar en>ar",
        infinitive="(r|re|nt)$", participle="(at|ats|ada|ades|it|its|ida|ides|ut|uts|uda|udes)$",
        adjective="(ic|ica|ics|iques|ble|bles|iu|iva|ius|ives)$", adverb="(a|l|r|ble|nt)ment$",
        unlisted_verb="(itzar|itzem|itzen|aven)$",
    ),
    "cs": Grammar(
        family="Slavic",
        prepositions="v ve na o z ze s k ke do od po pro při za u bez mezi", conjunctions="a i nebo",
        verbs="t>l ít>il ít>el ýt>yl át>al out>ul st>dl st>sl ci>hl", adjectives="ý>ého í>ího",
        adverbs_from="ě>ý ě>í e>ý o>ý y>ý",
        infinitive="[aeěiíuý]t$", participle="[nt](ý|á|é|ých|ým|ými|ou|ého|ému|ém)$|ící(ch|m|ho|mi)?$",
        adjective="(ý|ých|ým|ými|ého|ému|ního|ních?)$", adverb="(icky|álně|ivně)$",
        unlisted_verb="(ovat|ujeme|ují|uje|oval[aiyo]?|[áe]n[oy])$",
    ),
    "da": Grammar(
        family="Nordic",
        determiners="en et den denne dette disse vores deres sin sit sine",
        prepositions="af i til på med for fra om ved", conjunctions="og eller", before_verbs="jeg vi han hun man",
        verbs="e>ende", adjectives=">est >este", third_person="er>e",
        infinitive="e$", participle="(ede|te|ende)$", adjective="(ig|isk|bar|iv|som)[et]?$|elle$", adverb="vis$",
        unlisted_verb="(iserer|iseres|iseret)$",
    ),
    "de": Grammar(
        family="German",
        determiners="der die das den dem des ein eine einen einem einer eines im am vom zum zur diese dieser diesen "
        "dieses diesem seine seiner seinen ihre ihrer ihren",
        prepositions="von in mit für auf bei aus nach über durch an unter zwischen gegen", conjunctions="und oder",
        verbs="n>nd", infinitive="n$", participle="(te|nde|ene)[mnrs]?$", adjective="e[mnrs]?$", adverb="weise$",
        unlisted_verb="(ieren|iert)$",
    ),
    "es": Grammar(
        family="Romance",
        determiners="el la los las un una unos unas del al este esta estos estas su sus nuestro nuestra cada",
        prepositions="a de en con por para sobre entre sin desde", conjunctions="y e o u",
        before_verbs="yo él ella se nos le les he ha han hemos había", before_adjectives="es son era fue más muy tan",
        leading_adjectives="gran grande nuevo bueno buen pequeño alto mayor principal diferente importante fuerte",
        verbs="r>rá r>mos", adjectives="o>a", third_person="a>ar e>er e>ir",
        infinitive="([aeií]r|ndo)(se|l[aeo]s?)?$", participle="([aií]d|t|ch|s)[oa]s?$",
        adjective="(ic[oa]|ble|iv[oa]|os[oa])s?$", adverb="mente$",
        unlisted_verb="(ando|iendo|amos|emos|aron|ieron|ó|izar|izan)$",
    ),
    "fr": Grammar(
        family="Romance",
        determiners="le la l les un une du des au aux ce cet cette ces son sa ses leur leurs notre nos chaque",
        prepositions="à de d en dans par pour sur avec sans entre sous", conjunctions="et ou",
        before_verbs="je j tu il elle on nous vous ils elles qui ne n se s y a ont avons avait avaient",
        before_adjectives="est sont était étaient été être plus très moins aussi trop assez si",
        leading_adjectives="grand petit nouveau nouvel bon beau fort haut jeune ancien vieux gros long principal "
        "important meilleur mauvais véritable large",
        verbs="r>rait re>rait ir>ant oir>ant re>tes", adjectives=">e", adverbs_from="ment>", third_person="e>er",
        infinitive="(er|ir|re|ant)$", participle="(é|i|u|is|it|int|ert)e?s?$|ant(e|s|es)$",
        adjective="(ique|ble|if|ive|euse|el|elle|ienne)s?$|eux$",
        adverb="([ae]mm|(qu|l|iv|eus|ct|èr|air|ort|id|nt|ain|in|ièm|ûr)e?m|ém)ent$|^davantage$",
        unlisted_verb="(aient|èrent|eront|erons|erait|iser|isent|isons)$",
    ),
    "it": Grammar(
        family="Romance",
        determiners="il lo la l i gli le un uno una del dello dell della delle dei degli al allo all alla alle ai agli "
        "nel nello nell nella nelle nei negli dal dalla dai dalle sul sulla sui sulle questo questa questi queste",
        prepositions="a di d da in con su per tra fra", conjunctions="e ed o",
        before_verbs="io lui lei si ci ho ha hanno abbiamo viene vengono",
        before_adjectives="è sono era stato stata stati più molto",
        leading_adjectives="grande nuovo buono piccolo alto principale diverso importante forte",
        verbs="are>erà re>rà re>vano", adjectives="o>a", third_person="a>are e>ere e>ire",
        infinitive="(re|ndo|rsi)$", participle="([aiu]t|s|[tnlr]t)[oaie]$",
        adjective="(ic[oa]|iche|bil[ei]|iv[oaie]|os[oaie])$", adverb="mente$",
        unlisted_verb="(ando|endo|iamo|arono|izzare|izzano)$",
    ),
    "nl": Grammar(
        family="Dutch",
        determiners="de het een deze dit onze hun", prepositions="van in op met voor door bij uit over naar tussen",
        conjunctions="en of", before_verbs="ik hij we wij te men",
        verbs="n>nd en>t en>de en>te eren>eert ven>ft zen>st", adjectives=">st >ste", third_person="en>en",
        infinitive="[^eo]en$", participle="([td]e|nd)$", adjective="(isch|lijk|ig|loos)e?$|(ieve|bare|ale|ele)$",
        adverb="(gewijs|halve)$", unlisted_verb="(eren|eert|eerd)$",
    ),
    "no": Grammar(
        family="Nordic",
        determiners="en ei et den denne dette disse vår våre sin sitt sine",
        prepositions="av i til på med for fra om ved", conjunctions="og eller", before_verbs="jeg vi han hun man å",
        verbs="e>ende", adjectives=">est >este", third_person="er>e",
        infinitive="e$", participle="(ede|te|ende)$", adjective="(ig|isk|bar|iv|som)[et]?$|elle$", adverb="vis$",
        unlisted_verb="(iserer|iseres|isert)$",
    ),
    "pl": Grammar(
        family="Slavic",
        prepositions="w we na o z ze do od po dla przy za u bez przez między nad pod", conjunctions="i oraz lub a",
        verbs="ć>ł eć>ał ść>dł źć>zł c>gł", adjectives="y>ego i>iego", adverbs_from="o>y o>i ie>y",
        infinitive="([aeiyuą]ć|jść|eść)$", participle="(n|t|ąc)(y|a|e|ą|ych|ym|ymi|ej|ego|emu)$",
        adjective="(ych|ymi|ego|owej|owy|owe|czn[aeyą]|nej)$", adverb="(cznie|alnie|owo)$",
        unlisted_verb="(ować|ujemy|ują|uje|[ao]no|liśmy|ował[aoy]?)$",
    ),
    "pt": Grammar(
        family="Romance",
        determiners="o os as um uma do da dos das no na nos nas ao à aos às pelo pela pelos pelas este esta estes "
        "estas neste nesta deste desta seu sua seus suas num numa",
        prepositions="a de em com por para sobre entre sem", conjunctions="e ou",
        before_verbs="eu ele ela eles elas se não", before_adjectives="é são era foi foram ser está estão mais muito",
        leading_adjectives="grande novo bom pequeno alto maior principal diferente importante forte",
        verbs="r>rá r>mos", adjectives="o>a", third_person="a>ar e>er e>ir",
        infinitive="([aeioô]r|ndo)$", participle="([aií]d|t|s)[oa]s?$",
        adjective="(ic[oa]|iv[oa]|os[oa])s?$|(vel|veis)$", adverb="mente$",
        unlisted_verb="(ando|endo|amos|emos|aram|ou|izar|-(se|[mtl]e|n?[oa]s?|l[oa]s?|lhes?))$",
    ),
    "ru": Grammar(
        family="Slavic",
        prepositions="в во на о об с со к по из от до для при за у без между над под", conjunctions="и или",
        verbs="ть>л ться>лся сть>л сти>л ти>ла чь>г чь>к уть>ла еть>", adjectives="ый>ым ой>ым ий>им ой>им",
        adverbs_from="о>ый о>ий о>ой и>ий",
        infinitive="(ться|ти|тись|[аеиоуыя]ть)$",
        participle="(нн|т|м|щ|ш)(ый|ий|ая|ое|ее|ые|ие|ых|их|ым|им|ой|ей|ого|его|ому|ему|ую|ыми|ими)$",
        adjective="(ый|ых|ые|ыми|ого|ому|ая|ую|ое|ск(ий|ой|их|ие|им|ом)|ной)$", adverb="(чески|ально)$",
        unlisted_verb="(тся|ться|лся|лась|лись|овать|ует|уют|овал[аи]?)$|"
        "^(ра[сз]|по|пр[еио]|вы|и[сз]|[оус]|на|пере|до|за).{3,}[аеё]н[аоы]?$",
    ),
    "sv": Grammar(
        family="Nordic",
        determiners="en ett den denna detta dessa vår våra sin sitt sina",
        prepositions="av i till på med för från om vid", conjunctions="och eller", before_verbs="jag vi han hon man",
        verbs="a>ande", adjectives=">ast >aste", third_person="ar>a er>a", adverbs_from="t>",
        infinitive="a$", participle="(ade|da|ta|ande|na)$", adjective="(ig|isk|bar|iv|ell|sam)[at]?$", adverb="vis$",
        unlisted_verb="(iserar|iseras|iserat)$",
    ),
    "uk": Grammar(
        family="Slavic",
        prepositions="в у на про з із зі до від по для при за без між над під", conjunctions="і й та або",
        verbs="ти>в ти>ла тися>вся", adjectives="ий>ого ій>ього", adverbs_from="о>ий",
        infinitive="(ти|тися)$", participle="(н|т)(ий|а|е|і|их|им|ої|ого|ому|у|ими)$",
        adjective="(ий|их|ими|ого|ому|ої)$", adverb="(ично|ально)$",
        unlisted_verb="(ться|тися|вся|лася|лися|увати|ує|ують|[ае]но)$",
    ),
}
# fmt: on
