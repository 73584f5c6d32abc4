"""What `concepts`, `summarize` and `subtopics` show: one entry per document or query."""

import itertools
from collections.abc import Iterable, Sequence
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.review.marking import phrases_of, texts_in
from keymatch.algorithms.text.wrapping import unwrapped
from keymatch.reporting.subject import Row, Subject, is_heading, shortened, titles_of
from keymatch.schemas.settings.report import TEXTS_SHOWN
from keymatch.schemas.settings.subtopics import search_results

_TEXT_BYTES = 60_000
_SENTENCES, _SENTENCE_LENGTH, _TERMS = 500, 3000, 12
_DOCUMENTS_PER_SUBTOPIC, _SNIPPET = 5, 240


def _choose(subject: Subject, ids: pa.ChunkedArray, noun: str, plural: str) -> tuple[list[str], str]:
    """The ids to show, and the sentence that says so."""
    ids, only = ids.unique(), subject.settings.only
    pool = ids.filter(pc.is_in(ids, pa.array(only))) if only else ids
    if only:
        subject.check_only(pool.to_pylist(), noun)
    chosen = pool.sort()[: subject.settings.limit or TEXTS_SHOWN].to_pylist()
    rule = "" if len(chosen) == len(ids) else ", chosen by id" if only else ", the first by id"
    return chosen, f"The page shows {len(chosen):,} of {len(ids):,} {noun if len(ids) == 1 else plural}{rule}."


def _rows_by(subject: Subject, table: str, key: str, ids: Sequence[str], order: str) -> dict[str, list[Row]]:
    rows = subject.table(table, where=pc.field(key).isin(pa.array(ids, pa.string())))
    ordered = rows.sort_by([(key, "ascending"), (order, "ascending")]).to_pylist()
    groups = {name: list(group) for name, group in itertools.groupby(ordered, itemgetter(key))}
    return {name: groups.get(name, []) for name in ids}


def concepts(subject: Subject) -> Row:
    owners = subject.table("concepts", ["document_id", "rank"], pc.field("rank") == 1)["document_id"]
    ids, selection = _choose(subject, owners, "document with concepts", "documents with concepts")
    items: dict[str, Row] = {
        name: {"id": name, "scores": [row["score"] for row in rows]}
        | {"concepts": unwrapped(pa.array([row["concept"] for row in rows])).to_pylist()}
        for name, rows in _rows_by(subject, "concepts", "document_id", ids, "rank").items()
    }
    records = subject.records("document", ids)
    titles = titles_of(records)
    for record in records:
        item, tokens = items[record["id"]], subject.tokens([record])
        (phrases,) = phrases_of([item["concepts"]], tokens.languages)
        item["text"], item["goes_on"] = texts_in(tokens)[0].opening(_TEXT_BYTES, phrases)
        item |= {"title": titles[record["id"]], "language": tokens.languages[0]}
    counts = subject.manifest["counts"]
    figures = [
        ("documents", counts["document_records"]),
        ("concepts", subject.manifest["tables"]["concepts"]),
        ("documents without a concept", counts["documents_without_concepts"]),
    ]
    return {"view": "concepts", "selection": selection, "figures": figures, "items": list(items.values())}


def summaries(subject: Subject) -> Row:
    ids, selection = _choose(
        subject, subject.table("summaries", ["document_id"])["document_id"], "document", "documents"
    )
    heads = _rows_by(subject, "summaries", "document_id", ids, "words")
    terms = _rows_by(subject, "terms", "document_id", ids, "rank")
    items = [
        {
            "id": name,
            "title": _title_of(heads[name][0], rows),
            "language": heads[name][0]["language"],
            "summary": shortened(heads[name][0]["summary"], _TEXT_BYTES),
            "terms": [row["term"] for row in terms[name][:_TERMS]],
            "total": len(rows),
            "sentences": [
                {key: row[key] for key in ("position", "rank", "score", "selected")}
                | {"text": shortened(row["text"], _SENTENCE_LENGTH), "gap": row["start"] - before["end"]}
                for before, row in itertools.pairwise([{"end": 0}, *rows])
                if row["position"] < _SENTENCES or row["selected"]
            ],
        }
        for name, rows in _rows_by(subject, "sentences", "document_id", ids, "position").items()
    ]
    tables = subject.manifest["tables"]
    figures = [
        ("documents", tables["summaries"]),
        ("sentences", tables["sentences"]),
        ("in the summaries", subject.manifest["counts"]["selected_sentences"]),
    ]
    return {"view": "sentences", "selection": selection, "figures": figures, "items": items}


def _title_of(head: Row, sentences: Sequence[Row]) -> str:
    """Without a title of its own, a document goes by its first sentence, or by its summary if that is a heading."""
    first = next((row["text"] for row in sentences[:1] if not is_heading(row["text"])), "")
    return shortened(head.get("title") or first or head["summary"], _SNIPPET)


def subtopics(subject: Subject) -> Row:
    ids, selection = _choose(subject, subject.table("queries", ["query_id"])["query_id"], "query", "queries")
    queries = _rows_by(subject, "queries", "query_id", ids, "query")
    trees = _rows_by(subject, "subtopics", "query_id", ids, "rank")
    samples = (
        name for rows in trees.values() for row in rows for name in row["document_ids"][:_DOCUMENTS_PER_SUBTOPIC]
    )
    snippets = _snippets(subject, samples)

    def branch(rows: list[Row], parent: str | None) -> list[Row]:
        return [
            {
                "label": row["label"],
                "size": row.get("size", len(row["document_ids"])),  # Older results lack the column.
                "documents": [
                    [name, snippets.get((row["query_id"], name)) or snippets.get((None, name), "")]
                    for name in row["document_ids"][:_DOCUMENTS_PER_SUBTOPIC]
                ],
                "children": branch(rows, row["subtopic_id"]),
            }
            for row in rows
            if row["parent_id"] == parent
        ]

    items = [
        {"id": name, "title": query["query"], "size": query["documents"], "unplaced": query["unplaced"]}
        | {"children": branch(trees[name], None)}
        for name, (query,) in queries.items()
    ]
    tables = subject.manifest["tables"]
    figures = [("queries", tables["queries"]), ("subtopics", tables["subtopics"]), ("results", tables["results"])]
    return {"view": "subtopics", "selection": selection, "figures": figures, "items": items}


def _snippets(subject: Subject, ids: Iterable[str]) -> dict[tuple[str | None, str], str]:
    """By query and id, since a search result's text may depend on the query; a corpus's texts have no query."""
    has_queries = "queries" in subject.manifest["inputs"]
    records = subject.records("document", ids, **search_results(has_queries))
    return {
        (record["query_id"] if has_queries else None, record["id"]): shortened(record["text"], _SNIPPET)
        for record in records
    }
