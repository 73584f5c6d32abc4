"""What the review shows of a pair: both texts, with what they share marked."""

from collections.abc import Sequence

from keymatch.algorithms.review.marking import phrases_of, texts_in
from keymatch.algorithms.review.passages import compare, shared_concepts
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import stems_of
from keymatch.reporting.subject import Row, Subject
from keymatch.schemas.tables.match import BETWEEN_WORDINGS

_DOCUMENTS_AT_ONCE = 100


def add_comparisons(subject: Subject, pairs: Sequence[Row], documents: Sequence[Row], abstracts: Sequence[Row]) -> None:
    """Gives each pair its "shown": concepts, fields and marked texts, as far as the records have them."""
    wanted = {pair["abstract_id"] for pair in pairs}
    abstracts = [record for record in abstracts if record["id"] in wanted]
    known, by_document = {record["id"] for record in abstracts}, dict[str, list[Row]]()
    for pair in pairs:
        pair["shown"] = {"concepts": pair.get("shared_concepts") or [], "fields": pair.get("shared_fields") or []}
        if pair["abstract_id"] in known:
            by_document.setdefault(pair["document_id"], []).append(pair)
    if not (documents := [record for record in documents if record["id"] in by_document]):
        return
    abstract_tokens = subject.tokens(abstracts)
    background = Frequencies.of(stems_of(abstract_tokens))
    abstract_texts = {record["id"]: text for record, text in zip(abstracts, texts_in(abstract_tokens), strict=True)}
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        records = documents[start : start + _DOCUMENTS_AT_ONCE]
        tokens = subject.tokens(records)
        sentences = split_sentences(tokens)
        work = [
            (pair["shown"], text, abstract_texts[pair["abstract_id"]])
            for record, text in zip(records, texts_in(tokens), strict=True)
            for pair in by_document[record["id"]]
        ]
        for shown, document, abstract in work:
            shown["concepts"] = shown["concepts"] or shared_concepts(document, abstract, background)
            shown["languages"] = tokens.languages[document.row], abstract_tokens.languages[abstract.row]
        wordings = (
            phrases_of(
                [[concept.split(BETWEEN_WORDINGS)[-side] for concept in shown["concepts"]] for shown, *_ in work],
                [shown["languages"][side] for shown, *_ in work],
            )
            for side in range(2)
        )
        for (shown, document, abstract), *concepts in zip(work, *wordings, strict=True):
            shown |= vars(compare(document, sentences, abstract, concepts, background))
