"""A real multilingual encoder, on texts written for this test."""

import pytest

import keymatch
from keymatch.schemas.errors import UsageError

pytestmark = pytest.mark.languages
MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Each English text, and its summary in German with next to no word that is spelt alike.
TEXTS = {
    "bees": (
        "Bees collect honey from flowers in the meadow. When the meadow is mown early, the flowers vanish, the bees "
        "starve, and the queen lays fewer eggs. Farmers who mow late keep more bees and harvest more honey.",
        "Wenn die Wiese früh gemäht wird, fehlen den Bienen die Blumen, die Königin legt weniger Eier, und die Bauern "
        "ernten weniger Honig.",
    ),
    "bells": (
        "Church bells crack when a heavy hammer strikes them for centuries. We listened to the sound of old bells in "
        "village churches and found cracks in every tower where the bells ring each hour.",
        "Wir haben den Klang alter Glocken in den Kirchen der Dörfer untersucht und in jedem Turm Risse gefunden, wo "
        "sie jede Stunde läuten.",
    ),
    "sleep": (
        "Children who sleep too little are tired at school. When lessons begin later in the morning, pupils sleep "
        "longer, teachers see fewer tired children, and parents report less quarrelling at night.",
        "Beginnt der Unterricht später, schlafen die Schüler länger, Lehrer sehen weniger müde Kinder, und Eltern "
        "berichten von weniger Streit.",
    ),
    "ships": (
        "Ships wait for days outside the harbour because the river is too shallow. Sailors and fishermen ask the city "
        "to deepen the river so that large ships reach the harbour at low tide.",
        "Seeleute und Fischer bitten die Stadt, den Fluss zu vertiefen, damit große Schiffe den Hafen auch bei Ebbe "
        "erreichen.",
    ),
    "teeth": (
        "Sugar harms the teeth of dogs and horses. Animals that were fed sweet apples and bread had more pain in their "
        "teeth, and the doctor had to pull teeth from old horses more often.",
        "Zucker schadet den Zähnen von Hunden und Pferden: Tiere, die süße Äpfel und Brot fressen, haben mehr "
        "Schmerzen und müssen zum Arzt.",
    ),
    "snow": (
        "Snow melts earlier in the mountains, so forests dry out in summer. Dry trees burn easily, and fires now "
        "destroy forests high in the mountains where snow and rain once protected the trees.",
        "Weil der Schnee in den Bergen früher schmilzt und Regen fehlt, trocknen die Wälder aus, und Feuer zerstört "
        "die Bäume.",
    ),
}
DOCUMENTS, ABSTRACTS = ({name: texts[side] for name, texts in TEXTS.items()} for side in range(2))


def test_the_encoder_links_what_spelling_cannot_and_shows_both_wordings():
    rows = keymatch.match(DOCUMENTS, ABSTRACTS, model=MODEL).to_pylist()
    assert [(row["document_id"], row["abstract_id"]) for row in rows] == [(name, name) for name in TEXTS]
    assert len(keymatch.match(DOCUMENTS, ABSTRACTS)) < len(rows)
    assert "flowers = Blumen" in rows[0]["shared_concepts"]


def test_the_pipeline_gives_the_same_links(tmp_path):
    small, piped = (
        keymatch.match(DOCUMENTS, ABSTRACTS, model=MODEL, **own) for own in ({}, {"output": tmp_path / "out"})
    )
    assert small.select(range(5)).equals(piped.select(range(5)))


def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(UsageError, match=f"model {tmp_path} cannot be loaded"):
        keymatch.match(DOCUMENTS, ABSTRACTS, model=str(tmp_path))
