"""Greetings, thanks and farewells, which stand before and after the point of a message."""

import numpy as np
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.sentences.splitting import Sentences

_LONGEST = 12
_NAMES = r"(,? [^\s,]+){0,3}[,.!:]*$"
_COURTESIES = (
    rf"(hi|hello|hey|dear|good (morning|afternoon|evening)|hallo|liebe[r]?|guten tag|bonjour|hola|ciao|olá){_NAMES}",
    r"(many )?thanks( (a lot|so much|again|in advance))?( for |[,.!]|$)|thank you\b",
    r"(i )?hope (you|this|that|it|all)( \S+)? (helps|finds|well|doing|had)|sorry (for|about) the ",
    r"(please )?(let (me|us) know if you (have|need)|(feel free|do not hesitate|don't hesitate) to (ask|contact))",
    r"(good|great|interesting) question[.!]|(i )?look(ing)? forward to hearing|have a (good|nice|great) (day|week)",
    r"(best|kind|warm) (regards|wishes)|sent from my ",
    r"(vielen|herzlichen|besten) dank|danke\b|ich hoffe, (es geht|das hilft)|mit freundlichen grüßen|viele grüße",
    r"merci( beaucoup| d['’]avance)?( pour | de votre |[,.!])|j['’]espère que (vous allez|tu vas)|cordialement",
    r"(muchas )?gracias( por |[,.!])|espero que (estés|te sirva)|un saludo|saludos",
    r"grazie( mille)?( per |[,.!])|cordiali saluti|(muito )?obrigad[oa]|bedankt|met vriendelijke groet",
)


def is_courtesy(sentences: Sentences) -> Array:
    short, found = np.flatnonzero(sentences.words <= _LONGEST), np.zeros(len(sentences), np.bool_)
    found[short] = pc.match_substring_regex(sentences.texts.take(short), f"^(?i:{'|'.join(_COURTESIES)})")
    return found
