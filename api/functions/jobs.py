"""One function per job."""

import inspect
import os
import re
import warnings
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, ParamSpec

from keymatch.functions import signatures
from keymatch.functions.results import Tables, handed_out, origin_of
from keymatch.schemas.errors import KeymatchError, RejectsWarning
from keymatch.schemas.settings.concepts import ConceptFiles, ConceptSettings
from keymatch.schemas.settings.keep import KeepSettings
from keymatch.schemas.settings.match import AuditSettings, LinkSettings, PaperSettings, SearchSettings
from keymatch.schemas.settings.options import settings_of
from keymatch.schemas.settings.report import ReportSettings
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
                call = Call(given)
                tables = call.result(work(call))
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
    keep = call.settings(KeepSettings)
    sides = call.both_sides(search.group_by, keep)
    if paper.preset is None and (small := call.small_corpus()):
        return matches_of(small, call.side_tables(), search, links)
    return call.run("match", *sides, call.reading, search, paper, links, None, keep)


@_function(signatures.Audit, "audit")
def audit(call: "Call") -> Tables:
    """Checks the links that a collection already has, and returns the table `audit`.

    The inputs are those of `match`. Without `links`, equal ids, or equal places in two lists, are the claimed pairs.
    `audit(frame)` checks each row's abstract against its text, and returns one row for each row given, in order.
    """
    from keymatch.functions.direct import matches_of

    search, claims, keep = call.settings(SearchSettings), call.settings(AuditSettings), call.settings(KeepSettings)
    sides = call.both_sides(search.group_by, keep, is_audit=True)
    links = LinkSettings(pinned=claims.pinned, forbidden=claims.forbidden)
    if small := call.small_corpus():
        return matches_of(small, call.side_tables(), search, links, claims)
    return call.run("match", *sides, call.reading, search, PaperSettings(), links, claims, keep)


@_function(signatures.Ingest, "matches")
def ingest(call: "Call") -> Tables:
    """Adds new and changed records to a store, and returns the table `matches` of the whole store.

    The inputs are those of `match`, and a record without an id goes by a digest of itself.
    `tables_of(result)["changes"]` has the news.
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

    settings = call.settings(ScoreSettings), call.settings(SummarySettings)
    documents = call.texts(keeps_lines=settings[0].sentence_per_line)
    if small := call.small_corpus():
        return summaries_of(small, *settings)
    return call.run("summarize", documents, call.reading, *settings)


@_function(signatures.Subtopics, "subtopics")
def subtopics(call: "Call") -> Tables:
    """Finds what each query can mean in a collection, and returns the table `subtopics`.

    `queries` is one query, a list of them, a dict from id to query, a table or frame, or a `pathlib.Path`.
    `documents` is as for `match`. `subtopics(documents)` gives the outline of the whole collection.
    """
    from keymatch.functions.direct import outline_of, subtopics_of

    queries, settings = call.queries(), call.settings(SubtopicSettings)
    documents = call.collection("documents", **search_results(has_queries=queries is not None))
    if small := call.small_corpus():
        if settings.is_outline(queries is not None):
            return outline_of(small, settings)
        return subtopics_of(small, call.side_tables(), settings)
    return call.run("subtopics", queries, documents, call.reading, settings)


def report(
    result: "pa.Table | signatures.Location",
    output: signatures.Location | None = None,
    *,
    limit: int | None = None,
    only: Iterable[object] = (),
    documents: signatures.Location | None = None,
    abstracts: signatures.Location | None = None,
    store: signatures.Location | None = None,
    allow_changed: bool = False,
    no_texts: bool = False,
) -> str:
    """Writes a web page on which to read a result and review its doubtful links, and returns the page's path.

    `result` is the table that a function returned, or a job's output folder. The page goes to `output`, or else to
    report.html in the result's folder; if it has none, in the current one. The keywords are the command's options.
    """
    from keymatch.functions.inputs import location_of
    from keymatch.quiet import quiet_beam

    paths = {"output": output, "documents": documents, "abstracts": abstracts, "store": store}
    given: dict[str, Any] = {name: location_of(path) or path for name, path in paths.items()}
    given |= {"limit": limit, "allow_changed": allow_changed, "no_texts": no_texts}
    given["only"] = list(map(str, [only] if isinstance(only, str | int) else only))
    with quiet_beam():
        from keymatch.functions.reports import HeldSubject
        from keymatch.reporting.page import write_page, write_report

        try:
            settings = settings_of(ReportSettings, given)
            if (folder := location_of(result)) is not None:
                return write_report(folder, settings)["report"]
            origin = origin_of(result)
            return write_page(HeldSubject(origin, settings), origin.folder or os.curdir)["report"]
        except KeymatchError as error:
            raise type(error)(_in_python(str(error), given)) from None
