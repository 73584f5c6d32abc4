"""A function returns its main table. The job's other tables are reached from that one."""

import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from keymatch.schemas.errors import UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from keymatch.schemas.settings.reading import Collection

# By the `id` of the returned table, which can be neither subclassed nor hashed.
_RESULTS: dict[int, "Tables"] = {}


class Tables(Mapping[str, "pa.Table"]):
    """All tables of one call, by name. Each is read when it is first asked for.

    `run` is the content of `run.json`; of a call that needed no pipeline, only "job", "language" and "counts".
    """

    def __init__(
        self, loaders: Mapping[str, Callable[[], "pa.Table"]], run: dict[str, Any], origin: "Origin | None" = None
    ) -> None:
        self._origin = origin
        self._loaders, self._loaded, self.run = loaders, dict[str, "pa.Table"](), run

    def __getitem__(self, name: str) -> "pa.Table":
        if name not in self._loaders:
            raise KeyError(f"{self.run['job']} has no table {name!r}; it has {', '.join(self)}")
        if name not in self._loaded:
            self._loaded[name] = self._loaders[name]()
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._loaders))

    def __len__(self) -> int:
        return len(self._loaders)

    def __repr__(self) -> str:
        return f"<Tables of {self.run['job']}: {', '.join(self)}>"


class Origin(NamedTuple):
    """What a report needs of a call."""

    tables: Tables  # as the job wrote them
    held: Mapping["Collection", "pa.Table"]  # the inputs in memory
    description: dict[str, Any]  # the parts of `run.json` that a call without a pipeline lacks
    folder: str | None  # the call's `output`


def origin_of(result: "pa.Table") -> Origin:
    origin = tables_of(result)._origin
    assert origin
    return origin


def handed_out(tables: Tables, name: str) -> "pa.Table":
    """The table, as a new object that keeps the others for as long as it lives."""
    table = tables[name].slice(0)
    _RESULTS[id(table)] = tables
    weakref.finalize(table, _RESULTS.pop, id(table))
    return table


def tables_of(result: "pa.Table") -> Tables:
    """All tables of the call that returned `result`, such as "unmatched" and "rejects"."""
    if id(result) not in _RESULTS:
        raise UsageError("pass the very table that a keymatch function returned, not a copy or a part of it")
    return _RESULTS[id(result)]
