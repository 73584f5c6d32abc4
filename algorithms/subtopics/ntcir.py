"""A result in the shape of a run for the NTCIR-11 IMine task."""

import re
from collections.abc import Iterator

import pyarrow as pa


def run_lines(subtopics: pa.Table, name: str) -> Iterator[str]:
    """A description, then `topic;0;first;rank;score;0;second;rank;score;run` for each child.

    Children are ranked over the whole query. The format has no way to leave a field out, so a parent without children
    is its own child.
    """
    yield f"<SYSDESC>{name}</SYSDESC>"
    trees: dict[str, list[dict]] = {}
    for row in subtopics.drop_columns("document_ids").to_pylist():
        trees.setdefault(row["query_id"], []).append(row)
    for query, rows in sorted(trees.items()):
        parents = {row["subtopic_id"]: row for row in rows if row["level"] == 1}
        pairs = [(parents[row["parent_id"]], row) for row in rows if row["level"] == 2]
        pairs += [(parents[id_], parents[id_]) for id_ in parents.keys() - {row["parent_id"] for row in rows}]
        pairs.sort(key=lambda pair: (-pair[1]["score"], pair[0]["rank"], pair[1]["rank"]))
        for rank, (first, second) in sorted(enumerate(pairs, 1), key=lambda entry: entry[1][0]["rank"]):
            head = f"{_field(query)};0;{_field(first['label'])};{first['rank']};{first['score']:.6g}"
            yield f"{head};0;{_field(second['label'])};{rank};{second['score']:.6g};{name}"


def _field(text: str) -> str:
    return re.sub(r"[;\s]+", " ", text)
