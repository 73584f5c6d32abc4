"""The review queue of `match`, `audit` and `ingest`."""

import dataclasses
import shlex
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.review.marking import phrases_of, texts_in
from keymatch.algorithms.review.passages import compare, shared_concepts
from keymatch.algorithms.review.queue import histogram, most_doubtful, near_misses, with_rivals, without
from keymatch.algorithms.sentences.splitting import split_sentences
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import stems_of
from keymatch.reporting.subject import Row, Subject, listing, titles_of
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.options import flag
from keymatch.schemas.settings.reading import ReadSettings
from keymatch.schemas.settings.report import PAIRS_SHOWN
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.storage import files

_DOCUMENTS_AT_ONCE = 100
_SHOWN = (*PAIRS.names, "confidence", "score", "kind", "verdict", "reason", "side", "rival_id", "other", "linked")


def review(subject: Subject) -> Row:
    is_audit = subject.manifest["job"] == "audit"
    matches, unmatched = subject.table("matches"), subject.table("unmatched")
    links, misses = subject.table("audit") if is_audit else matches, near_misses(unmatched)
    if is_audit:
        links = links.filter(pc.field("verdict") != "unchecked")
        misses = without(misses, links)
    many_abstracts = bool(subject.manifest["settings"].get("many_abstracts")) or len(
        pc.unique(matches["document_id"])
    ) < len(matches)
    noun = "claimed pairs" if is_audit else "links"

    chosen = links, misses
    if only := subject.settings.only:
        chosen = links.filter(_touching(only, only)), misses.filter(_touching(only, only))
        subject.check_only((end for part in chosen for name in PAIRS.names for end in part[name].to_pylist()), "pair")
    queue = most_doubtful(*chosen, subject.settings.limit or PAIRS_SHOWN)
    nearby = _touching(*([row[name] for row in queue] for name in PAIRS.names))
    edges = subject.table("edges", [*PAIRS.names, "score", "confidence"], nearby)
    items = with_rivals(queue, edges, matches.filter(nearby))
    _add_texts(subject, [pair for item in items for pair in item])

    whole = f"{len(links):,} {noun} and {len(misses):,} near miss{'es' * (len(misses) != 1)}"
    part = "all" if len(queue) == len(links) + len(misses) else f"the {len(queue):,} most doubtful of"
    return {
        "view": "review",
        "selection": f"The queue holds {f'{len(queue):,} chosen by id from' if only else part} {whole}.",
        "figures": _figures(subject, matches, unmatched),
        "histogram": [[noun, histogram(links["confidence"])], ["near misses", histogram(misses["confidence"])]],
        "items": [
            [{name: pair[name] for name in (*_SHOWN, "shown") if name in pair} for pair in item] for item in items
        ],
        "given": _given(subject),
        "many_abstracts": many_abstracts,
        "command": _command(subject, many_abstracts),
        "listings": listing("Unmatched", "unmatched", unmatched.select(["side", "id", "reason", "best_candidate_id"])),
    }


def _touching(documents: Sequence[str], abstracts: Sequence[str]) -> pc.Expression:
    is_document = pc.field("document_id").isin(pa.array(documents, pa.string()))
    return is_document | pc.field("abstract_id").isin(pa.array(abstracts, pa.string()))


def _figures(subject: Subject, matches: pa.Table, unmatched: pa.Table) -> list[tuple[str, int]]:
    counts = subject.manifest["counts"]
    figures = [(name, counts[name]) for name in ("documents", "abstracts") if name in counts]
    if subject.manifest["job"] == "audit":
        return [
            *figures,
            *((verdict, counts.get(verdict, 0)) for verdict in ("confirmed", "doubtful", "wrong", "unchecked")),
        ]
    wrong = round((1 - matches["confidence"].to_numpy()).sum(dtype=float))
    left = [(f"unmatched {side}s", len(unmatched.filter(pc.field("side") == side))) for side in SIDES]
    return [*figures, ("links", len(matches)), ("expected to be wrong", wrong), *left]


