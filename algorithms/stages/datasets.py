"""The few ways in which stages are chained, so that their order is written once for pipelines and for small calls."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeGuard, TypeVar

from keymatch.algorithms.stages.results import Staged

Item = TypeVar("Item", bound=Staged, covariant=True)
Other = TypeVar("Other", bound=Staged)
Arguments = ParamSpec("Arguments")


class Dataset(Protocol[Item]):  # type: ignore[misc]  # `work` only reads its list.
    """Results of stages. `stage` is the name that progress and `run.json` show."""

    def map(
        self,
        stage: str,
        work: Callable[Concatenate[Item, Arguments], Other | Iterable[Other]],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> "Dataset[Other]":
        """ParDo."""

    def group(
        self,
        stage: str,
        work: Callable[Concatenate[list[Item], Arguments], Other | Iterable[Other]],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> "Dataset[Other]":
        """GroupByKey on the results' `key`, and ParDo."""

    def combine_per_key(
        self,
        stage: str,
        add: Callable[[list[Other]], Other],
        work: Callable[Concatenate[Item, Arguments], Iterable[Other]],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> "Dataset[Other]":
        """ParDo, and CombinePerKey on its results' `key`. These have a length, and travel in the shuffle."""

    def combine_globally(
        self,
        stage: str,
        work: Callable[Concatenate[list[Item], Arguments], Other],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> "Dataset[Other]":
        """CombineGlobally, which takes no side input."""

    def filter(self, is_kept: Callable[[Item], TypeGuard[Other]]) -> "Dataset[Other]": ...

    def union(self, *others: "Dataset[Other]") -> "Dataset[Item | Other]": ...

    def single(self) -> Item:
        """The only result, as an argument of another stage: a side input."""


class InMemory(Generic[Item]):
    """A Dataset for a few texts, whose stages are called in turn."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.items = list(items)

    def map(self, stage: str, work: Callable[..., Any], *arguments: Any, **named: Any) -> "InMemory[Any]":
        return _applied(work, self.items, *arguments, **named)

    def group(self, stage: str, work: Callable[..., Any], *arguments: Any, **named: Any) -> "InMemory[Any]":
        groups = defaultdict(list)
        for item in self.items:
            groups[getattr(item, "key")].append(item)  # noqa: B009
        return _applied(work, groups.values(), *arguments, **named)

    def combine_per_key(
        self, stage: str, add: Callable[..., Any], work: Callable[..., Any], *arguments: Any, **named: Any
    ) -> "InMemory[Any]":
        return self.map(stage, work, *arguments, **named).group(stage, add)

    def combine_globally(self, stage: str, work: Callable[..., Any], *arguments: Any, **named: Any) -> "InMemory[Any]":
        return _applied(work, [self.items], *arguments, **named)

    def filter(self, is_kept: Callable[[Item], bool]) -> "InMemory[Any]":
        return InMemory(filter(is_kept, self.items))

    def union(self, *others: Any) -> "InMemory[Any]":
        return InMemory(item for dataset in (self, *others) for item in dataset.items)

    def single(self) -> Item:
        (item,) = self.items
        return item


def results_in(returned: Other | Iterable[Other]) -> Iterator[Other]:
    """A stage gives one result or several."""
    return iter([returned] if isinstance(returned, Staged) else returned)


def _applied(work: Callable[..., Any], inputs: Iterable[Any], *arguments: Any, **named: Any) -> InMemory[Any]:
    return InMemory(result for one in inputs for result in results_in(work(one, *arguments, **named)))
