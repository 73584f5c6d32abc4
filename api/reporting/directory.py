"""Every document and abstract with its state, so that the review can find those that are not in its queue."""

from collections.abc import Collection, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.reporting.subject import Row, shortened, titles_of
from keymatch.schemas.tables.corpus import FIELDS

_MOST_LISTED = 100_000  # of a side
_MOST_READ = 5000  # texts of a side, for want of a title
_OPENING, _VALUE = 200, 300
_STATE = "id", "partner", "confidence", "reason", "rival_id"


class Directory:
    """Where a side has too many items, those of `only` come first, then the unmatched, then the least sure."""

    def __init__(self, matches: pa.Table, unmatched: pa.Table, only: Sequence[str]) -> None:
        self._totals, self._rows = {}, {}
        matches = matches.sort_by("confidence")
        for side, other in zip(SIDES, SIDES[::-1], strict=True):
            details = [name for name in matches.column_names if name.startswith(f"{side}_") and name != f"{side}_id"]
            left = unmatched.filter(pc.field("side") == side).rename_columns({"best_candidate_id": "partner"})
            linked = matches.rename_columns({f"{side}_id": "id", f"{other}_id": "partner"})
            parts = [own.select([n for n in (*_STATE, *details) if n in own.column_names]) for own in (left, linked)]
            table = pa.concat_tables(parts, promote_options="default")
            table = table.rename_columns({name: name.replace(f"{side}_", "@", 1) for name in details})
            is_asked = pc.field("id").isin(pa.array(only, pa.string()))
            self._totals[side] = len(table)
            self._rows[side] = pa.concat_tables([table.filter(is_asked), table.filter(~is_asked)])[:_MOST_LISTED]

    def ids(self) -> Iterator[str]:
        return (name for rows in self._rows.values() for name in rows["id"].to_pylist())

    def untitled(self, side: str) -> set[str]:
        rows = self._rows[side]
        rows = rows.filter(pc.is_null(rows["@title"])) if "@title" in rows.column_names else rows
        return set(rows["id"][:_MOST_READ].to_pylist())

    def entries(self, side: str, records: Sequence[Row], shown: Collection[str]) -> Row:
        """Each row is a title, an opening and the `_STATE`. Those `shown` in the queue have details too."""
        rows, details = self._rows[side], {}
        titles = titles_of(records) if side == "document" else {one["id"]: one["title"] for one in records}
        openings = {one["id"]: shortened(one["text"], _OPENING) for one in records}
        for record in records:
            if record["id"] in shown:
                details[record["id"]] = {name: record.get(name) for name in FIELDS[1:]}
        for row in rows.filter(pc.field("id").isin(pa.array(shown, pa.string()))).to_pylist():
            kept = {
                name[1:]: value for name, value in row.items() if name[0] == "@" and name not in ("@title", "@source")
            }
            details[row["id"]] = details.get(row["id"], {}) | kept
        given = rows["@title"].to_pylist() if "@title" in rows.column_names else [None] * len(rows)
        confidences = pc.round(rows["confidence"].cast(pa.float64()), 4)
        state = [(confidences if name == "confidence" else rows[name]).to_pylist() for name in _STATE]
        return {
            "total": self._totals[side],
            "rows": [
                [shortened(title or titles.get(own[0]) or "", _VALUE), openings.get(own[0], ""), *own]
                for title, *own in zip(given, *state, strict=True)
            ],
            "details": [
                [name, [[key, shortened(str(value), _VALUE)] for key, value in own.items() if value]]
                for name, own in sorted(details.items())
            ],
        }