def _given(subject: Subject) -> dict[str, list[list[str]]]:
    """The decisions that the run had, as a column of documents and one of abstracts."""
    given = {name: subject.table("decisions", where=pc.field("decision") == name) for name in ("pinned", "forbidden")}
    return {name: [table[column].to_pylist() for column in PAIRS.names] for name, table in given.items()}


def _command(subject: Subject, many_abstracts: bool) -> str | None:
    """The run's command, less its decisions. An audit's review goes into a matching of its own."""
    job, inputs = subject.manifest["job"], [subject.location(f"{side}s") for side in SIDES]
    output = files.absolute(subject.output)
    if store := subject.location("store"):  # It keeps its settings.
        return shlex.join(["keymatch", "ingest", files.absolute(store), "-o", output])
    if None in inputs:
        return None
    words = ["keymatch", "match", *(files.absolute(str(location)) for location in inputs), "-o"]
    words += [output, "--overwrite"] if job == "match" else [f"{output}-matched"]
    settings = subject.manifest["settings"] | {"many_abstracts": many_abstracts}
    for group in (KeepSettings, LinkSettings, SearchSettings, ReadSettings, PaperSettings):
        for field in dataclasses.fields(group):
            value = settings.get(field.name)
            if value is None or value == field.default or field.name in ("pinned", "forbidden"):
                continue
            if isinstance(value, bool):
                words.append(flag(field.name if value else f"no_{field.name}"))
            else:
                words += [
                    f"{flag(field.name)}={one}" for one in (value if isinstance(value, list | tuple) else [value])
                ]
    return shlex.join(words)


def _add_texts(subject: Subject, pairs: Sequence[Row]) -> None:
    """Gives each pair its "shown": concepts, titles and marked texts, as far as they can be had."""
    documents, abstracts = (
        {record["id"]: record for record in subject.records(side, (pair[f"{side}_id"] for pair in pairs))}
        for side in SIDES
    )
    by_document: dict[str, list[Row]] = {}
    for pair in pairs:
        pair["shown"] = {"concepts": pair.get("shared_concepts") or []}
        if pair["document_id"] in documents and pair["abstract_id"] in abstracts:
            by_document.setdefault(pair["document_id"], []).append(pair)
    if by_document:
        _compare_all(subject, by_document, documents, abstracts)


def _compare_all(
    subject: Subject, by_document: Mapping[str, list[Row]], documents: Mapping[str, Row], abstracts: Mapping[str, Row]
) -> None:
    abstract_tokens = subject.tokens(list(abstracts.values()))
    background = Frequencies.of(stems_of(abstract_tokens))
    abstract_texts = dict(zip(abstracts, texts_in(abstract_tokens), strict=True))
    ids, titles = list(by_document), titles_of(list(documents.values()))
    for start in range(0, len(ids), _DOCUMENTS_AT_ONCE):
        records = [documents[name] for name in ids[start : start + _DOCUMENTS_AT_ONCE]]
        tokens = subject.tokens(records)
        sentences = split_sentences(tokens)
        work = [
            (pair["shown"], text, abstract_texts[pair["abstract_id"]])
            for record, text in zip(records, texts_in(tokens), strict=True)
            for pair in by_document[record["id"]]
        ]
        for shown, document, abstract in work:
            shown["concepts"] = shown["concepts"] or shared_concepts(document, abstract, background)
        phrases = phrases_of([shown["concepts"] for shown, *_ in work], [tokens.languages[x.row] for _, x, _ in work])
        for (shown, document, abstract), concepts in zip(work, phrases, strict=True):
            shown |= vars(compare(document, sentences, abstract, concepts, background))
            shown["languages"] = tokens.languages[document.row], abstract_tokens.languages[abstract.row]
        for record in records:
            for pair in by_document[record["id"]]:
                pair["shown"]["titles"] = titles[record["id"]], abstracts[pair["abstract_id"]]["title"] or ""
