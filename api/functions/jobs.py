"""One function per job."""

import inspect
import re
import warnings
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, ParamSpec

from keymatch.functions import signatures
from keymatch.functions.results import Tables, handed_out
from keymatch.schemas.errors import KeymatchError, RejectsWarning
from keymatch.schemas.settings.concepts import ConceptFiles, ConceptSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.subtopics import SubtopicSettings, search_results
from keymatch.schemas.settings.summarize import ScoreSettings, SummarySettings

if TYPE_CHECKING:
    import pyarrow as pa

    from keymatch.functions.calls import Call

Parameters = ParamSpec("Parameters")


def _function(
    parameters: Callable[Parameters, Any], table: str
) -> Callable[[Callable[["Call"], Tables]], Callable[Parameters, "pa.Table"]]:
    """Makes a public function that takes these parameters and returns this table."""
    signature = inspect.signature(parameters).replace(return_annotation="pyarrow.Table")
    keywords = signatures.help_of(parameters)  # type: ignore[arg-type]

    def decorate(work: Callable[["Call"], Tables]) -> Callable[Parameters, "pa.Table"]:
        def function(*positional: Parameters.args, **named: Parameters.kwargs) -> "pa.Table":
            given = signature.bind(*positional, **named).arguments
            from keymatch.functions.calls import Call

            try:
                tables = work(Call(given))
            except KeymatchError as error:
                raise type(error)(_in_python(str(error), keywords)) from None
            if rejected := len(tables["rejects"]):
                first = tables["rejects"][:1].to_pylist()[0]
                message = (
                    f"Records not used: {rejected:,}, such as {first['source']}:{first['position']}: {first['reason']}."
                    ' keymatch.tables_of(result)["rejects"] lists them.'
                )
                warnings.warn(message, RejectsWarning, stacklevel=2)
            return handed_out(tables, table)

        listed = "\n".join(f"    {name}: {_in_python(text, keywords)}" for name, text in keywords.items())
        function.__doc__ = f"{inspect.getdoc(work)}\n\nKeywords:\n{listed}"
        function.__name__ = function.__qualname__ = work.__name__
        function.__signature__ = signature  # type: ignore[attr-defined]
        return function

    return decorate


def _in_python(text: str, keywords: Collection[str]) -> str:
    """Rewrites the command's options as keywords: "--max-rejected 1" becomes "max_rejected=1"."""

    def rewritten(found: re.Match[str]) -> str:
        name, number, side = found[1].replace("-", "_"), found[2], found[3]
        if name not in keywords:
            return found[0]
        return name + (f"={number}" if number else f'="{side}"' if side else "=True" * (name == "overwrite"))

    return re.sub(r"(?<![\w/-])--([a-z-]+)(?: (\d+)\b| (\w+=NAME))?", rewritten, text)


@_function(signatures.Match, "matches")
def match(call: "Call") -> Tables:
    """Works out which abstract belongs to which document, and returns the table `matches`.

    Each input is a path, a list of texts, a dict from id to text, or a table or frame. A plain string is a path.
    """
    from keymatch.functions.direct import matches_of

    search, paper, links = call.settings(SearchSettings), call.settings(PaperSettings), call.settings(LinkSettings)
    sides = call.both_sides(search.group_by)
    if paper.preset is None and (small := call.small_corpus()):
        return matches_of(small, call.side_tables(), search, links)
    return call.run("match", *sides, call.reading, search, paper, links)


@_function(signatures.Audit, "audit")
def audit(call: "Call") -> Tables:
    """Checks the links that a collection already has, and returns the table `audit`.

    The inputs are those of `match`. Without `links`, equal ids, or equal places in two lists, are the claimed pairs.
    """
    from keymatch.functions.direct import matches_of

    search, claims = call.settings(SearchSettings), call.settings(AuditSettings)
    sides = call.both_sides(search.group_by)
    if small := call.small_corpus():
        return matches_of(small, call.side_tables(), search, LinkSettings(), claims)
    return call.run("match", *sides, call.reading, search, PaperSettings(), LinkSettings(), claims)


@_function(signatures.Ingest, "matches")
def ingest(call: "Call") -> Tables:
    """Adds new and changed records to a store, and returns the table `matches` of the whole store.

    The inputs are those of `match`, but records in memory need ids. `tables_of(result)["changes"]` has the news.
    """
    return call.run("ingest", *call.delivery())


@_function(signatures.Concepts, "concepts")
def concepts(call: "Call") -> Tables:
    """Extracts each document's key-concepts, and returns the table `concepts`.

    `documents` is a text, a list of texts, a dict from id to text, a table or frame, or a `pathlib.Path`.
    """
    from keymatch.functions.direct import concepts_of

    settings, files, documents = call.settings(ConceptSettings), call.settings(ConceptFiles), call.texts()
    if small := call.small_corpus():
        return concepts_of(small, call.word_lists(), settings)
    return call.run("concepts", documents, call.reading, settings, files)


@_function(signatures.Summarize, "summaries")
def summarize(call: "Call") -> Tables:
    """Ranks each document's terms and sentences, and returns the table `summaries`.

    `documents` is a text, a list of texts, a dict from id to text, a table or frame, or a `pathlib.Path`.
    """
    from keymatch.functions.direct import summaries_of

    settings, documents = (call.settings(ScoreSettings), call.settings(SummarySettings)), call.texts()
    if small := call.small_corpus():
        return summaries_of(small, *settings)
    return call.run("summarize", documents, call.reading, *settings)


@_function(signatures.Subtopics, "subtopics")
def subtopics(call: "Call") -> Tables:
    """Finds what each query can mean in a collection, and returns the table `subtopics`.

    `queries` is one query, a list of them, a dict from id to query, a table or frame, or a `pathlib.Path`.
    `documents` is as for `match`.
    """
    from keymatch.functions.direct import subtopics_of

    queries, settings = call.queries(), call.settings(SubtopicSettings)
    documents = call.collection("documents", **search_results(has_queries=queries is not None))
    if small := call.small_corpus():
        return subtopics_of(small, call.side_tables(), settings)
    return call.run("subtopics", queries, documents, call.reading, settings)
